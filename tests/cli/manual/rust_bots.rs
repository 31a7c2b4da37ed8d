//! The manual's Rust bots are built as a reader would build them, and then play.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::lab::{Lab, Outcome, PROJECT, code_block, number};

const PAGE: &str = "docs/protocol.md";

/// Builds a package with the manual's two bots, and links them into `lab` as `first` and `fewest`.
fn build_bots(lab: &Lab) {
    // The package keeps its place from one run of the tests to the next, and so does its build.
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rust-bots");
    fs::create_dir_all(package.join("src/bin")).unwrap();
    let dependencies = code_block(PAGE, "toml", "[dependencies]")
        .replace("\"../referee\"", &format!("{PROJECT:?}"));
    let manifest =
        format!("[package]\nname = 'mine'\nedition = '2024'\n[workspace]\n{dependencies}");
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    // These versions have been downloaded already.
    fs::copy(Path::new(PROJECT).join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let bots = [("first", "fn main"), ("fewest", "use referee")];
    for (name, start) in bots {
        let source = package.join(format!("src/bin/{name}.rs"));
        fs::write(source, code_block(PAGE, "rust", start)).unwrap();
    }
    let build = ["build", "--offline", "--target-dir", "target"];
    Outcome::of(Command::new(env!("CARGO")).args(build).current_dir(&package)).exits(0);
    for (name, _) in bots {
        let program = format!("{name}{EXE_SUFFIX}");
        lab.link(package.join("target/debug").join(&program), &program);
    }
}

#[test]
fn the_rust_bots_play_and_one_reports_its_search() {
    let lab = Lab::new();
    build_bots(&lab);
    lab.ok("./first ./fewest --rounds 2 --move-time 1min --record-moves --out run");
    lab.expect_no_forfeit("run", 4);
    let (reporting, silent): (Vec<_>, Vec<_>) =
        lab.table("run/moves.csv").into_iter().partition(|row| row["bot"] == "fewest");
    assert!(!reporting.is_empty() && !silent.is_empty());
    assert!(silent.iter().all(|row| row["eval"].is_empty()));
    for row in reporting {
        assert!(number(&row, "eval") <= 0.0 && number(&row, "nodes") >= 1.0, "{row:?}");
        assert_eq!(row["depth"], "1");
    }
}
