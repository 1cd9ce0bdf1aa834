// A bot in JavaScript. It reads a view from each line of stdin and answers with a line on stdout.
//
//   euchre evaluate "exec:node examples/bot.js" random

const MATE = { C: "S", S: "C", D: "H", H: "D" };
const isTrump = (card, trump) => card[1] === trump || card === `J${MATE[trump]}`;
const rank = (card) => "9TJQKA".indexOf(card[0]);

function choose({ phase, hand, legal, trump, trick }) {
  if (phase === "bid") {
    const held = (call) => hand.filter((card) => isTrump(card, call.at(-1))).length;
    const [best] = legal.filter((action) => action.startsWith("call")).sort((a, b) => held(b) - held(a));
    return best && (held(best) >= 3 || !legal.includes("pass")) ? best : "pass";
  }
  if (legal.includes("pass")) return "pass";
  const power = (card) => rank(card) + (isTrump(card, trump) ? (card[0] === "J" ? 20 : 10) : 0);
  const cards = [...legal].sort((a, b) => power(a) - power(b));
  const canWin = trick.every(([, card]) => power(cards.at(-1)) > power(card));
  return phase === "play" && canWin ? cards.at(-1) : cards[0];
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(choose(JSON.parse(line))));
