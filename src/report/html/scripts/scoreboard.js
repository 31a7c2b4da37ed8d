// Builds the standings and brackets that the projector view shows beside the board and between
// games.
import { left, right, table } from "cards";
import { html, formatCount } from "dom";
import { isSwiss } from "event";
import { bracket, matchBox, stagesOf } from "matches";

/** @typedef {import("event").RevealedResults} RevealedResults */

const MOST_ROWS = 8;
const MOST_MATCHES = 4;
/** The number of table rows that fit in one column of the screen. Half as many matches fit. */
const ROWS_PER_COLUMN = 16;

/**
 * Returns a table of the top `most` bots so far, in a list that is empty if no bot has played.
 * `counted` is the title of the last column.
 * @type {(known: RevealedResults, title: string, counted: string, most: number) => HTMLElement[]}
 */
function ranking(known, title, counted, most) {
  const rows = known.standings().filter(({ played }) => played).slice(0, most);
  const cells = rows.map(({ place, name, points, played }) => [place, { name }, String(points), String(played)]);
  return rows.length ? [table({ columns: [right("#"), left(title), right("Points"), right(counted)], rows: cells })] : [];
}

/**
 * Returns what is shown beside the board: the current match and its neighbours, the top of the
 * standings, or both.
 * @type {(known: RevealedResults, current: import("matches").Match | undefined) => HTMLElement[]}
 */
export function sidePanel(known, current) {
  if (!current) return ranking(known, known.lacksGames ? `In the run's ${formatCount(known.run.played)} games` : "In the games shown so far", "Games", MOST_ROWS);
  const inSwiss = isSwiss(known.run);
  const room = inSwiss ? MOST_MATCHES / 2 : MOST_MATCHES;
  const stage = known.run.matches.filter((match) => match.stage === current.stage && match.names.length === 2);
  const start = Math.max(0, Math.min(stage.indexOf(current) - room / 2 + 1, stage.length - room));
  const boxes = stage.slice(start, start + room).map((match) => matchBox(known.withoutSpoilers(match)));
  boxes[stage.indexOf(current) - start].classList.add("current");
  return [html("div", { class: "matches" }, ...boxes), ...(inSwiss ? ranking(known, "So far", "Matches", MOST_ROWS / 2) : [])];
}

/**
 * Draws all the rows of a table, split into as many tables side by side as are needed to fit the
 * screen.
 * @type {(columns: import("cards").Column[], rows: any[][]) => HTMLElement}
 */
function wholeTable(columns, rows) {
  const count = Math.max(1, Math.ceil(rows.length / Math.max(ROWS_PER_COLUMN, 2 * Math.sqrt(rows.length))));
  const length = Math.ceil(rows.length / count);
  const parts = Array.from({ length: count }, (_, part) => table({ columns, rows: rows.slice(part * length, (part + 1) * length) }));
  return html("div", { class: "whole-table", style: `--tables:${count}` }, ...parts);
}

/**
 * Draws the knockout bracket, or else the full standings, as they are known during `stage`.
 * @type {(known: RevealedResults, stage?: string) => HTMLElement}
 */
export function overview(known, stage) {
  if (!stage || isSwiss(known.run)) {
    return wholeTable([right("#"), left("Bot"), right("Points")], known.standings().map(({ place, name, points }) => [place, { name }, String(points)]));
  }
  const matches = known.upTo(stage);
  const inStage = (/** @type {string} */ name) => matches.filter((match) => match.stage === name);
  const fitting = stagesOf(matches).filter((name) => inStage(name).length <= ROWS_PER_COLUMN / 2);
  if (fitting.includes(stage)) return bracket(fitting.flatMap(inStage));
  return html("div", { class: "matches wide" }, ...inStage(stage).map(matchBox));
}

/**
 * Draws the final results: the knockout bracket, or else the first few columns of the page's first
 * table.
 * @type {(known: RevealedResults) => HTMLElement}
 */
export function finalOverview(known) {
  const { run } = known;
  if (run.matches.length && !isSwiss(run)) return overview(known, run.matches.at(-1).stage);
  const { columns = [], rows = [] } = run.cards.flatMap(({ contents }) => contents).find((content) => content.table)?.table ?? {};
  const tellsAllApart = (/** @type {number} */ count) => new Set(rows.map((row) => row.slice(2, count).join())).size === rows.length;
  let count = 3;
  // The later columns of a Swiss table are its tie-breaks in order, so columns are added until
  // every row differs.
  while (isSwiss(run) && count < columns.length && !tellsAllApart(count)) count += 1;
  return wholeTable(columns.slice(0, count), rows.map((row) => row.slice(0, count)));
}
