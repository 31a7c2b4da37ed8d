"""Plays any legal move: the same games as the built-in `random`."""

import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    moves: list[str] = request["legal_moves"]
    move = moves[request["seed"] % len(moves)]
    print(json.dumps({"move": move}), flush=True)
