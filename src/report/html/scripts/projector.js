// Plays a run's games through, in order, at a pace that a room can follow.
import { Board, SIDES, Seat, decodeMove, moveCaption, resultName } from "board";
import { button, html } from "dom";
import { leaders, matchOf, soFar } from "scoreboard";

const PACES_MS = [2000, 1200, 700, 350, 150, 50];
/** A game's start and its result stay up for as long as this many moves. */
const START_BEATS = 2;
const RESULT_BEATS = 7;

const boardElement = html("div", { class: "board" });
const seats = SIDES.map((side) => new Seat(side));
const clocks = seats.map((seat) => seat.element.insertBefore(html("span", { class: "clock" }), seat.discs));
const heading = html("h2", { id: "projector-heading" });
const news = html("p", { id: "projector-news", "aria-live": "polite" });
const aside = html("div", { id: "so-far" });
const pause = button("Pause", () => setPaused(!isPaused), { id: "pause" });
const controls = html(
  "p",
  { class: "row remote" },
  button("Previous", () => skip(-1), { id: "previous-game" }),
  pause,
  button("Next", () => skip(1), { id: "next-game" }),
  button("Slower", () => changePace(-1)),
  button("Faster", () => changePace(1), { id: "faster" }),
  html("a", { href: "#-" }, "Results"),
);
const panel = html("div", { class: "panel" }, heading, ...seats.map((seat) => seat.element), news, aside, controls);
const screen = html("section", { id: "projector", hidden: "" }, boardElement, panel);

let run = null;
/** Games that are being played or have just been, by number. They have times, but no result. */
let live = new Map();
/** How many games the referee had finished when it last said. A report of fewer is behind. */
let playedByNow = 0;
/** The number of the game that the address names. */
let firstWanted = 1;
/** Every game that the room has seen or skipped, by number. */
const passed = new Map();
let game = null;
let board = null;
let ply = 0;
let beats = 0;
let pace = 2;
let isPaused = false;
let isFinale = false;
let timer = null;

const playlist = () => [...new Map([...live, ...run.games.map((one) => [one.number, one])]).values()].sort((a, b) => a.number - b.number);
const isRevealed = () => Boolean(game?.result) && ply === game.moves.length;
/** Whether games that the page lacks may yet come with the next report. */
const isReportBehind = () => run.is_live && run.played < playedByNow && run.games.length === run.played;

/** @type {(ms: number) => string} */
function clockText(ms) {
  if (ms >= 60_000) return `${Math.floor(ms / 60_000)}:${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}`;
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** Where each move's time was not kept, the side's total is spread evenly, and marked as rough. */
function clockOf(side, moves) {
  const own = [...moves.keys()].filter((index) => index >= game.opening && moves[index].color === side);
  const made = own.filter((index) => index < ply);
  const isRough = !game.times && made.length > 0 && made.length < own.length;
  const used = made.reduce((sum, index) => sum + (game.times?.[index] ?? game.total_ms[SIDES.indexOf(side)] / own.length), 0);
  const [base, increment] = run.clocks[run.bots.indexOf(game[side])] ?? [];
  const reading = base ? `${clockText(Math.max(0, base + made.length * increment - used))} left` : `${clockText(used)} used`;
  return isRough ? `≈ ${reading}` : reading;
}

function draw() {
  pause.textContent = isPaused ? "Play" : "Pause";
  screen.classList.toggle("between", !game || isFinale);
  if (!game || isFinale) {
    heading.textContent = run.title;
    news.textContent = run.is_live ? "Waiting for the first game…" : run.summary;
    return aside.replaceChildren(...(run.is_live ? [] : [leaders(run)]));
  }
  const moves = game.moves.map(decodeMove);
  const discs = board.show(moves.slice(0, ply));
  const turn = moves[ply]?.color ?? game.turn;
  SIDES.forEach((side, index) => {
    seats[index].name.textContent = game[side];
    seats[index].name.style.setProperty("--letters", game[side].length);
    seats[index].discs.textContent = discs[side];
    seats[index].element.classList.toggle("to-move", isRevealed() ? game.result === side : side === turn);
    clocks[index].textContent = clockOf(side, moves);
  });
  heading.textContent = `${matchOf(run, game)?.stage ?? `Round ${game.round}`} · Game ${game.number}`;
  const winner = SIDES.includes(game.result) ? `${game[game.result]} wins` : resultName(game);
  news.textContent = isRevealed() ? `${winner}. ${game.why_over ?? ""}` : moveCaption(moves, ply, game.opening);
  news.classList.toggle("strong", isRevealed());
  const earlier = [...passed.values()].filter(({ number }) => number < game.number);
  aside.replaceChildren(...soFar(run, game, isRevealed() ? [...earlier, game] : earlier));
}

function begin(next) {
  for (const one of run.games.filter(({ number }) => number < next.number)) passed.set(one.number, one);
  if (game?.result) passed.set(game.number, game);
  game = next;
  board = new Board(boardElement, game.size);
  ply = game.opening;
  beats = START_BEATS;
  isFinale = false;
  // So that a reloaded page takes up where it was.
  history.replaceState(null, "", `#watch-${game.number}`);
}

/** @param {number} direction */
function skip(direction) {
  const games = playlist();
  const from = isFinale ? Infinity : (game?.number ?? firstWanted - 1);
  const next = direction > 0 ? games.find(({ number }) => number > from) : games.findLast(({ number }) => number < from);
  if (next && direction > 0 && next.number > from + 1 && isReportBehind()) return;
  if (next) begin(next);
  else if (direction > 0 && !run.is_live) isFinale = true;
  draw();
}

function beat() {
  timer = setTimeout(beat, PACES_MS[pace]);
  if (isPaused || isFinale || beats-- > 0) return;
  if (!game || isRevealed()) return skip(1);
  if (ply < game.moves.length) {
    ply += 1;
    beats = ply === game.moves.length ? RESULT_BEATS : 0;
    draw();
  } else if (!live.has(game.number) && !isReportBehind()) {
    // The game was called off, or is not among those that the page holds.
    skip(1);
  }
}

function setPaused(wanted) {
  isPaused = wanted;
  draw();
}

function changePace(by) {
  pace = Math.max(0, Math.min(PACES_MS.length - 1, pace + by));
}

function followAddress() {
  const [isOn, number = 1] = location.hash.match(/^#watch(?:-(\d+))?$/) ?? [];
  screen.hidden = !isOn;
  document.querySelector("main").hidden = Boolean(isOn);
  clearTimeout(timer);
  if (!isOn) return;
  game = null;
  isFinale = false;
  firstWanted = Number(number);
  draw();
  skip(1);
  timer = setTimeout(beat, PACES_MS[pace]);
}

/** @param {{games: object[], played: number}} [feed] the games that the referee is playing, or has just played */
export function feedProjector(latest, feed) {
  const isFirst = run === null;
  run = latest;
  if (feed) {
    live = new Map(feed.games.map((one) => [one.number, one]));
    playedByNow = feed.played;
  }
  if (isFirst) return followAddress();
  // A stopped run has been resumed.
  if (run.is_live) isFinale = false;
  if (game) {
    const wasRevealed = isRevealed();
    const versions = [game, live.get(game.number), run.games.find(({ number }) => number === game.number)].filter(Boolean);
    const longest = versions.reduce((best, one) => (one.moves.length > best.moves.length ? one : best));
    game = Object.assign({}, ...versions, { moves: longest.moves });
    if (isRevealed() && !wasRevealed) beats = RESULT_BEATS;
  }
  if (!screen.hidden) draw();
}

document.body.append(screen);
addEventListener("hashchange", () => run && followAddress());
addEventListener("keydown", (event) => {
  const actions = { " ": () => setPaused(!isPaused), ArrowLeft: () => skip(-1), ArrowRight: () => skip(1), ArrowUp: () => changePace(1), ArrowDown: () => changePace(-1) };
  if (screen.hidden || event.altKey || !actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
});
