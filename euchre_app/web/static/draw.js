// Draws the state that the server sends (see visible_state.py). The server applies all the rules.

import { actionText, cardBack, cardFace, suitElement, suitName, suitOf } from "./cards.js";
import { byId, element } from "./dom.js";
import * as messages from "./messages.js";
import { SEAT_NAMES, SOUTH, TEAM_NAMES } from "./messages.js";

const TRICKS_PER_HAND = 5;

// Redraws the whole table.
export function draw(state) {
  const felt = byId("felt");
  drawScore(state);
  drawContract(state);
  for (const seat of SEAT_NAMES.keys()) drawSeat(state, seat);
  drawMiddle(state);
  drawLastTrick(state);
  drawPrompt(state);
  byId("review").href = reviewAddress(state);
  felt.classList.toggle("over", Boolean(state.result));
  felt.dataset.version = state.version;
  assignNumberKeys();
}

// Adds each action's value to its button. The buttons stay, so a click in progress is not lost.
export function drawHint(hint) {
  for (const option of hint.options) {
    const button = document.querySelector(`[data-action="${option.action}"]`);
    const points = element("small", "", messages.pointsText(option.points));
    button.querySelector(".value")?.remove();
    button.append(element("span", "value", messages.percentText(option.win_chance), points));
    if (option.tied) button.classList.add(hint.choice === option.action ? "advised" : "tied");
  }
  showText("verdict", messages.hintText(hint));
}

export function drawRating(rating) {
  showText("rating", messages.ratingText(rating));
}

export function drawCostliestMove(state, decision) {
  showText("verdict", messages.costliestMoveText(state, decision));
}

// A long text makes the table taller than a small screen. The text and the choices matter most.
function showText(id, text) {
  byId(id).textContent = text;
  for (const part of ["seat-0", "choices", "verdict"]) {
    byId(part).scrollIntoView({ block: "nearest" });
  }
}

function assignNumberKeys() {
  document.querySelectorAll("[data-action]:enabled").forEach((button, index) => {
    button.dataset.key = index + 1;
  });
}

function drawScore(state) {
  const rows = TEAM_NAMES.map((name, team) => {
    const tricksWon = state.tricks_won[team];
    const dots = element("span", "tricks", "●".repeat(tricksWon).padEnd(TRICKS_PER_HAND, "○"));
    dots.setAttribute("aria-label", `${tricksWon} tricks`);
    const score = element("b", "", state.score[team]);
    return element("div", "row", element("span", "", name), score, dots);
  });
  const target = element("small", "", `game to ${state.rules.target_score}`);
  byId("score").replaceChildren(...rows, target);
}

function drawContract(state) {
  const contract = element("div", "", state.contract);
  const upcard = element("div", "", messages.upcardText(state));
  const panel = byId("contract");
  panel.replaceChildren(element("div", "", contract, upcard));
  if (state.trump) panel.append(element("div", "trump", suitElement(state.trump)));
}

function drawSeat(state, seat) {
  const hand = element("div", "hand", ...handCards(state, seat));
  hand.classList.toggle("out", state.sitting_out.includes(seat));
  byId(`seat-${seat}`).replaceChildren(hand, namePlate(state, seat));
}

function handCards(state, seat) {
  if (state.result) return state.result.hands[seat].map((card) => cardFace(card));
  if (seat === SOUTH) return state.hand.map((card) => cardButton(state, card));
  return Array.from({ length: state.cards_held[seat] }, cardBack);
}

function namePlate(state, seat) {
  const plate = element("div", "plate", element("b", "", SEAT_NAMES[seat]));
  plate.classList.toggle("to-act", state.turn === seat);
  if (seat !== SOUTH) {
    const agentName = state.menu.seats[seat - 1];
    const label = element("small", "", agentName);
    label.title = agentName; // A long name is cut off, and this shows it whole.
    plate.append(label);
  }
  if (state.dealer === seat) plate.append(element("span", "tag", "dealer"));
  if (state.maker === seat) plate.append(element("span", "tag maker", "maker"));
  if (state.sitting_out.includes(seat)) plate.append(element("span", "tag", "sits out"));
  const bid = state.bids[seat];
  const firstTrickIsOver = state.last_trick.length > 0;
  if (bid && !firstTrickIsOver) plate.append(element("span", "latest-bid", actionText(bid)));
  return plate;
}

function cardButton(state, card) {
  const button = cardFace(card, "button");
  button.dataset.action = card;
  button.disabled = !state.legal.includes(card);
  const isChoosingCard = state.hand.some((held) => state.legal.includes(held));
  button.classList.toggle("illegal", isChoosingCard && button.disabled);
  return button;
}

function bidButton(state, bid) {
  const button = element("button", "bid");
  if (bid === "pass") {
    button.append("Pass");
  } else {
    const suit = suitElement(suitOf(bid));
    suit.setAttribute("aria-label", suitName(suitOf(bid)));
    button.append(messages.bidVerb(state, bid), suit);
  }
  button.dataset.action = bid;
  return button;
}

// The middle shows the undealt cards (the kitty) during the bidding, and then the latest trick.
function drawMiddle(state) {
  const middle = byId("middle");
  if (state.phase === "bid" || state.phase === "take_over") {
    const topCard = state.round === 1 ? cardFace(state.upcard) : cardBack();
    middle.replaceChildren(element("div", "kitty", cardBack(), cardBack(), topCard));
    return;
  }
  const alreadyShown = new Set([...middle.children].map((face) => face.dataset.card));
  const faces = state.trick.length ? trickCards(state.trick) : lastTrickCards(state);
  for (const face of faces) {
    face.classList.toggle("just-played", !alreadyShown.has(face.dataset.card));
  }
  middle.replaceChildren(...faces);
}

function trickCards(plays) {
  return plays.map(([seat, card]) => {
    const face = cardFace(card);
    face.classList.add(`from-${seat}`);
    return face;
  });
}

function lastTrickCards(state) {
  const faces = trickCards(state.last_trick);
  state.last_trick.forEach(([seat], index) => {
    faces[index].classList.add(seat === state.last_winner ? "won" : "lost");
  });
  return faces;
}

function drawLastTrick(state) {
  const panel = byId("last-trick");
  panel.replaceChildren();
  if (!state.last_trick.length) return;
  const title = element("small", "", `Last trick: ${SEAT_NAMES[state.last_winner]}`);
  panel.append(title, element("div", "hand", ...lastTrickCards(state)));
}

function drawPrompt(state) {
  const bids = state.legal.filter((action) => !state.hand.includes(action));
  const buttons = bids.map((bid) => bidButton(state, bid));
  if (state.legal.length) buttons.push(commandButton("hint", "Hint", "quiet"));
  if (state.result?.game_over) {
    buttons.push(commandButton("again", "Play again", "main"), reviewLink(state));
  } else if (state.result) {
    buttons.push(commandButton("next", "Next hand", "main"), reviewLink(state));
  }
  byId("choices").replaceChildren(...buttons);
  const status = state.result ? messages.resultText(state) : messages.promptText(state);
  byId("status").textContent = status;
  byId("verdict").textContent = "";
  byId("rating").textContent = "";
}

// The `id` selects the button's handler among the commands in table.js.
function commandButton(id, label, className) {
  const button = element("button", className, label);
  button.id = id;
  return button;
}

// The address names the game, so that the review can be reloaded after another game has begun.
const reviewAddress = (state) => `api/review?game=${state.game}`;

function reviewLink(state) {
  const link = element("a", "button", state.result.game_over ? "Review this game" : "Review");
  link.id = "review-hands";
  link.href = reviewAddress(state);
  link.target = "_blank";
  return link;
}
