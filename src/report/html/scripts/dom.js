// Builds HTML and SVG elements. Strings always become text nodes, so a bot's name is never
// interpreted as markup.

/**
 * Anything that can be put inside an element. `null` is skipped.
 * @typedef {Node | string | number | null} Child
 */

/**
 * Sets the attributes of `element`, appends its children, and returns it.
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {T}
 */
function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) {
    if (child !== null) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

/**
 * Creates an HTML element with attributes and children.
 * @type {(tag: string, attributes?: Record<string, string | number>, ...children: Child[]) =>
 *   HTMLElement}
 */
export const html = (tag, attributes = {}, ...children) => fillElement(document.createElement(tag), attributes, children);

/**
 * Creates an SVG element with attributes and children.
 * @type {(tag: string, attributes?: Record<string, string | number>, ...children: Child[]) =>
 *   SVGElement}
 */
export const svg = (tag, attributes = {}, ...children) =>
  fillElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Splits a name after each `_`, `.` and `/`, and inserts `wbr` elements so that the browser can
 * wrap the line there.
 * @type {(name: string) => Child[]}
 */
export const wrappable = (name) => name.split(/(?<=[_./])/).flatMap((word, place) => (place ? [html("wbr"), word] : [word]));

/**
 * Returns the element with this id.
 * @type {(id: string) => HTMLElement}
 */
export const byId = (id) => document.getElementById(id);

/**
 * Formats a count with thousands separators.
 * @type {(count: number) => string}
 */
export const formatCount = (count) => count.toLocaleString("en");

/**
 * Returns a promise that resolves after `ms` milliseconds.
 * @type {(ms: number) => Promise<void>}
 */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Creates a button that calls `onClick` when it is pressed.
 * @type {(label: string, onClick: () => void, attributes?: Record<string, string>) => HTMLElement}
 */
export function button(label, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}
