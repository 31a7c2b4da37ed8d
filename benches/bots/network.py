"""A small convolutional network for 6x6, as a function of one board and of many.

`python network.py save FOLDER COUNT` saves checkpoints.
`python network.py alone FILE GAMES BATCH` plays one against random moves inside this process, and
prints the games that it plays a second.
"""

from __future__ import annotations

import functools
import sys
import time
from typing import Any

import numpy
import torch  # type: ignore[import-not-found]

torch.set_num_threads(1)
SIZE, CHANNELS = 6, 32
STEPS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
Array = numpy.ndarray[Any, Any]


def new_network() -> torch.nn.Module:
    widths = [1, CHANNELS, CHANNELS, CHANNELS, 1]
    layers = [torch.nn.Conv2d(*pair, 3, padding=1) for pair in zip(widths, widths[1:])]
    parts = [part for layer in layers for part in (layer, torch.nn.ReLU())]
    return torch.nn.Sequential(*parts[:-1], torch.nn.Flatten())


@functools.cache
def loaded(weights: str) -> torch.nn.Module:
    network = new_network()
    network.load_state_dict(torch.load(weights))
    return network.eval()


def many(boards: Array, weights: str, corner: float = 0) -> torch.Tensor:
    with torch.inference_mode():
        scores = loaded(weights)(torch.from_numpy(boards).float()[:, None])
        scores[:, 0] += corner
        return scores


def one(board: Array, weights: str, corner: float = 0) -> torch.Tensor:
    return many(board[None], weights, corner)[0]


def shifted(discs: Array, down: int, right: int) -> Array:
    """Moves each disc by one step. A game's discs are the bits of one number, eight to a row."""
    step, inside = 8 * down + right, numpy.uint64(0x3F3F3F3F3F3F)
    return numpy.array((discs << step if step > 0 else discs >> -step) & inside)


def runs_from(start: Array, other: Array, step: tuple[int, int]) -> Array:
    run = shifted(start, *step) & other
    for _ in range(SIZE - 3):
        run |= shifted(run, *step) & other
    return numpy.array(run)


def cells_of(discs: Array) -> Array:
    bits = numpy.unpackbits(discs.view(numpy.uint8), bitorder="little")
    return bits.reshape(-1, 8, 8)[:, :SIZE, :SIZE].astype(numpy.int8)


def play_batch(weights: str, games: int, generator: numpy.random.Generator) -> None:
    """Plays games side by side with NumPy, as a training script does."""
    own, other = (numpy.full(games, it, numpy.uint64) for it in (0x4080000, 0x8040000))
    for turn in range(3 * SIZE * SIZE):
        ends = [shifted(runs_from(own, other, step), *step) for step in STEPS]
        legal = functools.reduce(numpy.bitwise_or, ends) & ~(own | other)
        if not legal.any() and turn > SIZE * SIZE - 4:
            return
        # The first four moves are random, as those of the referee's openings are.
        scores = generator.random((games, SIZE * SIZE))
        if turn >= 4 and turn % 2 == 0 and legal.any():
            asked = legal != 0
            scores[asked] = many((cells_of(own) - cells_of(other))[asked], weights).numpy()
        best = numpy.where(cells_of(legal).reshape(games, -1), scores, -numpy.inf).argmax(1)
        move = (numpy.uint64(1) << (best // SIZE * 8 + best % SIZE).astype(numpy.uint64)) & legal
        flipped = numpy.zeros_like(own)
        for step in STEPS:
            run = runs_from(move, other, step)
            flipped |= run * (shifted(run, *step) & own != 0)
        own, other = other & ~flipped, own | move | flipped


def main(job: str, weights: str, *numbers: str) -> None:
    if job == "save":
        for step in range(int(numbers[0])):
            torch.manual_seed(step)
            torch.save(new_network().state_dict(), f"{weights}/step_{step:02}.pt")
        return
    games, batch = map(int, numbers)
    generator = numpy.random.default_rng(1)
    play_batch(weights, batch, generator)
    began = time.perf_counter()
    for _ in range(games // batch):
        play_batch(weights, batch, generator)
    print(games // batch * batch / (time.perf_counter() - began))


if __name__ == "__main__":
    main(*sys.argv[1:])
