// Draws an Othello board. This file does not know the rules, because each move lists the discs that
// it flips.
import { html } from "dom";

/**
 * One move: the colour that played, the square played, and the squares that were flipped.
 * @typedef {{color: string, square: string, flips: string[]}} Move
 */

/**
 * Returns the name of a square, such as "d3", from its row and column, both counted from 0.
 * @type {(row: number, column: number) => string}
 */
const squareAt = (row, column) => "abcdefgh"[column] + (row + 1);

export const SIDES = ["black", "white"];

/**
 * Returns the capitalized name of a colour, "Black" or "White".
 * @type {(color: string) => string}
 */
export const sideName = (color) => (color === "black" ? "Black" : "White");

/**
 * Returns the opponent's colour.
 * @type {(color: string) => string}
 */
export const otherSide = (color) => (color === "black" ? "white" : "black");

/**
 * Decodes one move from the compact form that replay.rs writes.
 * @param {string} code a move as the referee writes it for pages
 * @returns {Move}
 */
export function decodeMove(code) {
  const [square, ...flips] = [...code.slice(1)]
    .map((letter) => letter.charCodeAt(0) - 48)
    .map((index) => squareAt(Math.floor(index / 8), index % 8));
  return { color: code[0] === "b" ? "black" : "white", square, flips };
}

/**
 * Returns a game's result in words, such as "Black wins".
 * @type {(game: {result: string}) => string}
 */
export function resultName({ result }) {
  if (result === "none") return "No result: neither bot could start";
  return result === "draw" ? "Draw" : `${sideName(result)} wins`;
}

/**
 * Returns the caption for move number `ply`, which also says if the opponent must pass. The first
 * `opening` moves were not chosen by the bots.
 * @type {(moves: Move[], ply: number, opening: number) => string}
 */
export function moveCaption(moves, ply, opening) {
  const last = moves[ply - 1];
  if (!last) return "The start.";
  const made = `Move ${ply}: ${sideName(last.color)} ${last.square}${ply <= opening ? ", from the opening" : ""}.`;
  return moves[ply]?.color === last.color ? `${made} ${sideName(otherSide(last.color))} has to pass.` : made;
}

/** A line that shows one player's colour, name and number of discs. */
export class Seat {
  /** @param {string} side */
  constructor(side, name = "") {
    this.name = html("span", { class: "name" }, name);
    this.discs = html("b", { class: "discs" });
    this.element = html("p", { class: `seat ${side}-seat` }, html("span", { class: `chip ${side}` }), this.name, this.discs);
  }
}

/** An Othello board that is drawn as a grid of HTML elements. */
export class Board {
  /**
   * Fills `element` with an empty board that has `size` squares on each side.
   * @param {HTMLElement} element
   * @param {number} size
   * @param {(square: string) => void} [onChoice] if given, each square is a button that calls this
   *   function
   */
  constructor(element, size, onChoice) {
    this.size = size;
    /** @type {Map<string, HTMLElement>} */
    this.squares = new Map();
    const lines = [...Array(size).keys()];
    const label = (/** @type {string | number} */ text) => html("span", { class: "label", "aria-hidden": "true" }, text);
    element.style.setProperty("--size", String(size));
    element.replaceChildren(label(""), ...lines.map((column) => label(squareAt(0, column)[0])));
    for (const row of lines) {
      element.append(label(row + 1));
      for (const name of lines.map((column) => squareAt(row, column))) {
        const square = onChoice ? html("button", { type: "button", tabindex: -1 }) : html("div", { role: "img" });
        square.dataset.square = name;
        square.addEventListener("click", () => onChoice?.(name));
        square.addEventListener("focus", () => this.#makeTabStop(square));
        this.squares.set(name, element.appendChild(square));
      }
    }
    if (onChoice) this.#makeTabStop(this.squares.get("a1"));
  }

  /**
   * Makes `wanted` the only square that the Tab key stops at, so that one press of Tab skips the
   * whole board.
   * @param {HTMLElement} wanted
   */
  #makeTabStop(wanted) {
    for (const square of this.squares.values()) square.tabIndex = square === wanted ? 0 : -1;
  }

  /**
   * Shows the position after `moves`, and highlights the `legal` squares and the `better` move.
   * @param {Move[]} moves
   * @param {{legal?: string[], better?: string}} marks
   * @returns {{black: number, white: number}} the discs of each side
   */
  show(moves, { legal = [], better = "" } = {}) {
    const half = this.size / 2;
    const discs = new Map([
      [squareAt(half - 1, half - 1), "white"],
      [squareAt(half - 1, half), "black"],
      [squareAt(half, half - 1), "black"],
      [squareAt(half, half), "white"],
    ]);
    for (const { color, square, flips } of moves) {
      for (const name of [square, ...flips]) discs.set(name, color);
    }
    for (const [name, square] of this.squares) {
      const color = discs.get(name);
      const marks = { square: true, legal: legal.includes(name), last: name === moves.at(-1)?.square, better: name === better };
      for (const [mark, isOn] of Object.entries(marks)) square.classList.toggle(mark, isOn);
      square.setAttribute("aria-label", `${name}, ${color ?? (marks.legal ? "legal move" : "empty")}`);
      // A disc's element is reused, so that CSS animates a change of colour as a flip.
      if (!color) square.replaceChildren();
      else if (square.firstElementChild) square.firstElementChild.className = `disc ${color}`;
      else square.append(html("span", { class: `disc ${color}` }));
    }
    const black = [...discs.values()].filter((color) => color === "black").length;
    return { black, white: discs.size - black };
  }
}
