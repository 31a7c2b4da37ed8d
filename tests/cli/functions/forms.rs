//! The less usual forms, the program's own constants, and the names of parameters.

use super::{PATIENT, expect_first_moves, lab_with};
use crate::lab::{column, expect_in};

#[test]
#[ignore = "needs Python"]
fn a_programs_own_constants_settle_which_cells_it_means() {
    // Each takes any other disc for the opponent's, and plays the first move only in its own form.
    let any_other = "
def moves(board, own):
    return legal([[cell if cell in (0, own) else 'other' for cell in row] for row in board], own, 'other')
";
    let with = |code: &str| format!("{any_other}{code}");
    let lab = lab_with(&[
        (
            "named.py",
            &with(
                "BLACK, WHITE = -1, 1\ndef f(board, player):\n    return moves(board, player)[0 if player == BLACK else -1]\n",
            ),
        ),
        (
            "three.py",
            &with(
                "def f(board, color):\n    return moves(board, color)[0 if 3 - color in (1, 2) else -1]\n",
            ),
        ),
        (
            "either.py",
            &with(
                "def f(board, color):\n    other = 2 if color == 1 else 1\n    return moves(board, color)[0 if any(other in row for row in board) else -1]\n",
            ),
        ),
        (
            "words.py",
            "\nclass Cell:\n    EMPTY, DARK, LIGHT = '', '#', '0'\ndef f(board, me):\n    assert any('' in row for row in board)\n    return legal(board, me, '#0'.replace(me, ''))[0]\n",
        ),
        (
            "unsaid.py",
            "\ndef f(board, player):\n    return legal(board, player, -player)[0 if player > 0 else -1]\n",
        ),
    ]);
    for (bot, cells) in
        [("three.py:f", "`0 1 2`"), ("either.py:f", "`0 1 2`"), ("words.py:f", "`'' # '0'`")]
    {
        expect_in(&expect_first_moves(&lab, bot, 6), cells);
    }
    lab.ok(&format!("named.py:f random --size 6 {PATIENT}")).notes("`0 -1 1`");
    lab.run(&format!("unsaid.py:f random --size 6 {PATIENT}"))
        .refuses("forms `lists 0,1,-1 row,column` and `lists 0,-1,1 row,column`");
}

#[test]
#[ignore = "needs Python"]
fn a_function_that_reads_the_cells_must_react_to_its_discs() {
    let lab = lab_with(&[
        (
            "f.py",
            "
def only_measures(board, legal_moves):
    print(board)
    return legal_moves[0 if len(board) == len(board[0]) else -1]
def words(board, player, legal_moves):
    other = 'white' if player == 'black' else 'black'
    return legal_moves[sum(row.count(other) for row in board) % len(legal_moves)]
",
        ),
        (
            "blind.py",
            "\ndef f(board, legal_moves):\n    return legal_moves[sum(row.count('mine') for row in board) % len(legal_moves)]\n",
        ),
    ]);
    let play = |bot: &str| lab.run(&format!("{bot} random --size 4 {PATIENT}"));
    play("blind.py:f").refuses("chooses the same moves when the colours are swapped");
    play("\"blind.py:f --form=.,mine,yours\"").exits(0).notes("`. mine yours`");
    play("f.py:only_measures").exits(0);
    play("f.py:words").exits(0).notes("`. black white`");
}

#[test]
#[ignore = "needs Python"]
fn borders_scores_and_other_names_for_parameters_play_the_same_games() {
    let lab = lab_with(&[
        (
            "mailbox.py",
            "
EMPTY, BLACK, WHITE, OUTER = '.', '@', 'o', '?'
def strategy(player, board):
    assert board[0] == board[-1] == OUTER
    rows = [board[6 * row + 1:6 * row + 5] for row in range(1, 5)]
    row, column = legal(rows, player, BLACK if player == WHITE else WHITE)[0]
    return 6 * (row + 1) + column + 1
",
        ),
        (
            "minus.py",
            "
class Player:
    def __init__(self, my_color, opponentColor):
        assert my_color + opponentColor == 1
        self.colors = my_color, opponentColor
    def move(self, board):
        assert any(-1 in row for row in board)
        return legal(board, *self.colors)[0]
bot = Player
",
        ),
        (
            "f.py",
            "
def first(board, stone): return legal(board, stone, 3 - stone)[0]
def framed(board, stone):
    assert len(board) == 6
    row, column = first([row[1:5] for row in board[1:5]], stone)
    return row + 1, column + 1
def from_one(tile, grid): return [it + 1 for it in first(grid, tile)[::-1]]
def score_first(board, stone): return 0.5, first(board, stone)
def score_last(board, stone): return *first(board, stone), 1
def with_flips(board, stone): return first(board, stone), [(0, 0), (1, 1)]
def lists_moves(board, stone): return legal(board, stone, 3 - stone)
def named(board, mine, human): return legal(board, mine, human)[0]
def fixed(board, ai_tile=2, player_tile=1): return legal(board, ai_tile, player_tile)[0]
def point(board, stone): return __import__('types').SimpleNamespace(**dict(zip('yx', first(board, stone))))
def window(board, stone, alpha): return first(board, stone) if alpha < -1e308 else None
def all_numbers(board, stone): return 1, *first(board, stone)
def reply(board, stone): return {'move': first(board, stone), 'eval': 2.5, 'depth': 3}
def deep(board, depth, color, time_limit=7):
    assert (depth, time_limit) == (5, 7)
    return first(board, color)
class Position:
    def __init__(self, board, turn): self.best = first(board, turn)
    def think(self): return self.best
",
        ),
    ]);
    for (bot, form) in [
        ("mailbox.py:strategy", "one string of `. @ o ?` with a border"),
        ("minus.py:Player", "lists of `-1 0 1`"),
        ("minus.py:move", "lists of `-1 0 1`"),
        (
            "f.py:framed",
            "with a border (for empty, Black, White and the border), and answers with (row, column), counted from 1",
        ),
        ("f.py:from_one", "(column, row), counted from 1"),
        ("f.py:score_first", "with (row, column)."),
        ("f.py:score_last", "with (row, column)."),
        ("f.py:with_flips", "with (row, column)."),
        ("'f.py:named human=opponent'", "with (row, column)."),
        ("f.py:fixed", "`0 2 1`"),
        ("f.py:point", "with (column, row)."),
        ("'f.py:window alpha=-inf'", "with (row, column)."),
        ("f.py:all_numbers", "(score, row, column)"),
        ("'f.py:deep depth=5'", "with (row, column)."),
        ("f.py:Position.think", "with (row, column)."),
        ("f.py:reply --record-moves", "with (row, column)."),
    ] {
        expect_in(&expect_first_moves(&lab, bot, 4), form);
    }
    lab.run(&format!("f.py:lists_moves random --size 4 {PATIENT}")).refuses("in any form");
    let moves = lab.table("run/moves.csv");
    assert!(column(&moves, "eval").contains(&"2.5".to_owned()));
    assert!(column(&moves, "depth").contains(&"3".to_owned()));
}

#[test]
#[ignore = "needs Python with NumPy"]
fn a_network_gets_arrays_and_its_best_legal_score_is_played() {
    let lab = lab_with(&[(
        "f.py",
        "
import numpy
def masked(action_mask):
    assert action_mask.shape == (16,) and action_mask.dtype == bool
    return action_mask.argmax()
def with_pass(board):
    assert board.shape == (4, 4)
    return numpy.append(-numpy.arange(16.0), 99)[None], numpy.array([0.3])
def grid(size): return (-numpy.arange(size * size)).reshape(size, size)
def sees(board, action_mask): return numpy.roll(board.ravel(), 1) * 0.5
",
    )]);
    expect_in(&expect_first_moves(&lab, "f.py:masked", 4), "an index");
    expect_in(&expect_first_moves(&lab, "f.py:with_pass", 4), "a NumPy array");
    expect_in(&expect_first_moves(&lab, "f.py:grid", 4), "a score for each square");
    lab.run(&format!("f.py:sees random --size 4 {PATIENT}"))
        .refuses("--form \"numpy 0,1,-1 scores\"");
}

#[test]
#[ignore = "needs Python with NumPy"]
fn actions_has_every_move_and_every_pass() {
    let check = "
def f(actions, history, player, legal_moves: list[str]):
    assert 1 + len(actions) % 2 == player
    assert ''.join('abcd'[it % 4] + str(it // 4 + 1) for it in actions if it != 16) == history
    return {'move': legal_moves[0], 'depth': (actions[:-1] == 16).sum(), 'nodes': (actions[-1:] == 16).sum()}
";
    let lab = lab_with(&[("f.py", check)]);
    lab.ok("f.py:f random --size 4 --rounds 40 --seed 1 --move-time 20s --record-moves --out run");
    lab.expect_no_forfeit("run", 80);
    for passes in ["depth", "nodes"] {
        assert!(column(&lab.table("run/moves.csv"), passes).contains(&"1".to_owned()), "{passes}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_run_from_before_other_names_counted_resumes_with_their_defaults() {
    let lab = lab_with(&[(
        "f.py",
        "\ndef f(legal_moves: list[str], color=0): return legal_moves[-bool(color)]\n",
    )]);
    lab.ok(&format!("f.py:f random --size 4 {PATIENT} --out named"));
    for (bot, out) in [("f.py:f", "old"), ("'f.py:f color=0'", "default")] {
        lab.ok(&format!("{bot} random --size 4 {PATIENT} --out {out}"));
    }
    let [manifest, games] = ["old/run.json", "old/games.csv"];
    lab.write(manifest, lab.read(manifest).replace("has_other_names", "unknown_key"));
    lab.write(games, format!("{}\n", lab.lines(games)[0]));
    lab.ok("resume old");
    let [named, old, default] =
        ["named", "old", "default"].map(|run| column(&lab.games(run), "moves"));
    assert_eq!(old, default);
    assert_ne!(old, named);
}

#[test]
#[ignore = "needs Python"]
fn a_model_that_was_pickled_by_running_its_file_loads() {
    let agent = "
import pickle
class Form: place = 0
if __name__ == '__main__':
    pickle.dump(Form(), open('model.pkl', 'wb'))
model = pickle.load(open('model.pkl', 'rb')) if __name__ != '__main__' else None
def f(legal_moves: list[str]): return legal_moves[model.place]
";
    let lab = lab_with(&[("agent.py", agent)]);
    assert!(lab.program("python3").arg("agent.py").status().unwrap().success());
    expect_first_moves(&lab, "agent.py:f", 4);
}

#[test]
#[ignore = "needs Python"]
fn a_form_that_a_blank_table_left_open_is_not_remembered() {
    let function = "
import os
def pick(legal_moves): return max(legal_moves, key=lambda it: os.path.exists('learnt') and tuple(it) == (3, 3))
";
    let lab = lab_with(&[("f.py", function)]);
    lab.ok(&format!("f.py:pick random --size 4 {PATIENT}"));
    lab.write("learnt", "");
    lab.run(&format!("f.py:pick random --size 4 {PATIENT}")).refuses("--form");
}
