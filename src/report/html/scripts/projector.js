// The projector view, which replays a run's games in order, slowly enough for an audience to
// follow.
import { Board, SIDES, Seat, decodeMove, moveCaption, resultName } from "board";
import { button, html, wrappable } from "dom";
import { RevealedResults, matchOf } from "event";
import { finalOverview, overview, sidePanel } from "scoreboard";

/**
 * The time that each move stays on the screen at each speed, from the slowest speed to the fastest.
 */
const PACES_MS = [2000, 1200, 700, 350, 150, 50];
/**
 * How long a game's start, a game's result and a new stage stay on the screen, in beats. A beat is
 * the time of one move. Time to read any text is added.
 */
const BEATS = { start: 3, result: 6, stage: 12 };
/** How many letters of text the audience is expected to read in the time of one move. */
const LETTERS_A_BEAT = 12;
const TICK_MS = 25;
/**
 * How long to wait for the next game to start. After that time, its number is assumed not to be
 * part of the run.
 */
const NEXT_GAME_TIMEOUT_MS = 5000;
/** The smallest scale to which text is shrunk to fit on the screen. */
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
/**
 * The data that only a live page has: the games in progress or just finished, the number played,
 * and the reason why the run stopped, if it did.
 */
let feed = { games: [], played: 0, stopped: "" };
/**
 * Every game that the page has received, keyed by game number. A game in progress has no result.
 */
const games = new Map();
/**
 * What the screen is showing. `waiting` comes before the first game, and `stage` announces the
 * stage that game `number` belongs to.
 * @type {{kind: "waiting" | "stage" | "game" | "end", number: number}}
 */
let scene = { kind: "waiting", number: 1 };
let board = null;
let ply = 0;
/**
 * The playback speed and the pause state. They are stored in the browser's history, so that they
 * survive a reload.
 */
let { pace = 2, isPaused = false } = history.state ?? {};
/** When the screen last changed, and for how many beats (the time of one move) it must stay. */
let hold = { since: 0, beats: 0 };
/** The last time at which the page learned that the referee had restarted or was not playing. */
let lastBreak = 0;
let drawn = "";

/** Returns all known games in the order of their numbers. */
const playlist = () => [...games.values()].sort((a, b) => a.number - b.number);
/**
 * Returns whether the screen has reached the end of a finished game, so that its result is shown.
 */
const isRevealed = () => scene.kind === "game" && Boolean(games.get(scene.number).result) && ply === games.get(scene.number).moves.length;
/** Returns whether the live run has finished games that its latest report does not include yet. */
const isReportBehind = () => run.is_live && run.played < feed.played;

/**
 * Formats a time for a player's clock, such as "2:05", "3.4 s" or "12 ms".
 * @type {(ms: number) => string}
 */
function clockText(ms) {
  if (ms >= 60_000) return `${Math.floor(ms / 60_000)}:${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}`;
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/**
 * Returns the text of one side's clock at the current move. If the time of each move was not
 * recorded, the side's total time is spread evenly over its moves and marked with "≈".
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

/**
 * Draws the board and the players at the current move, and returns the text and the tables to show
 * beside them.
 * @type {(game: object, known: RevealedResults) => {title: string, text: string, strong?: string,
 *   parts: HTMLElement[]}}
 */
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
  const isTieBreak = match && new RevealedResults(run, playlist(), game.number - 1).isInTieBreak(match);
  const title = [match?.stage ?? `Round ${game.round}`, isTieBreak && "Tie-break", `Game ${game.number}`].filter(Boolean).join(" · ");
  const parts = sidePanel(known, match);
  if (!isRevealed()) return { title, text: moveCaption(moves, ply, game.opening), parts };
  const winner = SIDES.includes(game.result) ? `${game[game.result]} wins${match ? " this game" : ""}.` : `${resultName(game)}.`;
  // In a match, the match's result is emphasized instead of the game's, because a bot can win the
  // last game and still lose the match.
  if (match) return { title, text: `${winner} ${game.how_over ?? ""}`, strong: known.verdictOn(match), parts };
  return { title, text: game.how_over ?? "", strong: winner, parts };
}

/**
 * Returns the text and the tables to show when no game is on the screen: before a stage, while
 * waiting, or at the end.
 * @type {(game: object | undefined, known: RevealedResults) => ReturnType<drawGame>}
 */
function drawBetweenGames(game, known) {
  if (scene.kind === "end" && run.is_complete) return { title: run.title, text: "", strong: run.summary, parts: [finalOverview(known)] };
  const upcoming = run.matches.find((match) => match.names.length === 2 && !known.isDecided(match));
  const stage = ((game && matchOf(run, game)) ?? upcoming)?.stage;
  const parts = stage || known.games.length ? [overview(known, stage)] : [];
  if (scene.kind === "stage") return { title: `${run.title} · ${stage}`, text: known.byesIn(stage), parts };
  return { title: run.title, text: run.is_live ? `Waiting for game ${scene.number}…` : "The run is not over, but this page has no more of its games.", parts };
}

/** Shrinks the text of the tables beside the board until everything fits on the screen. */
function shrinkToFit() {
  const overflows = (/** @type {Element} */ part) => part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;
  const isTooLarge = () => [panel, aside, ...aside.querySelectorAll(".scroll, .match")].some(overflows);
  for (let scale = 1; scale >= SMALLEST_TEXT; scale -= 0.05) {
    aside.style.fontSize = `${scale}em`;
    if (!isTooLarge()) break;
  }
}

/** Redraws the projector view for the current scene, if the view is open. */
function draw() {
  if (screen.hidden) return;
  const game = games.get(scene.number);
  const reached = scene.kind === "end" && run.is_complete ? Infinity : scene.number - Number(!isRevealed());
  const known = new RevealedResults(run, playlist(), reached);
  const { title, text, strong = "", parts } = scene.kind === "game" ? drawGame(game, known) : drawBetweenGames(game, known);
  screen.classList.toggle("between", scene.kind !== "game");
  const words = [[heading, title], [news, text], [verdict, strong], [alarm, feed.stopped], [pause, isPaused ? "Play" : "Pause"], [speed, `${PACES_MS[pace] / 1000} s a move`]];
  for (const [element, content] of words) {
    if (element.textContent !== content) element.textContent = content;
  }
  const layout = [scene.kind, isRevealed() && text, strong, feed.stopped, innerWidth, innerHeight, ...parts.map((part) => part.outerHTML)].join();
  if (layout === drawn) return;
  drawn = layout;
  aside.replaceChildren(...parts);
  shrinkToFit();
}

/**
 * Redraws the screen, and holds it for `beats` moves' time plus the time to read its text.
 * @param {number} beats
 */
function show(beats) {
  draw();
  const letters = scene.kind === "game" && !isRevealed() ? 0 : news.textContent.length + verdict.textContent.length;
  hold = { since: performance.now(), beats: beats + letters / LETTERS_A_BEAT };
}

/**
 * Switches the screen to a new scene of this `kind`, for the game with this `number`.
 * @type {(kind: string, number: number) => void}
 */
function enterScene(kind, number) {
  scene = { kind, number };
  if (kind === "game") {
    board = new Board(boardElement, games.get(number).size);
    ply = games.get(number).opening;
  }
  // The game's number is stored in the URL, so that a reloaded page continues from the same game.
  if (kind === "game" || kind === "stage") history.replaceState({ pace, isPaused }, "", `#watch-${number}`);
  show({ stage: BEATS.stage, game: isRevealed() ? BEATS.result : BEATS.start }[kind] ?? 0);
}

/**
 * Goes to game `number`, or to the next game that exists. Does nothing if an earlier game may still
 * be played.
 */
function advanceTo(/** @type {number} */ number) {
  const next = playlist().find((game) => game.number >= number);
  const isUnfinished = !run.is_complete && (run.is_live || feed.stopped !== "");
  if (!next) return run.is_live || enterScene("end", number);
  const hasAllGames = run.games.length === run.played;
  const mayCome = !run.is_live || isReportBehind() || performance.now() < Math.max(lastBreak, hold.since) + NEXT_GAME_TIMEOUT_MS;
  if (next.number > number && isUnfinished && hasAllGames && mayCome) return;
  const stage = matchOf(run, next)?.stage;
  if (run.matches.length && !stage && run.is_live) return;
  const earlier = playlist().findLast((game) => game.number < next.number);
  const isNewStage = stage && (!earlier || matchOf(run, earlier)?.stage !== stage);
  enterScene(isNewStage ? "stage" : "game", next.number);
}

/**
 * Goes forward to the next scene if `direction` is positive, and otherwise back to the previous
 * game.
 * @param {number} direction
 */
function skip(direction) {
  if (direction > 0) return scene.kind === "stage" ? enterScene("game", scene.number) : advanceTo(scene.number + Number(scene.kind === "game"));
  const earlier = playlist().findLast(({ number }) => number < scene.number);
  if (earlier) enterScene("game", earlier.number);
}

/**
 * Advances the playback by one move or one scene, once the current screen has been shown for long
 * enough.
 */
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
    // The playback waits for a report that includes this game, because only the report says who won
    // the match.
    const match = matchOf(run, game);
    if (!(match && isReportBehind() && (match.span?.[1] ?? 0) < game.number)) skip(1);
  }
}

/**
 * Pauses or resumes the playback.
 * @param {boolean} wanted
 */
function setPaused(wanted) {
  isPaused = wanted;
  history.replaceState({ pace, isPaused }, "");
  draw();
}

/**
 * Makes the playback faster (`by` is 1) or slower (`by` is -1).
 * @param {number} by
 */
function changePace(by) {
  pace = Math.max(0, Math.min(PACES_MS.length - 1, pace + by));
  history.replaceState({ pace, isPaused }, "");
  draw();
}

/**
 * Opens the projector view if the URL's fragment is `#watch` or `#watch-NUMBER`, and otherwise
 * closes it.
 */
function followAddress() {
  const [isOn, number = 1] = location.hash.match(/^#watch(?:-(\d+))?$/) ?? [];
  screen.hidden = !isOn;
  document.querySelector("main").hidden = Boolean(isOn);
  if (!isOn) return;
  enterScene("waiting", Number(number));
  skip(1);
}

/**
 * Forgets every game that is not in the report of a resumed run, because the run will play
 * unfinished games again from the start.
 * @param {object} resumed
 */
export function forgetGamesInPlay(resumed) {
  const kept = new Set(resumed.games.map(({ number }) => number));
  for (const number of games.keys()) {
    if (!kept.has(number)) games.delete(number);
  }
  feed = { ...feed, games: [], played: 0 };
  lastBreak = performance.now();
  if (!games.has(scene.number)) scene = { kind: "waiting", number: scene.number };
}

/**
 * Gives the projector view the latest report of the run and, on a live page, the games in progress.
 * @type {(latest: object, live?: Partial<typeof feed>) => void}
 */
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
  // Games that the page is no longer sent are dropped. Otherwise a long run would fill the memory,
  // and the playback would wait forever for a cancelled game.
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
