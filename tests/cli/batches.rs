//! Bots that are asked for the moves of many games at once.

use crate::lab::{Lab, Row, column, expect_in};

const TERMS: &str = "--size 6 --seed 1 --move-time 1min";

/// A `batch:` program that plays by the seed. It notes each batch's length, and `FAULT` may spoil a batch.
const PROGRAM: &str = r#"
import json, sys, time
for line in sys.stdin:
    requests = json.loads(line)
    print(len(requests), file=open("sizes.log", "a"))
    replies = [{"move": it["legal_moves"][it["seed"] % len(it["legal_moves"])], "eval": it["game"]} for it in requests]
    marked = [place for place, it in enumerate(requests) if it["game"] == 7 and len(it["history"]) > 30]
    FAULT
    print(json.dumps(replies), flush=True)
"#;

fn lab_with(fault: &str) -> Lab {
    let lab = Lab::with_fixtures();
    lab.write("many.py", PROGRAM.replace("FAULT", fault));
    lab
}

/// Returns the largest batch since the last call.
fn largest_batch(lab: &Lab) -> usize {
    let largest = lab.lines("sizes.log").iter().map(|size| size.parse().unwrap()).max();
    std::fs::remove_file(lab.path("sizes.log")).unwrap();
    largest.unwrap()
}

fn moves_without_times(lab: &Lab, run: &str) -> Vec<Row> {
    let mut moves = lab.table(&format!("{run}/moves.csv"));
    moves.iter_mut().for_each(|row| _ = row.remove("ms"));
    moves.sort();
    moves
}

#[test]
fn built_in_bots_play_the_same_games_in_batches() {
    let lab = Lab::new();
    for (kind, command) in [
        ("plain", "random engine:1 greedy --rounds 150 --record-moves --out"),
        ("test", "minimax:1 random --sprt 0,20 --out"),
        ("rate", "rate greedy --within 100 --out"),
    ] {
        for batch in [1, 256] {
            lab.ok(&format!("{command} {kind}{batch} {TERMS} --batch {batch}"));
        }
        assert_eq!(lab.games(&format!("{kind}1")), lab.games(&format!("{kind}256")), "{kind}");
    }
    assert_eq!(moves_without_times(&lab, "plain1"), moves_without_times(&lab, "plain256"));
    lab.run("random greedy --batch 0").refuses("--batch must be from 1 to");
}

#[test]
#[ignore = "needs Python"]
fn a_program_gets_batches_only_where_they_are_allowed_and_plays_the_same_games() {
    let lab = lab_with("pass");
    let play = |bots: &str, out: &str| {
        lab.ok(&format!("{bots} --size 6 --seed 1 -j 1 --record-moves --out {out}"));
        largest_batch(&lab)
    };
    let usual = "batch:many.py random --rounds 200 --move-time 1min";
    assert!(play(usual, "many") > 16);
    assert_eq!(play(&format!("{usual} --batch 5"), "few"), 5);
    assert_eq!(play(&format!("{usual} --batch 1"), "one"), 1);
    for run in ["many", "few"] {
        assert_eq!(lab.games(run), lab.games("one"));
        assert_eq!(moves_without_times(&lab, run), moves_without_times(&lab, "one"));
    }
    for (out, bots) in [
        "batch:many.py './misfit first' --move-time 1min",
        "batch:many.py random --tc 600+1",
        "2min:batch:many.py random --move-time 1min",
        "batch:many.py random --restart --move-time 1min",
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(play(&format!("{bots} --rounds 3"), &format!("run{out}")), 1, "{bots}");
    }
    lab.ok("check batch:many.py --move-time 1min").prints("ok    several games in one batch");
    lab.run("many.py random").refuses("write batch: before the bot's command");

    let rows = lab.lines("many/games.csv");
    lab.write("many/games.csv", rows[..100].join("\n") + "\n");
    lab.ok("resume many");
    assert_eq!(lab.games("many"), lab.games("one"));
}

#[test]
#[ignore = "needs Python"]
fn a_fault_in_a_batch_costs_only_its_own_game() {
    for (fault, ending, is_replayed) in [
        ("assert not marked, 'game seven'", "crash", true),
        ("time.sleep(600 * bool(marked))", "timeout", true),
        ("replies = replies[len(marked):]", "bad_reply", true),
        ("for it in marked: replies[it]['move'] = 'c3'", "illegal_move", false),
        ("for it in marked: replies[it] = 5", "bad_reply", false),
    ] {
        let lab = lab_with(fault);
        let time = if ending == "timeout" { "500ms" } else { "1min" };
        let command =
            format!("batch:many.py random --size 6 --seed 1 --rounds 4 -j 1 --move-time {time}");
        let said = lab.ok(&format!("{command} --out run")).stderr;
        assert_eq!(said.contains("played again one at a time"), is_replayed, "{said}");
        let expected = (1..=8).map(|game| if game == 7 { ending } else { "finished" });
        assert_eq!(lab.endings("run"), Vec::from_iter(expected), "{fault}");
        expect_in(&lab.read("run/forfeits/7.txt"), r#""game":7"#);
        lab.ok(&format!("{command} --batch 1 --out alone"));
        assert_eq!(column(&lab.games("run"), "moves"), column(&lab.games("alone"), "moves"));
    }
}

#[test]
#[ignore = "needs Python"]
fn a_batch_has_the_time_of_all_its_moves() {
    let lab =
        lab_with("time.sleep(0.3 * (len(requests) > 30 and len(requests[0]['history']) < 12))");
    let terms = "--size 4 --opening-plies 4 --rounds 40 -j 1 --move-time 200ms --batch 64";
    let said = lab.ok(&format!("batch:many.py random {terms} --out run")).stderr;
    assert!(largest_batch(&lab) > 30 && !said.contains("played again"), "{said}");
    lab.expect_no_forfeit("run", 80);
}

#[test]
#[ignore = "needs Python with NumPy"]
fn a_function_of_boards_plays_as_its_twin_does() {
    let lab = Lab::new();
    lab.write(
        "net.py",
        "import numpy
def note(boards): print(len(boards), file=open('sizes.log', 'a'))
def scores(boards): return (numpy.roll(boards, 1, -1) * 9 + numpy.roll(boards, 1, -2) * 4).reshape(-1, 36) % 7 * 1.0
def one(board, action_mask): return scores(board)[0]
def many(boards, action_masks, size):
    assert size == 6 and action_masks.shape == (len(boards), 36) and boards.shape[1:] == (6, 6)
    note(boards)
    return scores(boards)
def one_pair(board, action_mask): return scores(board)[0], 0.5
def pairs(boards, action_masks, size): return many(boards, action_masks, size), numpy.zeros((len(boards), 1))
def last(board, seed, legal_moves: list[str]): return legal_moves[seed % len(legal_moves)]
def lasts(boards, seed, legal_moves: list[list[str]]):
    note(boards)
    return [moves[own % len(moves)] for own, moves in zip(seed, legal_moves)]
def short(boards, legal_moves: list[list[str]]): return []
",
    );
    for (single, batched) in [("one", "many"), ("one_pair", "pairs"), ("last", "lasts")] {
        for function in [single, batched] {
            let bot = format!("'net=net.py:{function} --form=0,1,-1'");
            lab.ok(&format!("{bot} level:1 {TERMS} --rounds 40 -j 1 --out {function}"));
        }
        assert!(largest_batch(&lab) >= 16);
        assert_eq!(lab.games(batched), lab.games(single));
        lab.expect_no_forfeit(batched, 80);
    }
    lab.ok(&format!("league ladder net.py:lasts level:1 {TERMS} --within 100 -j 1"));
    lab.run("net.py:short random").refuses("one answer for each board");
    lab.run("batch:net.py:one random").refuses("`boards`");
}

#[test]
#[ignore = "needs Python"]
fn a_grading_asks_for_one_move_at_a_time() {
    let lab = Lab::new();
    let function = "def f(boards, legal_moves: list[list[str]]):\n    assert len(boards) == 1\n    return [legal_moves[0][0]]\n";
    ["ann", "bo"].iter().for_each(|name| lab.write(&format!("class/{name}.py"), function));
    let grade = "grade class --function f --goal random,0,1 --rounds 20 --no-sandbox --out marks";
    assert!(!lab.ok(&format!("{grade} {TERMS}")).stderr.contains("batch"));
    lab.expect_no_forfeit("marks", 40);
}
