// Lets the reader step through one game, and shows its worst moves, its charts and the evidence of
// any forfeit.
import { Board, SIDES, Seat, decodeMove, moveCaption, resultName, sideName } from "board";
import { Chart } from "chart";
import { button, html } from "dom";

/**
 * A move that was worse than the best move. Each margin is the mover's final lead in discs, which
 * is either exact or estimated.
 * @typedef {{ply: number, played: string, best: string, best_margin: number,
 *   played_margin: number, exact: boolean}} Mistake
 */

/** How many of each side's worst moves get a button. */
const WORST_MOVES_PER_SIDE = 3;

/**
 * Formats a number with a plus sign if it is positive.
 * @type {(value: number) => string}
 */
const signed = (value) => (value > 0 ? `+${value}` : String(value));

/**
 * Returns how many discs a mistake cost, compared with the best move.
 * @type {(mistake: Mistake) => number}
 */
const discsLost = (mistake) => mistake.best_margin - mistake.played_margin;

/**
 * Returns whether the exact solver has proved that a mistake turned a won position into a draw or a
 * loss.
 * @type {(mistake: Mistake) => boolean}
 */
const givesUpWin = (mistake) => mistake.exact && mistake.best_margin > 0 && mistake.played_margin <= 0;

/**
 * Returns whether the engine estimates that a mistake gave up a lead, which the side never
 * regained.
 * @type {(game: object, mistake: Mistake) => boolean}
 */
const seemsToGiveUpWin = (game, mistake) => !mistake.exact && (game.deciding_moves ?? []).includes(mistake.ply);

/**
 * The kinds of mistake, each with the CSS classes that highlight it and the words that describe it.
 */
const MISTAKE_KINDS = {
  thrown: { look: "blunder", meaning: "gives up the win" },
  seemsThrown: { look: "turning-point", meaning: "seems to give up the win" },
  slip: { look: "slip", meaning: "loses discs" },
  seemingSlip: { look: "slip estimated", meaning: "seems to lose discs" },
};

/**
 * Returns the entry of `MISTAKE_KINDS` that describes a mistake.
 * @type {(game: object, mistake: Mistake) => {look: string, meaning: string}}
 */
function kindOf(game, mistake) {
  if (mistake.exact) return givesUpWin(mistake) ? MISTAKE_KINDS.thrown : MISTAKE_KINDS.slip;
  return seemsToGiveUpWin(game, mistake) ? MISTAKE_KINDS.seemsThrown : MISTAKE_KINDS.seemingSlip;
}

/**
 * Returns whether a mistake gave up the win, either provably or by the engine's estimate.
 * @type {(game: object, mistake: Mistake) => boolean}
 */
const isFatal = (game, mistake) => givesUpWin(mistake) || seemsToGiveUpWin(game, mistake);

/**
 * Returns a few words on what a mistake cost, such as "loses 4" or "gives up the win".
 * @type {(game: object, mistake: Mistake) => string}
 */
const describeCost = (game, mistake) => (isFatal(game, mistake) ? kindOf(game, mistake).meaning : `loses ${mistake.exact ? "" : "~"}${discsLost(mistake)}`);

/**
 * Returns a sentence that compares a mistake with the best move.
 * @type {(game: object, mistake: Mistake) => string}
 */
function mistakeLine(game, mistake) {
  const { played, best, played_margin, best_margin } = mistake;
  const discs = `${discsLost(mistake)} ${discsLost(mistake) === 1 ? "disc" : "discs"}`;
  const deed = isFatal(game, mistake) ? `${played} ${kindOf(game, mistake).meaning} and` : played;
  if (!mistake.exact) {
    return `${deed} loses about ${discs}, by the engine's estimate: the final lead is about ${signed(played_margin)}, against about ${signed(best_margin)} for ${best}.`;
  }
  return `${deed} loses ${discs}: with perfect play the final lead is ${signed(played_margin)}, against ${signed(best_margin)} for ${best}.`;
}

/**
 * Returns the elements that show the evidence of a forfeit: what happened, the bot's error output,
 * and a command to play the game again.
 * @type {(evidence: ?{stderr: ?string, account: string, command: ?string}) => HTMLElement[]}
 */
export function evidenceParts(evidence) {
  if (!evidence) return [];
  const titled = (/** @type {string} */ title, /** @type {string} */ kind, /** @type {?string} */ text) =>
    text ? [html("p", { class: "faint" }, title), html("pre", { class: kind }, text)] : [];
  const command = titled("To play it again:", "command", evidence.command);
  if (evidence.stderr === null) return [html("pre", {}, evidence.account), ...command];
  const whole = html("details", {}, html("summary", {}, "All the evidence"), html("pre", {}, evidence.account));
  return [...titled("The end of the bot's stderr:", "stderr", evidence.stderr), ...command, whole];
}

/**
 * Returns whether the solver has proved that `side` gave up a won position, in a game that `side`
 * did not win.
 * @type {(game: object, side: string) => boolean}
 */
export const hasThrownAway = (game, side) =>
  game.result !== side && (game.mistakes ?? []).some((mistake) => givesUpWin(mistake) && game.moves[mistake.ply - 1][0] === side[0]);

/**
 * Returns the chart of Black's expected lead after each move, in a list that is empty if the game
 * has no such analysis.
 * @type {(game: object, worst: Mistake[]) => import("chart").Spec[]}
 */
function outlookChart(game, worst) {
  const { outlook = [] } = game;
  if (outlook.length === 0) return [];
  const exact = outlook.filter(([, , isSolved]) => isSolved);
  // The dashed line of estimates is extended to the first exact point, so that the two lines join.
  const estimated = outlook.filter(([, , isSolved]) => !isSolved).concat(exact.length < outlook.length ? exact.slice(0, 1) : []);
  const marked = (/** @type {object[]} */ ...kinds) => outlook.filter(([ply]) => worst.some((mistake) => mistake.ply === ply && kinds.includes(kindOf(game, mistake))));
  const series = [
    { name: "estimate", points: estimated, tone: "faint", style: "dashed" },
    { name: "exact", points: exact, tone: "accent", style: "solid" },
    { name: "worst moves", points: marked(MISTAKE_KINDS.slip, MISTAKE_KINDS.seemingSlip), tone: "hue-1", style: "dots" },
    { name: MISTAKE_KINDS.thrown.meaning, points: marked(MISTAKE_KINDS.thrown), tone: "bad", style: "dots" },
    { name: MISTAKE_KINDS.seemsThrown.meaning, points: marked(MISTAKE_KINDS.seemsThrown), tone: "hue-3", style: "dots" },
  ].map((one) => ({ ...one, points: one.points.map((point) => point.slice(0, 2)) }));
  return [{ title: "Who is winning: Black's lead in discs", reach: [-4, 4], levels: [[0, "", "faint"]], series: series.filter(({ points }) => points.length) }];
}

/**
 * Returns the charts of each bot's own evaluations and of the move times. Each bot's evaluations
 * get a separate chart, because two bots may use different units.
 * @type {(game: object, moves: object[]) => import("chart").Spec[]}
 */
function recordedCharts(game, moves) {
  const own = (/** @type {string} */ side, /** @type {?number[]} */ values = []) =>
    values.map((value, index) => [index + 1, value]).filter(([ply, value]) => value !== null && moves[ply - 1]?.color === side);
  const series = (side, values) => ({ points: own(side, values), tone: `hue-${SIDES.indexOf(side)}`, style: "solid" });
  const evals = SIDES.map((side) => ({ title: `${game[side]}: its own eval`, series: [series(side, game.evals)] }));
  const times = { title: "Time per move, in ms", reach: [0], series: SIDES.map((side) => ({ ...series(side, game.times), name: game[side] })) };
  return [...evals, times].filter((chart) => chart.series.some(({ points }) => points.length));
}

/**
 * Builds the interactive replay of one game.
 * @type {(game: object) => HTMLElement}
 */
export function replay(game) {
  const moves = game.moves.map(decodeMove);
  const mistakes = game.mistakes ?? [];
  const mistakeAt = (/** @type {number} */ ply) => mistakes.find((mistake) => mistake.ply === ply);
  const worstOf = (/** @type {string} */ side) =>
    mistakes.filter(({ ply }) => moves[ply - 1].color === side).sort((a, b) => discsLost(b) - discsLost(a)).slice(0, WORST_MOVES_PER_SIDE);
  const foremost = [game.worst_move, ...(game.deciding_moves ?? []).toSorted((a, b) => b - a)].flatMap((ply) => mistakeAt(ply) ?? []);
  const worst = [...new Set([...foremost, ...SIDES.flatMap(worstOf).sort((a, b) => a.ply - b.ply)])];

  const boardElement = html("div", { class: "board" });
  const board = new Board(boardElement, game.size);
  const seats = SIDES.map((side) => new Seat(side, game[side]));
  const slider = html("input", { id: "ply", type: "range", min: 0, max: moves.length, "aria-label": "Move" });
  const caption = html("p", { id: "caption", class: "strong" });
  const remark = html("p", { id: "remark" });
  const buttons = moves.map(({ square }, index) => {
    const mistake = mistakeAt(index + 1);
    return button(square, () => goTo(index + 1), { class: index < game.opening ? "faint" : mistake ? kindOf(game, mistake).look : "" });
  });
  const charts = [...outlookChart(game, worst), ...recordedCharts(game, moves)].map(
    (spec) => new Chart({ ...spec, span: [0, moves.length] }, { height: 130, onPick: goTo }),
  );
  const worstButtons = worst.map((mistake) =>
    button(`${mistake.ply}. ${sideName(moves[mistake.ply - 1].color)} ${mistake.played} ${describeCost(game, mistake)}`, () => goTo(mistake.ply), { class: kindOf(game, mistake).look }),
  );
  const keys = Object.values(MISTAKE_KINDS)
    .filter(({ look }) => buttons.some((one) => one.className === look))
    .map(({ look, meaning }) => html("span", { class: look }, meaning));

  /**
   * Shows the position after move number `wanted`, and updates the caption, the slider and the
   * charts.
   * @param {number} wanted
   */
  function goTo(wanted) {
    const ply = Math.max(0, Math.min(moves.length, wanted));
    const mistake = mistakeAt(ply);
    const discs = board.show(moves.slice(0, ply), { better: mistake?.best });
    SIDES.forEach((side, index) => (seats[index].discs.textContent = discs[side]));
    caption.textContent = moveCaption(moves, ply, game.opening);
    remark.textContent = mistake ? mistakeLine(game, mistake) : "";
    buttons.forEach((one, index) => one.setAttribute("aria-current", String(index === ply - 1)));
    charts.forEach((chart) => chart.point(ply));
    slider.value = ply;
  }

  const step = (/** @type {number} */ by) => goTo(Number(slider.value) + by);
  const score = game.ending ? "" : `, ${game.discs.join("–")}`;
  const element = html(
    "div",
    // The `tabindex` lets the replay take the focus on any click inside it, so that the arrow keys
    // keep working.
    { class: "replay", tabindex: -1 },
    html("form", { method: "dialog" }, html("h2", { id: "replay-title" }, `Game ${game.number}`), html("button", {}, "Close")),
    boardElement,
    html(
      "p",
      { class: "controls" },
      button("←", () => step(-1), { id: "back", "aria-label": "Previous move" }),
      slider,
      button("→", () => step(1), { id: "forward", "aria-label": "Next move" }),
    ),
    html(
      "div",
      { class: "story" },
      ...seats.map((seat) => seat.element),
      html("p", { id: "replay-result" }, `${resultName(game)}${score}. ${game.why_over ?? ""}`),
      ...evidenceParts(game.evidence),
      ...(game.remarks ?? []).map((text) => html("p", { class: "faint" }, text)),
      html("div", { class: "commentary", "aria-live": "polite" }, caption, remark),
      worst.length ? html("p", { id: "worst", class: "row" }, html("span", { class: "faint" }, "Worst moves"), ...worstButtons) : null,
      ...charts.map((chart) => chart.element),
      html("div", { id: "move-list" }, ...buttons),
      html("p", { id: "move-legend", class: "row" }, ...keys),
    ),
  );
  slider.addEventListener("input", () => step(0));
  element.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -moves.length, End: moves.length }[event.key];
    if (!by || event.altKey) return;
    event.preventDefault();
    step(by);
  });
  goTo(game.is_forfeit ? moves.length : (foremost[0]?.ply ?? game.opening));
  return element;
}
