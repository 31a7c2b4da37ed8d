def place(board, legal_moves: list[str]):
    return legal_moves[-1]
