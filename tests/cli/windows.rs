//! Windows' habits. What also holds elsewhere is tested everywhere.

use std::env::consts::EXE_SUFFIX;
use std::fs;

use crate::lab::{Lab, Outcome, PROJECT, column};

const ONE_PAIR: [&str; 8] = ["--size", "4", "--rounds", "1", "--move-time", "1min", "--out", "run"];

/// Plays two games with these arguments as they are, unsplit.
#[track_caller]
fn plays(lab: &Lab, bots: &[&str]) {
    Outcome::of(lab.command("").args(bots).args(ONE_PAIR)).exits(0);
    lab.expect_no_forfeit("run", 2);
    fs::remove_dir_all(lab.path("run")).unwrap();
}

#[test]
fn a_seed_gives_the_games_that_it_gave_on_linux() {
    let stored = format!("{PROJECT}/tests/runs/format-1/interrupted");
    let lab = Lab::new();
    for file in ["run.json", "games.csv"] {
        lab.write(&format!("run/{file}"), fs::read(format!("{stored}/{file}")).unwrap());
    }
    let rows = lab.lines("run/games.csv");
    // The last row is torn.
    lab.write("run/games.csv", rows[..rows.len() - 1].join("\n"));
    let on_linux = column(&lab.games("run"), "moves");
    lab.write("run/games.csv", format!("{}\n", rows[0]));
    lab.ok("resume run");
    let here = column(&lab.games("run"), "moves");
    assert!(on_linux.len() > 20 && on_linux.iter().all(|moves| here.contains(moves)));
}

#[test]
fn bots_whose_names_are_no_file_names_get_logs_that_windows_can_hold() {
    let lab = Lab::with_fixtures();
    let bots = ["con", "NUL", "com1", "a*b?", "Same", "same"]
        .map(|name| format!("[[bot]]\nname = '{name}'\ncommand = './misfit polite'\n"));
    lab.write("referee.toml", bots.concat());
    lab.ok("--size 4 --rounds 1 --gauntlet -j 1 --move-time 1min --out run");
    for log in ["con_.1", "NUL_.2", "com1_.3", "a_b_.4", "Same", "same.6"] {
        assert!(lab.read(&format!("run/logs/{log}.log")).contains("in game"), "{log}");
    }
}

#[test]
fn whole_paths_with_spaces_work_in_command_lines_and_in_toml() {
    let lab = Lab::with_fixtures();
    let folder = lab.path("my bots");
    let program = folder.join(format!("new bot{EXE_SUFFIX}"));
    lab.link(lab.path(&format!("misfit{EXE_SUFFIX}")), &format!("my bots/new bot{EXE_SUFFIX}"));
    let line = format!("\"{}\" fair", program.display());
    plays(&lab, &[&line, "random"]);
    plays(&lab, &[&format!("mine={line}"), "random"]);
    let table = format!("[[bot]]\ndir = '{}'\ncommand = '\"new bot\" fair'\n", folder.display());
    lab.write("referee.toml", format!("[[bot]]\ncommand = '{line}'\n{table}"));
    plays(&lab, &[]);
}

#[test]
fn results_latest_leads_to_the_last_run() {
    let lab = Lab::new();
    for rounds in [1, 2] {
        lab.ok(&format!("random greedy --size 4 --rounds {rounds}"));
        let games = lab.ok("export results/latest --format ggf").stdout;
        assert_eq!(games.matches("GM[Othello]").count(), 2 * rounds);
    }
    lab.ok("resume results/latest/ --rounds 3").prints("which has 4 games");
}

#[cfg(windows)]
mod only_there {
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;

    use windows_sys::Win32::Storage::FileSystem::{FILE_SHARE_READ, FILE_SHARE_WRITE};

    use super::*;
    use crate::lab::REFEREE;

    #[test]
    fn a_drive_letter_is_no_protocol_and_a_backslash_no_escape() {
        let lab = Lab::with_fixtures();
        lab.link(lab.path("misfit.exe"), "bots/new.exe");
        plays(&lab, &[r"bots\new.exe fair", r".\bots\new fair"]);
        plays(&lab, &[&format!("{} fair", lab.path(r"bots\new.exe").display()), "random"]);
    }

    #[test]
    fn a_batch_file_plays() {
        let lab = Lab::new();
        lab.write("my bots/mine.bat", format!("@\"{REFEREE}\" builtin random\r\n"));
        plays(&lab, &[r"my bots\mine.bat", lab.path(r"my bots\mine.bat").to_str().unwrap()]);
    }

    #[test]
    #[ignore = "needs Python"]
    fn a_python_bot_plays() {
        let lab = Lab::new();
        lab.copy_bot("starter.py", "my bots/mine.py");
        plays(&lab, &[r"my bots\mine.py", r#"python "my bots\mine.py""#]);
        lab.ok("new other.py");
        lab.ok("check other.py --move-time 1min");
    }

    #[test]
    fn a_missing_compiler_or_python_is_named() {
        let lab = Lab::new();
        for (starter, needed) in [("starter.cpp", "C++ compiler"), ("starter.py", "Python")] {
            lab.copy_bot(starter, starter);
            let mut command = lab.command(&format!("{starter} random"));
            Outcome::of(command.env("PATH", "")).refuses(needed);
        }
    }

    #[test]
    fn the_sandbox_is_refused_with_the_way_forward() {
        Lab::with_fixtures().run("'./misfit fair' random --sandbox").refuses("WSL 2");
    }

    #[test]
    fn a_spreadsheet_that_holds_the_tables_open_loses_no_game() {
        let lab = Lab::with_fixtures();
        let hold = |name: &str, sharing| {
            File::options().read(true).share_mode(sharing).open(lab.path(name)).unwrap()
        };
        let referee = lab
            .start("'./misfit gate 2' random --size 4 --rounds 2 -j 1 --move-time 10min --out run");
        lab.await_gate();
        // While the referee writes the file, a spreadsheet can only open it for reading.
        let games = hold("run/games.csv", FILE_SHARE_READ | FILE_SHARE_WRITE);
        lab.write("open", "");
        referee.finish().exits(0);
        drop(games);

        let standings = hold("run/standings.csv", FILE_SHARE_READ);
        lab.ok("resume run --rounds 3").notes("standings.csv is open in another program");
        drop(standings);
        let games = hold("run/games.csv", FILE_SHARE_READ);
        lab.run("resume run --rounds 4").refuses("close it");
        drop(games);
        lab.ok("resume run --rounds 4");
        lab.expect_no_forfeit("run", 8);
    }
}
