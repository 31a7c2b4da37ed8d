// The matches of a Swiss or a knockout.
import { html } from "dom";

/**
 * A bye has one name. `games` are the numbers of the match's games so far.
 * @typedef {{stage: string, names: string[], points: string[], winner: ?string, is_over: boolean, note: string, games: number[], link: string}} Match
 */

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
