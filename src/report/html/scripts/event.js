// Tracks which results the projector view has revealed, and hides the rest from the audience. Match
// scores come from the run's data, because the page may not include every game.
import { SIDES } from "board";
import { stagesOf } from "matches";

/** @typedef {import("matches").Match} Match */
/**
 * One row of the standings: a bot's points, and how many games or stages it has played.
 * @typedef {{name: string, points: number, played: number}} Row
 */

/**
 * Returns whether `game` belongs to the match.
 * @type {(match: Match, game: object) => boolean}
 */
function isPartOf({ names, span, is_over }, game) {
  const [first, last] = span ?? [0, 0];
  return SIDES.every((side) => names.includes(game[side])) && game.number >= first && (!is_over || game.number <= last);
}

/**
 * Returns the match that `game` belongs to, if the run has matches.
 * @type {(run: object, game: object) => Match | undefined}
 */
export const matchOf = (run, game) => run.matches.find((match) => isPartOf(match, game));

/**
 * Returns whether the run is a Swiss tournament.
 * @type {(run: object) => boolean}
 */
export const isSwiss = (run) => run.matches.some(({ totals }) => totals.length);

/**
 * Returns the points that one side earned in a game: 1, 0.5 or 0.
 * @type {(game: object, side: string) => number}
 */
const pointsOf = (game, side) => (game.result === "draw" ? 0.5 : Number(game.result === side));

/**
 * Joins names into a phrase such as "a, b and c".
 * @type {(names: string[]) => string}
 */
const joinNames = (names) => new Intl.ListFormat("en-GB").format(names);

/**
 * The state of a tournament as the audience knows it, after the games that have been shown so far.
 */
export class RevealedResults {
  /**
   * Works out what is known once the results of all games up to number `reached` are revealed.
   * @param {object} run
   * @param {object[]} games every game that the page includes
   * @param {number} reached the number of the last game whose result has been shown or skipped
   */
  constructor(run, games, reached) {
    this.run = run;
    this.reached = reached;
    this.games = games.filter(({ number, result }) => number <= reached && result);
    this.gamesToCome = games.filter(({ number }) => number > reached);
    /** Whether some of the run's games up to number `reached` are missing from the page. */
    this.lacksGames = run.games.length < run.played && this.games.length < reached;
  }

  /**
   * Returns whether a match's result may be shown, which is once the last of its games on the page
   * has been revealed. A bye is shown when its whole stage is decided.
   * @type {(match: Match) => boolean}
   */
  isDecided(match) {
    if (match.names.length === 1) return this.#inStage(match.stage).every((other) => other.names.length === 1 || this.isDecided(other));
    if (!match.is_over || match.span[0] > this.reached) return false;
    return match.span[1] <= this.reached || !this.gamesToCome.some((game) => isPartOf(match, game));
  }

  /**
   * Returns the matches and byes of one stage.
   * @type {(stage: string) => Match[]}
   */
  #inStage(stage) {
    return this.run.matches.filter((match) => match.stage === stage);
  }

  /**
   * Returns a match's score after the games that have been revealed.
   * @type {(match: Match) => {games: number, points: number[], discs: number[]}}
   */
  #scoreOf(match) {
    return match.scores.findLast(({ after }) => after <= this.reached) ?? { games: 0, points: [], discs: [] };
  }

  /**
   * Returns whether a match is still undecided after all of its regular games.
   * @type {(match: Match) => boolean}
   */
  isInTieBreak(match) {
    return !this.isDecided(match) && this.#scoreOf(match).games >= match.usual_games;
  }

  /**
   * Returns a copy of a match that shows only the results that have been revealed.
   * @type {(match: Match) => Match}
   */
  withoutSpoilers(match) {
    if (match.names.length < 2 || this.isDecided(match)) return { ...match, link: "" };
    const { games, points, discs } = this.#scoreOf(match);
    const progress = this.isInTieBreak(match) ? "tie-break" : `after ${games} of ${match.usual_games} games`;
    const note = isSwiss(this.run) ? progress : `${progress}, discs ${discs.join(" to ")}`;
    return { ...match, points, winner: null, note: games ? note : "", link: "" };
  }

  /**
   * Returns every match as the audience knows it, with the matches of stages after `stage` left
   * blank.
   * @type {(stage: string) => Match[]}
   */
  upTo(stage) {
    const stages = stagesOf(this.run.matches);
    const isLater = (match) => stages.indexOf(match.stage) > stages.indexOf(stage);
    return this.run.matches.map((match) => (isLater(match) ? { stage: match.stage, names: [], points: [] } : this.withoutSpoilers(match)));
  }

  /**
   * Returns a sentence that names the bots with a bye in `stage`, or an empty string if there are
   * none.
   * @type {(stage: string) => string}
   */
  byesIn(stage) {
    const names = this.#inStage(stage).filter((match) => match.names.length === 1).map((match) => match.names[0]);
    return names.length ? `${joinNames(names)} ${names.length > 1 ? "have byes" : "has a bye"}.` : "";
  }

  /**
   * Returns a sentence that says who won the match and how, or that a tie-break follows. It is
   * empty while the match is in progress.
   * @type {(match: Match) => string}
   */
  verdictOn(match) {
    if (!this.isDecided(match)) {
      const isLevel = this.isInTieBreak(match) && this.#scoreOf(match).games % 2 === 0 && match.span?.[1] >= this.reached;
      return isLevel ? "The match is tied in points and in discs: a tie-break will follow." : "";
    }
    const score = match.points.toSorted((a, b) => b - a).join("–");
    if (!match.winner) return match.points[0] ? `The match is drawn, ${score}.` : "Nobody takes the match.";
    const tieBreak = match.tie_break === "seeding" ? "as the better seed" : match.tie_break && `on discs, ${match.tie_break.discs.toSorted((a, b) => b - a).join(" to ")}`;
    const how = tieBreak ? ` after ${score}, ${tieBreak}` : ` ${score}`;
    const loser = isSwiss(this.run) ? "" : ` ${match.names.find((name) => name !== match.winner)} is out.`;
    return `${match.winner} takes the match${how}.${loser}`;
  }

  /**
   * Returns each bot's points in a Swiss tournament after its latest revealed match.
   * @returns {Row[]}
   */
  #swissRows() {
    // The page of a very large tournament omits the first stages, so bots can start from 0 points
    // only if stage 1 is included.
    const starters = this.run.matches[0].stage_number === 1 ? this.run.bots : [];
    const rows = new Map(starters.map((name) => [name, { name, points: 0, played: 0 }]));
    for (const { names, totals, stage_number } of this.run.matches.filter((match) => this.isDecided(match))) {
      names.forEach((name, side) => rows.set(name, { name, points: totals[side], played: stage_number }));
    }
    return [...rows.values()];
  }

  /**
   * Returns each bot's points from the revealed games. If the page lacks some of those games,
   * returns the points from the whole run.
   * @returns {Row[]}
   */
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
   * Returns the standings so far, best first. Bots with equal points share a place, because
   * tie-breaks apply only at the end.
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
