// Runs the page of `referee play --web`: shows the current game, and sends the person's moves to
// the referee.
import { Board, SIDES, Seat, decodeMove, otherSide, sideName } from "board";
import { byId, html, sleep } from "dom";
import { evidenceParts } from "replay";

/** The pause between showing two moves, which lets the first move's discs finish flipping. */
const PAUSE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 500;
const RETRY_MS = 500;

const seats = SIDES.map((side) => new Seat(side));
/** The latest state of the game that the referee has sent. */
let view = null;
/** How many of the game's moves are drawn on the board so far. */
let shown = 0;
let board = null;
let isPausing = false;
let isConnected = true;
let typedColumn = "";
/**
 * The last square that was sent and not refused. Choosing it again is ignored as a double click.
 */
let lastSent = "";
/** How many moves the game had when the last square was sent. */
let sentAfter = 0;
/**
 * The chain of pending requests. They are sent one at a time, so that quick moves arrive in order.
 */
let requests = Promise.resolve();
/**
 * A message for the person, such as why a move was refused. It is shown until the board changes.
 */
let notice = "";
/** A message that says what happened to the previous game. It is shown until the person moves. */
let farewell = "";
/** Whether this page has asked for the next game. */
let hasAskedForGame = false;

/**
 * Returns whether a person, and not a bot, plays `side`.
 * @type {(side: string) => boolean}
 */
const isPerson = (side) => view.opponent === null || side === view.color;

/**
 * Returns the name to show for the player of `side`.
 * @type {(side: string) => string}
 */
function playerName(side) {
  if (view.opponent === null) return sideName(side);
  return side === view.color ? "You" : view.opponent;
}

/**
 * Posts `body` to the referee. If the request is refused, shows `refusal` followed by the reason.
 * @type {(path: string, body: object, refusal: string) => void}
 */
function send(path, body, refusal) {
  const request = async () => {
    const { refused } = await fetch(path, { method: "POST", body: JSON.stringify(body) })
      .then((response) => response.json())
      .catch(() => ({ refused: "the referee could not be reached" }));
    if (!refused) return;
    lastSent = "";
    hasAskedForGame = false;
    notice = `${refusal}: ${refused}.`;
    draw();
  };
  requests = requests.then(request);
}

/**
 * Sends the square that the person chose to the referee, if it is the person's turn.
 * @param {string} square
 */
function choose(square) {
  if (square === lastSent || (view.result && shown === view.moves.length)) return;
  // Against a bot, a click is ignored unless the board shows the current position and it is the
  // person's turn.
  const isWaiting = shown < view.moves.length || view.is_preparing || view.legal.length === 0 || (lastSent !== "" && sentAfter === shown);
  if (view.opponent !== null && isWaiting) {
    notice = `Not played: ${view.is_preparing ? "the game has not begun" : "it is not your turn"}.`;
    return draw();
  }
  [lastSent, sentAfter] = [square, view.moves.length];
  notice = farewell = "";
  shown = view.moves.length;
  draw();
  if (!view.result) send("/move", { square }, "Not played");
}

const askForHint = () => send("/hint", {}, "No hint");

/**
 * Describes the moves and passes since a person last moved, so that the person misses none.
 * @type {(moves: import("board").Move[], turn: ?string) => string}
 */
function story(moves, turn) {
  const since = moves.slice(Math.max(0, moves.findLastIndex(({ color }) => isPerson(color))));
  const passes = since.filter(({ color }, index) => color === (since[index + 1]?.color ?? turn));
  const last = since.at(-1);
  if (!last) return "Black moves first.";
  const squares = since.filter(({ color }) => color === last.color).map(({ square }) => square);
  const played = `${playerName(last.color)} played ${squares.join(", then ")}.`;
  if (passes.length === 0) return played;
  return `${played} ${playerName(otherSide(last.color))} had no legal move, and passed${passes.length > 1 ? ` ${passes.length} times` : ""}.`;
}

/** Redraws the board, the players and the status text, for the moves that are shown so far. */
function draw() {
  const all = view.moves.map(decodeMove);
  const moves = all.slice(0, shown);
  const isCurrent = shown === all.length;
  const isOver = isCurrent && view.result !== null;
  const turn = isCurrent ? view.turn : all[shown].color;
  const legal = isCurrent && isConnected && !view.is_preparing ? view.legal : [];
  const hint = legal.length ? view.hint : null;
  const discs = board.show(moves, { legal, better: hint });
  SIDES.forEach((side, index) => {
    seats[index].name.textContent = playerName(side);
    seats[index].discs.textContent = discs[side];
    seats[index].element.classList.toggle("to-move", !isOver && !view.is_preparing && side === turn);
  });
  if (document.activeElement === byId("board")) board.squares.get(legal[0])?.focus({ preventScroll: true });
  byId("hint").hidden = legal.length === 0;
  byId("transcript").textContent = moves.map(({ square }) => square).join(" ");
  if (!isOver) byId("evidence").replaceChildren();
  else if (!byId("evidence").firstChild) byId("evidence").append(...evidenceParts(view.evidence));

  const restart = isConnected ? "" : `For a new game, start the referee again with\n--port ${view.port}\n`;
  if (isOver) {
    const ending = view.detail ?? `Black ${discs.black}, White ${discs.white}.`;
    return say(resultByName(), `${story(moves, null)} ${ending} ${restart && `The referee has stopped. ${restart}`} ${notice}`);
  }
  if (!isConnected && view.result === null) return say("The referee has stopped", `This game cannot be continued. ${restart} ${notice}`);
  if (view.is_preparing) return say(`Getting ${view.opponent} ready…`, `If the bot's files have changed, the bot is built again. Starting a new game cancels the build. ${notice}`);
  const waiting = turn === view.color ? "Your move" : `${view.opponent} is thinking…`;
  say(view.opponent === null ? `${sideName(turn)} to move` : waiting, `${story(moves, turn)} ${hint ? `Hint: try ${hint}.` : ""} ${notice} ${farewell}`);
}

function resultByName() {
  if (!view.winner || view.opponent === null) return view.result;
  return view.winner === view.color ? "You win" : `${view.opponent} wins`;
}

/**
 * Sets the status line and the remark under it.
 * @type {(status: string, remark: string) => void}
 */
function say(status, remark) {
  byId("status").textContent = status;
  byId("remark").textContent = remark;
}

/** Draws the moves that are not on the board yet, one at a time with a pause between them. */
function catchUp() {
  if (!isPausing && shown < view.moves.length) {
    shown += 1;
    notice = "";
    isPausing = true;
    setTimeout(() => {
      isPausing = false;
      catchUp();
    }, PAUSE_MS);
  }
  draw();
}

/**
 * Fills the menu of board sizes with those that the chosen opponent plays on.
 * @param {number} wanted the size to select, if the opponent plays on it
 */
function offerSizes(wanted) {
  const { name, sizes } = view.opponents[byId("opponent").value];
  byId("size").replaceChildren(...sizes.map((size) => html("option", { value: size }, `${size} × ${size}`)));
  byId("size").value = sizes.includes(wanted) ? wanted : sizes.at(-1);
  byId("color-choice").hidden = name === null;
}

/** Resets the board and the menus for a game that the page has not shown before. */
function setUpGame() {
  shown = view.moves.length;
  notice = "";
  lastSent = "";
  if (byId("board").contains(document.activeElement)) byId("board").focus({ preventScroll: true });
  board = new Board(byId("board"), view.size, choose);
  byId("evidence").replaceChildren();
  byId("opponent").replaceChildren(...view.opponents.map(({ name }, value) => html("option", { value }, name ?? "Another person")));
  byId("opponent").value = view.opponents.findIndex(({ name }) => name === view.opponent);
  byId("opponent-choice").hidden = view.opponents.length === 1;
  byId("color").value = view.color;
  offerSizes(view.size);
}

/**
 * Sets the message that says why the previous game was replaced by a new one.
 * @param {object} earlier the last state of the previous game
 */
function takeLeaveOf(earlier) {
  const moves = earlier.moves.map((code) => decodeMove(code).square).join("");
  const loss = moves && !earlier.result ? ` The game before is gone. Its moves were ${moves}.` : "";
  if (view.server !== earlier.server) farewell = `The referee is back, with a new game.${loss}`;
  else farewell = hasAskedForGame ? "" : `A new game was started in another tab.${loss}`;
  hasAskedForGame = false;
  scrollTo(0, 0);
}

/** Keeps asking the referee for the game's latest state, and shows each change. */
async function follow() {
  for (;;) {
    const query = view && isConnected ? `?seen=${view.version}` : "";
    const latest = await fetch(`/state${query}`).then((response) => response.json()).catch(() => null);
    isConnected = latest !== null;
    if (!isConnected) {
      if (view) draw();
      await sleep(RETRY_MS);
      continue;
    }
    const earlier = view;
    view = latest;
    if (earlier?.is_preparing && !view.is_preparing) notice = "";
    if (view.server !== earlier?.server || view.game !== earlier.game) {
      setUpGame();
      if (earlier) takeLeaveOf(earlier);
    }
    catchUp();
  }
}

/**
 * Handles a key: an arrow moves the focus, "?" asks for a hint, and a letter followed by a digit
 * chooses a square.
 * @param {KeyboardEvent} event
 */
function onKey(event) {
  if (!board || event.target.closest("select") || event.ctrlKey || event.metaKey || event.altKey) return;
  // Shift must not clear the typed column, because some keyboards need Shift for their digits.
  if (["Shift", "CapsLock"].includes(event.key)) return;
  const key = event.code.match(/^Digit([1-8])$/)?.[1] ?? event.key.toLowerCase();
  const step = { arrowleft: -1, arrowright: 1, arrowup: -view.size, arrowdown: view.size }[key];
  if (step) {
    const squares = [...board.squares.values()];
    const place = squares.indexOf(event.target);
    (place < 0 ? (board.squares.get(view.legal[0]) ?? squares[0]) : squares[place + step])?.focus();
    event.preventDefault();
  } else if (key === "?") {
    askForHint();
  } else if (board.squares.has(typedColumn + key)) {
    // The typed square gets the focus, so that pressing Enter afterwards does not choose another
    // square.
    board.squares.get(typedColumn + key).focus({ preventScroll: true });
    choose(typedColumn + key);
  }
  typedColumn = key;
}

document.title = "Othello · referee";
byId("seats").append(...seats.map((seat) => seat.element));
addEventListener("keydown", onKey);
byId("hint").addEventListener("click", askForHint);
byId("opponent").addEventListener("change", () => offerSizes(Number(byId("size").value)));
byId("new-game").addEventListener("submit", (event) => {
  event.preventDefault();
  const hasBegun = !view.result && view.moves.map(decodeMove).some(({ color }) => isPerson(color));
  if (hasBegun && !confirm("Give up this game, and start a new one?")) return;
  // The focus moves to the board, because on the button the next Enter would start yet another
  // game.
  byId("board").focus({ preventScroll: true });
  hasAskedForGame = true;
  const choice = { size: Number(byId("size").value), color: byId("color").value, opponent: Number(byId("opponent").value) };
  send("/new", choice, "No new game");
});
follow();
