// The menu above the table, which shows and changes the rules and the agents of the current game.

import { byId } from "./dom.js";

const PACE_STORAGE_KEY = "euchre-pace";

const form = byId("menu");
const dropdown = form.querySelector("details");
const paceSelect = byId("pace");
const seatSelects = [...form.elements.seat];
const ruleInputs = [...form.elements].filter((input) => input.name && input.name !== "seat");

let shownJson;

// Gives the milliseconds that an agent waits before its move.
export const moveDelay = () => Number(paceSelect.value);
export const isOpen = () => dropdown.open;

function close() {
  dropdown.open = false;
}

// Shows the server's menu only if it has changed, so that an agent's move does not erase a number
// that the player is typing.
export function update(menu) {
  if (JSON.stringify(menu) !== shownJson) reset(menu);
}

// Shows the server's menu, and discards whatever the player has entered.
export function reset(menu) {
  shownJson = JSON.stringify(menu);
  for (const input of ruleInputs) {
    if (input.type === "checkbox") input.checked = menu.rules[input.name];
    else input.value = menu.rules[input.name];
  }
  seatSelects.forEach((select, index) => {
    select.replaceChildren(...menu.agents.map((agent) => new Option(agent, agent)));
    select.value = menu.seats[index];
  });
}

// `onChange` gets the changed rule or seat, and `onInvalid` gets a message for the player.
export function listen({ onInput, onChange, onInvalid, onClose }) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", onInput);
  form.addEventListener("change", ({ target: input }) => {
    if (input === paceSelect) localStorage.setItem(PACE_STORAGE_KEY, paceSelect.value);
    else if (input.validity.valid) onChange(changeFrom(input));
    else onInvalid(invalidNumberText(input));
  });
  dropdown.addEventListener("toggle", () => {
    if (!dropdown.open) onClose();
  });
}

// Describes one input's change as the server expects it (see choices.py).
function changeFrom(input) {
  if (input.name === "seat") {
    return { seats: seatSelects.map((select) => (select === input ? input.value : null)) };
  }
  return { rules: { [input.name]: ruleValue(input) } };
}

function ruleValue(input) {
  if (input.type === "checkbox") return input.checked;
  if (input.type === "number") return Number(input.value);
  return input.value;
}

function invalidNumberText(input) {
  const label = input.labels[0].textContent.trim();
  return `${label} takes a whole number from ${input.min} to ${input.max}.`;
}

function closeOnOutsideClick(event) {
  if (!dropdown.open || dropdown.contains(event.target)) return;
  close();
  // A click that closes the menu must not also play a card.
  if (!form.contains(event.target)) event.stopPropagation();
}

function onKeyDown(event) {
  if (event.key === "Enter" && event.target.type === "checkbox") event.target.click();
  if (event.key === "Escape" && dropdown.open) {
    close();
    dropdown.querySelector("summary").focus();
  }
}

paceSelect.value = localStorage.getItem(PACE_STORAGE_KEY) ?? paceSelect.value;
document.addEventListener("click", closeOnOutsideClick, { capture: true });
document.addEventListener("keydown", onKeyDown);
