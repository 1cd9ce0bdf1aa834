// Encodes the view of the seat to act as the observation and the action mask, with relative suits.
// docs/reference/environments.md gives the layout, and `node check.js` tests this against its vectors.

const SUITS = "CSDH";
const RANKS = "9TJQKA";
const PHASES = ["bid", "take_over", "discard", "defend", "play", "over"];
const [FACE_UP, PICKED_UP, TURNED_DOWN, LEFT_DEAD] = [0, 1, 2, 3];
const [SEATS, CARDS, TRICKS] = [4, 24, 5];
const [PASS, CALL, ALONE, ACTIONS] = [24, 25, 29, 33];
const MOST_POINTS_NEEDED = 15;
const MOST_LONE_MARCH_POINTS = 10;

const multiHot = (size, indices) => Array.from({ length: size }, (_, i) => +indices.includes(i));
const thermometer = (size, count) => Array.from({ length: size }, (_, i) => +(i < count));
const range = (count) => [...Array(count).keys()];

// Relative suits are XORed with the anchor, which is trump, or the upcard's suit until then.
function relativeSuit(view, suit) {
  const anchor = view.trump ?? view.upcard[1];
  return SUITS.indexOf(suit) ^ SUITS.indexOf(anchor);
}

// The index of an action such as "JH", "pass" or "call H" in the mask and the logits.
export function actionIndex(view, action) {
  if (action === "pass") return PASS;
  const suit = relativeSuit(view, action.at(-1));
  if (action.startsWith("call")) return CALL + suit;
  if (action.startsWith("alone")) return ALONE + suit;
  return suit * RANKS.length + RANKS.indexOf(action[0]);
}

// A card's relative suit in play, in which the left bower is a trump. Trump is suit 0.
function suitInPlay(view, card) {
  const suit = relativeSuit(view, card[1]);
  return card[0] === "J" && suit === 1 ? 0 : suit;
}

function winningSeat(view) {
  const ledSuit = suitInPlay(view, view.trick[0][1]);

  function power([, card]) {
    const suit = suitInPlay(view, card);
    if (suit === 0 && card[0] === "J") return card[1] === view.trump ? 21 : 20;
    if (suit === 0) return 10 + RANKS.indexOf(card[0]);
    return suit === ledSuit ? RANKS.indexOf(card[0]) : -1;
  }

  const [seat] = view.trick.reduce((best, play) => (power(play) > power(best) ? play : best));
  return seat;
}

function upcardFate(view) {
  if (view.round === 2) return TURNED_DOWN;
  if (view.phase === "bid" || view.phase === "take_over") return FACE_UP;
  return view.sitting_out.includes(view.dealer) ? LEFT_DEAD : PICKED_UP;
}

// For each round and each seat from the observer on: whether it passed, called or called alone.
function encodeBids(view, seatsInOrder) {
  const bids = view.history.filter(([, phase]) => phase === "bid");
  const kindOf = ([, , bid]) => ["pass", "call", "alone"].indexOf(bid.split(" ")[0]);
  return [bids.slice(0, SEATS), bids.slice(SEATS)].map((round) =>
    seatsInOrder.map((seat) => multiHot(3, round.filter(([by]) => by === seat).map(kindOf))),
  );
}

export function encode(view) {
  const { rules, trick } = view;
  const seatsInOrder = range(SEATS).map((distance) => (view.seat + distance) % SEATS);
  const teamsInOrder = [view.seat % 2, 1 - (view.seat % 2)];
  const seats = (list) => multiHot(SEATS, list.map((seat) => seatsInOrder.indexOf(seat)));
  const suits = (list) => multiHot(SUITS.length, list.map((suit) => relativeSuit(view, suit)));
  const cards = (list) => multiHot(CARDS, list.map((card) => actionIndex(view, card)));
  const cardsOf = (moves) => cards(moves.map((move) => move.at(-1)));
  const ifAny = (value) => (value === null ? [] : [value]);

  const plays = view.history.filter(([, phase]) => phase === "play");
  const players = SEATS - view.sitting_out.length;
  const segments = [
    cards(view.hand),
    cards(ifAny(view.discard)),
    cards([view.upcard]),
    multiHot(4, [upcardFate(view)]),
    multiHot(PHASES.length, [PHASES.indexOf(view.phase)]),
    seats([view.seat]),
    seats([view.dealer]),
    encodeBids(view, seatsInOrder),
    seats(ifAny(view.maker)),
    seats(view.sitting_out),
    suits(ifAny(view.trump)),
    seatsInOrder.map((seat) => cardsOf(plays.filter(([by]) => by === seat))),
    range(TRICKS).map((number) => cardsOf(plays.slice(number * players, (number + 1) * players))),
    cardsOf(trick),
    multiHot(SUITS.length, trick.length ? [suitInPlay(view, trick[0][1])] : []),
    seats(trick.length ? [winningSeat(view)] : []),
    seatsInOrder.map((seat) => suits(view.voids[seat])),
    teamsInOrder.map((team) => thermometer(TRICKS, view.tricks_won[team])),
    teamsInOrder.map((team) => thermometer(MOST_POINTS_NEEDED, rules.target_score - view.score[team])),
    thermometer(MOST_LONE_MARCH_POINTS, rules.lone_march_points),
    rules.stick_the_dealer,
    rules.euchre_penalty === "makers_lose",
    rules.dealer_may_take_over,
    rules.defend_alone,
    rules.canadian_loner,
    rules.loner_lead === "left_of_loner",
  ];
  const legalIndices = view.legal.map((action) => actionIndex(view, action));
  return {
    observation: Float32Array.from(segments.flat(Infinity)),
    mask: Float32Array.from(multiHot(ACTIONS, legalIndices)),
  };
}
