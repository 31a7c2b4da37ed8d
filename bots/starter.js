// An Othello bot. Edit chooseMove; the rest talks to the referee.

/**
 * Returns one of legal_moves, such as "d3": column d, row 3.
 *
 * board[row][column] is 0 (empty), 1 (black) or 2 (white), and player is your
 * colour. "d3" is board[2][3]. Draw any randomness from seed, so that games
 * can be repeated. To debug, use console.error.
 *
 * @param {{board: number[][], player: number, legal_moves: string[], seed: number}} request
 * @returns {string}
 */
function chooseMove(request) {
  return request.legal_moves[request.seed % request.legal_moves.length];
}

import("node:readline").then(({ createInterface }) => {
  createInterface({ input: process.stdin }).on("line", (line) => {
    console.log(JSON.stringify({ move: chooseMove(JSON.parse(line)) }));
  });
});
