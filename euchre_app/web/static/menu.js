// The menu above the board. It shows the rules and the players of the game in progress.

const form = document.getElementById("menu");
const sheet = form.querySelector("details");
const pace = document.getElementById("pace");
const seatPickers = [...form.elements.seat];
const ruleInputs = [...form.elements].filter((input) => input.name && input.name !== "seat");
const PACE_KEY = "euchre-pace";

let shown;

export const pause = () => Number(pace.value);
export const isOpen = () => sheet.open;
export const close = () => (sheet.open = false);

// Only what has changed is written, so that a number being typed survives another player's move.
export function show(menu, evenIfSame = false) {
  if (!evenIfSame && JSON.stringify(menu) === shown) return;
  shown = JSON.stringify(menu);
  for (const input of ruleInputs) input[input.type === "checkbox" ? "checked" : "value"] = menu.rules[input.name];
  seatPickers.forEach((picker, seat) => {
    picker.replaceChildren(...menu.agents.map((agent) => new Option(agent, agent)));
    picker.value = menu.seats[seat];
  });
}

function changeOf(input) {
  if (input.name === "seat") return { seats: seatPickers.map((picker) => (picker === input ? input.value : null)) };
  const value = { checkbox: input.checked, number: Number(input.value) }[input.type] ?? input.value;
  return { rules: { [input.name]: value } };
}

export function listen({ onChange, onInvalid, onClose }) {
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", ({ target }) => {
    if (target === pace) localStorage.setItem(PACE_KEY, pace.value);
    else if (target.validity.valid) onChange(changeOf(target));
    else onInvalid(`${target.labels[0].textContent.trim()} takes a whole number from ${target.min} to ${target.max}.`);
  });
  sheet.addEventListener("toggle", () => sheet.open || onClose());
}

pace.value = localStorage.getItem(PACE_KEY) ?? pace.value;

document.addEventListener("click", (event) => {
  if (!sheet.open || sheet.contains(event.target)) return;
  close();
  if (!form.contains(event.target)) event.stopPropagation(); // it closes the menu, and plays no card
}, { capture: true });

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.type === "checkbox") event.target.click();
  if (event.key !== "Escape" || !sheet.open) return;
  close();
  sheet.querySelector("summary").focus();
});
