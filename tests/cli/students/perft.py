"""Prints perft by the rules of mine.py, for the size and depth given."""

import importlib
import sys

rules = importlib.import_module("mine")


def perft(board: list[list[int]], player: int, depth: int) -> int:
    if depth == 0:
        return 1
    moves = rules.legal_moves(board, player)
    if moves:
        return sum(perft(rules.play(board, player, move), 3 - player, depth - 1) for move in moves)
    return perft(board, 3 - player, depth - 1) if rules.legal_moves(board, 3 - player) else 1


size, plies = map(int, sys.argv[1:])
half = size // 2
start = [[0] * size for _ in range(size)]
start[half - 1][half - 1 : half + 1] = [2, 1]
start[half][half - 1 : half + 1] = [1, 2]
print(perft(start, 1, plies))
