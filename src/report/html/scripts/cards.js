// Draws the cards of a page, with their tables, charts and menus, from the data that cards.rs
// defines.
import { Chart } from "chart";
import { html, wrappable } from "dom";
import { bracket } from "matches";

/**
 * The selected item of each drop-down menu, keyed by the menu's label, so that the selection
 * survives a redraw.
 */
const chosen = new Map();

/** For each kind of table cell that table.rs defines, the function that draws it. */
const CELLS = {
  name: (content) => {
    const [name, status] = [content].flat();
    return html("span", { class: "name" }, ...wrappable(name), status ? html("small", { class: "status" }, ` ${status}`) : null);
  },
  tag: (text) => html("span", { class: "tag" }, text),
  prose: (text) => html("span", { class: "prose" }, text),
  link: ({ text, to }) => html("a", { href: `#${to}` }, text),
  bar: ({ from, to, point, zero }) =>
    html(
      "div",
      { class: "track", "aria-hidden": "true" },
      zero === null ? null : html("i", { class: "zero", style: `left:${zero}%` }),
      html("i", { class: "span", style: `left:${from}%;width:${to - from}%` }),
      point === null ? null : html("i", { class: "point", style: `left:${point}%` }),
    ),
};

/**
 * The title and the alignment of one table column.
 * @typedef {{title: string, align: "left" | "right"}} Column
 */

/**
 * Returns a left-aligned table column, which is the usual choice for text.
 * @type {(title: string) => Column}
 */
export const left = (title) => ({ title, align: "left" });

/**
 * Returns a right-aligned table column, which is the usual choice for numbers.
 * @type {(title: string) => Column}
 */
export const right = (title) => ({ title, align: "right" });

/**
 * Draws a table. Each cell is a string, an element, or an object whose only key names a function in
 * `CELLS`.
 * @param {{columns: Column[], rows: any[][], main_columns?: number}} table
 * @returns {HTMLElement}
 */
export function table({ columns, rows, main_columns = columns.length }) {
  const labels = columns.map(({ title }) => title);
  const kindOf = (cell) => (typeof cell === "object" && !(cell instanceof Node) ? Object.keys(cell)[0] : "");
  const classes = columns.map(({ align }, column) => {
    const kind = rows.map((row) => kindOf(row[column] ?? "")).find(Boolean);
    return [align === "left" && "text", column >= main_columns && "minor", kind && `has-${kind}`].filter(Boolean).join(" ");
  });
  const data = (cell, column) => {
    const kind = kindOf(cell);
    return html("td", { class: classes[column] ?? "", "data-title": labels[column] ?? "" }, kind ? CELLS[kind](cell[kind]) : cell);
  };
  const head = html("tr", {}, ...labels.map((label, column) => html("th", { class: classes[column] }, label)));
  const body = html("tbody", {}, ...rows.map((row) => html("tr", {}, ...row.map(data))));
  return html("div", { class: "scroll" }, html("table", { class: main_columns < columns.length ? "folding" : "" }, html("thead", {}, head), body));
}

/**
 * Draws a drop-down menu, and under it the contents of the selected item.
 * @type {(menu: {label: string, items: [string, object[]][]}, page: object) => HTMLElement}
 */
function choice({ label, items }, page) {
  const menu = html("select", {}, ...items.map(([name]) => html("option", {}, name)));
  const shown = html("div", { class: "blocks" });
  const show = () => shown.replaceChildren(...(items[menu.selectedIndex]?.[1] ?? []).map((one) => drawContent(one, page)));
  menu.selectedIndex = Math.max(0, items.findIndex(([name]) => name === chosen.get(label)));
  menu.addEventListener("change", () => {
    chosen.set(label, items[menu.selectedIndex][0]);
    show();
  });
  show();
  return html("div", { class: "blocks" }, html("label", { class: "row" }, html("span", { class: "faint" }, label), menu), shown);
}

/**
 * Draws the grid of head-to-head scores. Each row has a bot's name and its result against each
 * other bot.
 * @param {[string, ?{percent: string, is_clear: boolean, record: string, link: string}[]][]} rows
 */
function heatMap(rows) {
  const readout = html("p", { class: "readout" });
  const cell = (own, heat, column) => {
    if (!heat) return html("td");
    const gap = Number(heat.percent) - 50;
    const style = `background:color-mix(in srgb, var(--${gap < 0 ? "bad" : "good"}) ${1.1 * Math.abs(gap)}%, var(--page))`;
    const words = `${own} against ${rows[column][0]}: ${heat.record}`;
    const link = html("a", { href: `#${heat.link}`, class: heat.is_clear ? "strong" : "", style, "aria-label": words }, heat.percent);
    for (const event of ["pointerenter", "focus"]) link.addEventListener(event, () => (readout.textContent = words));
    return html("td", {}, link);
  };
  const line = ([name, heats], place) =>
    html("tr", {}, html("th", { class: "text" }, html("span", { class: "place" }, place + 1), CELLS.name(name)), ...heats.map((heat, column) => cell(name, heat, column)));
  const head = html("tr", {}, html("th"), ...rows.map((_, place) => html("th", {}, place + 1)));
  const grid = html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows.map(line)));
  return html("div", { class: rows.length > 8 ? "heat-map large" : "heat-map", style: `--bots:${rows.length}` }, grid, readout);
}

/** For each kind of card content that cards.rs defines, the function that draws it. */
const CONTENTS = {
  text: (text) => html("p", { class: "prose" }, text),
  warning: (text) => html("p", { class: "warning" }, text),
  verbatim: (text) => html("pre", {}, text),
  table,
  chart: (spec) => new Chart(spec).element,
  row: (contents, page) => html("div", { class: "side-by-side" }, ...contents.map((one) => drawContent(one, page))),
  choice,
  heat_map: heatMap,
  bracket: (_, page) => bracket(page.matches),
};

/**
 * Draws one item of a card. The only key of `tagged` names a function in `CONTENTS`.
 * @type {(tagged: object, page: object) => HTMLElement}
 */
function drawContent(tagged, page) {
  const [[kind, value]] = Object.entries(tagged);
  return CONTENTS[kind](value, page);
}

/**
 * Draws a card's box, title and note around `children`.
 * @type {(card: {id: string, title: string, note?: string, is_narrow?: boolean},
 *   ...children: Node[]) => HTMLElement}
 */
export const frame = ({ id, title, note, is_narrow }, ...children) =>
  html(
    "section",
    { id, class: is_narrow ? "card narrow" : "card" },
    html("h2", {}, title),
    note ? html("p", { class: "note" }, note) : null,
    html("div", { class: "blocks" }, ...children),
  );

/**
 * Draws a whole card from its data.
 * @type {(card: object, page: object) => HTMLElement}
 */
export const card = (spec, page) => frame(spec, ...spec.contents.map((one) => drawContent(one, page)));
