// The report of a run that is being played, with its games as they are played.
import { Board, SIDES, Seat, decodeMove, resultName } from "board";
import { frame } from "cards";
import { byId, html, sleep } from "dom";
import { feedProjector } from "projector";
import { showReport } from "report";

const GAMES_INTERVAL_MS = 300;
const RETRY_MS = 1000;
const MOST_BOARDS = 4;
const STOPPED = "The referee has stopped. This page keeps what it had, and follows a run that is resumed on this port.";

const status = html("p", { id: "live-status", role: "status" }, "Waiting for the first game");
const boards = html("div", { class: "boards" });
const nowPlaying = frame({ id: "now-playing", title: "Now playing" }, boards);
/** Each small board, by its game's number. */
let onShow = new Map();
let run = null;
let isOver = false;

/** @type {(path: string) => Promise<any>} */
const ask = (path) => fetch(path).then((response) => response.json());

function smallBoard(game) {
  const element = html("div", { class: "board" });
  const seats = SIDES.map((side) => new Seat(side, game[side]));
  const caption = html("p", { class: "note" });
  return { board: new Board(element, game.size), seats, caption, element: html("div", {}, element, ...seats.map((seat) => seat.element), caption) };
}

/** Between two games, the last to have ended stands in. */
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
  // Putting a board back would cut short the flip of its discs.
  if (elements.length !== boards.children.length || elements.some((element, place) => element !== boards.children[place])) boards.replaceChildren(...elements);
  nowPlaying.hidden = shown.length === 0;
}

/** @type {(words: string, isLive: boolean) => void} */
function showStatus(words, isLive) {
  status.textContent = words;
  status.classList.toggle("live", isLive);
  if (isLive || !run) return;
  nowPlaying.hidden = true;
  feedProjector({ ...run, is_live: false }, { games: [], played: run.played });
}

async function followReport() {
  let seen = 0;
  while (!isOver) {
    const edition = await ask(`/report?seen=${seen}`).catch(() => undefined);
    if (edition === undefined) {
      showStatus(STOPPED, false);
      seen = 0;
      await sleep(RETRY_MS);
    } else if (edition) {
      [seen, run] = edition;
      isOver = !run.is_live && run.is_complete;
      // Tells a referee that is about to exit that the page has everything.
      if (!run.is_live) ask(`/report?seen=${seen}`).catch(() => null);
      showReport(run);
      showStatus(run.is_live ? "Live" : isOver ? "The run has ended" : STOPPED, run.is_live);
    } else if (run && !run.is_live) {
      await sleep(RETRY_MS);
    }
  }
}

async function followGames() {
  while (!isOver) {
    const feed = await ask("/games").catch(() => null);
    if (feed && run?.is_live) {
      if (!document.querySelector("main").hidden) showBoards(feed.games);
      feedProjector(run, feed);
    }
    await sleep(feed ? GAMES_INTERVAL_MS : RETRY_MS);
  }
}

nowPlaying.hidden = true;
byId("title").before(status);
byId("cards").before(nowPlaying);
followReport();
followGames();
