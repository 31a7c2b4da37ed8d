use proptest::prelude::*;

use super::collector::OpeningCollector;
use super::*;
use crate::base::error::BadInput;
use crate::base::testing::{random_game, read_external_test_data, seeded_proptest_config};
use crate::othello::Game;
use crate::protocol::ggf::format_ggf_board_and_moves;

const SHORTEST_GAME: &str = "e6f4e3f6g5d6e7f5c5";

fn reader(plies: Option<u8>) -> OpeningCollector {
    OpeningCollector::new(
        "x".into(),
        Size::Eight,
        plies.map_or(MovesToKeep::Opening, MovesToKeep::FirstMoves),
    )
}

fn openings(text: &str, plies: Option<u8>) -> String {
    parse_text(reader(plies), text).unwrap().book.to_text()
}

#[track_caller]
fn error_message(outcome: Result<ImportedOpenings>) -> String {
    outcome.map(|import| import.book.to_text()).unwrap_err().downcast::<BadInput>().unwrap().0
}

fn wthor_of(games: &[Game]) -> Vec<u8> {
    let mut bytes = vec![20, 25, 1, 1];
    bytes.extend((games.len() as u32).to_le_bytes());
    bytes.extend([0, 0, 0xe9, 7, 8, 0, 22, 0]);
    for game in games {
        let mut record = vec![1, 0, 2, 0, 3, 0, 32, 32];
        record.extend(game.moves().iter().map(|square| 10 * square.row() + square.column() + 11));
        record.resize(68, 0);
        bytes.extend(record);
    }
    bytes
}

#[test]
fn a_file_may_be_typed_loosely_and_a_bad_line_is_named() {
    let text = "# mine\r\n\r\nF5 D6  # tiger next\r\nd3c3b3b2f5a3a1c1 pa\rc4\n";
    assert_eq!(openings(text, None), "f5d6\nd3c3b3b2f5a3a1c1\nc4\n");
    let problem = |text| error_message(parse_text(reader(None), text));
    assert!(
        problem("f5\n\nf5a1").starts_with("x, line 3 (f5a1): move 2 is illegal: a1 flips no disc")
    );
    assert!(problem(SHORTEST_GAME).contains("already over"));
    assert!(problem(SHORTEST_GAME).contains("--opening-plies 8"));
    assert!(problem("# nothing").contains("no openings"));
    assert!(problem(&format!("{} Tiger", ".".repeat(64))).contains("this is a board"));
}

#[test]
fn a_line_past_the_limit_is_refused_unless_it_holds_ggf_games() {
    let padding = " ".repeat(1 << 20);
    for text in [format!("f5\nd3{padding}"), format!("moves,note\nf5,{padding}")] {
        assert!(
            error_message(parse_text(reader(None), &text))
                .starts_with("x, line 2: it is over 1.0 MiB")
        );
    }
    assert_eq!(openings(&format!("(;B[f5];){padding}(;B[d3];)"), None), "f5\nd3\n");
}

#[test]
fn names_beside_the_moves_are_passed_over() {
    for text in [
        "F5d6C3      Aubrey, Tanaka",
        "f5d6c3 Parallel line",
        "f5d6c3\tSnake/Peasant",
        "f5 d6 c3 X-square opening",
        "f5 d6 c3\tNo Kung (c4 next)",
        "f5,d6,c3,Cat",
        "f5d6c3 - Cow 2",
        "f5d6c3 虎",
        "f5d6c3,31,33",
        "  {\"f5d6c3\", \"tiger\"},",
        "\"f5d6c3\"",
        "Tiger 2: f5 d6 c3",
        "Tiger f5d6c3",
        "Openings\n| Moves | Name |\n|---|---|\n| f5d6c3 | Tiger |",
        "Opening;Moves;Note\nTiger;f5d6c3;d3 next\n;;\n",
        "1\nf5d6c3 First",
        "Tigers on 8x8, 2026\n1;;\nf5d6c3",
    ] {
        assert_eq!(openings(text, None), "f5d6c3\n", "{text}");
    }
}

#[test]
fn a_result_or_a_score_after_the_moves_is_passed_over() {
    for result in ["-1", "+04", "0.5", "33-31", "1/2-1/2", "½-½", "B+12", "-2 Tiger", "−6"] {
        for moves in ["f5d6c3 ", "f5d6c3,", "f5 d6 c3 ", "f5,d6,c3,", "f5 d6 c3\t"] {
            assert_eq!(openings(&format!("{moves}{result}"), None), "f5d6c3\n", "{moves}{result}");
        }
    }
    for line in ["f5d6c3 1", "f5d6c3 33:31", "f5 d6 c3\t36"] {
        assert_eq!(openings(line, None), "f5d6c3\n", "{line}");
    }
    assert_eq!(openings("e6 f4 e3 f6 g5 d6 e7 f5 c5 13", Some(2)), "e6f4\n");
}

#[test]
fn no_reader_passes_over_moves() {
    for (text, reason) in [
        ("(;FF[4]GM[2]SZ[8]B[f5];W[d6];)", "x is in SGF"),
        ("(;GM[2]FF[4]SZ[8];B[fe];W[df])", "x is in SGF"),
        ("(;B[f5]\n;W[d6];)", "x is in SGF"),
        ("(;B[f5] d6 B[c3];)", "\"d6 B\" is not the name of a tag"),
        ("(;B[f5];)\nGM[Othello]B[d3]W[c3];)", "outside any"),
        ("(;B[f5];)\nd3c3\n(;B[c4];)", "outside any"),
        ("1. d3 c3\n[Event \"a\"]\n1. f5", "above the first tag"),
        ("d3c3,Diagonal\nmoves,name\nf5,First", "above the titles"),
        ("f5d6\tFirst\tf5f6\tSecond", "line 1"),
        ("f5 d6\t2.\tc3 d3", "line 1"),
    ] {
        let problem = error_message(parse_text(reader(None), text));
        assert!(problem.contains(reason), "{text}: {problem}");
    }
}

#[test]
fn a_mistyped_move_is_never_taken_for_a_name() {
    for slip in ["c", "3", "cc", "33", "c9", "i3", "3c", "c33", "cc3", "c-3", "с3", "??", "a1"] {
        for gap in ["", " ", ",", "  ", "\t"] {
            for ending in ["", " Tiger", "\tTiger"] {
                for moves in [
                    &["f5", "d6", slip][..],
                    &["f5", "d6", slip, "d3"],
                    &["f5", slip],
                    &[slip, "d6"],
                ] {
                    let line = moves.join(gap) + ending;
                    // One move and then a gap could be a table of two columns.
                    if moves.len() == 2 && ["  ", "\t"].contains(&gap) {
                        continue;
                    }
                    let problem =
                        error_message(parse_text(reader(Some(1)), &format!("{line}\nf5")));
                    assert!(problem.starts_with("x, line 1 "), "{line}: {problem}");
                }
            }
        }
    }
    for line in ["f5d6 c3d3 cfb4", "f5d6c3\td3 variation", "f5 d6 foo d3", "f5d6Tiger"] {
        assert!(error_message(parse_text(reader(None), line)).starts_with("x, line 1 "));
    }
}

#[test]
fn cutting_keeps_short_lines_and_leaves_out_games_that_are_over() {
    let text = format!("f5d6\n{SHORTEST_GAME}\n");
    assert_eq!(openings(&text, Some(3)), "f5d6\ne6f4e3\n");
    let import = parse_text(reader(Some(9)), &text).unwrap();
    assert_eq!((import.book.opening_count(), import.games_ended_early), (1, 1));
}

#[test]
fn a_runs_table_gives_its_openings_in_the_order_of_its_games() {
    let text = "game,round,black,opening,moves\n3,2,\"a,\nb\",c4,c4e3f6\n1,1,a,f5,f5d6c3\n";
    assert_eq!(openings(text, None), "f5\nc4\n");
    assert_eq!(openings(&text.replace('\n', "\r"), Some(2)), "f5d6\nc4e3\n");
    assert!(
        error_message(parse_text(reader(None), &format!("{text}no.,,,,")))
            .contains("`game` is no number")
    );
    assert!(
        error_message(parse_text(reader(None), &format!("{text}4,2")))
            .contains("row 4: it has no `opening`")
    );
}

#[test]
fn ggf_is_read_by_its_moves_alone_and_other_boards_are_left_out() {
    let start = crate::protocol::ggf::ggf_initial_board_text(Size::Eight);
    let game =
        |board: &str, moves| format!("1 (;GM[Othello]PB[d3]RB[2200]\nBO[{board}]{moves};)\n");
    let usual = game(&start.replace(' ', ""), "B[F5//0.01]W[d6/-2.5/1]");
    let other = game(&start.replacen('-', "*", 1), "B[f5]");
    let import = parse_text(reader(None), &(other.clone() + &usual)).unwrap();
    assert_eq!((import.book.to_text().as_str(), import.games_with_custom_start), ("f5d6\n", 1));
    let problem = |text: String| error_message(parse_text(reader(None), &text));
    assert!(problem(other).contains("start position"));
    assert!(
        problem(usual.clone() + &game(&start, "B[a1]")).starts_with("x, game 2: move 1 is illegal")
    );
    for end in 5..usual.len() - 2 {
        assert!(
            problem(usual[..end].to_owned() + &usual).contains("game 1: the game is cut off"),
            "{end}"
        );
    }
}

#[test]
fn pgn_is_read_by_its_main_line_and_other_boards_are_left_out() {
    let text = "Club games\n[Event \"a1 {\"]\n[Black \"A\"]\n\n1. F5 {or\nd3} D6!? (1... f6 (1... f4)) ; c5\n2.C3 $1 33-31\n\n\
        [Event \"bye\"]\n[Event \"b\"]\n[FEN \"8/8\"]\n1. a1 *\n[Event \"c\"]\n1. d3 1... c3 1/2-1/2\n";
    let import = parse_text(reader(None), text).unwrap();
    assert_eq!(
        (import.book.to_text().as_str(), import.games_with_custom_start),
        ("f5d6c3\nd3c3\n", 1)
    );
    for slip in ["a1", "6", "d6 {", "d6 )", "(d6", "dd"] {
        let text = format!("[Event \"a\"]\n1. f5 {slip}\n");
        assert!(
            error_message(parse_text(reader(None), &text)).starts_with("x, game 1: "),
            "{slip}"
        );
    }
}

#[test]
fn a_damaged_wthor_file_names_the_record() {
    let mut bytes = wthor_of(&[1, 2, 3].map(|seed| random_game(Size::Eight, seed, 0)));
    let problem = |bytes: &[u8]| error_message(parse_wthor(reader(Some(8)), bytes));
    assert!(problem(&bytes[..16 + 68 + 30]).contains("cut off at record 2 of 3"));
    assert!(problem(&bytes[..16 + 2 * 68]).contains("cut off at record 3 of 3"));
    assert!(problem(&bytes[..10]).contains("header"));
    bytes[16 + 68 + 8] = 90;
    assert!(problem(&bytes).contains("record 2: move 1 is stored as the number 90"));
}

#[test]
#[ignore = "needs xot_sample.txt, sample.ggf and wthor_2025.csv in the folder named by REFEREE_TEST_DATA"]
fn published_lists_and_games_are_read() {
    let text = read_external_test_data("xot_sample.txt");
    assert!(openings(&text, None).lines().eq(text.lines()));
    assert_eq!(
        openings(&read_external_test_data("sample.ggf"), Some(4)),
        "d3c5f6f5\nd3c5f6f5\nd3c5e6d2\n"
    );
    assert_eq!(openings(&read_external_test_data("wthor_2025.csv"), Some(8)).lines().count(), 2010);
}

proptest! {
    #![proptest_config(seeded_proptest_config(200))]

    #[test]
    fn every_format_gives_the_same_opening(seed: u64, plies in 1..60u8) {
        let game = random_game(Size::Eight, seed, 0);
        let cut = game.truncated(plies.into());
        prop_assume!(cut.to_move().is_some());
        let expected = format!("{}\n", cut.transcript());
        for text in [
            format!("{} Long name", game.transcript()),
            format!("(;GM[Othello]{};)", format_ggf_board_and_moves(&game)),
            format!("[Event \"x\"]\n{}*", String::from_iter(game.moves().iter().map(|square| format!("1. {square}\n")))),
            format!("{{\"detail\":\"(;[#\",\"moves\":\"{}\"}}", game.transcript()),
            format!("transcript,score\n{},3", game.transcript()),
        ] {
            prop_assert_eq!(&openings(&text, Some(plies)), &expected);
        }
        prop_assert_eq!(parse_wthor(reader(Some(plies)), &wthor_of(&[game])).unwrap().book.to_text(), expected);
    }

    #[test]
    fn no_text_panics(text in r#"(f5|d6|pa|#|\r|\n| |,|\(;|;\)|B\[|\]|moves|\[a "b"\]\n|\{|\PC){0,12}"#) {
        match parse_text(reader(None), &text) {
            Ok(import) => prop_assert!(import.book.opening_for_round(1).to_move().is_some()),
            Err(error) => prop_assert!(error.is::<BadInput>()),
        }
    }

    #[test]
    fn no_damage_to_a_wthor_file_panics(place in 0..84usize, byte: u8, length in 0..90usize) {
        let mut bytes = wthor_of(&[random_game(Size::Eight, 1, 0)]);
        bytes[place] = byte;
        bytes.truncate(length.max(place));
        let outcome = parse_wthor(reader(Some(8)), &bytes);
        prop_assert!(outcome.err().is_none_or(|error| error.is::<BadInput>()));
    }
}
