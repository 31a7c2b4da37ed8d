// What the projector shows beside the board, and between games.
import { left, right, table } from "cards";
import { html, whole } from "dom";
import { isSwiss } from "event";
import { bracket, matchBox, stagesOf } from "matches";

/** @typedef {import("event").Knowledge} Knowledge */

const MOST_ROWS = 8;
const MOST_MATCHES = 4;
/** A column of the screen holds this many lines, or half as many matches. */
const COLUMN = 16;

/** @type {(known: Knowledge, title: string, counted: string, most: number) => HTMLElement[]} */
function ranking(known, title, counted, most) {
  const rows = known.standings().filter(({ played }) => played).slice(0, most);
  const cells = rows.map(({ place, name, points, played }) => [place, { name }, String(points), String(played)]);
  return rows.length ? [table({ columns: [right("#"), left(title), right("Points"), right(counted)], rows: cells })] : [];
}

/** @type {(known: Knowledge, current: import("matches").Match | undefined) => HTMLElement[]} */
export function soFar(known, current) {
  if (!current) return ranking(known, known.lacksGames ? `In the run's ${whole(known.run.played)} games` : "In the games shown so far", "Games", MOST_ROWS);
  const inSwiss = isSwiss(known.run);
  const room = inSwiss ? MOST_MATCHES / 2 : MOST_MATCHES;
  const stage = known.run.matches.filter((match) => match.stage === current.stage && match.names.length === 2);
  const start = Math.max(0, Math.min(stage.indexOf(current) - room / 2 + 1, stage.length - room));
  const boxes = stage.slice(start, start + room).map((match) => matchBox(known.veiled(match)));
  boxes[stage.indexOf(current) - start].classList.add("current");
  return [html("div", { class: "matches" }, ...boxes), ...(inSwiss ? ranking(known, "So far", "Matches", MOST_ROWS / 2) : [])];
}

/** Every row, in as many tables side by side as that takes. @type {(columns: import("cards").Column[], rows: any[][]) => HTMLElement} */
function wholeTable(columns, rows) {
  const count = Math.max(1, Math.ceil(rows.length / Math.max(COLUMN, 2 * Math.sqrt(rows.length))));
  const length = Math.ceil(rows.length / count);
  const parts = Array.from({ length: count }, (_, part) => table({ columns, rows: rows.slice(part * length, (part + 1) * length) }));
  return html("div", { class: "whole-table", style: `--tables:${count}` }, ...parts);
}

/** The bracket, or the whole table, as it stands in `stage`. @type {(known: Knowledge, stage?: string) => HTMLElement} */
export function overview(known, stage) {
  if (!stage || isSwiss(known.run)) {
    return wholeTable([right("#"), left("Bot"), right("Points")], known.standings().map(({ place, name, points }) => [place, { name }, String(points)]));
  }
  const matches = known.upTo(stage);
  const inStage = (/** @type {string} */ name) => matches.filter((match) => match.stage === name);
  const fitting = stagesOf(matches).filter((name) => inStage(name).length <= COLUMN / 2);
  if (fitting.includes(stage)) return bracket(fitting.flatMap(inStage));
  return html("div", { class: "matches wide" }, ...inStage(stage).map(matchBox));
}

/** The bracket, or the left of the page's first table. @type {(known: Knowledge) => HTMLElement} */
export function finalOverview(known) {
  const { run } = known;
  if (run.matches.length && !isSwiss(run)) return overview(known, run.matches.at(-1).stage);
  const { columns = [], rows = [] } = run.cards.flatMap(({ contents }) => contents).find((content) => content.table)?.table ?? {};
  const tellsAllApart = (/** @type {number} */ count) => new Set(rows.map((row) => row.slice(2, count).join())).size === rows.length;
  let count = 3;
  // The further columns of a Swiss table are its tie-breaks, in their order.
  while (isSwiss(run) && count < columns.length && !tellsAllApart(count)) count += 1;
  return wholeTable(columns.slice(0, count), rows.map((row) => row.slice(0, count)));
}
