// Talks to the server, paces the other players, and takes the mouse and keyboard.

import { draw, drawVerdict } from "./draw.js";
import * as menu from "./menu.js";

const felt = document.getElementById("felt");
const notice = document.getElementById("notice");
const OUT_OF_DATE = 409;
const TRICK_PAUSES = 2.2; // a finished trick stays on the table for longer
const FOLLOW_MS = 500; // how often to look for what another tab has done
const DOUBLE_CLICK_MS = 500;
const NO_ANSWER = "The server does not answer. The table goes on as soon as it is back.";

let state;
let timer;
let requests = Promise.resolve(); // one at a time, in order

// Gives nothing if the game has moved on.
async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, body && post);
  if (response.status === OUT_OF_DATE) return undefined;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function tell(message) {
  notice.textContent = message;
  notice.hidden = !message;
}

function refuse(message) {
  if (state) menu.show(state.menu, true);
  tell(message);
}

function fail(error) {
  refuse(error instanceof TypeError ? NO_ANSWER : `${error.message[0].toUpperCase()}${error.message.slice(1)}.`);
}

const inTurn = (work) => (requests = requests.then(work).catch(fail));

// A move belongs to the position that it was made in; a new game to whichever is current.
function change(path, body = {}) {
  const seen = state.version;
  inTurn(async () => {
    const next = await ask(path, { ...body, version: path === "game" ? state.version : seen });
    if (next) return show(next);
    show(await ask("state"));
    if (path === "game") newGame(body);
  });
}

function follow() {
  inTurn(async () => {
    const now = await ask("state");
    if (now.version !== state?.version || notice.textContent === NO_ANSWER) show(now);
  }).then(() => setTimeout(follow, FOLLOW_MS));
}

function show(next) {
  state = next;
  draw(state);
  menu.show(state.menu);
  tell(state.warning);
  if (state.result) whileCurrent("costliest", ({ decision }) => drawVerdict(decision));
  letOthersMove();
}

// They wait while the menu is open.
function letOthersMove() {
  clearTimeout(timer);
  if (!state || state.result || state.turn === 0) return;
  const trickEnded = state.last_trick.length && !state.trick.length;
  timer = setTimeout(() => menu.isOpen() || change("advance"), menu.pause() * (trickEnded ? TRICK_PAUSES : 1));
}

async function whileCurrent(path, use) {
  const asked = state;
  try {
    const answer = await ask(`${path}?version=${asked.version}`);
    if (answer && asked === state) use(answer);
  } catch (error) {
    if (asked === state) fail(error);
  }
}

function newGame(changes) {
  const changing = Boolean(changes?.rules ?? changes?.seats);
  const question = `${changing ? "That takes a new game. " : ""}Leave this game and start a new one?`;
  if (!state.begun || state.result?.game_over || confirm(question)) change("game", changes);
  else menu.show(state.menu, true);
}

const COMMANDS = {
  hint: () => whileCurrent("hint", (hint) => draw(state, hint)),
  next: () => change("next"),
  again: () => newGame(),
};

felt.addEventListener("click", (event) => {
  const button = event.target.closest("button:enabled");
  if (!button || event.detail > 1) return;
  if (button.dataset.action) change("act", { action: button.dataset.action });
  else COMMANDS[button.id]();
  // A second tap is not always counted as one, and would land on whatever has taken this place.
  if (event.detail) {
    felt.classList.add("settling");
    setTimeout(() => felt.classList.remove("settling"), DOUBLE_CLICK_MS);
  }
});

document.getElementById("new-game").addEventListener("click", (event) => event.detail > 1 || newGame());
menu.listen({ onChange: newGame, onInvalid: refuse, onClose: letOthersMove });

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest(".sheet")) return;
  const key = event.key.toLowerCase();
  const step = { arrowleft: -1, arrowright: 1 }[key];
  if (step) {
    const choices = document.querySelectorAll("[data-action]:enabled");
    const buttons = [...choices, ...document.querySelectorAll("#choices [id]")];
    const at = buttons.indexOf(document.activeElement);
    buttons.at(at < 0 ? Math.min(step, 0) : (at + step) % buttons.length)?.focus();
    return;
  }
  if (event.repeat) return key === "enter" ? event.preventDefault() : undefined; // a held key moves once
  const named = { p: '[data-action="pass"]', h: "#hint", n: "#next, #again", r: "#review" }[key];
  const selector = /^\d$/.test(key) ? `[data-key="${key}"]` : named;
  if (selector) document.querySelector(selector)?.click();
});

follow();
