// The menu above the board, which remembers its choices in this browser.

const form = document.getElementById("menu");
const pace = document.getElementById("pace");
const seatPickers = [...form.elements.seat];
const ruleInputs = [...form.elements].filter((input) => input.name && input.name !== "seat");
const KEY = "euchre-choices";

export const pause = () => Number(pace.value);

export function choices() {
  const valueOf = (input) => ({ checkbox: input.checked, number: Number(input.value) })[input.type] ?? input.value;
  return {
    rules: Object.fromEntries(ruleInputs.map((input) => [input.name, valueOf(input)])),
    seats: seatPickers.map((picker) => picker.value),
  };
}

export function remember() {
  localStorage.setItem(KEY, JSON.stringify({ ...choices(), pace: pace.value }));
}

// What the command line gave comes first, then what is remembered, then the game's own settings.
export function fill(menu) {
  const saved = JSON.parse(localStorage.getItem(KEY)) ?? {};
  const rules = menu.given_rules ? menu.rules : { ...menu.rules, ...saved.rules };
  for (const input of ruleInputs) input[input.type === "checkbox" ? "checked" : "value"] = rules[input.name];
  seatPickers.forEach((picker, seat) => {
    picker.replaceChildren(...menu.agents.map((agent) => new Option(agent, agent)));
    const remembered = !menu.given_seats[seat] && menu.agents.includes(saved.seats?.[seat]);
    picker.value = remembered ? saved.seats[seat] : menu.seats[seat];
  });
  pace.value = saved.pace ?? pace.value;
}

export function differsFrom(menu) {
  const { rules, seats } = choices();
  return (
    seats.some((agent, seat) => agent !== menu.seats[seat]) ||
    Object.keys(rules).some((name) => rules[name] !== menu.rules[name])
  );
}
