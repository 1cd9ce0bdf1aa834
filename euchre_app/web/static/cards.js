// Elements and names. Text only ever goes in as text.

const SYMBOLS = { C: "♣", S: "♠", D: "♦", H: "♥" };
const SUITS = { C: "clubs", S: "spades", D: "diamonds", H: "hearts" };
const RANKS = { 9: "nine", T: "ten", J: "jack", Q: "queen", K: "king", A: "ace" };

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export const suitName = (suit) => SUITS[suit];
export const suitMark = (suit) => element("span", `suit suit-${suit}`, `${SYMBOLS[suit]}\uFE0E`);
export const signed = (points) => (points < -0.005 ? "−" : "+") + Math.abs(points).toFixed(2);

export function actionText(action) {
  if (action === "pass") return action;
  return action.slice(0, -1).replace("T", "10") + SYMBOLS[action.at(-1)] + "\uFE0E";
}

export function cardFace(card, tag = "div") {
  const [rank, suit] = card;
  const corner = element("span", "corner", element("b", "", rank.replace("T", "10")), suitMark(suit));
  const face = element(tag, `card suit-${suit}`, corner, element("span", "pip", suitMark(suit)));
  face.dataset.card = card;
  face.setAttribute("aria-label", `${RANKS[rank]} of ${SUITS[suit]}`);
  if (tag === "div") face.setAttribute("role", "img");
  return face;
}

export const cardBack = () => element("div", "card back");
