// What the projector shows beside the board: only what the games already shown have decided.
import { SIDES } from "board";
import { table } from "cards";
import { html } from "dom";
import { isPartOf, matchBox } from "matches";

const MOST_ROWS = 8;
const MOST_MATCHES = 4;

/** @type {(run: object, game: object) => import("matches").Match | undefined} */
export const matchOf = (run, game) => run.matches.find((match) => isPartOf(match, game));

/**
 * @param {[string, number][]} gains names, each with points gained in a game or a match
 * @returns {Map<string, number[]>} each name's points, and how many gains they came from
 */
function totalled(gains) {
  const totals = new Map();
  for (const [name, gain] of gains) {
    const [points, count] = totals.get(name) ?? [0, 0];
    totals.set(name, [points + gain, count + 1]);
  }
  return totals;
}

/** @type {(games: object[]) => Map<string, number[]>} */
function pointsIn(games) {
  const gains = (game) => SIDES.map((side) => [game[side], game.result === "draw" ? 0.5 : Number(game.result === side)]);
  return totalled(games.filter(({ result }) => result !== "none").flatMap(gains));
}

/** @type {(title: string, counted: string, totals: Map<string, number[]>, most: number) => HTMLElement[]} */
function ranking(title, counted, totals, most) {
  const best = [...totals].sort(([, a], [, b]) => b[0] - a[0] || a[1] - b[1]).slice(0, most);
  // Tie-breaks come only at the end, so those who are level share a place.
  const place = (points) => {
    const all = [...totals.values()].map(([other]) => other);
    return `${all.filter((other) => other > points).length + 1}${all.filter((other) => other === points).length > 1 ? "=" : ""}`;
  };
  const rows = best.map(([name, figures]) => [place(figures[0]), { name }, ...figures.map(String)]);
  return rows.length ? [table({ titles: ["#", `<${title}`, "Points", counted], rows })] : [];
}

/**
 * @param {object} run
 * @param {object} game the one on the board
 * @param {object[]} known the games whose results have been shown or skipped
 * @returns {HTMLElement[]}
 */
export function soFar(run, game, known) {
  const current = matchOf(run, game);
  if (!current) return ranking("In the games shown so far", "Games", pointsIn(known), MOST_ROWS);
  const reached = game.number - (known.includes(game) ? 0 : 1);
  const isKnown = (match) => match.is_over && (match.span?.[1] ?? 0) <= reached;
  const veiled = (match) => {
    if (isKnown(match)) return { ...match, link: "" };
    const totals = pointsIn(known.filter((one) => isPartOf(match, one)));
    return { names: match.names, points: match.names.map((name) => totals.get(name)?.[0]) };
  };
  const begun = run.matches.slice(0, run.matches.findLastIndex(({ stage }) => stage === current.stage) + 1);
  const gains = begun.filter(isKnown).flatMap((match) => match.gains.map((gain, side) => [match.names[side], gain]));
  const room = current.gains.length ? MOST_MATCHES / 2 : MOST_MATCHES;
  const stage = begun.filter((match) => match.stage === current.stage && match.names.length === 2);
  const start = Math.max(0, Math.min(stage.indexOf(current) - room / 2 + 1, stage.length - room));
  const boxes = html("div", { class: "matches" }, ...stage.slice(start, start + room).map(veiled).map(matchBox));
  return [boxes, ...ranking("So far", "Matches", totalled(gains), MOST_ROWS / 2)];
}

/** The top left of the page's first table. */
export function leaders(run) {
  const { titles = [], rows = [] } = run.cards.flatMap(({ blocks }) => blocks).find((block) => block.table)?.table ?? {};
  return table({ titles: titles.slice(0, 3), rows: rows.slice(0, MOST_ROWS).map((row) => row.slice(0, 3)) });
}
