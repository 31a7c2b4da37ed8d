// The charts of one bot: its score over the rounds, its disc margins, and the sequential test.
import { byId, html, svg } from "./dom.js";
import { botName, run, signed, whole } from "./format.js";

const PLOT = { height: 210, left: 44, right: 14, top: 12, bottom: 26 };

/**
 * Round values within a range, about `count` of them, at least `finest` apart.
 * @type {(range: number[], count: number, finest: number) => number[]}
 */
function ticks([low, high], count, finest) {
  const rough = Math.max((high - low) / count, finest);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

/**
 * Draws axes in the element `id`, at its present width.
 * @param {string} id
 * @param {{across: number[], up: number[], labelAcross: (value: number) => string, labelUp: (value: number) => string}} axes
 */
function plot(id, { across, up, labelAcross, labelUp }) {
  const holder = byId(id);
  const [right, bottom] = [holder.clientWidth - PLOT.right, PLOT.height - PLOT.bottom];
  const x = (/** @type {number} */ value) => PLOT.left + ((right - PLOT.left) * (value - across[0])) / (across[1] - across[0]);
  const y = (/** @type {number} */ value) => bottom - ((bottom - PLOT.top) * (value - up[0])) / (up[1] - up[0]);
  const chart = svg("svg", { width: "100%", height: PLOT.height, role: "img", "aria-label": holder.dataset.label });
  const level = (/** @type {number} */ value, /** @type {string} */ kind) =>
    chart.append(svg("line", { x1: PLOT.left, x2: right, y1: y(value), y2: y(value), class: kind }));
  for (const value of ticks(up, 5, 1)) {
    level(value, "grid");
    chart.append(svg("text", { x: PLOT.left - 8, y: y(value) + 4, "text-anchor": "end" }, labelUp(value)));
  }
  for (const value of ticks(across, right / 70, 1)) {
    chart.append(svg("text", { x: x(value), y: PLOT.height - 6, "text-anchor": "middle" }, labelAcross(value)));
  }
  holder.replaceChildren(chart);
  const shape = (/** @type {string} */ tag, /** @type {number[][]} */ points, /** @type {string} */ kind) =>
    chart.append(svg(tag, { class: kind, points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") }));
  return { chart, x, y, level, shape };
}

/** @type {(round: number) => string} */
const roundLabel = (round) => round.toLocaleString("en", { notation: "compact" });

/** @param {number[][]} timeline rounds, each with a score and its interval in thousandths */
function drawScore(timeline) {
  if (timeline.length === 0) {
    byId("score-chart").replaceChildren(html("p", { class: "faint" }, "No round is complete yet."));
    return;
  }
  const points = timeline.length > 1 ? timeline : [[0, ...timeline[0].slice(1)], ...timeline];
  const column = (/** @type {number} */ index) => points.map((point) => [point[0], point[index] / 10]);
  const up = [Math.min(45, ...column(2).map(([, low]) => low)), Math.max(55, ...column(3).map(([, high]) => high))];
  const { level, shape } = plot("score-chart", {
    across: [0, points.at(-1)[0]],
    up: [10 * Math.floor(up[0] / 10), 10 * Math.ceil(up[1] / 10)],
    labelAcross: roundLabel,
    labelUp: (score) => `${score}%`,
  });
  shape("polygon", [...column(2), ...column(3).reverse()], "band");
  level(50, "even");
  shape("polyline", column(1), "curve");
}

/** @param {{bounds: number[], trace: number[][], last: number[]}} test */
function drawTest({ bounds, trace, last }) {
  const points = [[0, 0], ...trace, last];
  const reach = [...bounds, last[1]];
  const { chart, y, level, shape } = plot("llr-chart", {
    across: [0, Math.max(1, last[0])],
    up: [1.25 * Math.min(...reach), 1.25 * Math.max(...reach)],
    labelAcross: roundLabel,
    labelUp: signed,
  });
  bounds.forEach((bound, side) => {
    level(bound, side ? "pass" : "fail");
    chart.append(svg("text", { x: PLOT.left + 6, y: y(bound) - 5 }, side ? "accept H1" : "accept H0"));
  });
  shape("polyline", points, "curve");
}

/** @param {number[][]} margins each lead in discs, with its number of games */
function drawMargins(margins) {
  const squares = run.about.size ** 2;
  const width = run.about.size === 8 ? 4 : 2;
  const bins = new Map();
  for (const [margin, games] of margins) {
    // Away from zero, so that only draws land in the middle.
    const bin = Math.sign(margin) * Math.ceil(Math.abs(margin) / width) * width;
    bins.set(bin, (bins.get(bin) ?? 0) + games);
  }
  const { chart, x, y } = plot("margin-chart", {
    across: [-squares - width, squares + width],
    up: [0, Math.max(1, ...bins.values())],
    labelAcross: signed,
    labelUp: roundLabel,
  });
  for (const [bin, games] of bins) {
    const kind = ["lost", "drawn", "won"][Math.sign(bin) + 1];
    const box = { x: x(bin - 0.42 * width), y: y(games), width: 0.84 * (x(width) - x(0)), height: y(0) - y(games) };
    const span = bin === 0 ? "" : ` by ${Math.abs(bin) - width + 1} to ${Math.abs(bin)} discs`;
    chart.append(svg("rect", { ...box, rx: 1.5, class: kind }, svg("title", {}, `${whole(games)} ${kind}${span}`)));
  }
}

export function showCharts() {
  const choice = byId("chart-bot");
  choice.append(...run.details.map(({ bot }, place) => html("option", { value: place }, botName(bot))));
  byId("llr").hidden = !run.about.sprt;
  const draw = () => {
    drawScore(run.details[choice.value].timeline);
    drawMargins(run.details[choice.value].margins);
    if (run.about.sprt) drawTest(run.about.sprt);
  };
  choice.addEventListener("change", draw);
  addEventListener("resize", draw);
  draw();
}
