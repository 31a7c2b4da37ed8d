// Plays a run's games through, in order, at a pace that a room can follow.
import { Board, SIDES, Seat, decodeMove, moveCaption, resultName } from "board";
import { button, html, wrappable } from "dom";
import { Knowledge, matchOf } from "event";
import { finalOverview, overview, soFar } from "scoreboard";

const PACES_MS = [2000, 1200, 700, 350, 150, 50];
/** Each of these stays up for as long as so many moves, and text for as long as it takes to read. */
const BEATS = { start: 3, result: 6, stage: 12 };
const LETTERS_A_BEAT = 12;
const TICK_MS = 25;
/** A game that is due, and has not begun after this long, is not part of the run. */
const PATIENCE_MS = 5000;
const SMALLEST_TEXT = 0.4;

const boardElement = html("div", { class: "board" });
const seats = SIDES.map((side) => new Seat(side));
const clocks = seats.map((seat) => seat.element.insertBefore(html("span", { class: "clock" }), seat.discs));
const heading = html("h2", { id: "projector-heading" });
const news = html("p", { id: "projector-news", "aria-live": "polite" });
const verdict = html("p", { id: "projector-verdict", class: "strong", "aria-live": "polite" });
const alarm = html("p", { id: "projector-alarm", class: "warning", role: "alert" });
const aside = html("div", { id: "so-far" });
const speed = html("span", { id: "speed" });
const pause = button("Pause", () => setPaused(!isPaused), { id: "pause" });
const controls = html(
  "p",
  { class: "row remote" },
  button("Previous", () => skip(-1), { id: "previous-game" }),
  pause,
  button("Next", () => skip(1), { id: "next-game" }),
  button("Slower", () => changePace(-1)),
  button("Faster", () => changePace(1), { id: "faster" }),
  speed,
  html("a", { href: "#-" }, "Results"),
);
const panel = html("div", { class: "panel" }, heading, alarm, ...seats.map((seat) => seat.element), news, verdict, aside, controls);
const screen = html("section", { id: "projector", hidden: "" }, boardElement, panel);

let run = null;
/** What the live page adds: the games in play and just played, and why there may be no more. */
let feed = { games: [], played: 0, stopped: "" };
/** Every game that the page has had, by number. One in play has no result. */
const games = new Map();
/**
 * What is on the screen. `waiting` comes before a first game, and `stage` announces that of `number`.
 * @type {{kind: "waiting" | "stage" | "game" | "end", number: number}}
 */
let scene = { kind: "waiting", number: 1 };
let board = null;
let ply = 0;
/** The history keeps these two, so that they outlast a reload. */
let { pace = 2, isPaused = false } = history.state ?? {};
/** When the screen last changed, and for how many moves' time it is to stay. */
let hold = { since: 0, beats: 0 };
/** When the page last heard of a referee that was new, or not playing. */
let lastBreak = 0;
let drawn = "";

const playlist = () => [...games.values()].sort((a, b) => a.number - b.number);
const isRevealed = () => scene.kind === "game" && Boolean(games.get(scene.number).result) && ply === games.get(scene.number).moves.length;
/** Whether what the page lacks may yet come with the next report. */
const isReportBehind = () => run.is_live && run.played < feed.played;

/** @type {(ms: number) => string} */
function clockText(ms) {
  if (ms >= 60_000) return `${Math.floor(ms / 60_000)}:${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}`;
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/**
 * Where each move's time was not kept, the side's total is spread evenly, and marked as rough.
 * @type {(game: object, side: string, moves: import("board").Move[]) => string}
 */
function clockOf(game, side, moves) {
  if (isRevealed() && game.ending === "timeout" && game.result !== side) return "out of time";
  const own = [...moves.keys()].filter((index) => index >= game.opening && moves[index].color === side);
  const made = own.filter((index) => index < ply);
  const isRough = !game.times && made.length > 0 && made.length < own.length;
  const used = made.reduce((sum, index) => sum + (game.times?.[index] ?? (game.total_ms?.[SIDES.indexOf(side)] ?? 0) / own.length), 0);
  const [base, increment] = run.clocks[run.bots.indexOf(game[side])] ?? [];
  const reading = base ? `${clockText(Math.max(0, base + made.length * increment - used))} left` : `${clockText(used)} used`;
  return isRough ? `≈ ${reading}` : reading;
}

/** @type {(game: object, known: Knowledge) => {title: string, text: string, strong?: string, parts: HTMLElement[]}} */
function drawGame(game, known) {
  const moves = game.moves.map(decodeMove);
  const discs = board.show(moves.slice(0, ply));
  const turn = moves[ply]?.color ?? game.turn;
  SIDES.forEach((side, index) => {
    if (seats[index].name.textContent !== game[side]) seats[index].name.replaceChildren(...wrappable(game[side]));
    seats[index].name.style.setProperty("--letters", game[side].length);
    seats[index].discs.textContent = discs[side];
    seats[index].element.classList.toggle("to-move", isRevealed() ? game.result === side : side === turn);
    clocks[index].textContent = clockOf(game, side, moves);
  });
  const match = matchOf(run, game);
  const isTieBreak = match && new Knowledge(run, playlist(), game.number - 1).isInTieBreak(match);
  const title = [match?.stage ?? `Round ${game.round}`, isTieBreak && "Tie-break", `Game ${game.number}`].filter(Boolean).join(" · ");
  const parts = soFar(known, match);
  if (!isRevealed()) return { title, text: moveCaption(moves, ply, game.opening), parts };
  const winner = SIDES.includes(game.result) ? `${game[game.result]} wins${match ? " this game" : ""}.` : `${resultName(game)}.`;
  // In an event only the match is news: a bot can win a game and go out with it.
  if (match) return { title, text: `${winner} ${game.how_over ?? ""}`, strong: known.verdictOn(match), parts };
  return { title, text: game.how_over ?? "", strong: winner, parts };
}

/** @type {(game: object | undefined, known: Knowledge) => ReturnType<drawGame>} */
function drawInterval(game, known) {
  if (scene.kind === "end" && run.is_complete) return { title: run.title, text: "", strong: run.summary, parts: [finalOverview(known)] };
  const upcoming = run.matches.find((match) => match.names.length === 2 && !known.isDecided(match));
  const stage = ((game && matchOf(run, game)) ?? upcoming)?.stage;
  const parts = stage || known.games.length ? [overview(known, stage)] : [];
  if (scene.kind === "stage") return { title: `${run.title} · ${stage}`, text: known.byesIn(stage), parts };
  return { title: run.title, text: run.is_live ? `Waiting for game ${scene.number}…` : "The run is not over, and no more of its games are here.", parts };
}

/** Makes the text smaller until all of it is on the screen. */
function fit() {
  const overflows = (/** @type {Element} */ part) => part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;
  const isTooLarge = () => [panel, aside, ...aside.querySelectorAll(".scroll, .match")].some(overflows);
  for (let scale = 1; scale >= SMALLEST_TEXT; scale -= 0.05) {
    aside.style.fontSize = `${scale}em`;
    if (!isTooLarge()) break;
  }
}

function draw() {
  if (screen.hidden) return;
  const game = games.get(scene.number);
  const reached = scene.kind === "end" && run.is_complete ? Infinity : scene.number - Number(!isRevealed());
  const known = new Knowledge(run, playlist(), reached);
  const { title, text, strong = "", parts } = scene.kind === "game" ? drawGame(game, known) : drawInterval(game, known);
  screen.classList.toggle("between", scene.kind !== "game");
  const words = [[heading, title], [news, text], [verdict, strong], [alarm, feed.stopped], [pause, isPaused ? "Play" : "Pause"], [speed, `${PACES_MS[pace] / 1000} s a move`]];
  for (const [element, content] of words) {
    if (element.textContent !== content) element.textContent = content;
  }
  const layout = [scene.kind, isRevealed() && text, strong, feed.stopped, innerWidth, innerHeight, ...parts.map((part) => part.outerHTML)].join();
  if (layout === drawn) return;
  drawn = layout;
  aside.replaceChildren(...parts);
  fit();
}

/** Draws the screen, and keeps it so. @param {number} beats */
function show(beats) {
  draw();
  const letters = scene.kind === "game" && !isRevealed() ? 0 : news.textContent.length + verdict.textContent.length;
  hold = { since: performance.now(), beats: beats + letters / LETTERS_A_BEAT };
}

/** @type {(kind: string, number: number) => void} */
function enter(kind, number) {
  scene = { kind, number };
  if (kind === "game") {
    board = new Board(boardElement, games.get(number).size);
    ply = games.get(number).opening;
  }
  // So that a reloaded page takes up where it was.
  if (kind === "game" || kind === "stage") history.replaceState({ pace, isPaused }, "", `#watch-${number}`);
  show({ stage: BEATS.stage, game: isRevealed() ? BEATS.result : BEATS.start }[kind] ?? 0);
}

/** Goes to game `number`, or the next that there is, unless one that should come first may still be played. */
function advanceTo(/** @type {number} */ number) {
  const next = playlist().find((game) => game.number >= number);
  const isUnfinished = !run.is_complete && (run.is_live || feed.stopped !== "");
  if (!next) return run.is_live || enter("end", number);
  const hasAllGames = run.games.length === run.played;
  const mayCome = !run.is_live || isReportBehind() || performance.now() < Math.max(lastBreak, hold.since) + PATIENCE_MS;
  if (next.number > number && isUnfinished && hasAllGames && mayCome) return;
  const stage = matchOf(run, next)?.stage;
  if (run.matches.length && !stage && run.is_live) return;
  const earlier = playlist().findLast((game) => game.number < next.number);
  const isNewStage = stage && (!earlier || matchOf(run, earlier)?.stage !== stage);
  enter(isNewStage ? "stage" : "game", next.number);
}

/** @param {number} direction */
function skip(direction) {
  if (direction > 0) return scene.kind === "stage" ? enter("game", scene.number) : advanceTo(scene.number + Number(scene.kind === "game"));
  const earlier = playlist().findLast(({ number }) => number < scene.number);
  if (earlier) enter("game", earlier.number);
}

function tick() {
  if (screen.hidden || isPaused || performance.now() < hold.since + hold.beats * PACES_MS[pace]) return;
  const game = games.get(scene.number);
  if (scene.kind === "end") {
    if (run.is_live || game) advanceTo(scene.number);
  } else if (scene.kind !== "game") {
    skip(1);
  } else if (ply < game.moves.length) {
    ply += 1;
    show(isRevealed() ? BEATS.result : 1);
  } else if (isRevealed()) {
    // The report says who has taken the match.
    const match = matchOf(run, game);
    if (!(match && isReportBehind() && (match.span?.[1] ?? 0) < game.number)) skip(1);
  }
}

/** @param {boolean} wanted */
function setPaused(wanted) {
  isPaused = wanted;
  history.replaceState({ pace, isPaused }, "");
  draw();
}

/** @param {number} by */
function changePace(by) {
  pace = Math.max(0, Math.min(PACES_MS.length - 1, pace + by));
  history.replaceState({ pace, isPaused }, "");
  draw();
}

function followAddress() {
  const [isOn, number = 1] = location.hash.match(/^#watch(?:-(\d+))?$/) ?? [];
  screen.hidden = !isOn;
  document.querySelector("main").hidden = Boolean(isOn);
  if (!isOn) return;
  enter("waiting", Number(number));
  skip(1);
}

/** The games that a resumed run lacks will begin again. @param {object} resumed */
export function forgetGamesInPlay(resumed) {
  const kept = new Set(resumed.games.map(({ number }) => number));
  for (const number of games.keys()) {
    if (!kept.has(number)) games.delete(number);
  }
  feed = { ...feed, games: [], played: 0 };
  lastBreak = performance.now();
  if (!games.has(scene.number)) scene = { kind: "waiting", number: scene.number };
}

/** @type {(latest: object, live?: Partial<typeof feed>) => void} */
export function feedProjector(latest, live = {}) {
  const isFirst = run === null;
  const [wasRevealed, verdictBefore] = [isRevealed(), verdict.textContent];
  run = latest;
  feed = { ...feed, ...live };
  if (!run.is_live) lastBreak = performance.now();
  const wanted = new Set([scene.number, ...[...feed.games, ...run.games].map(({ number }) => number)]);
  for (const game of [...feed.games, ...run.games]) {
    const before = games.get(game.number);
    if (game.result || !before?.result) games.set(game.number, { ...game, times: game.times ?? before?.times });
  }
  // A long run would fill the memory, and a game that was called off would be waited for.
  for (const [number, game] of games) {
    if (!wanted.has(number) && (!game.result || run.games.length < run.played)) games.delete(number);
  }
  if (isFirst) return followAddress();
  const current = games.get(scene.number);
  const isLost = current && !current.result && (run.is_complete || (run.games.length < run.played && !feed.games.some(({ number }) => number === scene.number)));
  if (isLost) games.delete(scene.number);
  if (scene.kind !== "end" && !games.has(scene.number)) scene = { kind: "waiting", number: scene.number };
  draw();
  if (isRevealed() && (!wasRevealed || verdict.textContent !== verdictBefore)) show(BEATS.result);
}

document.body.append(screen);
setInterval(() => run && tick(), TICK_MS);
addEventListener("resize", () => run && draw());
addEventListener("hashchange", () => run && followAddress());
addEventListener("keydown", (event) => {
  const actions = { " ": () => setPaused(!isPaused), ArrowLeft: () => skip(-1), ArrowRight: () => skip(1), ArrowUp: () => changePace(1), ArrowDown: () => changePace(-1) };
  if (screen.hidden || event.altKey || !actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
});
