// The standings, the heat map, times, forfeits and endgame accuracy.
import { byId, html } from "./dom.js";
import { botName, duration, endingName, interval, percent, run, signed, whole } from "./format.js";

/**
 * Fills the table `id`. Each column is a title and the classes of its cells.
 * @type {(id: string, columns: string[][], rows: import("./dom.js").Child[][]) => void}
 */
export function fillTable(id, columns, rows) {
  const line = (/** @type {string} */ tag, /** @type {import("./dom.js").Child[]} */ cells) =>
    html("tr", {}, ...cells.map((cell, index) => html(tag, { class: columns[index][1] ?? "" }, cell)));
  const titles = columns.map(([title]) => title);
  byId(id).replaceChildren(html("thead", {}, line("th", titles)), html("tbody", {}, ...rows.map((row) => line("td", row))));
}

/** @type {(bot: number) => HTMLElement} */
export const nameTag = (bot) => html("span", { class: "name", title: botName(bot) }, botName(bot));

function showStandings() {
  const ends = run.standings.flatMap(({ elo, elo_low, elo_high }) => [elo, elo_low, elo_high]);
  const [least, most] = [Math.min(-1, ...ends), Math.max(1, ...ends)];
  const at = (/** @type {number} */ elo) => 5 + (90 * (elo - least)) / (most - least);
  const bar = ({ elo, elo_low, elo_high }) => {
    if (elo === null) return null;
    const [from, to] = [elo_low === null ? 0 : at(elo_low), elo_high === null ? 100 : at(elo_high)];
    return html(
      "div",
      { class: "track", role: "img", title: interval(elo_low, elo_high), "aria-label": interval(elo_low, elo_high) },
      html("i", { class: "zero", style: `left:${at(0)}%` }),
      html("i", { class: "span", style: `left:${from}%;width:${to - from}%` }),
      html("i", { class: "point", style: `left:${at(elo)}%` }),
    );
  };
  const columns = [["#", "faint"], ["Bot", "text strong"], ["Score"], ["Elo", "strong"], ["95% interval", "bar text"]];
  columns.push(["", "wide faint text"], ["W–D–L", "wide"], ["Black", "wide"], ["White", "wide"], ["Discs", "wide"]);
  const rows = run.standings.map((own) => [
    own.rank,
    nameTag(own.bot),
    percent(own.score),
    signed(own.elo),
    bar(own),
    interval(own.elo_low, own.elo_high),
    [own.wins, own.draws, own.losses].map(whole).join("–"),
    percent(own.score_as_black),
    percent(own.score_as_white),
    signed(own.disc_diff, 1),
  ]);
  fillTable("standings", columns, rows);
}

function showHeatMap() {
  const bots = run.details.map(({ bot }) => bot);
  const meetings = new Map(run.meetings.map((meeting) => [`${meeting.bot} ${meeting.opponent}`, meeting]));
  const cell = (/** @type {number} */ bot, /** @type {number} */ opponent) => {
    const met = meetings.get(`${bot} ${opponent}`);
    if (!met?.games) return null;
    const isClear = met.score_low > 0.5 || (met.score_high ?? 1) < 0.5;
    const tint = `color-mix(in srgb, var(--${met.score < 0.5 ? "bad" : "good"}) ${Math.abs(met.score - 0.5) * 110}%, var(--page))`;
    const record = `${met.wins}–${met.draws}–${met.losses}, Elo ${interval(met.elo_low, met.elo_high)}`;
    const title = `${botName(bot)} against ${botName(opponent)}: ${record}`;
    const attributes = { href: `#bot-${bot}-${opponent}`, class: isClear ? "strong" : "", style: `background:${tint}`, title };
    return html("a", attributes, (100 * met.score).toFixed(0));
  };
  const columns = [["", "faint"], ["", "text"], ...bots.map((_, place) => [String(place + 1), "heat"])];
  fillTable("heat-map", columns, bots.map((bot, place) => [place + 1, nameTag(bot), ...bots.map((other) => cell(bot, other))]));
  if (bots.length < run.standings.length) byId("heat-note").append(` Only the first ${bots.length} bots; pairings.csv has all.`);
  byId("head-to-head").classList.toggle("full", bots.length > 8);
}

function showTimes() {
  const slowest = Math.max(1e-9, ...run.standings.map((own) => own.ms_per_move));
  const bar = (/** @type {number} */ ms) =>
    html("div", { class: "track" }, html("i", { class: "span", style: `width:${(100 * ms) / slowest}%` }));
  const rows = run.standings.map((own) => [nameTag(own.bot), bar(own.ms_per_move), duration(own.ms_per_move), duration(own.max_ms)]);
  fillTable("times", [["Bot", "text"], ["", "bar"], ["Mean"], ["Longest"]], rows);
  byId("times-card").classList.toggle("full", run.details.length > 8);
}

function showForfeits() {
  byId("forfeits").hidden = run.forfeits.length === 0;
  const isKept = (/** @type {number} */ game) => run.games.some(({ number }) => number === game);
  const item = ({ bot, ending, count, game, cause }) =>
    html(
      "li",
      {},
      html("p", { class: "row" }, html("b", {}, botName(bot)), html("span", { class: "tag" }, `${whole(count)} × ${endingName(ending)}`)),
      html("p", {}, isKept(game) ? html("a", { href: `#game-${game}` }, `Game ${game}`) : `Game ${game}`, `: ${cause}`),
    );
  byId("forfeit-list").append(...run.forfeits.map(item));
}

function showAccuracy() {
  const { analysis } = run.about;
  byId("accuracy").hidden = !analysis;
  if (!analysis) return;
  byId("accuracy-note").append(
    `Moves with a choice and at most ${analysis.empties} empty squares, in ${whole(analysis.games)} games, against perfect play.`,
  );
  const rows = run.standings.map(({ bot }) => {
    const { moves, perfect_moves, discs_lost, games_thrown } = analysis.bots[bot];
    return [nameTag(bot), percent(moves ? perfect_moves / moves : null), moves ? (discs_lost / moves).toFixed(2) : "–", whole(games_thrown)];
  });
  fillTable("accuracy-table", [["Bot", "text"], ["Perfect moves"], ["Discs lost a move"], ["Won games thrown away"]], rows);
}

export function showTables() {
  showStandings();
  showHeatMap();
  showTimes();
  showForfeits();
  showAccuracy();
}
