// Runs the live page of `--watch`, which shows a run's report and its games while they are played.
import { Board, SIDES, Seat, decodeMove, resultName } from "board";
import { frame } from "cards";
import { byId, html, sleep } from "dom";
import { feedProjector, forgetGamesInPlay } from "projector";
import { showReport } from "report";

const GAMES_INTERVAL_MS = 150;
const RETRY_MS = 400;
const MOST_BOARDS = 4;
const LOADING = "The bots are loading…";

/**
 * This page's random id. Before it exits, the referee waits for each page to fetch the final
 * report.
 */
const [PAGE] = crypto.getRandomValues(new Uint32Array(1));

const status = html("p", { id: "live-status", role: "status" });
const reason = html("pre", { id: "live-reason", hidden: "" });
const boards = html("div", { class: "boards" });
const nowPlaying = frame({ id: "now-playing", title: "Now playing" }, boards);
/** The small boards that are on display, by game number. */
let onShow = new Map();
let run = null;
/** The identity of the referee process and of the run that the report came from. */
let source = null;
/**
 * The reason why the referee stopped early, if it sent one.
 * @type {?{headline: string, details: string}}
 */
let alarm = null;
/** The version of the report that the page has. */
let seen = 0;

/**
 * Fetches JSON from the referee.
 * @type {(path: string) => Promise<any>}
 */
const ask = (path) => fetch(path).then((response) => response.json());

const askForReport = () => ask(`/report?seen=${seen}&page=${PAGE}`).catch(() => undefined);

/** Creates the small board, the players' lines and the caption for one game. */
function smallBoard(game) {
  const element = html("div", { class: "board" });
  const seats = SIDES.map((side) => new Seat(side, game[side]));
  const caption = html("p", { class: "note" });
  return { board: new Board(element, game.size), seats, caption, element: html("div", {}, element, ...seats.map((seat) => seat.element), caption) };
}

/**
 * Shows a small board for each game in progress, or the last finished game if none is in progress.
 */
function showBoards(games) {
  const inPlay = games.filter((game) => !game.result).slice(0, MOST_BOARDS);
  const shown = inPlay.length ? inPlay : games.slice(-1);
  onShow = new Map(shown.map((game) => [game.number, onShow.get(game.number) ?? smallBoard(game)]));
  for (const game of shown) {
    const { board, seats, caption } = onShow.get(game.number);
    const discs = board.show(game.moves.map(decodeMove));
    SIDES.forEach((side, index) => (seats[index].discs.textContent = discs[side]));
    caption.textContent = `Game ${game.number}: ${game.result ? resultName(game) : `move ${game.moves.length}`}`;
  }
  const elements = [...onShow.values()].map(({ element }) => element);
  // The boards are replaced only if they differ, because reinserting one would interrupt the
  // animation of its discs.
  if (elements.length !== boards.children.length || elements.some((element, place) => element !== boards.children[place])) boards.replaceChildren(...elements);
  nowPlaying.hidden = shown.length === 0;
}

/**
 * Shows whether the run is loading, live, finished or stopped.
 * @param {boolean} isConnected
 */
function showStatus(isConnected) {
  const isLoading = isConnected && seen === 0;
  if (isLoading) alarm = null;
  reason.textContent = alarm?.details ?? "";
  reason.hidden = !alarm?.details;
  if (!run) {
    byId("title").textContent = isLoading ? LOADING : "The referee has stopped";
    status.textContent = isLoading ? "Waiting for the first game" : (alarm?.headline ?? "The referee has stopped: its terminal says why.");
    return;
  }
  const isLive = isConnected && run.is_live && !isLoading && !alarm;
  const isOver = !run.is_live && run.is_complete && !alarm;
  const whyStopped = isLoading ? LOADING : (alarm?.headline ?? `The referee has stopped. To carry on, with this page: ${source.command}`);
  const stopped = isLive || isOver ? "" : whyStopped;
  status.textContent = stopped || (isLive ? "Live" : "The run has ended");
  status.classList.toggle("live", isLive);
  nowPlaying.hidden ||= !isLive;
  feedProjector({ ...run, is_live: isLive, is_complete: isOver }, isLive ? { stopped } : { stopped, games: [], played: run.played });
}

/** Reloads the page, for when the referee is serving a different run from the one on display. */
function startOver() {
  history.replaceState(history.state, "", location.hash.startsWith("#watch") ? "#watch" : "#-");
  location.reload();
}

/**
 * Keeps asking the referee for the next report, and shows it. Reloads the page if a restarted
 * referee is serving a different run.
 */
async function followReport() {
  for (;;) {
    const edition = await askForReport();
    if (edition) {
      const [version, latest, from, why] = edition;
      const isNewReferee = latest && source !== null && from.server !== source.server;
      if (isNewReferee && !(from.is_resumed && from.folder === source.folder)) return startOver();
      [seen, alarm] = [version, why];
      // This extra request tells a referee that is about to exit that the page has the final
      // report.
      if (!latest?.is_live) askForReport();
      if (latest) {
        [run, source] = [latest, from];
        if (isNewReferee) forgetGamesInPlay(run);
        showReport(run);
      }
      showStatus(true);
    } else if (edition === null && seen === 0) {
      // The referee is running, but has no report yet.
      showStatus(true);
    } else if (edition === undefined || alarm || run?.is_live === false) {
      if (edition === undefined) seen = 0;
      showStatus(false);
      await sleep(RETRY_MS);
    }
  }
}

/**
 * Keeps asking the referee for the games in progress, and passes them to the small boards and the
 * projector view.
 */
async function followGames() {
  for (;;) {
    const feed = await ask("/games").catch(() => null);
    if (source && feed?.server && feed.server !== source.server) {
      seen = 0;
    } else if (feed?.server && status.classList.contains("live")) {
      if (!document.querySelector("main").hidden) showBoards(feed.games);
      feedProjector(run, feed);
    }
    await sleep(feed && run?.is_live ? GAMES_INTERVAL_MS : RETRY_MS);
  }
}

nowPlaying.hidden = true;
byId("title").before(status);
byId("title").after(reason);
showStatus(true);
document.querySelector("header").after(nowPlaying);
followReport();
followGames();
