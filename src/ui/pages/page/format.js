// The run's figures, and how they are written.
import { byId } from "./dom.js";

export const run = JSON.parse(byId("data").textContent);

/** @type {(bot: number) => string} */
export const botName = (bot) => run.about.bots[bot];

/** @type {(count: number) => string} */
export const whole = (count) => count.toLocaleString("en");

/** @type {(share: number | null, places?: number) => string} */
export const percent = (share, places = 1) => (share === null ? "–" : `${(100 * share).toFixed(places)}%`);

/** @type {(value: number | null, places?: number) => string} */
export function signed(value, places = 0) {
  if (value === null) return "–";
  const digits = Math.abs(value).toFixed(places);
  return Number(digits) === 0 ? digits : (value < 0 ? "−" : "+") + digits;
}

/** @type {(low: number | null, high: number | null) => string} */
export function interval(low, high) {
  if (low === null) return high === null ? "no interval" : `below ${signed(high)}`;
  return high === null ? `above ${signed(low)}` : `${signed(low)} to ${signed(high)}`;
}

/** @type {(ms: number | null) => string} */
export function duration(ms) {
  if (ms === null) return "–";
  return ms < 1000 ? `${Number(ms.toPrecision(ms < 100 ? 2 : 3))} ms` : `${(ms / 1000).toFixed(2)} s`;
}

/** @type {(ending: string) => string} */
export const endingName = (ending) => ending.replace("_", " ");
