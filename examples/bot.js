// The bot of rule_bot.py, as a program in JavaScript.
// It reads a view from each line of stdin, and answers with an action on a line of stdout.
//
//   euchre evaluate "exec:node examples/bot.js" random
//
// A card is a rank and a suit, such as "JH". docs/rules.md explains the game.

const readline = require("node:readline");

const RANKS = "9TJQKA";
const SAME_COLOUR = { C: "S", S: "C", D: "H", H: "D" };
const LOWEST_TRUMP = 10;
const LEFT_BOWER = 20; // the other jack of trump's colour, which is the second-highest trump
const RIGHT_BOWER = 21; // the jack of trumps, which is the highest
const TRUMPS_TO_CALL = 3;

// A number that orders the cards: 0 to 5 outside the trump suit, and 10 or more for trumps.
function power(card, trump) {
  const [rank, suit] = card;
  if (rank === "J" && suit === trump) return RIGHT_BOWER;
  if (rank === "J" && suit === SAME_COLOUR[trump]) return LEFT_BOWER;
  if (suit === trump) return LOWEST_TRUMP + RANKS.indexOf(rank);
  return RANKS.indexOf(rank);
}

// Call the suit that gives the most trumps, if there are enough or passing is not allowed.
function bid({ hand, legal }) {
  const calls = legal.filter((action) => action.startsWith("call"));
  if (calls.length === 0) return "pass";

  function countTrumps(call) {
    const suit = call.at(-1); // A call is written as "call H".
    return hand.filter((card) => power(card, suit) >= LOWEST_TRUMP).length;
  }

  const [bestCall] = calls.sort((a, b) => countTrumps(b) - countTrumps(a));
  if (countTrumps(bestCall) >= TRUMPS_TO_CALL || !legal.includes("pass")) return bestCall;
  return "pass";
}

// Play the strongest card if it outranks all those in the trick, and otherwise the weakest.
function chooseCard({ phase, legal, trump, trick }) {
  const cards = [...legal].sort((a, b) => power(a, trump) - power(b, trump));
  const weakest = cards[0];
  const strongest = cards.at(-1);
  if (phase === "discard") return weakest;
  const outranksTrick = trick.every(([, card]) => power(strongest, trump) > power(card, trump));
  return outranksTrick ? strongest : weakest;
}

function choose(view) {
  if (view.phase === "bid") return bid(view);
  if (view.phase === "discard" || view.phase === "play") return chooseCard(view);
  return "pass"; // The other phases are offers to play alone, under house rules.
}

const lines = readline.createInterface({ input: process.stdin });
lines.on("line", (line) => {
  const view = JSON.parse(line);
  console.log(choose(view));
});
