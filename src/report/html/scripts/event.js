// Hides the results that the projector has not shown yet.
import { SIDES } from "board";
import { stagesOf } from "matches";

/** @typedef {import("matches").Match} Match */

/** @type {(match: Match, game: object) => boolean} */
function isPartOf({ names, span, is_over }, game) {
  const [first, last] = span ?? [0, 0];
  return SIDES.every((side) => names.includes(game[side])) && game.number >= first && (!is_over || game.number <= last);
}

/** @type {(run: object, game: object) => Match | undefined} */
export const matchOf = (run, game) => run.matches.find((match) => isPartOf(match, game));

/** @type {(run: object) => boolean} */
export const isSwiss = (run) => run.matches.some(({ gains }) => gains.length);

/** @type {(game: object, side: string) => number} */
const pointsOf = (game, side) => (game.result === "draw" ? 0.5 : Number(game.result === side));

/** A game that is given up gives up the board. @type {(game: object, side: string) => number} */
const discsOf = (game, side) => (game.ending ? Number(game.result === side) * game.size ** 2 : game.discs[SIDES.indexOf(side)]);

/** @type {(names: string[]) => string} */
const listed = (names) => new Intl.ListFormat("en-GB").format(names);

export class Knowledge {
  /**
   * @param {object} run
   * @param {object[]} games all that the page has
   * @param {number} reached the number of the last game whose result has been shown or skipped
   */
  constructor(run, games, reached) {
    this.run = run;
    this.reached = reached;
    this.games = games.filter(({ number, result }) => number <= reached && result);
  }

  /** @type {(match: Match) => boolean} */
  isDecided(match) {
    if (match.names.length === 1) return this.#inStage(match.stage).every((other) => other.names.length === 1 || this.isDecided(other));
    return match.is_over && match.span[1] <= this.reached;
  }

  /** @type {(stage: string) => Match[]} */
  #inStage(stage) {
    return this.run.matches.filter((match) => match.stage === stage);
  }

  /** @type {(match: Match) => {count: number, points: number[], discs: number[]}} */
  #scoreOf(match) {
    const games = this.games.filter((game) => isPartOf(match, game));
    const total = (of) => match.names.map((name) => games.reduce((sum, game) => sum + of(game, game.black === name ? "black" : "white"), 0));
    return { count: games.length, points: total(pointsOf), discs: total(discsOf) };
  }

  /** @type {(match: Match) => boolean} */
  isInTieBreak(match) {
    return !this.isDecided(match) && this.#scoreOf(match).count >= match.usual_games;
  }

  /** @type {(match: Match) => Match} */
  veiled(match) {
    if (match.names.length < 2 || this.isDecided(match)) return { ...match, link: "" };
    const { count, points, discs } = this.#scoreOf(match);
    const note = count && !isSwiss(this.run) ? `${this.isInTieBreak(match) ? "tie-break, " : ""}discs ${discs.join(" to ")}` : "";
    return { ...match, points: count ? points : [], winner: null, note, link: "" };
  }

  /** Every match, with those after `stage` left blank. @type {(stage: string) => Match[]} */
  upTo(stage) {
    const stages = stagesOf(this.run.matches);
    const isLater = (match) => stages.indexOf(match.stage) > stages.indexOf(stage);
    return this.run.matches.map((match) => (isLater(match) ? { stage: match.stage, names: [], points: [] } : this.veiled(match)));
  }

  /** @type {(stage: string) => string} */
  byesIn(stage) {
    const names = this.#inStage(stage).filter((match) => match.names.length === 1).map((match) => match.names[0]);
    return names.length ? `${listed(names)} ${names.length > 1 ? "have byes" : "has a bye"}.` : "";
  }

  /** Who has taken the match and why, or that it goes on to a tie-break. @type {(match: Match) => string} */
  verdictOn(match) {
    if (!this.isDecided(match)) {
      const isLevel = this.isInTieBreak(match) && this.#scoreOf(match).count % 2 === 0 && match.span?.[1] >= this.reached;
      return isLevel ? "Level in games and in discs: a tie-break will follow." : "";
    }
    const score = match.points.toSorted((a, b) => b - a).join("–");
    if (!match.winner) return match.gains[0] ? `The match is drawn, ${score}.` : "Nobody takes the match.";
    const tieBreak = match.tie_break === "seeding" ? "as the better seed" : match.tie_break && `on discs, ${match.tie_break.discs.toSorted((a, b) => b - a).join(" to ")}`;
    const how = tieBreak ? ` after ${score}, ${tieBreak}` : ` ${score}`;
    const loser = isSwiss(this.run) ? "" : ` ${match.names.find((name) => name !== match.winner)} is out.`;
    return `${match.winner} takes the match${how}.${loser}`;
  }

  /**
   * Tie-breaks come only at the end, so those who are level share a place.
   * @returns {{place: string, name: string, points: number, played: number}[]}
   */
  standings() {
    const inSwiss = isSwiss(this.run);
    const rows = new Map(inSwiss ? this.run.bots.map((name) => [name, { name, points: 0, played: 0 }]) : []);
    const gains = inSwiss
      ? this.run.matches.filter((match) => this.isDecided(match)).flatMap((match) => match.gains.map((gain, side) => [match.names[side], gain]))
      : this.games.filter(({ result }) => result !== "none").flatMap((game) => SIDES.map((side) => [game[side], pointsOf(game, side)]));
    for (const [name, gain] of gains) {
      const { points, played } = rows.get(name) ?? { points: 0, played: 0 };
      rows.set(name, { name, points: points + gain, played: played + 1 });
    }
    const sorted = [...rows.values()].sort((a, b) => b.points - a.points || a.played - b.played);
    return sorted.map((row) => {
      const [first, last] = [sorted.findIndex((other) => other.points === row.points), sorted.findLastIndex((other) => other.points === row.points)];
      return { ...row, place: gains.length ? `${first + 1}${last > first ? "=" : ""}` : "" };
    });
  }
}
