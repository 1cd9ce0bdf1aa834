// The sentences that tell the player what to do, what a hint found, and how a hand ended.

import { actionText, suitName, suitOf, withSuitSymbols } from "./cards.js";

export const SOUTH = 0; // The player has this seat.
export const SEAT_NAMES = ["You", "West", "North", "East"];
export const TEAM_NAMES = ["We", "They"];

export const percentText = (fraction) => `${(100 * fraction).toFixed(1)}%`;

export function pointsText(points) {
  const sign = points < -0.005 ? "−" : "+"; // What rounds to zero gets no minus sign.
  return sign + Math.abs(points).toFixed(2);
}

export function promptText(state) {
  if (state.turn !== SOUTH) return `${SEAT_NAMES[state.turn]} to move…`;
  switch (state.phase) {
    case "bid":
      return bidPromptText(state);
    case "take_over":
      return "Take over and go alone?";
    case "discard":
      return "Choose a card to discard.";
    case "defend":
      return "Defend alone?";
    default:
      return state.trick.length ? "Your turn." : "Your lead.";
  }
}

// Two house rules take a bid away, and the prompt then names the rule.
function bidPromptText(state) {
  const mayPass = state.legal.includes("pass");
  const mayCallWithPartner = state.legal.some((bid) => bid.startsWith("call"));
  if (!mayPass) return "Stick the dealer: you must name a suit.";
  if (!mayCallWithPartner) return "Canadian loner: order up alone, or pass.";
  if (state.round === 1) return `Make ${suitName(suitOf(state.upcard))} trump?`;
  return "Name another suit?";
}

// Gives the words before the suit on a bid's button.
export function bidVerb(state, bid) {
  if (bid.startsWith("alone")) return "Alone ";
  if (state.round !== 1) return "Call ";
  return state.dealer === SOUTH ? "Pick up " : "Order up ";
}

export function hintText(hint) {
  return `${withSuitSymbols(hint.reason)} Labels: your chance to win the game, and your points this hand.`;
}

// `decision` is the player's worst mistake of the hand, or null if there was none.
export function costliestMoveText(state, decision) {
  if (decision) {
    const move = `${actionText(decision.played)} (${decision.moment})`;
    return `Your costliest move was ${move}. ${withSuitSymbols(decision.reason)}`;
  }
  if (state.sitting_out.includes(SOUTH)) return "You sat this hand out.";
  return "You made no clear mistake in this hand.";
}

export function ratingText(rating) {
  const points = rating.points_per_hand;
  const size = Math.abs(points).toFixed(2);
  const direction = points < 0 ? "worse" : "better";
  const comparison = Number(size) ? `${size} points a hand ${direction} than` : "as well as";
  const about = rating.approximate ? "about " : "";
  const sentence = `Luck aside, you played ${about}${comparison} a rule-of-thumb bot in your seat`;
  if (rating.too_few_hands) return `${sentence}. But one game has too few hands to be sure.`;
  const [low, high] = rating.points_per_hand_ci;
  return `${sentence}, give or take ${((high - low) / 2).toFixed(2)} points.`;
}

export function upcardText(state) {
  const card = actionText(state.upcard);
  return state.round === 1 ? `upcard ${card}` : `${card} turned down`;
}

export function resultText({ result, dealer }) {
  const sentences = [];
  if (result.game_over) sentences.push(gameResultText(result.winner));
  sentences.push(`${withSuitSymbols(result.description)}.`);
  const scoringTeam = result.points.findIndex((points) => points !== 0);
  if (scoringTeam >= 0) {
    const points = result.points[scoringTeam];
    const verb = points > 0 ? "score" : "lose";
    sentences.push(`${TEAM_NAMES[scoringTeam]} ${verb} ${Math.abs(points)}.`);
  }
  if (result.discard) {
    sentences.push(`${SEAT_NAMES[dealer]} discarded ${actionText(result.discard)}.`);
  }
  return sentences.join(" ");
}

function gameResultText(winningTeam) {
  if (winningTeam === 0) return "You win the game!";
  if (winningTeam === 1) return "They win the game.";
  return "The game is cut off.";
}
