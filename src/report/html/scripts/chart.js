// Draws a chart of lines, shaded bands, bars and dots as SVG, and redraws it when its width
// changes.
import { html, svg } from "dom";

/**
 * The data of one line or set of bars (`Series`), and of a whole chart (`Spec`), as chart.rs
 * defines them.
 * @typedef {object} Series
 * @property {number[][]} points
 * @property {number[][]} [band]
 * @property {string} [name]
 * @property {string[]} [point_names]
 * @property {{point: number[], direction: "up" | "down", name: string}[]} [bounds]
 * @property {string} [tone]
 * @property {number} [bar_width]
 * @property {"dashed" | "dots"} [style]
 * @typedef {{title: string, across?: string, unit?: string, reach?: number[], span?: number[],
 *   levels?: any[][], ticks?: [number, string][], series: Series[]}} Spec
 */

const MARGIN = { right: 14, top: 12, bottom: 24 };
const LETTER_WIDTH = 7.5;
const LINE_HEIGHT = 15;
const FEWEST_TICKS = 3;
/** The number of series colours that base.css defines. */
const HUES = 8;
/** The most points that a line can have and still get a dot at each point. */
const MOST_DOTS = 24;

/**
 * Returns about `count` round values for the ticks of an axis. They lie within the range, and are
 * at least `finest` apart.
 * @type {(range: number[], count: number, finest: number) => number[]}
 */
function ticks([low, high], count, finest) {
  const rough = Math.max((high - low) / count, finest);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough);
  const first = Math.ceil(low / step);
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  return values.length < FEWEST_TICKS && rough > finest ? ticks([low, high], 1.5 * count, finest) : values;
}

/**
 * Returns the lowest and highest values of an axis that covers `values`, widened by the fraction
 * `padding`.
 * @type {(values: number[], padding: number) => number[]}
 */
function rangeOf(values, padding) {
  const low = values.reduce((least, value) => Math.min(least, value), values[0] ?? 0);
  const high = values.reduce((most, value) => Math.max(most, value), low);
  if (low === high) return [low - 1, high + 1];
  const room = padding * (high - low);
  return [low === 0 ? 0 : low - room, high + room];
}

/**
 * Formats a number for an axis, in a short form such as "12K" if it is large.
 * @type {(value: number) => string}
 */
const axisLabel = (value) =>
  (value + 0).toLocaleString("en", { notation: Math.abs(value) < 1e4 ? "standard" : "compact", maximumSignificantDigits: 7 });

/**
 * Returns the CSS colour of a series: its own tone, or else a colour chosen by its index.
 * @type {(series: Series, index: number) => string}
 */
const colourOf = (series, index) => `color:var(--${series.tone ?? `hue-${index % HUES}`})`;

/**
 * Returns the SVG shapes of one series. `x` and `y` convert the data's values to pixels.
 * @type {(series: Series, x: (value: number) => number, y: (value: number) => number) =>
 *   SVGElement[]}
 */
function shapes({ points, band = [], bounds = [], point_names = [], bar_width, style, name }, x, y) {
  const tip = (/** @type {number[]} */ point, /** @type {string} */ ownName) =>
    svg("title", {}, ownName ? `${ownName}: ${axisLabel(point[1])}` : `${name ? `${name}, ` : ""}${point.map(axisLabel).join(": ")}`);
  if (bar_width) {
    const width = 0.84 * (x(bar_width) - x(0));
    return points.map(([place, value]) =>
      svg("rect", { x: x(place) - width / 2, y: y(value), width, height: y(0) - y(value), rx: 1.5 }, tip([place, value])),
    );
  }
  const dots = (/** @type {number} */ r) => points.map((point, index) => svg("circle", { cx: x(point[0]), cy: y(point[1]), r }, tip(point, point_names[index])));
  if (style === "dots") return dots(4);
  const path = (/** @type {number[][]} */ corners) => corners.map(([place, value]) => `${x(place)},${y(value)}`).join(" ");
  const edges = [...band.map(([place, low]) => [place, low]), ...band.map(([place, , high]) => [place, high]).reverse()];
  return [
    ...(band.length ? [svg("polygon", { class: band.length > 1 ? "band" : "band lone", points: path(edges) })] : []),
    svg("polyline", { class: `curve ${style ?? ""}`, points: path(points) }),
    ...((points.length <= MOST_DOTS || point_names.length) && !style ? dots(2.5) : []),
    ...bounds.map(({ point: [place, value], direction, name }) => {
      const [rise, words] = direction === "up" ? [-9, "at least"] : [9, "at most"];
      const outline = `M${x(place) - 5},${y(value)} h10 l-5,${rise} z`;
      return svg("path", { class: "bound", d: outline, fill: "currentColor" }, svg("title", {}, `${name}: ${words} ${axisLabel(value)}`));
    }),
  ];
}

/**
 * Returns the labels of a chart's horizontal lines. Each label goes above its line, to the right of
 * any label that it would cover, or lower down if there is no room on the right.
 * @type {(lines: {label: string, height: number}[], left: number, right: number) => SVGElement[]}
 */
function levelLabels(lines, left, right) {
  const placed = [];
  for (const { label, height } of lines.filter((line) => line.label).sort((a, b) => a.height - b.height)) {
    const width = LETTER_WIDTH * (label.length + 2);
    const freeAt = (/** @type {number} */ y) => Math.max(left, ...placed.filter((other) => Math.abs(other.y - y) < LINE_HEIGHT).map((other) => other.end));
    let y = height - 5;
    while (freeAt(y) > left && freeAt(y) + width > right) y += 1;
    placed.push({ label, x: freeAt(y), y, end: freeAt(y) + width });
  }
  return placed.map(({ label, x, y }) => svg("text", { x, y }, label));
}

/** A chart that fills the width of its container, with an optional vertical cursor. */
export class Chart {
  #cursor = svg("line", { class: "cursor", visibility: "hidden" });
  #place = null;
  #x = null;

  /**
   * Builds the chart in `this.element`. A click on the chart calls `onPick` with the nearest whole
   * value of the horizontal axis.
   * @param {Spec} spec
   * @param {{height?: number, onPick?: (place: number) => void}} [options]
   */
  constructor(spec, { height = 210, onPick } = {}) {
    const canvas = html("div", { class: "canvas", style: `min-height:${height}px` });
    const keys = spec.series.map((series, index) =>
      series.name ? html("span", {}, html("i", { class: series.style ?? "", style: colourOf(series, index) }), series.name) : null,
    );
    const caption = html("figcaption", {}, html("b", {}, spec.title), spec.across ? html("span", { class: "faint" }, `by ${spec.across}`) : null);
    this.element = html("figure", { class: "chart" }, caption, canvas, html("p", { class: "legend" }, ...keys));
    const draw = (/** @type {number} */ width) => canvas.replaceChildren(this.#draw(spec, width, height, onPick));
    draw(600);
    new ResizeObserver(() => canvas.clientWidth > 0 && draw(canvas.clientWidth)).observe(canvas);
  }

  /** Moves the chart's vertical cursor to a value on the horizontal axis. */
  point(/** @type {number} */ place) {
    this.#place = place;
    for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, this.#x(place));
    this.#cursor.setAttribute("visibility", "visible");
  }

  /**
   * Returns the whole chart as an SVG element of the given size in pixels.
   * @type {(spec: Spec, width: number, height: number, onPick?: (place: number) => void) =>
   *   SVGElement}
   */
  #draw({ title, unit = "", reach = [], span = [], levels = [], ticks: labelled = [], series }, width, height, onPick) {
    const bounds = series.flatMap(({ bounds = [] }) => bounds.map(({ point }) => point));
    const places = series.flatMap(({ points, bar_width }) => points.flatMap(([place]) => [place - (bar_width ?? 0), place + (bar_width ?? 0)]));
    const values = series.flatMap(({ points, band = [] }) => [...points, ...band].flatMap((point) => point.slice(1)));
    const across = rangeOf([...places, ...span, ...[...bounds, ...labelled].map(([place]) => place)], 0);
    const up = rangeOf([...values, ...bounds.map(([, value]) => value), ...reach, ...levels.map(([value]) => value)], 0.06);
    const heights = ticks(up, Math.max(FEWEST_TICKS, height / 42), series.some((one) => one.bar_width) ? 1 : 0);
    const left = Math.max(48, ...heights.map((value) => 10 + LETTER_WIDTH * (axisLabel(value) + unit).length));
    const right = width - MARGIN.right;
    const bottom = height - MARGIN.bottom;
    const x = (/** @type {number} */ value) => left + ((right - left) * (value - across[0])) / (across[1] - across[0]);
    const y = (/** @type {number} */ value) => bottom - ((bottom - MARGIN.top) * (value - up[0])) / (up[1] - up[0]);
    const rule = (/** @type {number} */ value, /** @type {object} */ look) => svg("line", { x1: left, x2: right, y1: y(value), y2: y(value), ...look });

    const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, height, role: "img", "aria-label": title });
    for (const value of heights) {
      chart.append(rule(value, { class: "grid" }), svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, axisLabel(value) + unit));
    }
    // A label on the horizontal axis is left out if it would overlap the previous label.
    let taken = -Infinity;
    for (const [value, label] of labelled.length ? labelled : ticks(across, right / 70, 1).map((value) => [value, axisLabel(value)])) {
      const half = (LETTER_WIDTH * label.length) / 2;
      const middle = Math.max(half, Math.min(x(value), width - half - 2));
      if (middle - half < taken) continue;
      taken = middle + half;
      chart.append(svg("text", { x: middle, y: height - 6, "text-anchor": "middle" }, label));
    }
    chart.append(...levels.map(([value, , tone]) => rule(value, { class: "level", style: `color:var(--${tone})` })));
    chart.append(...levelLabels(levels.map(([value, label]) => ({ label, height: y(value) })), left + 6, right));
    chart.append(...series.map((one, index) => svg("g", { style: colourOf(one, index) }, ...shapes(one, x, y))), this.#cursor);

    this.#x = x;
    this.#cursor.setAttribute("y1", MARGIN.top);
    this.#cursor.setAttribute("y2", bottom);
    if (this.#place !== null) this.point(this.#place);
    chart.addEventListener("click", ({ clientX }) => {
      const share = (clientX - chart.getBoundingClientRect().left - left) / (right - left);
      onPick?.(Math.round(across[0] + share * (across[1] - across[0])));
    });
    return chart;
  }
}
