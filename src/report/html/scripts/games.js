// Shows the list of games and its filter menus. The filters are stored in the URL's fragment, so
// that the Back and Forward buttons restore them.
import { SIDES, otherSide } from "board";
import { frame, left, right, table } from "cards";
import { button, html, formatCount } from "dom";
import { hasThrownAway } from "replay";

/** The number of games that the list shows at first. */
const INITIAL_ROWS = 20;
/** The most game numbers that are suggested when matching games are not on the page. */
const MOST_GAMES_SUGGESTED = 8;

/**
 * The options of the result filter. `count` picks the number of such games from a bot's totals, and
 * `matches` tests one game from one side's point of view.
 */
const RESULTS = {
  any: { label: "Any result", count: ([won, drawn, lost]) => won + drawn + lost, matches: () => true },
  won: { label: "Won", count: ([won]) => won, matches: (game, side) => game.result === side },
  lost: { label: "Lost", count: ([, , lost]) => lost, matches: (game, side) => game.result === otherSide(side) },
  drawn: { label: "Drawn", count: ([, drawn]) => drawn, matches: (game) => game.result === "draw" },
  forfeit: { label: "Forfeits", count: ([, , , forfeits]) => forfeits, matches: (game, side) => game.is_forfeit && game.result !== side },
  thrown: { label: "Thrown away", matches: hasThrownAway },
};

const menus = {
  bot: html("select", { id: "filter-bot", "aria-label": "Bot" }),
  opponent: html("select", { id: "filter-opponent", "aria-label": "Opponent" }),
  result: html("select", { id: "filter-result", "aria-label": "Result" }),
};
const list = html("div", { id: "game-list" });
const tally = html("span", { id: "game-count", class: "faint" });
const more = button("Show more", () => listGames(5 * rowsWanted), { id: "more-games" });
const filters = html("div", { id: "filters", class: "row" }, ...Object.values(menus));
const note = "Choose a game to replay it. The winner is in bold.";
export const gamesCard = frame({ id: "games", title: "Games", note }, filters, list, html("p", { class: "row" }, more, tally));

let run = null;
let filter = { bot: "", opponent: "", result: "any" };
let rowsWanted = INITIAL_ROWS;

/**
 * Returns how many games of the whole run match the filters, or null if the page's data cannot
 * tell.
 */
function countInRun() {
  const { bots, pairings, void: voidGames } = run.counts;
  const { bot, opponent, result } = filter;
  const { count } = RESULTS[result];
  if (!count) return null;
  const uncounted = ["any", "forfeit"].includes(result) ? voidGames : 0;
  if (bot === "" && opponent === "") {
    const all = bots.reduce((total, own) => total + count(own), 0);
    // A played or drawn game is in both bots' totals, so those sums are halved. A win, a loss or a
    // forfeit is in only one bot's total.
    return (["any", "drawn"].includes(result) ? all / 2 : all) + uncounted;
  }
  if (uncounted > 0) return null;
  const reversed = (/** @type {number[]} */ [won, drawn, lost, own, others]) => [lost, drawn, won, others, own];
  if (opponent === "") return count(bots[bot]);
  if (bot === "") return count(reversed(bots[opponent]));
  if (!pairings) return null;
  const between = (first, second) => pairings.find(([a, b]) => a === Number(first) && b === Number(second))?.[2];
  return count(between(bot, opponent) ?? reversed(between(opponent, bot) ?? [0, 0, 0, 0, 0]));
}

/**
 * Returns the line under the list that says how many games match. `here` counts such games on the
 * page, and `shown` those that are listed.
 * @type {(here: number, shown: number) => string}
 */
function countLine(here, shown) {
  const listed = shown < here ? ` The first ${formatCount(shown)} are listed.` : "";
  const matching = (/** @type {number} */ games) => `${formatCount(games)} ${games === 1 ? "game matches" : "games match"}`;
  if (run.games.length === run.played) return `${matching(here)}.${listed}`;
  const inRun = countInRun();
  if (inRun === null) return `${matching(here)} among the ${formatCount(run.games.length)} that this page holds of the run's ${formatCount(run.played)}.${listed}${suggestOtherGames()}`;
  return `${matching(inRun)} in the run, and this page holds ${formatCount(here)} of them.${listed}${here < inRun ? suggestOtherGames() : ""}${run.folder ? " games.csv has all the games." : ""}`;
}

/**
 * Returns a sentence with the numbers of some matching games that are not on the page, and a
 * command to replay one.
 */
function suggestOtherGames() {
  const isBot = (/** @type {number} */ bot, /** @type {string} */ wanted) => wanted === "" || bot === Number(wanted);
  const fits = (own, other, winner) =>
    isBot(own, filter.bot) && isBot(other, filter.opponent) && { any: true, won: winner === own, lost: winner === other, drawn: winner === null }[filter.result];
  const found = run.counts.unheld.filter(([[first, second], winner]) => fits(first, second, winner) || fits(second, first, winner));
  const numbers = found.map(([, , number]) => number).sort((a, b) => a - b).slice(0, MOST_GAMES_SUGGESTED);
  return run.folder && numbers.length ? ` Among the others: ${numbers.join(", ")}. To see one: referee replay ${run.folder} ${numbers[0]}.` : "";
}

/**
 * Redraws the list with the games that match the filters.
 * @param {number} most how many rows to show
 */
function listGames(most) {
  const isBot = (/** @type {string} */ name, /** @type {string} */ wanted) => wanted === "" || name === run.bots[wanted];
  const fits = (game, side) => isBot(game[side], filter.bot) && isBot(game[otherSide(side)], filter.opponent) && RESULTS[filter.result].matches(game, side);
  const games = run.games.filter((game) => SIDES.some((side) => fits(game, side)));
  const seat = (game, side) => html("span", { class: game.result === side ? "name strong" : "name faint" }, game[side]);
  const rows = games.slice(0, most).map((game) => [
    { link: { text: String(game.number), to: `game-${game.number}` } },
    ...SIDES.map((side) => seat(game, side)),
    game.ending ? { tag: game.ending } : game.discs.join("–"),
  ]);
  const latest = table({ columns: [left("Game"), left("Black"), left("White"), right("Result")], rows });
  // The list is replaced only if it has changed, because replacing a link takes the keyboard focus
  // away from it.
  if (!latest.isEqualNode(list.firstChild)) list.replaceChildren(latest);
  tally.textContent = countLine(games.length, rows.length);
  more.hidden = games.length <= most;
  rowsWanted = most;
  for (const [name, menu] of Object.entries(menus)) menu.value = filter[name];
}

/**
 * Sets the filters from the URL's fragment, and redraws the list. Opening a game or the projector
 * view keeps the current filters.
 */
function followAddress() {
  if (/^#(game-|watch)/.test(location.hash)) return listGames(rowsWanted);
  const [, bot, opponent, result] = location.hash.match(/^#bot-(\d*)-(\d*)-?(\w*)$/) ?? [];
  const offered = (/** @type {string} */ name, /** @type {string} */ value) => [...menus[name].options].find((option) => option.value === value)?.value;
  const wanted = { bot: offered("bot", bot) ?? "", opponent: offered("opponent", opponent) ?? "", result: offered("result", result) ?? "any" };
  const isSame = JSON.stringify(wanted) === JSON.stringify(filter);
  filter = wanted;
  listGames(isSame ? rowsWanted : INITIAL_ROWS);
}

/**
 * Fills a drop-down menu with `[value, label]` options, unless it already has that many.
 * @type {(menu: HTMLSelectElement, options: any[][]) => void}
 */
function setOptions(menu, options) {
  if (menu.length !== options.length) menu.replaceChildren(...options.map(([value, label]) => html("option", { value }, label)));
}

/** Shows the list of games for the latest data of the run. */
export function showGames(latest) {
  const isFirst = run === null;
  run = latest;
  const bots = [...run.bots.entries()].sort(([, a], [, b]) => a.localeCompare(b, "en", { numeric: true }));
  setOptions(menus.bot, [["", "Any bot"], ...bots]);
  setOptions(menus.opponent, [["", "Any opponent"], ...bots]);
  const isAnalysed = run.games.some((game) => game.mistakes);
  setOptions(menus.result, Object.entries(RESULTS).filter(([name]) => isAnalysed || name !== "thrown").map(([name, { label }]) => [name, label]));
  followAddress();
  if (isFirst && location.hash.startsWith("#bot-")) gamesCard.scrollIntoView();
}

filters.addEventListener("change", () => {
  filter = { bot: menus.bot.value, opponent: menus.opponent.value, result: menus.result.value };
  history.pushState(null, "", `#bot-${filter.bot}-${filter.opponent}-${filter.result}`);
  rowsWanted = INITIAL_ROWS;
  dispatchEvent(new HashChangeEvent("hashchange"));
});
list.addEventListener("click", ({ target }) => target.closest("tbody tr")?.querySelector("a").click());
addEventListener("click", ({ target }) => target.closest("a[href^='#bot-']") && setTimeout(() => gamesCard.scrollIntoView()));
addEventListener("hashchange", () => run && followAddress());
