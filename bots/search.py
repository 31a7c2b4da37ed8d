"""An Othello bot that looks ahead. To make it stronger, start with evaluate and MAX_DEPTH.

board[row][column] is 0 (empty), 1 (black) or 2 (white), so a player's opponent is 3 - player.
To debug, print(..., file=sys.stderr).
"""

from __future__ import annotations

import json
import math
import sys
import time

MAX_DEPTH = 4  # moves to look ahead, if there is time
TIME_SHARE = 0.6  # of time_ms; the rest is kept in hand
WIN = 10_000  # more than evaluate can give
DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def flips(board: list[list[int]], player: int, row: int, column: int) -> list[tuple[int, int]]:
    """The discs that a move on this empty square would turn."""
    size = len(board)
    flipped = []
    for down, right in DIRECTIONS:
        line = []
        r = row + down
        c = column + right
        while 0 <= r < size and 0 <= c < size and board[r][c] == 3 - player:
            line.append((r, c))
            r += down
            c += right
        if line and 0 <= r < size and 0 <= c < size and board[r][c] == player:
            flipped += line
    return flipped


def legal_moves(board: list[list[int]], player: int) -> list[tuple[int, int]]:
    """Each as (row, column), from 0: "d3" is (2, 3). With none, the player must pass."""
    return [
        (row, column)
        for row, cells in enumerate(board)
        for column, cell in enumerate(cells)
        if cell == 0 and flips(board, player, row, column)
    ]


def play(board: list[list[int]], player: int, move: tuple[int, int]) -> list[list[int]]:
    """A new board, with this legal move made."""
    after = [cells[:] for cells in board]
    for row, column in [move, *flips(board, player, *move)]:
        after[row][column] = player
    return after


def count(board: list[list[int]], player: int) -> int:
    return sum(cells.count(player) for cells in board)


def evaluate(board: list[list[int]], player: int) -> float:
    """A guess at how well the player stands: corners are safe, and it is good to have choices."""
    corners = [board[0][0], board[0][-1], board[-1][0], board[-1][-1]]
    corner_lead = corners.count(player) - corners.count(3 - player)
    move_lead = len(legal_moves(board, player)) - len(legal_moves(board, 3 - player))
    return 20 * corner_lead + move_lead


def search(
    board: list[list[int]], player: int, depth: int, alpha: float, beta: float, deadline: float
) -> float:
    """The board's worth to the player to move, by negamax with alpha-beta pruning.

    The player is already sure of alpha elsewhere, and the opponent can hold them to beta.
    """
    if time.perf_counter() > deadline:
        raise TimeoutError
    if depth == 0 and count(board, 0) > 0:
        return evaluate(board, player)
    moves = legal_moves(board, player)
    if not moves:
        if not legal_moves(board, 3 - player):
            return WIN * (count(board, player) - count(board, 3 - player))
        return -search(board, 3 - player, depth, -beta, -alpha, deadline)
    for move in moves:
        after = play(board, player, move)
        alpha = max(alpha, -search(after, 3 - player, depth - 1, -beta, -alpha, deadline))
        if alpha >= beta:
            break
    return alpha


def best_move(board: list[list[int]], player: int, depth: int, deadline: float) -> tuple[int, int]:
    moves = legal_moves(board, player)
    best = moves[0]
    best_score = -math.inf
    for move in moves:
        after = play(board, player, move)
        score = -search(after, 3 - player, depth - 1, -math.inf, -best_score, deadline)
        if score > best_score:
            best = move
            best_score = score
    return best


def choose_move(board: list[list[int]], player: int, time_ms: int) -> tuple[int, int]:
    """Searches deeper and deeper, and keeps the move of the last search that had time to end."""
    deadline = time.perf_counter() + TIME_SHARE * time_ms / 1000
    move = legal_moves(board, player)[0]
    for depth in range(1, min(MAX_DEPTH, count(board, 0)) + 1):
        try:
            move = best_move(board, player, depth, deadline)
        except TimeoutError:
            break
    return move


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        row, column = choose_move(request["board"], request["player"], request["time_ms"])
        print(json.dumps({"move": "abcdefgh"[column] + str(row + 1)}), flush=True)


if __name__ == "__main__":
    main()
