//! `games.csv` after a spreadsheet has had it: the same figures, or a message.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::lab::Lab;

/// The misfit comes first because it crashes only in game 1.
const RUN: &str = "'@é,\"x\"=./misfit exit' 007=random '1-2=greedy' --size 6 --rounds 4 --seed 1";

type Sheet = Vec<Vec<String>>;

fn played() -> (Lab, Sheet) {
    let lab = Lab::with_fixtures();
    lab.ok(&format!("{RUN} --out run"));
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).from_path(lab.path("run/games.csv")).unwrap();
    let sheet = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(lab.endings("run")[0], "crash");
    (lab, sheet)
}

fn saved(sheet: &Sheet, delimiter: &str, line_end: &str) -> String {
    let cell = |cell: &String| {
        if cell.contains(delimiter) || cell.contains('"') {
            format!("\"{}\"", cell.replace('"', "\"\""))
        } else {
            cell.clone()
        }
    };
    sheet
        .iter()
        .map(|row| row.iter().map(cell).collect::<Vec<_>>().join(delimiter) + line_end)
        .collect()
}

fn mapped(sheet: &Sheet, change: impl Fn(&str) -> String) -> Sheet {
    sheet.iter().map(|row| row.iter().map(|cell| change(cell)).collect()).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_tables_and_resumes() {
    let (lab, mut sheet) = played();
    let tables = || ["standings", "pairings"].map(|name| lab.read(&format!("run/{name}.csv")));
    let (expected, manifest) = (tables(), lab.read("run/run.json"));
    lab.ok(&format!("{RUN} --out whole"));
    lab.ok("resume whole --rounds 5");

    sheet[1..].sort_by_key(|row| row[10].clone());
    let mangled = mapped(&sheet, |cell| match cell {
        "007" => "7".into(),
        "1-2" => "02-Jan".into(),
        _ => cell.into(),
    });
    let decimal_commas = mapped(&mangled, |cell| {
        if cell.parse::<f64>().is_ok() { cell.replace('.', ",") } else { cell.into() }
    });
    let with_notes: Sheet = sheet
        .iter()
        .map(|row| ["notes".to_owned()].into_iter().chain(row.iter().rev().cloned()).collect())
        .collect();

    let files: [Vec<u8>; 9] = [
        saved(
            &mapped(&sheet, |cell| {
                cell.parse::<u64>().map_or(cell.into(), |whole| format!("{whole}.00"))
            }),
            ",",
            "\n",
        )
        .into(),
        saved(&mangled, ",", "\n").into(),
        format!("\u{feff}{}", saved(&mangled, ",", "\r\n").trim_end()).into(),
        saved(&decimal_commas, ";", "\r\n").into(),
        saved(&sheet, ",", "\r").into(),
        saved(&sheet, ",", "\r\n").chars().map(|latin| latin as u8).collect(),
        format!("\u{feff}{}", saved(&sheet, "\t", "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        format!("My class,,\n\n{},,,,\n", saved(&with_notes, ",", "\n")).into(),
        (saved(&sheet, ",", "\n") + &saved(&sheet[1..3].to_vec(), ",", "\n")).into(),
    ];
    for (number, file) in (1..).zip(files) {
        lab.write("run/run.json", &manifest);
        lab.write("run/games.csv", &file);
        lab.ok("report run");
        assert_eq!(tables(), expected, "file {number}");
        lab.ok("resume run --rounds 5");
        assert_eq!(lab.games("run"), lab.games("whole"), "file {number}");
        assert_eq!(
            std::fs::read(lab.path(&format!("run/games.saved-{number}.csv"))).unwrap(),
            file
        );
    }
}

#[test]
fn what_cannot_be_read_for_certain_is_named_by_row() {
    let (lab, mut sheet) = played();
    sheet[1..].sort_by_key(|row| row[0].parse::<u64>().unwrap());
    let other_result = if sheet[2][4] == "black" { "white" } else { "black" };
    let loser = &sheet[2][if sheet[2][4] == "black" { 3 } else { 2 }];
    for (column, cell, message) in [
        (0, "1.2E+03", "`game` is \"1.2E+03\", but the cell must hold a plain whole number"),
        (0, "999", "`game` is \"999\", but the cell must hold the number of a game"),
        (0, "2.000", "`game` is \"2.000\""),
        (1, "3", "`round` is \"3\""),
        (2, "'@é,\"x\"", "`black` is"),
        (4, other_result, "`result` is"),
        (5, loser, "`winner` is"),
        (5, "", "`winner` is \"\", but the cell must hold the winner according to `result`"),
        (6, "over", "`ending` is \"over\""),
        (7, "99", "`black_discs` is \"99\""),
        (9, "a1", "`opening` is \"a1\""),
        (10, "c2c2", "in `moves`, move 2 is illegal"),
        (13, "1,234", "`black_ms` is \"1,234\", but that number is ambiguous"),
        (14, "12 Jan", "`white_ms` is \"12 Jan\""),
    ] {
        let mut edited = sheet.clone();
        edited[2][column] = cell.into();
        lab.write("run/games.csv", saved(&edited, ",", "\r\n"));
        let before = lab.snapshot("run");
        for command in ["report run", "resume run"] {
            lab.run(command).refuses(&format!("games.csv, row 3: {message}"));
        }
        assert_eq!(lab.snapshot("run"), before);
    }

    let mut annotated = sheet.clone();
    annotated[2].push("two\nlines, of notes".into());
    lab.write("run/games.csv", saved(&annotated, ",", "\r\n"));
    lab.run("report run").refuses("row 4: a cell has a line break");

    let mut conflicting = sheet.clone();
    conflicting.push([&sheet[2][..4], &sheet[8][4..]].concat());
    lab.write("run/games.csv", saved(&conflicting, ",", "\n"));
    lab.run("report run").refuses("rows 3 and 26: both are game 2");
    lab.write(
        "run/games.csv",
        saved(&sheet.iter().map(|row| row[1..].to_vec()).collect(), ",", "\n"),
    );
    lab.run("report run").refuses("the column `game` is missing");
    lab.write("run/games.csv", "PK\x03\x04");
    lab.run("report run").refuses("file as CSV");
}

#[test]
fn the_games_of_other_bots_are_not_credited_to_these() {
    let lab = Lab::new();
    lab.ok("random greedy --size 4 --rounds 1 --seed 1 -j 1 --out run");
    lab.ok("minimax:1 minimax:2 --size 4 --rounds 1 --seed 1 -j 1 --out other");
    lab.write("run/games.csv", lab.read("other/games.csv"));
    lab.run("report run")
        .refuses("row 2: `black` is \"minimax:1\", but the bot that played that colour");
}

#[test]
fn a_last_row_with_no_line_break_counts_only_if_its_figures_are_whole() {
    let (lab, mut sheet) = played();
    sheet[1..].sort_by_key(|row| row[6] == "crash");
    let (tables, text) = (lab.tables("run"), saved(&sheet, ",", "\n"));
    lab.write("run/games.csv", text.trim_end());
    lab.ok("report run");
    assert_eq!(lab.tables("run"), tables);
    let inside_last_time = text.len() - saved(&vec![sheet[24][17..].to_vec()], ",", "\n").len() - 2;
    lab.write("run/games.csv", &text[..inside_last_time]);
    lab.ok("report run").notes("cut short").notes("23 of 24 games");
}

#[test]
fn a_long_file_is_read_whole_and_its_rows_are_numbered_throughout() {
    let lab = Lab::new();
    lab.ok("--size 4 --rounds 8000 --seed 1 --move-time 1min --out run");
    let (tables, text) = (lab.tables("run"), lab.read("run/games.csv"));
    assert!(text.len() > 3 << 19, "it must span several blocks");
    lab.ok("report run");
    assert_eq!(lab.tables("run"), tables);
    lab.write("run/games.csv", (text + "oops\n").replace('\n', "\r\n"));
    lab.run("report run").refuses("row 16002: `game` is");
}

#[test]
fn a_deleted_row_is_reported_and_played_again() {
    let (lab, mut sheet) = played();
    let games = lab.games("run");
    sheet.remove(5);
    lab.write("run/games.csv", saved(&sheet, ",", "\n"));
    lab.ok("report run").notes("23 of 24 games");
    lab.ok("resume run");
    assert_eq!(lab.games("run"), games);
}

#[test]
fn no_damage_to_a_run_makes_the_referee_panic() {
    let ((lab, _), mut rng) = (played(), SplitMix64::seed_from_u64(1));
    for name in ["run/games.csv", "run/run.json"] {
        let original = lab.read(name);
        for _ in 0..150 {
            let mut damaged = original.clone().into_bytes();
            let (place, roll) = (rng.next_u64() as usize % damaged.len(), rng.next_u64() as usize);
            let junk: [&[u8]; 9] =
                [b"", b"\"", b",", b"\n", b"\r", b"\xff", b"0", b"-", b"99999999999999999"];
            damaged.splice(
                place..damaged.len().min(place + roll % 3),
                junk[roll / 3 % 9].iter().copied(),
            );
            lab.write(name, &damaged);
            let outcome = lab.run("report run");
            assert!(
                matches!(outcome.code, Some(0 | 2)),
                "{outcome:?}\n{}",
                String::from_utf8_lossy(&damaged)
            );
        }
        lab.write(name, original);
    }
}

#[test]
fn another_runs_games_are_not_taken_for_this_ones() {
    let lab = Lab::new();
    let run = "a=random b=greedy --rounds 2 --opening-plies 0 --seed 1";
    lab.ok(&format!("{run} --out run"));
    let others =
        [format!("{run} --seed 2"), format!("{run} --tc 10+1"), run.replace("greedy", "minimax:1")];
    for (number, other) in others.iter().enumerate() {
        lab.ok(&format!("{other} --out {number}"));
        lab.write("run/games.csv", lab.read(&format!("{number}/games.csv")));
        lab.run("report run").refuses("from another run");
        lab.run("resume run").refuses("from another run");
    }
}

#[test]
fn moves_are_read_as_a_spreadsheet_saves_them_and_the_saved_file_is_kept() {
    let lab = Lab::new();
    lab.ok(
        "engine:1 greedy --size 6 --rounds 2 --record-moves --move-time 1min --seed 1 --out run",
    );
    let shown = || {
        (
            lab.ok("export run --format positions").stdout,
            lab.ok("report run").stdout,
            lab.read("run/report.html"),
        )
    };
    let (before, rows) = (shown(), lab.table("run/moves.csv"));
    let mut lines = lab.lines("run/moves.csv");
    lines[1..].sort_by_key(|line| line.split(',').nth(3).map(str::to_owned));
    let saved =
        lines.iter().map(|line| format!("note;{}\r\n", line.replace(',', ";").replace('.', ",")));
    let saved = format!("\u{feff}My moves;;\r\n{}", String::from_iter(saved));
    lab.write("run/moves.csv", &saved);
    assert!(shown() == before);
    lab.ok("resume run --rounds 3");
    assert_eq!(lab.read("run/moves.saved-1.csv"), saved);
    let after = lab.table("run/moves.csv");
    assert!(rows.iter().all(|row| after.contains(row)));
}
