"""A random player for the peer, which sends a board but no legal moves.

It finds them with bitboards, the quickest way in plain Python.
"""

import random
import sys

EVERYWHERE = (1 << 64) - 1
INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E
BLACK, WHITE = str.maketrans("XO-", "100"), str.maketrans("XO-", "010")
OWN, OTHER = (BLACK, WHITE) if sys.argv[1] == "BLACK" else (WHITE, BLACK)


def legal_moves(own: int, other: int) -> int:
    reach = 0
    inner = other & INNER_COLUMNS
    for step, passable in ((1, inner), (7, inner), (8, other), (9, inner)):
        run = own << step & passable
        while run:
            reach |= run << step
            run = run << step & passable
        run = own >> step & passable
        while run:
            reach |= run >> step
            run = run >> step & passable
    return reach & ~(own | other) & EVERYWHERE


for line in sys.stdin:
    if line == "ping\n":
        reply = "pong"
    else:
        moves = legal_moves(int(line.translate(OWN), 2), int(line.translate(OTHER), 2))
        later = moves & EVERYWHERE >> random.getrandbits(6)
        reply = str(64 - (later or moves).bit_length())
    sys.stdout.write(reply + "\n")
    sys.stdout.flush()
