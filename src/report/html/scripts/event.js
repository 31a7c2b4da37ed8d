// Hides the results that the projector has not shown yet. Every score comes from the run, since the page may lack games.
import { SIDES } from "board";
import { stagesOf } from "matches";

/** @typedef {import("matches").Match} Match */
/** @typedef {{name: string, points: number, played: number}} Row */

/** @type {(match: Match, game: object) => boolean} */
function isPartOf({ names, span, is_over }, game) {
  const [first, last] = span ?? [0, 0];
  return SIDES.every((side) => names.includes(game[side])) && game.number >= first && (!is_over || game.number <= last);
}

/** @type {(run: object, game: object) => Match | undefined} */
export const matchOf = (run, game) => run.matches.find((match) => isPartOf(match, game));

/** @type {(run: object) => boolean} */
export const isSwiss = (run) => run.matches.some(({ totals }) => totals.length);

/** @type {(game: object, side: string) => number} */
const pointsOf = (game, side) => (game.result === "draw" ? 0.5 : Number(game.result === side));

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
    this.gamesToCome = games.filter(({ number }) => number > reached);
    /** Whether the run has games up to there that the page does not. */
    this.lacksGames = run.games.length < run.played && this.games.length < reached;
  }

  /** A match is decided with the last of its games that the page has. @type {(match: Match) => boolean} */
  isDecided(match) {
    if (match.names.length === 1) return this.#inStage(match.stage).every((other) => other.names.length === 1 || this.isDecided(other));
    if (!match.is_over || match.span[0] > this.reached) return false;
    return match.span[1] <= this.reached || !this.gamesToCome.some((game) => isPartOf(match, game));
  }

  /** @type {(stage: string) => Match[]} */
  #inStage(stage) {
    return this.run.matches.filter((match) => match.stage === stage);
  }

  /** @type {(match: Match) => {games: number, points: number[], discs: number[]}} */
  #scoreOf(match) {
    return match.scores.findLast(({ after }) => after <= this.reached) ?? { games: 0, points: [], discs: [] };
  }

  /** @type {(match: Match) => boolean} */
  isInTieBreak(match) {
    return !this.isDecided(match) && this.#scoreOf(match).games >= match.usual_games;
  }

  /** @type {(match: Match) => Match} */
  veiled(match) {
    if (match.names.length < 2 || this.isDecided(match)) return { ...match, link: "" };
    const { games, points, discs } = this.#scoreOf(match);
    const progress = this.isInTieBreak(match) ? "tie-break" : `after ${games} of ${match.usual_games} games`;
    const note = isSwiss(this.run) ? progress : `${progress}, discs ${discs.join(" to ")}`;
    return { ...match, points, winner: null, note: games ? note : "", link: "" };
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
      const isLevel = this.isInTieBreak(match) && this.#scoreOf(match).games % 2 === 0 && match.span?.[1] >= this.reached;
      return isLevel ? "Level in games and in discs: a tie-break will follow." : "";
    }
    const score = match.points.toSorted((a, b) => b - a).join("–");
    if (!match.winner) return match.points[0] ? `The match is drawn, ${score}.` : "Nobody takes the match.";
    const tieBreak = match.tie_break === "seeding" ? "as the better seed" : match.tie_break && `on discs, ${match.tie_break.discs.toSorted((a, b) => b - a).join(" to ")}`;
    const how = tieBreak ? ` after ${score}, ${tieBreak}` : ` ${score}`;
    const loser = isSwiss(this.run) ? "" : ` ${match.names.find((name) => name !== match.winner)} is out.`;
    return `${match.winner} takes the match${how}.${loser}`;
  }

  /** Every bot's points after its last match that has been decided. @returns {Row[]} */
  #swissRows() {
    // A very large event leaves its first stages off the page, and then nobody is known to have 0.
    const starters = this.run.matches[0].stage_number === 1 ? this.run.bots : [];
    const rows = new Map(starters.map((name) => [name, { name, points: 0, played: 0 }]));
    for (const { names, totals, stage_number } of this.run.matches.filter((match) => this.isDecided(match))) {
      names.forEach((name, side) => rows.set(name, { name, points: totals[side], played: stage_number }));
    }
    return [...rows.values()];
  }

  /** The points from the games so far or, if the page lacks some of those, from the whole run. @returns {Row[]} */
  #gameRows() {
    if (this.lacksGames) {
      return this.run.counts.bots.map(([won, drawn, lost], bot) => ({ name: this.run.bots[bot], points: won + drawn / 2, played: won + drawn + lost }));
    }
    const rows = new Map();
    for (const game of this.games.filter(({ result }) => result !== "none")) {
      for (const side of SIDES) {
        const { points, played } = rows.get(game[side]) ?? { points: 0, played: 0 };
        rows.set(game[side], { name: game[side], points: points + pointsOf(game, side), played: played + 1 });
      }
    }
    return [...rows.values()];
  }

  /**
   * Tie-breaks come only at the end, so those who are level share a place.
   * @returns {(Row & {place: string})[]}
   */
  standings() {
    const sorted = (isSwiss(this.run) ? this.#swissRows() : this.#gameRows()).sort((a, b) => b.points - a.points || a.played - b.played);
    const hasBegun = sorted.some(({ played }) => played);
    return sorted.map((row) => {
      const [first, last] = [sorted.findIndex((other) => other.points === row.points), sorted.findLastIndex((other) => other.points === row.points)];
      return { ...row, place: hasBegun ? `${first + 1}${last > first ? "=" : ""}` : "" };
    });
  }
}
