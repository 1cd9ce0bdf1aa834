// Draws the state that the server sends. It knows no rule of the game.

import { actionText, cardBack, cardFace, element, signed, suitMark, suitName } from "./cards.js";

const SEATS = ["You", "West", "North", "East"];
const byId = (id) => document.getElementById(id);

export function draw(state, hint) {
  // The focus stays where it was while the position does.
  const samePosition = byId("felt").dataset.version === String(state.version);
  const focused = samePosition && nameOf(document.activeElement);
  drawScore(state);
  drawContract(state);
  SEATS.forEach((_, seat) => drawSeat(state, seat, hint));
  drawMiddle(state);
  drawLastTrick(state);
  drawPrompt(state, hint);
  byId("felt").classList.toggle("over", Boolean(state.result));
  byId("felt").dataset.version = state.version;
  document.querySelectorAll("[data-action]:enabled").forEach((button, index) => (button.dataset.key = index + 1));
  [...byId("felt").querySelectorAll("button:enabled")].find((button) => nameOf(button) === focused)?.focus();
}

const nameOf = (button) => button?.dataset.action ?? button?.id;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

export function drawVerdict(decision) {
  byId("verdict").textContent = decision
    ? `Your costliest move: ${actionText(decision.played)} (${decision.moment}): ${decision.reason}.`
    : "No move of yours cost more than the noise.";
}

function drawScore(state) {
  const rows = ["We", "They"].map((team, side) => {
    const tricks = element("span", "tricks", "●".repeat(state.tricks_won[side]).padEnd(5, "○"));
    tricks.setAttribute("aria-label", `${state.tricks_won[side]} tricks`);
    return element("div", "row", element("span", "", team), element("b", "", state.score[side]), tricks);
  });
  byId("score").replaceChildren(...rows, element("small", "", `game to ${state.rules.target_score}`));
}

function drawContract(state) {
  const trump = state.trump && element("div", "trump", suitMark(state.trump));
  const lines = [state.contract, `${actionText(state.upcard)} turned`];
  const text = element("div", "", ...lines.map((line) => element("div", "", line)));
  byId("contract").replaceChildren(text, trump ?? "");
}

function drawSeat(state, seat, hint) {
  let cards = Array.from({ length: state.cards_held[seat] }, cardBack);
  if (state.result) cards = state.result.hands[seat].map((card) => cardFace(card));
  else if (seat === 0) cards = state.hand.map((card) => ownCard(state, card, hint));
  const sitsOut = state.sitting_out.includes(seat);
  const said = !state.last_trick.length && state.said[seat];
  const plate = element(
    "div",
    `plate${state.turn === seat ? " to-act" : ""}`,
    element("b", "", SEATS[seat]),
    seat > 0 && Object.assign(element("small", "", state.menu.seats[seat - 1]), { title: state.menu.seats[seat - 1] }),
    state.dealer === seat && element("span", "tag", "dealer"),
    state.maker === seat && element("span", "tag maker", "maker"),
    sitsOut && element("span", "tag", "sits out"),
    said && element("span", "said", actionText(said)),
  );
  byId(`seat-${seat}`).replaceChildren(element("div", `hand${sitsOut ? " out" : ""}`, ...cards), plate);
}

function ownCard(state, card, hint) {
  const button = choice(cardFace(card, "button"), card, hint);
  button.disabled = !state.legal.includes(card);
  const choosingCard = state.hand.some((held) => state.legal.includes(held));
  button.classList.toggle("barred", choosingCard && button.disabled);
  return button;
}

function choice(button, action, hint) {
  button.dataset.action = action;
  const option = hint?.options.find((candidate) => candidate.action === action);
  if (!option) return button;
  button.append(element("span", "worth", percent(option.win_chance), element("small", "", signed(option.points))));
  if (option.tied) button.classList.add(hint.choice === action ? "advised" : "tied");
  return button;
}

function drawMiddle(state) {
  const middle = byId("middle");
  if (state.phase === "bid" || state.phase === "take_over") {
    const top = state.round === 1 ? cardFace(state.upcard) : cardBack();
    middle.replaceChildren(element("div", "kitty", cardBack(), cardBack(), top));
    return;
  }
  const before = new Set([...middle.children].map((card) => card.dataset.card));
  const cards = state.trick.length ? placed(state.trick) : placed(state.last_trick, state.last_winner);
  cards.forEach((card) => card.classList.toggle("fresh", !before.has(card.dataset.card)));
  middle.replaceChildren(...cards);
}

function placed(trick, winner) {
  return trick.map(([seat, card]) => {
    const face = cardFace(card);
    face.classList.add(`from-${seat}`);
    if (winner !== undefined) face.classList.add(seat === winner ? "won" : "lost");
    return face;
  });
}

function drawLastTrick(state) {
  const cards = element("div", "hand", ...placed(state.last_trick, state.last_winner));
  const title = element("small", "", `Last trick: ${SEATS[state.last_winner]}`);
  byId("last-trick").replaceChildren(...(state.last_trick.length ? [title, cards] : []));
}

function drawPrompt(state, hint) {
  const bids = state.legal.filter((action) => !state.hand.includes(action));
  const buttons = bids.map((bid) => choice(element("button", "bid", ...bidLabel(state, bid)), bid, hint));
  if (state.legal.length) buttons.push(command("hint", "Hint", "quiet"));
  if (state.result?.game_over) buttons.push(command("again", "Play again"), reviewLink());
  else if (state.result) buttons.push(command("next", "Next hand"));
  byId("choices").replaceChildren(...buttons);
  byId("status").textContent = state.result ? resultText(state) : promptText(state);
  byId("verdict").textContent = hint ? hintText(hint) : "";
}

function hintText({ options: [best, ...others] }) {
  const ties = others.filter((option) => option.tied && !best.alike.includes(option.action));
  const names = (actions) => actions.map(actionText).join(", ");
  const alike = best.alike.length ? ` Plays alike: ${names(best.alike)}.` : "";
  const tied = ties.length ? ` Ties: ${names(ties.map((option) => option.action))}.` : "";
  return `Best: ${actionText(best.action)}.${alike}${tied} Figures: chance to win the game, and points.`;
}

function reviewLink() {
  return Object.assign(element("a", "button", "Review this game"), { id: "review", href: "api/review", target: "_blank" });
}

function command(id, label, className = "main") {
  return Object.assign(element("button", className, label), { id });
}

function bidLabel(state, bid) {
  if (bid === "pass") return ["Pass"];
  const order = state.dealer === 0 ? "Pick up " : "Order up ";
  const call = state.round === 1 ? order : "Call ";
  const mark = suitMark(bid.at(-1));
  mark.setAttribute("aria-label", suitName(bid.at(-1)));
  return [bid.startsWith("alone") ? "Alone " : call, mark];
}

function promptText(state) {
  if (state.turn !== 0) return `${SEATS[state.turn]} to move…`;
  if (state.phase === "bid" && !state.legal.includes("pass")) return "Stick the dealer: you must name a suit.";
  if (state.phase === "bid" && !state.legal.some((bid) => bid.startsWith("call"))) {
    return "Canadian loner: order up alone, or pass.";
  }
  return {
    bid: state.round === 1 ? `Make ${suitName(state.upcard[1])} trump?` : "Name another suit?",
    take_over: "Take over and go alone?",
    discard: "Choose a card to discard.",
    defend: "Defend alone?",
    play: state.trick.length ? "Your turn." : "Your lead.",
  }[state.phase];
}

function resultText({ result, dealer }) {
  const side = result.points.findIndex((points) => points !== 0);
  const points = result.points[side];
  const paid = side < 0 ? "" : ` ${side ? "They" : "We"} ${points > 0 ? "score" : "lose"} ${Math.abs(points)}.`;
  const hand = `${result.words.replace(/^South/, "You").replace(/^(You .*)was/, "$1were")}.${paid}`;
  const discard = result.discard ? ` ${SEATS[dealer]} discarded ${actionText(result.discard)}.` : "";
  const ending = ["You win the game! ", "They win the game. "][result.winner] ?? "The game is cut off. ";
  return (result.game_over ? ending : "") + hand + discard;
}
