//! Python functions as bots, in the forms that people write them in.

mod adapters;
mod forks;
mod forms;
mod loading;

use crate::lab::{Lab, column, expect_in};

/// The legal (row, column) pairs of a board in any container.
const RULES: &str = "
def legal(board, own, other):
    n = len(board)
    def flanks(r, c, dr, dc, seen=0):
        r, c = r + dr, c + dc
        if not (0 <= r < n and 0 <= c < n) or board[r][c] not in (own, other):
            return False
        return seen > 0 if board[r][c] == own else flanks(r, c, dr, dc, seen + 1)
    steps = [(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1)]
    return [(r, c) for r in range(n) for c in range(n)
            if board[r][c] not in (own, other) and any(flanks(r, c, *step) for step in steps)]
";
const PATIENT: &str = "--rounds 2 --seed 1 --move-time 20s";

fn lab_with(files: &[(&str, &str)]) -> Lab {
    let lab = Lab::with_fixtures();
    files.iter().for_each(|(name, text)| lab.write(name, [RULES, text].concat()));
    lab
}

/// Gives what the referee said of it.
fn expect_first_moves(lab: &Lab, bot: &str, size: u8) -> String {
    let play = |bot: &str| {
        let _ = std::fs::remove_dir_all(lab.path("run"));
        let said = lab.ok(&format!("a={bot} random {PATIENT} --size {size} --out run")).stderr;
        lab.expect_no_forfeit("run", 4);
        (column(&lab.games("run"), "moves"), said)
    };
    let (expected, (moves, said)) = (play("'./misfit first'").0, play(bot));
    assert_eq!(moves, expected, "{bot}");
    said
}

#[test]
#[ignore = "needs Python with NumPy"]
fn each_form_is_found_and_plays_the_same_games() {
    let lab = lab_with(&[(
        "f.py",
        "
import numpy
def pairs(board, player):
    print('thinking')
    return legal(board, player, 3 - player)[0]
def hashed(state, color, limit):
    hash(state)
    assert limit == 4
    return legal(state, color, 3 - color)[0][::-1]
def canonical(board, depth=3):
    assert depth == 3
    row, column = legal(board.tolist(), 1, -1)[0]
    return numpy.int64(row * len(board) + column)
def letters(me, board):
    row, column = legal(board, me, {'X': 'O', 'O': 'X'}[me])[0]
    return 'ABCDEFGH'[column] + str(row + 1)
def always_second(board):
    return legal(board, 2, 1)[0]
def picks(legal_moves):
    return legal_moves[0]
def declared(board, legal_moves: list[str], *, history, size, time_ms, seed, opponent, player):
    assert len(board) == size and opponent == 3 - player and time_ms == 20000
    return legal_moves[0]
def copies(board, player):
    copy = board.copy()
    best = legal(board, player, 3 - player)[0]
    copy[best[0]][best[1]] = player
    return best
class Agent:
    def __init__(self, size, shift=1):
        self.colors, self.shift = set(), shift
    def step(self, grid, player, opponent):
        self.colors.add(player)
        assert len(self.colors) == 1
        return legal(grid, player, opponent)[self.shift]
",
    )]);
    for (bot, size, form) in [
        (
            "f.py:pairs",
            8,
            "lists of `0 1 2` (for empty, Black and White), and answers with (row, column)",
        ),
        (
            "'f.py:hashed limit=4'",
            6,
            "tuples of `0 1 2` (for empty, Black and White), and answers with (column, row)",
        ),
        (
            "f.py:canonical",
            6,
            "a NumPy array of `0 1 -1` (for empty, Black and White), and answers with an index",
        ),
        (
            "f.py:letters",
            4,
            "lists of `. X O` (for empty, Black and White), and answers with a square's name",
        ),
        ("f.py:always_second", 4, "lists of `0 2 1`"),
        ("f.py:picks", 4, "a square's name"),
        ("f.py:declared", 4, "lists of `0 1 2`"),
        ("f.py:copies", 4, "a NumPy array of `0 1 2`"),
        ("'f.py:Agent.step shift=0'", 6, "(row, column)"),
    ] {
        expect_in(&expect_first_moves(&lab, bot, size), form);
    }
    lab.ok("check f.py:pairs --move-time 20s").prints("f:pairs is ready");
}

#[test]
#[ignore = "needs Python"]
fn forms_that_play_differently_stop_the_run_with_a_table_that_settles_it() {
    let lab = lab_with(&[(
        "f.py",
        "
def choose(board, player, opponent):
    return legal(board, player, opponent)[0 if 2 in (player, opponent) else -1]
def corners(legal_moves):
    return next((move for move in legal_moves if move in ('a1', 'h8')), legal_moves[0])
",
    )]);
    let said =
        lab.run("f.py:choose random --move-time 20s").refuses("chooses different moves").stderr;
    expect_in(&said, "(* is legal)");
    lab.write("referee.toml", &said[said.find("[[bot]]").unwrap()..]);
    lab.ok(&format!("{PATIENT} --out run"));
    expect_in(&lab.read("run/run.json"), "\"form\": \"lists 0,1,2 row,column\"");
    lab.run("f.py:corners random --move-time 20s").refuses("as in `legal_moves: list[str]`");
}

#[test]
#[ignore = "needs Python"]
fn a_form_is_tried_once_and_again_after_an_edit() {
    let counting = "\nimport os\ndef f(board, player):\n    if len(board) == 4 and sum(row.count(0) for row in board) == 7: os.mkdir(f'calls/{len(os.listdir(\"calls\"))}')\n    return legal(board, player, 3 - player)[0]";
    let lab = lab_with(&[("f.py", counting), ("calls/none", "")]);
    let ask = || {
        lab.ok("check f.py:f --size 4 --position a2 --move-time 20s").prints("plays a1");
        lab.path("calls").read_dir().unwrap().count()
    };
    let calls = ask();
    assert!(calls > 1);
    assert_eq!(ask(), calls);
    lab.write("f.py", lab.read("f.py") + "[::-1]");
    assert!(ask() > calls);
}

#[test]
#[ignore = "needs Python"]
fn each_mistake_is_named_with_its_fix() {
    let function = "\ndef place(board, stone):\n    return legal(board, stone, 3 - stone)[0]\n";
    let lab = lab_with(&[
        ("plain.py", function),
        ("asks.py", &format!("{function}name = input('Who?')\n")),
        ("loops.py", &format!("{function}def main():\n    while True: pass\nmain()\n")),
        (
            "six.py",
            "\ndef place(board, stone):\n    assert len(board) == 6\n    return legal(board, stone, 3 - stone)[0]\n",
        ),
        (
            "deep.py",
            "\ndef f(board, color, limit): pass\ndef wrong(board, color): return 1 / 0\ndef g(board, depth, time_limit): pass\n",
        ),
    ]);
    for (arguments, advice) in [
        ("plain.py", "referee plain.py:place greedy"),
        ("plain.py:plays", "The file's functions are: legal, place"),
        ("'plain.py:place depth=3'", "has no parameter `depth`"),
        ("asks.py:place", "line 15 of asks.py, `name = input('Who?')`, asks for input"),
        ("six.py:place", "Add --size 6"),
        ("deep.py:f", "f needs a value for `limit`"),
        ("deep.py:g", "\"deep.py:g depth=VALUE time_limit=VALUE\""),
        ("deep.py:wrong", "File \"deep.py\", line 14, in wrong"),
        ("plain.py --function place --form pairs", "It has up to three words"),
    ] {
        lab.run(&format!("{arguments} random --move-time 20s")).refuses(advice);
    }
    lab.run("loops.py:place random --startup-time 1s")
        .refuses("line 17 of loops.py, `main()`, did not finish");
}

#[test]
#[ignore = "needs Python with NumPy"]
fn chance_is_seeded_and_an_exception_is_a_crash_with_its_own_traceback() {
    let lab = lab_with(&[(
        "f.py",
        "
import random, numpy
def dice(legal_moves: list[str]):
    return random.choice([numpy.random.choice(legal_moves), random.choice(legal_moves)])
def late(legal_moves: list[str], history):
    return legal_moves[0] if len(history) < 30 else {}['gone']
",
    )]);
    lab.ok("check f.py:dice --move-time 20s").prints("ok    reproducible");
    lab.ok(&format!("f.py:late random {PATIENT} --out run"));
    assert_eq!(lab.endings("run"), ["crash"; 4]);
    let evidence = lab.read("run/forfeits/1.txt");
    expect_in(&evidence, "File \"f.py\", line 17, in late");
    assert!(!evidence.contains("driver") && !evidence.contains("function_call"), "{evidence}");
}

#[test]
#[ignore = "needs Python, git and bubblewrap"]
fn a_method_in_a_package_plays_at_a_revision_in_the_sandbox_and_in_a_tuning() {
    let lab = lab_with(&[("helpers.py", "")]);
    lab.write("agents/__init__.py", "from .base import Base\n");
    lab.write("agents/base.py", "class Base:\n    place = 0\n");
    lab.write("agents/time.py", "raise ImportError('this is not the standard module')\n");
    lab.write(
        "agents/mine.py",
        "import time\nfrom helpers import legal\nfrom . import Base\nclass Mine(Base):\n    def step(self, board, player, shift=0):\n        moves = legal(board, player, 3 - player)\n        return moves[(self.place + shift) % len(moves)]\n",
    );
    lab.shell("git init -q && git add helpers.py agents && git -c user.name=t -c user.email=t@example.invalid commit -qm first").exits(0);
    expect_first_moves(&lab, "agents/mine.py:Mine.step --sandbox", 4);
    lab.write("agents/base.py", "class Base:\n    place = -1\n");
    for bot in ["agents/mine.py:Mine.step@HEAD", "'agents/mine.py@HEAD:step shift=0'"] {
        expect_first_moves(&lab, bot, 4);
    }
    lab.ok("tune 'agents/mine.py:step shift={shift}' --param shift=0,0,3 --rounds 2 --match-rounds 1 --size 6 --move-time 20s --out tuned");
    lab.expect_no_forfeit("tuned", 6);
}

#[test]
#[ignore = "needs Python and bubblewrap"]
fn in_a_grading_a_doubt_is_one_students_row_and_a_decision_settles_it() {
    let body = "return legal(board, stone, 3 - stone)[0]";
    let method = format!("    def place(self, board, stone): {body}\n");
    let lab = lab_with(&[
        ("class/ann.py", &format!("\ndef place(board, stone): {body}[::-1]\n")),
        ("class/bo/ai.py", &format!("\nclass Bo:\n{method}")),
        ("class/bo/notes.py", ""),
        ("class/cy.py", &format!("\nclass Sample:\n{method}class Mine:\n{method}")),
        ("class/di.py", "\ndef place(board, stone): return 0, 0\n"),
        ("class/ed.py", "\ndef place(board stone): pass\n"),
        ("class/flo.py", "\nimport not_installed\ndef place(board, stone): pass\n"),
    ]);
    let options = format!("--goal random,0,10 --size 4 {PATIENT}");
    lab.ok(&format!("grade class --function place {options}"));
    let points = || column(&lab.table("marks/marks.csv"), "points");
    assert_eq!(points()[..2], ["10", "10"]);
    assert_eq!(column(&lab.table("marks/decisions.csv"), "student"), ["cy", "di", "ed", "flo"]);
    lab.write(
        "marks/decisions.csv",
        "student,program,form\ncy,Mine.place,\ndi,,\"lists 0,1,2 row,column\"\n",
    );
    lab.ok("grade class");
    assert_eq!(points()[..4], ["10", "10", "10", ""]);
    assert!(lab.games("marks").iter().any(|game| game["ending"] == "illegal_move"));
}

#[test]
#[ignore = "needs Python"]
fn a_league_remembers_a_tables_function() {
    let lab = lab_with(&[(
        "ai.py",
        "\ndef place(board, stone): return legal(board, stone, 3 - stone)[0]\n",
    )]);
    lab.write(
        "own.toml",
        "[[bot]]\ncommand = 'ai.py'\nfunction = 'place'\n[[bot]]\ncommand = 'greedy'\n",
    );
    lab.ok(&format!("league ladder --config own.toml --size 6 {PATIENT}"));
    lab.ok("league ladder ai.py --rounds 1");
    lab.write("ai.py", lab.read("ai.py").replace("[0]\n", "[-1]\n"));
    lab.ok("league ladder ai.py --rounds 1");
    assert_eq!(lab.names("ladder"), ["ai", "greedy", "ai#2"]);
    assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"));
}

#[test]
#[ignore = "needs Python with NumPy"]
fn a_courses_crash_is_a_crash_and_its_timeout_a_timeout() {
    let strategy = "\nclass Strategy:\n    def best_strategy(self, board, player, best_move, still_running):\n        ";
    let lab = lab_with(&[
        ("crash.py", &format!("{strategy}best_move.value = TABLE[board]\n")),
        ("stuck.py", &format!("{strategy}while still_running.value: pass\n")),
        (
            "locks.py",
            &format!(
                "{strategy}(row, column), *_ = legal([board[i:i + 4] for i in (0, 4, 8, 12)], player, 'xo'[player == 'x'])\n        with best_move.get_lock(): best_move.value = 4 * row + column\n"
            ),
        ),
        (
            "slow.py",
            "\nclass AI:\n    def __init__(self, *_): self.candidate_list = []\n    def go(self, board):\n        while (board != 0).sum() > 4: pass\n",
        ),
    ]);
    for (bot, ending, limit) in [
        ("tjhsst:crash", "crash", "20s"),
        ("tjhsst:stuck", "timeout", "300ms"),
        ("sustech:slow", "timeout", "300ms"),
    ] {
        let out = &bot[bot.len() - 4..];
        lab.ok(&format!("{bot}.py random --rounds 1 --move-time {limit} --out {out}"));
        assert_eq!(lab.endings(out), [ending; 2], "{bot}");
    }
    expect_in(&lab.games("rash")[0]["detail"], "NameError: name 'TABLE' is not defined");
    expect_first_moves(&lab, "tjhsst:locks.py", 4);
}

#[test]
#[ignore = "needs Python"]
fn a_new_assignment_does_not_forget_the_function_and_fail_the_class() {
    let lab = Lab::new();
    for student in ["ann", "bo", "cy"] {
        lab.write(
            &format!("class/{student}.py"),
            "def place(legal_moves: list[str]):\n    return legal_moves[0]\n",
        );
    }
    let grade = "grade class --no-sandbox --size 4 --rounds 1 --goal random,0,5";
    lab.ok(&format!("{grade} --out plain")).prints("add --function NAME");
    lab.ok(&format!("{grade} --function place --assignment One"));
    lab.ok(&format!("{grade} --assignment Renamed"));
    lab.write("class/zed.py", "");
    lab.run(&format!("{grade} --assignment Two")).refuses("graded with --function place");
}

#[test]
#[ignore = "needs python3"]
fn one_that_is_given_its_moves_is_tried_on_every_alphabet() {
    let by_colour = "def pick(board, legal_moves):\n    return legal_moves[-1 if any('B' in row for row in board) else 0]\n";
    let lab = lab_with(&[
        ("letters.py", by_colour),
        ("prints.py", "def pick(board):\n    print('a1')\n"),
    ]);
    lab.run(&format!("letters.py:pick random {PATIENT}")).refuses("and `lists .,B,W name`");
    lab.run(&format!("prints.py:pick random {PATIENT}"))
        .refuses("a `return` statement may be missing")
        .notes("add a parameter named `legal_moves`");
}
