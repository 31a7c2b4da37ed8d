//! The adapters of the manual and of `referee new`, and the advice that leads to them.

use super::{PATIENT, expect_first_moves, lab_with};
use crate::lab::code_block;

const BOARD_CLASS: &str = "
class Board:
    def moves(self, color): return legal(self.grid, color, 'XO'.replace(color, ''))
class AIPlayer:
    def __init__(self, color): self.color = color
    def get_move(self, board): return board.moves(self.color)[0]
";

/// Stands in for the few calls that the adapters make to OpenSpiel, pgx and JAX, which are too
/// large to install for one test. Like those, it replays actions strictly in turn.
const LIBRARIES: &str = "
import numpy
from types import SimpleNamespace as Object
class State:
    def __init__(self):
        self.observation = numpy.zeros((8, 8), int)
        self.observation[3:5, 3:5] = [[-1, 1], [1, -1]]
    def legal_actions(self): return [8 * r + c for r, c in legal(self.observation, 1, -1)] or [64]
    def apply_action(self, action):
        assert action in self.legal_actions()
        board = self.observation.copy()
        for dr, dc in [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if action < 64]:
            line = [(action // 8 + i * dr, action % 8 + i * dc) for i in range(8)]
            cells = [self.observation[it] for it in line[1:] if 0 <= min(it) and max(it) < 8] + [0]
            run = next(i for i, cell in enumerate(cells) if cell != -1)
            for square in line[:run + 1] if cells[run] == 1 else (): board[square] = 1
        self.observation = -board
def step(state, action):
    after = State()
    after.observation = state.observation
    after.apply_action(action)
    return after
load_game = make = lambda name: Object(new_initial_state=State, init=lambda key: State(), step=step)
RandomRolloutEvaluator = lambda rollouts, seed: None
MCTSBot = lambda *settings: Object(step=lambda state: state.legal_actions()[0])
jit, random = lambda function: function, Object(PRNGKey=int)
";

#[test]
#[ignore = "needs Python"]
fn a_player_with_a_board_class_is_led_to_an_adapter_that_plays() {
    let lab = lab_with(&[("ai.py", BOARD_CLASS), ("old work/my-ai.py", BOARD_CLASS)]);
    let command = "new adapter.py --for ai.py";
    lab.run("ai.py:get_move random --move-time 20s").refuses(&format!("referee {command}"));
    lab.write("manual.py", code_block("docs/adapters.md", "python", "import ai"));
    expect_first_moves(&lab, "manual.py:choose", 6);

    lab.ok("new adapter.py --for 'old work/my-ai.py'").prints("referee check adapter.py:choose");
    let filled = lab
        .read("adapter.py")
        .replace("0, 1: 1, 2: 2", "'.', 1: 'X', 2: 'O'")
        .replace("Game()", "Board()")
        .replace("game.board", "game.grid")
        .replace("best_move(game, cells[player])", "AIPlayer(cells[player]).get_move(game)");
    lab.write("adapter.py", filled);
    expect_first_moves(&lab, "adapter.py:choose", 4);
    lab.run("new adapter.c --for ai.py").refuses("must be Python files");
    lab.run("new other.py --for gone.py").refuses("gone.py");
}

/// With `REFEREE_TEST_LIBRARIES` set, it uses the OpenSpiel and pgx that are installed.
#[test]
#[ignore = "needs Python with NumPy"]
fn the_manuals_adapters_for_openspiel_and_pgx_play() {
    let lab = lab_with(&[]);
    if std::env::var_os("REFEREE_TEST_LIBRARIES").is_none() {
        for library in ["pyspiel.py", "pgx.py", "jax.py"] {
            lab.write(library, [super::RULES, LIBRARIES].concat());
        }
    }
    lab.write("my_network.py", "def policy(observation): return [-it for it in range(65)]\n");
    lab.write("spiel.py", code_block("docs/adapters.md", "python", "import pyspiel"));
    lab.write("net.py", code_block("docs/adapters.md", "python", "import jax"));
    lab.ok("spiel.py:choose net.py:choose --rounds 1 --seed 1 --move-time 20s --startup-time 2min --out run")
        .notes("a score for each square");
    lab.expect_no_forfeit("run", 2);
}

#[test]
#[ignore = "needs Python"]
fn a_file_for_a_course_is_told_its_prefix() {
    let lab = lab_with(&[
        (
            "a.py",
            "\nclass AI:\n    def __init__(self, chessboard_size, color, time_out): self.candidate_list = []\n    def go(self, chessboard): pass\n",
        ),
        (
            "b.py",
            "\nclass Strategy:\n    def best_strategy(self, board, player, best_move, still_running): pass\n",
        ),
    ]);
    for (bot, advice) in [
        ("a.py", "sustech:a.py"),
        ("a.py:go", "sustech:a.py"),
        ("'a.py:go time_out=5'", "sustech:a.py"),
        ("b.py:best_strategy", "tjhsst:b.py"),
    ] {
        lab.run(&format!("{bot} random {PATIENT}")).refuses(advice);
    }
}
