// Draws the matches of a Swiss or knockout tournament as a bracket.
import { html, wrappable } from "dom";

/**
 * One box of the bracket, as matches.rs defines it. A bye has one name, and a slot that no bot has
 * reached has no names.
 * @typedef {object} Match
 * @property {string} stage
 * @property {number} stage_number
 * @property {string[]} names
 * @property {(number | string)[]} points
 * @property {{after: number, games: number, points: number[], discs: number[]}[]} scores
 * @property {number[]} totals
 * @property {?string} winner
 * @property {boolean} is_over
 * @property {boolean} is_rematch
 * @property {string} note
 * @property {null | "seeding" | {discs: number[]}} tie_break
 * @property {number} usual_games
 * @property {?number[]} span
 * @property {string} link
 */

/**
 * Draws one match as a box with the bots' names and points.
 * @type {(match: Match) => HTMLElement}
 */
export function matchBox({ names, points, winner, note, link, is_rematch }) {
  const side = (/** @type {string} */ name, /** @type {number} */ index) =>
    html("span", { class: name === winner ? "side strong" : "side" }, html("span", { class: "name" }, ...wrappable(name)), html("b", {}, points[index] ?? ""));
  const remark = [note, is_rematch && "a rematch"].filter(Boolean).join(", ");
  const parts = [...names.map(side), remark ? html("small", { class: "faint" }, remark) : null];
  const kind = names.length === 1 ? "match bye" : "match";
  return link ? html("a", { class: kind, href: `#${link}` }, ...parts) : html("div", { class: kind }, ...parts);
}

/**
 * Returns the names of the stages that `matches` belong to, in order.
 * @type {(matches: Match[]) => string[]}
 */
export const stagesOf = (matches) => [...new Set(matches.map(({ stage }) => stage))];

/**
 * Draws the bracket, with one column of matches for each stage.
 * @type {(matches: Match[]) => HTMLElement}
 */
export function bracket(matches) {
  const column = (/** @type {string} */ name) =>
    html("div", { class: "stage" }, html("h3", {}, name), html("div", {}, ...matches.filter(({ stage }) => stage === name).map(matchBox)));
  return html("div", { class: "scroll" }, html("div", { class: "bracket" }, ...stagesOf(matches).map(column)));
}
