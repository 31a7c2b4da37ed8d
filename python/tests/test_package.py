"""Runs against the installed wheel: see packaging/try-wheel.sh."""

import contextlib
import importlib
import io
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import nbclient
import nbformat
import numpy
import othello_referee as referee
import pandas
import psutil

EXAMPLE = Path(__file__).resolve().parents[1] / "example.ipynb"
PATIENT = {"move_time": "20s", "size": 4, "seed": 1}


def picker(place):
    def pick(legal_moves: list[str], shift=0):
        return legal_moves[(place + round(shift)) % len(legal_moves)]

    return pick


def moves(result):
    return [game["moves"] for game in result.games]


class PackageTest(unittest.TestCase):
    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder)

    def test_a_closure_plays_as_the_same_function_in_a_file_does(self):
        Path("last.py").write_text("def f(legal_moves: list[str]):\n    return legal_moves[-1]\n")
        sent = referee.play(picker(-1), "greedy", rounds=5, **PATIENT)
        self.assertEqual(
            moves(sent), moves(referee.play("last.py:f", "greedy", rounds=5, **PATIENT))
        )
        self.assertEqual(set(pandas.DataFrame(sent.standings)["bot"]), {"pick", "greedy"})
        self.assertEqual([game["game"] for game in sent.games], list(range(1, 11)))
        self.assertEqual(referee.load(sent.folder).pairings, sent.pairings)
        self.assertIsNone(sent.verdict)

    def test_a_method_of_a_model_has_its_form_found(self):
        class Model:
            weights = numpy.arange(16)

            def best(self, board):
                def flanks(row, column, down, right):
                    padded = numpy.pad(board, 4)
                    line = [padded[4 + row + i * down, 4 + column + i * right] for i in (1, 2, 3)]
                    return line[:2] == [-1, 1] or line == [-1, -1, 1]

                steps = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)]
                empty = numpy.flatnonzero(board == 0)
                legal = [i for i in empty if any(flanks(*divmod(i, 4), *step) for step in steps)]
                return max(legal, key=lambda i: self.weights[i])

        model = Model()
        result = referee.play(model.best, lambda board: model.best(board), rounds=3, **PATIENT)
        self.assertIn("Model_best takes the board as a NumPy array of `0 1 -1`", repr(result))
        self.assertEqual({game["ending"] for game in result.games}, {"finished"})

    def test_flags_are_keywords(self):
        result = referee.play("perfect", "random", sprt=(0, 50), size=4, j=1, restart=False)
        self.assertEqual(result.verdict, "h1")

    def test_tuning_and_leagues_take_callables(self):
        tuned = referee.tune(picker(0), {"shift": (0, 0, 3)}, rounds=4, match_rounds=2, size=6)
        self.assertIn("shift", json.dumps(tuned.data["tuned"]))
        for shift in (0, 0, 1):
            mine = referee.bot(picker(0), "mine", shift=shift)
            table = referee.league("ladder", mine, "greedy", rounds=4, **PATIENT).standings
        self.assertEqual({row["bot"] for row in table}, {"mine", "mine#2", "greedy"})

    def test_errors_are_exceptions_with_the_referees_words(self):
        with self.assertRaisesRegex(referee.RefereeError, "^unknown bot `gredy`.*`greedy`"):
            referee.play("gredy", "random")
        with self.assertRaisesRegex(referee.RefereeError, "--rounds"):
            referee.play("greedy", "random", round=5)
        lock = threading.Lock()
        with self.assertRaisesRegex(referee.RefereeError, "^lambda cannot be sent.*lock"):
            referee.play(lambda board: lock, "random")

    def test_an_interrupt_leaves_no_process_and_a_run_that_resumes(self):
        script = """
import os, othello_referee as referee
def stalls(legal_moves: list[str], history):
    if history and os.path.exists("gate"):
        open("gate").read()
    return legal_moves[0]
referee.play(stalls, "greedy", rounds=3, move_time="10min", out="run")
"""
        os.mkfifo("gate")
        with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as caller:
            # Opening the pipe waits until a bot has come to it.
            with open("gate", "w"):
                started = psutil.Process(caller.pid).children(recursive=True)
                caller.send_signal(signal.SIGINT)
                self.assertIn(b"referee resume run", caller.stderr.read())
        self.assertEqual(psutil.wait_procs(started, timeout=60)[1], [])
        os.remove("gate")
        self.assertEqual(len(referee.resume("run").games), 6)

    def test_an_edited_module_plays_as_it_is_in_this_python(self):
        def expect_place(place):
            games = [
                referee.play(it, "greedy", rounds=3, **PATIENT) for it in (pick, picker(place))
            ]
            self.assertEqual(*map(moves, games))

        Path("constants.py").write_text("PLACE = 0")
        source = "def pick(legal_moves: list[str]):\n    return legal_moves[constants.PLACE]"
        Path("edited.py").write_text(f"import constants\n{source}")
        sys.path.insert(0, os.getcwd())
        self.addCleanup(sys.path.pop, 0)
        pick = importlib.import_module("edited").pick
        for name in ("edited", "constants"):
            self.addCleanup(sys.modules.pop, name)
        Path("constants.py").write_text("PLACE = -1")
        expect_place(0)
        importlib.reload(sys.modules["constants"])
        expect_place(-1)
        Path("constants.py").unlink()
        Path("edited.py").unlink()
        referee.bot(picker(0))

    def test_a_path_with_a_space_takes_keywords_and_the_address_is_shown(self):
        Path("my bots").mkdir()
        Path("my bots/a.py").write_text(
            "def f(legal_moves: list[str], n):\n    return legal_moves[n]"
        )
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            mine = referee.bot("my bots/a.py:f", n=0)
            result = referee.play(mine, "greedy", rounds=1, watch=True, **PATIENT)
        self.assertEqual([row["forfeits"] for row in result.standings], [0, 0])
        self.assertIn("Watch at http://127.0.0.1:", shown.getvalue())

    def test_the_example_notebook_runs_in_a_kernel(self):
        notebook = nbformat.read(EXAMPLE, as_version=4)
        nbclient.NotebookClient(notebook, timeout=600).execute()
        outputs = json.dumps([cell.get("outputs") for cell in notebook.cells])
        self.assertIn("srcdoc", outputs)
        self.assertRegex(outputs, r"\d+/\d+ games")


if __name__ == "__main__":
    unittest.main()
