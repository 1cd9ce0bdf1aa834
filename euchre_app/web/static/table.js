// The page's entry point. It talks to the server, paces the agents' moves, and handles clicks.

import { byId } from "./dom.js";
import { draw, drawCostliestMove, drawHint, drawRating } from "./draw.js";
import * as keyboard from "./keyboard.js";
import * as menu from "./menu.js";
import { SOUTH } from "./messages.js";

const HTTP_CONFLICT = 409;
const FINISHED_TRICK_DELAY_FACTOR = 2.2; // A finished trick stays in view longer than one card.
const POLL_MS = 500;
const DOUBLE_CLICK_MS = 500;
const SERVER_STORAGE_KEY = "euchre-server";
const NO_ANSWER_TEXT = "The server does not answer. This page keeps trying.";
const RESTARTED_TEXT = "The server was restarted, so this is a new game.";

const felt = byId("felt");
const notice = byId("notice");

let state; // This is the latest state from the server.
let wasRestarted = false; // Whether this tab has seen an earlier server.
let latestKey; // This is the key of the latest key press.
let keyOfRecentMove; // This is set for a moment after a key has made a move.
let recentMoveTimer;
let agentMoveTimer;
let requestQueue = Promise.resolve();

// Calls the server's API, with a POST if there is a body. The result is undefined if the request
// was for a version of the game that is out of date.
async function request(path, body) {
  const options = {};
  if (body) {
    options.method = "POST";
    options.headers = { "Content-Type": "application/json" };
    options.body = JSON.stringify(body);
  }
  const response = await fetch(`api/${path}`, options);
  if (response.status === HTTP_CONFLICT) return undefined;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Runs `task` after all earlier ones, so that states are drawn in the order of their requests.
function enqueue(task) {
  requestQueue = requestQueue.then(task).catch(showError);
  return requestQueue;
}

// The open menu covers the page's notice, so it has a copy.
function showNotice(message) {
  for (const copy of document.querySelectorAll(".notice")) {
    copy.textContent = message;
    copy.hidden = !message;
  }
}

// The tab remembers its server across a reload, too.
function noteRestart() {
  const earlierServer = sessionStorage.getItem(SERVER_STORAGE_KEY);
  if (earlierServer && earlierServer !== String(state.server)) wasRestarted = true;
  sessionStorage.setItem(SERVER_STORAGE_KEY, state.server);
}

// Replaces any error. A restart is announced until the player has done something, in any tab.
function showStandingNotice() {
  if (!state) return;
  const restart = wasRestarted && state.untouched ? RESTARTED_TEXT : "";
  showNotice(`${restart} ${state.warning}`.trim());
}

// Shows why something was refused, and undoes the player's change in the menu if there was one.
function showRefusal(message) {
  if (state) menu.reset(state.menu);
  showNotice(message);
}

function showError(error) {
  // fetch raises a TypeError when it cannot reach the server.
  if (error instanceof TypeError) {
    showRefusal(NO_ANSWER_TEXT);
  } else {
    const capitalized = error.message[0].toUpperCase() + error.message.slice(1);
    showRefusal(`${capitalized}.`);
  }
}

function showState(newState) {
  state = newState;
  draw(state);
  menu.update(state.menu);
  noteRestart();
  showStandingNotice();
  if (state.result) askJudge("costliest", ({ decision }) => drawCostliestMove(state, decision));
  if (state.result?.game_over) askJudge("rating", drawRating);
  scheduleAgentMove();
}

// Sends a change and shows the new state. If the game has moved on from `version`, this shows the
// current state instead, and returns false.
async function sendChange(path, body, version) {
  const newState = await request(path, { ...body, version });
  showState(newState ?? (await request("state")));
  return Boolean(newState);
}

// A move is meant for the position that is on the screen now, and is dropped if that changes.
function sendMove(path, body = {}) {
  const version = state.version;
  enqueue(() => sendChange(path, body, version));
}

// `changes` holds a rule or a seat from the menu, if the player changed one.
function startNewGame(changes) {
  const wouldLosePlay = state.begun && !state.result?.game_over;
  let question = "Leave this game and start a new one?";
  if (changes) question = `That takes a new game. ${question}`;
  if (wouldLosePlay && !confirm(question)) {
    menu.reset(state.menu);
    return;
  }
  // Unlike a move, a new game suits any position. So it takes the latest version, and tries again.
  enqueue(async () => {
    const started = await sendChange("game", changes, state.version);
    if (!started) startNewGame(changes);
  });
}

// Polling lets this tab follow the moves made in another, and notice when the server is back.
async function poll() {
  await enqueue(async () => {
    const latest = await request("state");
    const serverIsBack = notice.textContent === NO_ANSWER_TEXT;
    if (latest.version !== state?.version || serverIsBack) showState(latest);
  });
  setTimeout(poll, POLL_MS);
}

// The agents wait while the menu is open, and closing it calls this again.
function scheduleAgentMove() {
  clearTimeout(agentMoveTimer);
  if (!state || state.result || state.turn === SOUTH) return;
  const trickJustEnded = state.last_trick.length && !state.trick.length;
  let delay = menu.moveDelay();
  if (trickJustEnded) delay *= FINISHED_TRICK_DELAY_FACTOR;
  agentMoveTimer = setTimeout(() => {
    if (!menu.isOpen()) sendMove("advance");
  }, delay);
}

// The judge can be slow, so its requests skip the queue. Its answer is dropped if the position has
// changed meanwhile.
async function askJudge(path, onAnswer) {
  const askedAbout = state;
  try {
    const answer = await request(`${path}?version=${askedAbout.version}`);
    if (answer && askedAbout === state) onAnswer(answer);
  } catch (error) {
    if (askedAbout === state) showError(error);
  }
}

const COMMANDS = {
  hint: () => askJudge("hint", drawHint),
  next: () => sendMove("next"),
  again: () => startNewGame(),
};

// A click's `detail` counts the clicks in a row. It is 0 for one that came from the keyboard.
const isRepeatedClick = (event) => event.detail > 1;
const isPointerClick = (event) => event.detail > 0;

function onTableClick(event) {
  const button = event.target.closest("button:enabled");
  if (!button || isRepeatedClick(event)) return;
  if (button.id !== "hint") {
    document.activeElement.blur(); // Otherwise Enter could go to a control that was used long ago.
    ignoreRepeats(event);
  }
  if (button.dataset.action) sendMove("act", { action: button.dataset.action });
  else COMMANDS[button.id]();
}

// A second tap is not always counted as a repeat, and a second key press never is. Either would
// land on whichever button has taken the place of the one that has just made a move.
function ignoreRepeats(click) {
  const byPointer = isPointerClick(click);
  felt.classList.toggle("ignoring-clicks", byPointer);
  keyOfRecentMove = byPointer ? undefined : latestKey;
  clearTimeout(recentMoveTimer);
  recentMoveTimer = setTimeout(() => {
    felt.classList.remove("ignoring-clicks");
    keyOfRecentMove = undefined;
  }, DOUBLE_CLICK_MS);
}

function onKeyDown(event) {
  latestKey = event.key;
  keyboard.onKeyDown(event, event.key === keyOfRecentMove);
}

felt.addEventListener("click", onTableClick);
byId("new-game").addEventListener("click", (event) => {
  if (!isRepeatedClick(event)) startNewGame();
});
menu.listen({
  onInput: showStandingNotice,
  onChange: startNewGame,
  onInvalid: showRefusal,
  onClose() {
    showStandingNotice();
    scheduleAgentMove();
  },
});
document.addEventListener("keydown", onKeyDown);
poll();
