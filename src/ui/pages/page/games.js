// The list of games, and the board that replays one.
import { Board, decodeMove, otherSide, sideName } from "./board.js";
import { byId, html } from "./dom.js";
import { botName, endingName, run, signed, whole } from "./format.js";
import { fillTable, nameTag } from "./tables.js";

const PAGE = 20;

/** @type {(mistake: {best_margin: number, played_margin: number}) => boolean} */
const givesUpWin = (mistake) => mistake.best_margin > 0 && mistake.played_margin <= 0;

/** @type {(game: {ending: string}) => boolean} */
const isForfeit = (game) => !["finished", "resigned"].includes(game.ending);

/**
 * @param {object} game
 * @param {string} filter
 * @param {string[]} sides the colours whose results count
 * @returns {boolean}
 */
function hasResult(game, filter, sides) {
  const threw = (/** @type {string} */ side) =>
    game.result !== side && game.mistakes.some((mistake) => givesUpWin(mistake) && game.moves[mistake.ply - 1][0] === side[0]);
  const tests = {
    any: () => true,
    won: () => sides.includes(game.result),
    lost: () => sides.map(otherSide).includes(game.result),
    drawn: () => game.result === "draw",
    forfeit: () => isForfeit(game),
    thrown: () => sides.some(threw),
  };
  return tests[filter]();
}

/** @param {number} most how many rows to show */
function listGames(most) {
  const [bot, opponent] = ["filter-bot", "filter-opponent"].map((id) => byId(id).value);
  const isBot = (/** @type {number} */ seated, /** @type {string} */ wanted) => wanted === "" || seated === Number(wanted);
  const games = run.games.filter((game) => {
    const sides = ["black", "white"].filter((side) => isBot(game[side], bot) && isBot(game[otherSide(side)], opponent));
    return sides.length > 0 && hasResult(game, byId("filter-result").value, sides);
  });
  const seat = (/** @type {object} */ game, /** @type {string} */ side) =>
    html("span", { class: game.result === side ? "strong" : "faint" }, nameTag(game[side]));
  const rows = games.slice(0, most).map((game) => [
    html("a", { href: `#game-${game.number}` }, game.number),
    seat(game, "black"),
    seat(game, "white"),
    game.ending === "finished" ? game.discs.join("–") : html("span", { class: "tag" }, endingName(game.ending)),
  ]);
  fillTable("game-list", [["Game", "text"], ["Black", "text"], ["White", "text"], ["Result"]], rows);
  byId("game-count").textContent = `${whole(Math.min(most, games.length))} of ${whole(games.length)} shown`;
  byId("more-games").hidden = games.length <= most;
  byId("more-games").onclick = () => listGames(5 * most);
}

/** @type {(game: object) => string} */
function resultLine(game) {
  const discs = game.discs.join("–");
  if (game.result === "draw") return `Ends in a draw, ${discs}.`;
  if (game.result === "none") return "No result: neither bot could start.";
  const winner = sideName(game.result);
  if (isForfeit(game)) return `${winner} wins. ${sideName(otherSide(game.result))} forfeited: ${game.detail}`;
  return game.ending === "resigned" ? `${winner} wins by resignation.` : `Ends ${discs}: ${winner} wins.`;
}

/** @type {(mistake: object) => string} */
function mistakeLine(mistake) {
  const { played, best, played_margin, best_margin } = mistake;
  const harm = `${givesUpWin(mistake) ? "gives up the win and " : ""}loses ${best_margin - played_margin} discs`;
  return `${played} ${harm}: with perfect play it ends ${signed(played_margin)}, and ${best} ends ${signed(best_margin)}.`;
}

/** @param {object} game */
function openReplay(game) {
  const moves = game.moves.map(decodeMove);
  const board = new Board(byId("replay-board"), run.about.size);
  const slider = byId("ply");
  const mistakeAt = (/** @type {number} */ ply) => game.mistakes.find((mistake) => mistake.ply === ply);
  const buttons = moves.map(({ square }, index) => {
    const mistake = mistakeAt(index + 1);
    const kind = index < game.opening ? "faint" : mistake ? (givesUpWin(mistake) ? "blunder" : "slip") : "";
    const button = html("button", { type: "button", class: kind }, square);
    button.addEventListener("click", () => goTo(index + 1));
    return button;
  });

  /** @param {number} wanted */
  function goTo(wanted) {
    const ply = Math.max(0, Math.min(moves.length, wanted));
    const [last, mistake] = [moves[ply - 1], mistakeAt(ply)];
    const discs = board.show(moves.slice(0, ply), { better: mistake?.best });
    for (const side of ["black", "white"]) byId(`${side}-discs`).textContent = discs[side];
    const made = last ? `Move ${ply}: ${sideName(last.color)} ${last.square}${ply <= game.opening ? ", from the opening" : ""}.` : "The start.";
    const pass = last && moves[ply]?.color === last.color ? ` ${sideName(otherSide(last.color))} has to pass.` : "";
    byId("caption").textContent = made + pass;
    byId("remark").textContent = mistake ? mistakeLine(mistake) : "";
    buttons.forEach((button, index) => button.setAttribute("aria-current", String(index === ply - 1)));
    slider.value = ply;
  }

  byId("replay-title").textContent = `Game ${game.number}`;
  byId("replay-result").textContent = resultLine(game);
  for (const side of ["black", "white"]) byId(`${side}-name`).replaceChildren(nameTag(game[side]));
  byId("move-list").replaceChildren(...buttons);
  slider.max = moves.length;
  slider.oninput = () => goTo(Number(slider.value));
  const step = (/** @type {number} */ by) => goTo(Number(slider.value) + by);
  byId("back").onclick = () => step(-1);
  byId("forward").onclick = () => step(1);
  byId("replay").onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -moves.length, End: moves.length }[event.key];
    if (!by || event.altKey) return;
    event.preventDefault();
    step(by);
  };
  goTo(isForfeit(game) ? moves.length : game.opening);
  if (!byId("replay").open) byId("replay").showModal();
}

/** The address says what is shown, so that every game has a link. */
function followAddress() {
  const [kind, first, second] = location.hash.slice(1).split("-");
  const game = kind === "game" && run.games.find(({ number }) => number === Number(first));
  if (game) return openReplay(game);
  byId("replay").close();
  if (kind === "bot") {
    [byId("filter-bot").value, byId("filter-opponent").value] = [first, second];
    listGames(PAGE);
    byId("games").scrollIntoView();
  }
}

export function showGames() {
  for (const id of ["filter-bot", "filter-opponent"]) {
    byId(id).append(...run.standings.map(({ bot }) => html("option", { value: bot }, botName(bot))));
  }
  if (run.about.analysis) byId("filter-result").append(html("option", { value: "thrown" }, "Thrown away"));
  if (run.games.length < run.about.played) {
    const kept = `This page holds ${whole(run.about.most_games)} of the ${whole(run.about.played)} games, forfeits first.`;
    byId("games-note").append(` ${kept} games.csv has all of them.`);
  }
  byId("filters").addEventListener("change", () => listGames(PAGE));
  byId("game-list").addEventListener("click", (event) => event.target.closest("tbody tr")?.querySelector("a").click());
  byId("replay").addEventListener("click", (event) => event.target === byId("replay") && byId("replay").close());
  byId("replay").addEventListener("close", () => {
    if (!byId("replay").open && location.hash.startsWith("#game-")) location.hash = "-";
  });
  addEventListener("hashchange", followAddress);
  listGames(PAGE);
  followAddress();
}
