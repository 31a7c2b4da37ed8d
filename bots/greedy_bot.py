"""Flips as many discs as it can: the same games as the built-in `greedy`."""

import json
import sys

DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def count_flips(board: list[list[int]], player: int, move: str) -> int:
    inside = range(len(board))
    total = 0
    for down, right in DIRECTIONS:
        row, column = int(move[1]) - 1 + down, ord(move[0]) - ord("a") + right
        run = 0
        while row in inside and column in inside and board[row][column] == 3 - player:
            row, column, run = row + down, column + right, run + 1
        if row in inside and column in inside and board[row][column] == player:
            total += run
    return total


for line in sys.stdin:
    request = json.loads(line)
    flips = {
        move: count_flips(request["board"], request["player"], move)
        for move in request["legal_moves"]
    }
    best = [move for move in flips if flips[move] == max(flips.values())]
    print(json.dumps({"move": best[request["seed"] % len(best)]}), flush=True)
