"""An Othello bot. Edit choose_move; the rest talks to the referee."""

import json
import sys


def choose_move(board: list[list[int]], player: int, legal_moves: list[str], seed: int) -> str:
    """Return one of legal_moves, such as "d3": column d, row 3.

    board[row][column] is 0 (empty), 1 (black) or 2 (white), and player is your
    colour. "d3" is board[2][3]. Draw any randomness from seed, so that games
    can be repeated. To debug, print(..., file=sys.stderr).
    """
    return legal_moves[seed % len(legal_moves)]


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        move = choose_move(
            request["board"], request["player"], request["legal_moves"], request["seed"]
        )
        sys.stdout.write(json.dumps({"move": move}) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
