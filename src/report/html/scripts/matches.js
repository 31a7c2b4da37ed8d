// The matches of a Swiss or a knockout.
import { SIDES } from "board";
import { html } from "dom";

/**
 * As contest.rs writes it. A bye has one name.
 * @typedef {{stage: string, names: string[], points: number[], gains: number[], winner: ?string, is_over: boolean, note: string, span: ?number[], link: string}} Match
 */

/** @type {(match: Match, game: object) => boolean} */
export function isPartOf({ names, span, is_over }, game) {
  const [first, last] = span ?? [0, 0];
  return SIDES.every((side) => names.includes(game[side])) && game.number >= first && (!is_over || game.number <= last);
}

/** @type {(match: Match) => HTMLElement} */
export function matchBox({ names, points, winner, note, link }) {
  const side = (/** @type {string} */ name, /** @type {number} */ index) =>
    html("span", { class: name === winner ? "side strong" : "side" }, html("span", { class: "name" }, name), html("b", {}, points[index] ?? ""));
  const parts = [...names.map(side), note ? html("small", { class: "faint" }, note) : null];
  return link ? html("a", { class: "match", href: `#${link}` }, ...parts) : html("div", { class: "match" }, ...parts);
}

/** @type {(matches: Match[]) => HTMLElement} */
export function bracket(matches) {
  const stages = [...new Set(matches.map(({ stage }) => stage))];
  const column = (/** @type {string} */ name) =>
    html("div", { class: "stage" }, html("h3", {}, name), html("div", {}, ...matches.filter(({ stage }) => stage === name).map(matchBox)));
  return html("div", { class: "scroll" }, html("div", { class: "bracket" }, ...stages.map(column)));
}
