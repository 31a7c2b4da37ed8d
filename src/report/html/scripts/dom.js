// Builds elements. Strings only ever become text nodes, so a bot's name cannot become markup.

/** @typedef {Node | string | number | null} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {T}
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) {
    if (child !== null) element.append(typeof child === "number" ? String(child) : child);
  }
  return element;
}

/** @type {(tag: string, attributes?: Record<string, string | number>, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Record<string, string | number>, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The parts of a name, with leave to break the line between its words. @type {(name: string) => Child[]} */
export const wrappable = (name) => name.split(/(?<=[_./])/).flatMap((word, place) => (place ? [html("wbr"), word] : [word]));

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => document.getElementById(id);

/** @type {(count: number) => string} */
export const whole = (count) => count.toLocaleString("en");

/** @type {(ms: number) => Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @type {(label: string, onClick: () => void, attributes?: Record<string, string>) => HTMLElement} */
export function button(label, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}
