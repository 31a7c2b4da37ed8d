"""Runs against the installed wheel: see packaging/try-wheel.sh."""

import contextlib
import importlib
import io
import json
import os
import random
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
        # The name must not make the modules in it pass for installed ones.
        folder = self.enterContext(tempfile.TemporaryDirectory(suffix="-packages"))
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
import os, signal, othello_referee as referee
# A job that a shell runs in the background begins with this signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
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

    def run_script(self, text, **env):
        Path("script.py").write_text(f"import othello_referee as referee\n{text}")
        ended = subprocess.run(
            [sys.executable, "script.py"],
            capture_output=True,
            check=False,
            text=True,
            env={**os.environ, **env},
        )
        self.assertEqual(ended.returncode, 0, ended.stderr)
        return ended.stdout

    def expect_last_moves(self, script):
        """The script defines `mine`, which should always play the last legal move."""
        play = f"referee.play(mine, 'greedy', rounds=2, out='run', **{PATIENT})"
        self.run_script(f"{script}\nif __name__ == '__main__': {play}")
        expected = referee.play(picker(-1), "greedy", rounds=2, **PATIENT)
        self.assertEqual(moves(referee.load("run")), moves(expected))

    def test_each_module_is_there_once_with_the_values_that_it_has_here(self):
        Path("late.py").write_text("STEP = 0")
        Path("agent.py").write_text("""
import dataclasses, enum, os, sqlite3, sys, threading
os.environ["SET_ON_IMPORT"] = "yes"
class Side(enum.Enum):
    ONLY = 1
@dataclasses.dataclass
class Net:
    place: int = 0
    lock: object = dataclasses.field(default_factory=threading.Lock)
net, book, calls = Net(), sqlite3.connect(":memory:"), 0
def count():
    global calls
    calls += 1
def choose(legal_moves: list[str]):
    import late
    before = calls
    count()
    assert sys.modules["agent"].calls == before + 1 and os.environ["SET_ON_IMPORT"]
    assert isinstance(net, Net) and Side(1) is Side.ONLY
    with net.lock:
        return legal_moves[net.place + late.STEP + book.execute("select 0").fetchone()[0]]
""")
        self.expect_last_moves("""
import agent, late, os
del os.environ["SET_ON_IMPORT"]
agent.net.place, late.STEP = 5, -6
mine = agent.choose""")

    def test_a_session_that_the_import_would_make_from_another_file_is_refused(self):
        Path("first.txt").write_text("0")
        Path("last.txt").write_text("-1")
        Path("agent.py").write_text("""
class Compiled:
    def __init__(self, file): self.place = int(open(file).read())
    def __reduce__(self): raise TypeError("cannot be pickled")
class Session:
    def __init__(self, file): self.file, self.compiled = file, Compiled(file)
session = Session("last.txt")
def choose(legal_moves: list[str]):
    return legal_moves[session.compiled.place]
""")
        self.expect_last_moves("import agent\nmine = agent.choose")
        printed = self.run_script("""
import agent
agent.session = agent.Session("first.txt")
try:
    referee.play(agent.choose, "greedy", rounds=1)
except referee.RefereeError as error:
    print(error)""")
        self.assertIn("agent.session.compiled cannot be pickled", printed)

    def test_a_model_that_nothing_proves_unchanged_is_refused_and_the_advice_works(self):
        Path("agent.py").write_text("""
import functools
class Compiled:
    def __init__(self, place): self.place = place
    def __call__(self): return self.place
    def __reduce__(self): raise TypeError("cannot be pickled")
model = Compiled(0)
def choose(legal_moves: list[str]):
    return legal_moves[model()]
""")
        printed = self.run_script("""
import agent
agent.model.place = -1
try:
    referee.play(agent.choose, "greedy", rounds=1)
except referee.RefereeError as error:
    print(error)""")
        self.assertIn("agent.model cannot be pickled", printed)
        self.expect_last_moves("""
import agent, functools
@functools.cache
def load(): return agent.Compiled(-1)
def mine(legal_moves: list[str]): return legal_moves[load()()]
load()""")

    def test_an_open_file_and_a_compiled_library_come_from_the_import_unless_replaced(self):
        for name, place in (("first", 0), ("last", -1)):
            Path(f"{name}.c").write_text(f"int place(void) {{ return {place}; }}")
            subprocess.run(["cc", "-shared", "-o", f"{name}.so", f"{name}.c"], check=True)
        Path("agent.py").write_text("""
import ctypes
notes, library = open("notes.txt", "a"), ctypes.CDLL("./last.so")
place = ctypes.CDLL("./last.so").place
def choose(legal_moves: list[str]):
    notes.write("asked")
    return legal_moves[library.place() * -place()]
""")
        self.expect_last_moves("import agent\nmine = agent.choose")
        printed = self.run_script("""
import agent, ctypes
agent.place = ctypes.CDLL("./first.so").place
try:
    referee.play(agent.choose, "greedy", rounds=1)
except referee.RefereeError as error:
    print(error)""")
        self.assertIn("agent.place cannot be pickled", printed)

    def test_a_cache_and_a_pool_work_on_the_scripts_own_functions(self):
        for method in ("fork",):
            self.expect_last_moves(f"""
import functools, multiprocessing
@functools.cache
def worth(move, depth=2): return worth(move, depth - 1) if depth else move[::-1]
pool = None
def mine(legal_moves: list[str]):
    global pool
    pool = pool or multiprocessing.get_context("{method}").Pool(1)
    return max(zip(pool.map(worth, legal_moves), legal_moves))[1]""")
            os.rename("run", method)

    def test_an_imported_choice_is_seeded(self):
        choice, numpys = random.choice, numpy.random.choice

        def imported(legal_moves: list[str]):
            return choice([choice(legal_moves), numpys(legal_moves)])

        def named(legal_moves: list[str]):
            return random.choice([random.choice(legal_moves), numpy.random.choice(legal_moves)])

        games = [referee.play(it, "greedy", rounds=5, **PATIENT) for it in (imported, named)]
        self.assertEqual(*map(moves, games))

    def test_a_class_is_made_for_each_game(self):
        class Searcher:
            place = -1

            def __init__(self):
                self.seen = ""

            def play(self, legal_moves: list[str], history):
                assert history.startswith(self.seen)
                self.seen = history
                return legal_moves[self.place]

        def expect_place(mine, place):
            games = [
                referee.play(it, "greedy", rounds=3, **PATIENT) for it in (mine, picker(place))
            ]
            self.assertEqual(*map(moves, games))

        expect_place(Searcher, -1)
        expect_place(Searcher.play, -1)

        class First(Searcher):
            place = 0

        with self.assertRaisesRegex(referee.RefereeError, "First and Searcher share"):
            referee.play(First.play, "greedy")
        expect_place(referee.bot(First, method="play"), 0)

    def test_an_unchanged_script_saves_the_same_file(self):
        script = """
import enum, pathlib, typing
Kind = enum.Enum("Kind", "corner edge")
class Net(typing.Generic[typing.TypeVar("T")]):
    corners = {"a1", "a8", "h1", "h8"}
    def best(self, legal_moves: list[str]):
        return Kind and max(legal_moves, key=lambda move: move in {"b1", "b2", "g7", "g8"})
for _ in range(2):
    saved = pathlib.Path(referee.bot(Net().best).rpartition(":")[0])
    print(__import__("hashlib").sha256(saved.read_bytes()).hexdigest())"""
        printed = [self.run_script(script, PYTHONHASHSEED=seed) for seed in ("1", "2")]
        self.assertEqual(len(set("".join(printed).split())), 1)

    def test_a_form_is_given_for_one_bot(self):
        def counts(board, legal_moves):
            return legal_moves[sum(row.count("m") for row in board) % len(legal_moves)]

        mine = referee.bot(counts, form="lists .,m,y index")
        result = referee.play(mine, picker(0), rounds=1, **PATIENT)
        self.assertIn("counts takes the board as lists of `. m y`", repr(result))
        self.assertIn("pick takes the board as lists of `0 1 2`", repr(result))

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
