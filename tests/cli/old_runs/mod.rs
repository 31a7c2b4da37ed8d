//! Run folders that a release wrote. They must open, whole, for good: never write them anew.

mod format1;
mod format2;
mod format3;
mod format4;

use crate::lab::{Lab, PROJECT, Row};

/// A lab with two copies of a stored folder: `run` to work on, and `old` to compare with.
pub fn with_old_run(name: &str) -> Lab {
    let lab = Lab::new();
    let old = format!("{PROJECT}/tests/runs/{name}");
    for (file, contents) in lab.snapshot(&old) {
        let inside = file.strip_prefix(lab.path(&old)).unwrap().display();
        lab.write(&format!("run/{inside}"), &contents);
        lab.write(&format!("old/{inside}"), &contents);
    }
    lab
}

/// A later release may add columns.
fn expect_old_cells(mut new: Vec<Row>, old: &[Row], kind: &str) {
    new.iter_mut().for_each(|row| row.retain(|name, _| old[0].contains_key(name)));
    assert_eq!(new, old, "{kind}");
}

/// It gives the tables that it had, and is left as it was.
fn expect_its_tables(kind: &str, own_table: Option<&str>, summary: &str) {
    let lab = with_old_run(kind);
    let tables = Vec::from_iter(["standings.csv", "pairings.csv"].into_iter().chain(own_table));
    tables.iter().for_each(|file| std::fs::remove_file(lab.path("run").join(file)).unwrap());
    lab.ok("report run").prints(summary);
    for file in tables {
        let [new, mut old] = ["run", "old"].map(|run| lab.table(&format!("{run}/{file}")));
        if (kind, file) == ("format-2/league", "standings.csv") {
            // Its intervals were against the mean, though it has an anchor.
            old.iter_mut().for_each(|row| row.retain(|name, _| !name.starts_with("elo_")));
        }
        expect_old_cells(new, &old, kind);
    }
    let games = lab.games("old").len();
    lab.ok("replay run 2").prints("Game 2");
    assert_eq!(lab.ok("export run").stdout.lines().count(), games);
    lab.ok("analyze run --empties 4");
    for file in ["run.json", "games.csv"] {
        assert_eq!(lab.read(&format!("run/{file}")), lab.read(&format!("old/{file}")), "{kind}");
    }
}

fn expect_to_end_as_it_did(kind: &str) {
    let lab = with_old_run(kind);
    let rows = lab.lines("old/games.csv");
    lab.write("run/games.csv", rows[..rows.len() * 3 / 4].join("\n") + "\n");
    lab.ok("resume run");
    expect_old_cells(lab.games("run"), &lab.games("old"), kind);
}
