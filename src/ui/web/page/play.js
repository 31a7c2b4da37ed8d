// Shows the game that the referee is running, and sends it the person's choices.
import { Board, decodeMove, otherSide, sideName } from "../../report/page/board.js";
import { byId, html } from "../../report/page/dom.js";

/** Long enough to see one move's discs flip before the next move's do. */
const PAUSE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 500;

/** The referee's latest word on the game, and how many of its moves are on the board. */
let view = null;
let shown = 0;
let board = null;
let isPausing = false;
let typedColumn = "";
/** Why the last choice was not played. It stays up until the board changes. */
let refusal = "";

/** @type {(side: string) => string} */
function playerName(side) {
  if (view.opponent === null) return sideName(side);
  return side === view.color ? "You" : view.opponent;
}

/** @type {(path: string, body: object) => Promise<void>} */
async function send(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
  const { refused } = await response.json();
  if (!refused) return;
  refusal = `Not played: ${refused}.`;
  draw();
}

/** @param {string} square */
function choose(square) {
  if (shown === view.moves.length && !view.result) send("/move", { square });
}

function draw() {
  const all = view.moves.map(decodeMove);
  const isCurrent = shown === all.length;
  const [last, turn] = [all[shown - 1], isCurrent ? view.turn : all[shown].color];
  const isOver = isCurrent && view.result !== null;
  const discs = board.show(all.slice(0, shown), { legal: isCurrent ? view.legal : [] });
  for (const side of ["black", "white"]) {
    byId(`${side}-name`).textContent = playerName(side);
    byId(`${side}-discs`).textContent = discs[side];
    byId(`${side}-seat`).classList.toggle("to-move", !isOver && side === turn);
  }

  const waiting = turn === view.color ? "Your move" : `${view.opponent} is thinking…`;
  const prompt = view.opponent === null ? `${sideName(turn)} to move` : waiting;
  const played = last ? `${playerName(last.color)} played ${last.square}.` : "Black moves first.";
  const pass = last?.color === turn ? ` ${playerName(otherSide(turn))} had no legal move, and passed.` : "";
  byId("status").textContent = isOver ? view.result : prompt;
  byId("remark").textContent = isOver ? (view.detail ?? `Black ${discs.black}, White ${discs.white}.`) : refusal || played + pass;
  byId("transcript").textContent = all.slice(0, shown).map(({ square }) => square).join(" ");
}

/** Puts new moves on the board one at a time. */
function catchUp() {
  if (!isPausing && shown < view.moves.length) {
    shown += 1;
    refusal = "";
    isPausing = true;
    setTimeout(() => {
      isPausing = false;
      catchUp();
    }, PAUSE_MS);
  }
  draw();
}

function setUpGame() {
  [shown, refusal] = [view.moves.length, ""];
  board = new Board(byId("board"), view.size, choose);
  byId("size").replaceChildren(...view.sizes.map((size) => html("option", { value: size }, `${size} × ${size}`)));
  [byId("size").value, byId("color").value] = [view.size, view.color];
  byId("color-choice").hidden = view.opponent === null;
}

async function follow() {
  for (;;) {
    const response = await fetch(view ? `/state?seen=${view.version}` : "/state");
    const earlier = view;
    view = await response.json();
    if (view.game !== earlier?.game) setUpGame();
    catchUp();
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (!board || event.target.closest("select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const step = { arrowleft: -1, arrowright: 1, arrowup: -view.size, arrowdown: view.size }[key];
  if (step) {
    const squares = [...board.squares.values()];
    const place = squares.indexOf(event.target);
    (place < 0 ? (board.squares.get(view.legal[0]) ?? squares[0]) : squares[place + step])?.focus();
    event.preventDefault();
  } else if (board.squares.has(typedColumn + key)) {
    choose(typedColumn + key);
  }
  typedColumn = key;
}

addEventListener("keydown", onKey);
byId("new-game").addEventListener("submit", (event) => {
  event.preventDefault();
  send("/new", { size: Number(byId("size").value), color: byId("color").value });
});
follow().catch(() => {
  byId("status").textContent = "The referee has stopped";
  byId("remark").textContent = "Run referee play --web to play again.";
});
