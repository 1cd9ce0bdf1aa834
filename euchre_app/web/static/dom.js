// Helpers for finding and building DOM elements.

export const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes, so they are never read as HTML.
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}
