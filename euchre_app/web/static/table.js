// Talks to the server, paces the other players, and takes the mouse and keyboard.

import { draw, drawVerdict } from "./draw.js";
import * as menu from "./menu.js";

const form = document.getElementById("menu");
const notice = document.getElementById("notice");
const OUT_OF_DATE = 409;
const TRICK_PAUSES = 2.2; // a finished trick stays on the table for longer

let state;
let timer;
let changes = Promise.resolve(); // one at a time, in order

async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, body && post);
  if (response.status === OUT_OF_DATE) return ask("state");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function tell(message) {
  notice.textContent = message;
  notice.hidden = !message;
}

function fail(error) {
  const cause = error instanceof TypeError ? "The server does not answer" : error.message;
  tell(`${cause}. Reload the page to go on with the game.`);
}

// A move belongs to the position that it was made in; a new game to whichever is current.
function change(path, body = {}) {
  const seen = state.version;
  const send = () => ask(path, { ...body, version: path === "game" ? state.version : seen });
  changes = changes.then(send).then(show).catch(fail);
}

function show(next) {
  clearTimeout(timer);
  state = next;
  draw(state);
  showPending();
  if (state.result) {
    whileCurrent("costliest", ({ decision }) => drawVerdict(decision));
  } else if (state.turn !== 0) {
    const trickEnded = state.last_trick.length && !state.trick.length;
    timer = setTimeout(() => change("advance"), menu.pause() * (trickEnded ? TRICK_PAUSES : 1));
  }
}

function showPending() {
  const pending = menu.differsFrom(state.menu);
  document.getElementById("new-game").classList.toggle("main", pending);
  tell(state.warning || (pending ? "Your new choices start with the next new game." : ""));
}

async function whileCurrent(path, use) {
  const asked = state;
  try {
    const answer = await ask(path);
    if (asked === state) use(answer);
  } catch (error) {
    if (asked === state) fail(error);
  }
}

const newGame = () => change("game", menu.choices());
const COMMANDS = {
  hint: () => whileCurrent("hint", (hint) => draw(state, hint)),
  next: () => change("next"),
  again: newGame,
};

document.getElementById("felt").addEventListener("click", ({ target }) => {
  const button = target.closest("button:enabled");
  if (button?.dataset.action) change("act", { action: button.dataset.action });
  else COMMANDS[button?.id]?.();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const unfinished = state.begun && !state.result?.game_over;
  if (unfinished && !confirm("Leave this game and start a new one?")) return;
  form.querySelector("details").open = false;
  newGame();
});

form.addEventListener("change", () => {
  if (!form.reportValidity()) return;
  menu.remember();
  if (!state.begun && menu.differsFrom(state.menu)) newGame();
  else showPending();
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest(".sheet")) return;
  const key = event.key.toLowerCase();
  const step = { arrowleft: -1, arrowright: 1 }[key];
  if (step) {
    const choices = document.querySelectorAll("[data-action]:enabled");
    const buttons = [...choices, ...document.querySelectorAll("#choices button[id]")];
    const at = buttons.indexOf(document.activeElement);
    buttons.at(at < 0 ? Math.min(step, 0) : (at + step) % buttons.length)?.focus();
    return;
  }
  const named = { p: '[data-action="pass"]', h: "#hint", n: "#next, #again" }[key];
  const selector = /^\d$/.test(key) ? `[data-key="${key}"]` : named;
  if (selector) document.querySelector(selector)?.click();
});

try {
  state = await ask("state");
  menu.fill(state.menu);
  show(state);
  if (!state.begun && menu.differsFrom(state.menu)) newGame();
} catch (error) {
  fail(error);
}
