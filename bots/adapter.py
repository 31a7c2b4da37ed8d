"""Lets the referee play another Python program. Fill in the lines that are marked FILL IN."""

import program


def choose(board: list[list[int]], player: int, legal_moves: list[str], history: str) -> str:
    # board[row][column] is 0 for an empty square, 1 for Black and 2 for White. So is player.
    # legal_moves and history name squares as in "d3", which is board[2][3].
    cells = {0: 0, 1: 1, 2: 2}  # FILL IN: the program's own values for these three.
    game = program.Game()  # FILL IN: make the program's board or game object.
    game.board = [[cells[cell] for cell in row] for row in board]  # FILL IN: set its position.
    row, column = program.best_move(game, cells[player])  # FILL IN: ask it for a move.
    return "abcdefgh"[column] + str(row + 1)
