// Keyboard shortcuts. Each one focuses or clicks a button that is already on the table.

const ARROW_STEPS = { arrowleft: -1, arrowright: 1 };
const SHORTCUT_SELECTORS = {
  p: '[data-action="pass"]',
  h: "#hint",
  n: "#next, #again",
  r: "#review",
};

// `isRepeat` says whether this key has only just made a move, as in a double click.
export function onKeyDown(event, isRepeat) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const isInMenu = event.target.closest(".sheet");
  if (hasModifier || isInMenu) return;

  const key = event.key.toLowerCase();
  if (ARROW_STEPS[key]) {
    moveFocus(ARROW_STEPS[key]);
  } else if (event.repeat || isRepeat) {
    // A key that is held down, or pressed twice in haste, must make only one move.
    if (key === "enter") event.preventDefault();
  } else if (key === "enter") {
    // A control that has the focus answers to Enter by itself.
    if (event.target === document.body) document.querySelector(SHORTCUT_SELECTORS.n)?.click();
  } else {
    const isDigit = /^\d$/.test(key);
    const selector = isDigit ? `[data-key="${key}"]` : SHORTCUT_SELECTORS[key];
    if (selector) document.querySelector(selector)?.click();
  }
}

// Moves the focus one button forward (1) or back (-1), and wraps around at either end.
function moveFocus(step) {
  const actionButtons = document.querySelectorAll("[data-action]:enabled");
  const commandButtons = document.querySelectorAll("#choices [id]");
  const buttons = [...actionButtons, ...commandButtons];
  const current = buttons.indexOf(document.activeElement);
  const start = step > 0 ? 0 : -1;
  const next = current < 0 ? start : (current + step) % buttons.length;
  buttons.at(next)?.focus();
}
