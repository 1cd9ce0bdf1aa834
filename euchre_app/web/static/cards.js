// Cards, suits and actions as text and as DOM elements.
// A card is its rank and its suit, such as "TH" for the ten of hearts. A bid is like "call H".

import { element } from "./dom.js";

const SUIT_SYMBOLS = { C: "♣", S: "♠", D: "♦", H: "♥" };
const SUIT_NAMES = { C: "clubs", S: "spades", D: "diamonds", H: "hearts" };
const RANK_NAMES = { 9: "nine", T: "ten", J: "jack", Q: "queen", K: "king", A: "ace" };
const TEXT_PRESENTATION = "\uFE0E"; // This character keeps phones from drawing a suit as an emoji.

export const suitOf = (action) => action.at(-1);
export const suitName = (suit) => SUIT_NAMES[suit];
const suitSymbol = (suit) => SUIT_SYMBOLS[suit] + TEXT_PRESENTATION;

export function suitElement(suit) {
  return element("span", `suit suit-${suit}`, suitSymbol(suit));
}

// Writes an action as people do: "TH" is "10♥", and "call S" is "call ♠".
export function actionText(action) {
  if (action === "pass") return action;
  const beforeSuit = action.slice(0, -1).replace("T", "10");
  return beforeSuit + suitSymbol(suitOf(action));
}

// Keeps the suits in the server's sentences from being drawn as emoji.
export const withSuitSymbols = (text) => text.replace(/[♣♠♦♥]/g, `$&${TEXT_PRESENTATION}`);

export function cardFace(card, tag = "div") {
  const [rank, suit] = card;
  const rankElement = element("b", "", rank.replace("T", "10"));
  const corner = element("span", "corner", rankElement, suitElement(suit));
  const pip = element("span", "pip", suitElement(suit));
  const face = element(tag, `card suit-${suit}`, corner, pip);
  face.dataset.card = card;
  face.setAttribute("aria-label", `${RANK_NAMES[rank]} of ${suitName(suit)}`);
  if (tag === "div") face.setAttribute("role", "img");
  return face;
}

export function cardBack() {
  return element("div", "card back");
}
