//! Every kind of run with every feature, killed, and on a full disk.
#![cfg(unix)]

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::lab::{Lab, REFEREE, Row, wait_until};

/// Each plays in the folder `run`, and carries on when it is given again. `BOT` is a program of ours.
const KINDS: [(&str, &str); 8] = [
    ("plain", "BOT random greedy --rounds 6 --out run --continue"),
    ("test", "minimax:2 BOT --sprt 0,100 --rounds 40 --out run --continue"),
    ("swiss", "BOT random greedy minimax:1 minimax:2 --swiss 3 --rounds 2 --out run --continue"),
    (
        "knockout",
        "BOT random greedy minimax:1 minimax:2 --knockout --rounds 3 --out run --continue",
    ),
    ("league", "league run BOT random greedy --within 150"),
    ("rate", "rate BOT --within 150 --out run --continue"),
    ("tune", "tune BOT --param x=5,0,10 --rounds 12 --match-rounds 4 --out run --continue"),
    ("grade", "grade BOT class --goal greedy,0.5,10 --rounds 3 --out run"),
];
const JSON_BOT: &str = "'./misfit fair {x}'";

struct Trial {
    lab: Lab,
    kind: &'static str,
    command: String,
}

fn trials(bot: &str, options: &str) -> impl Iterator<Item = Trial> {
    KINDS.into_iter().map(move |(kind, command)| {
        let lab = Lab::with_fixtures();
        lab.copy_bot("starter.sh", "class/ann.sh");
        let bare =
            if kind == "grade" && !options.contains("--sandbox") { "--no-sandbox" } else { "" };
        // Few openings are quick to list.
        let shared = "--seed 1 --move-time 1min --opening-plies 4";
        let command = format!("{} {shared} {bare} {options}", command.replace("BOT", bot));
        Trial { lab, kind, command }
    })
}

/// On 4x4 where that can be.
fn quick_trials() -> impl Iterator<Item = Trial> {
    let small = trials(JSON_BOT, "--size 4").filter(|trial| trial.kind != "rate");
    small.chain(trials(JSON_BOT, "--rounds 8").filter(|trial| trial.kind == "rate"))
}

impl Trial {
    /// What the run has come to. Its folder is then cleared for another.
    fn take_results(&self) -> (Vec<Row>, [Vec<Row>; 2], Vec<String>) {
        let own = ["matches.csv", "tuning.csv", "tuned.json", "marks.csv"];
        let own = own.iter().flat_map(|file| self.lab.lines(&format!("run/{file}")));
        let results = (self.lab.games("run"), self.lab.tables("run"), own.collect());
        std::fs::remove_dir_all(self.lab.path("run")).unwrap();
        results
    }

    /// It plays, unless it is one of `refused`, and then nothing is left behind.
    fn expect_to_play_unless(&self, refused: &[(&str, &str)]) -> bool {
        let outcome = self.lab.run(&self.command);
        if let Some((_, reason)) = refused.iter().find(|(kind, _)| *kind == self.kind) {
            outcome.refuses(reason);
            assert!(!self.lab.path("run").exists(), "{}", self.command);
            return false;
        }
        assert_eq!(outcome.code, Some(0), "{}\n{outcome:?}", self.command);
        assert!(self.lab.endings("run").iter().all(|ending| ending == "finished"), "{outcome:?}");
        true
    }
}

#[test]
fn every_kind_is_followed_recorded_and_read_by_every_command() {
    for trial in trials(JSON_BOT, "--json --watch --record-moves") {
        let Trial { lab, command, .. } = &trial;
        let printed = lab.ok(command).notes("http://127.0.0.1:").stdout;
        assert_eq!(serde_json::from_str::<serde_json::Value>(&printed).unwrap()["folder"], "run");
        let games = lab.games("run");
        let tables = lab.tables("run");
        lab.ok("report run");
        lab.ok("replay run 2").prints("Game 2");
        lab.ok("replay run 2 --rerun").prints("the same game as in the run");
        assert_eq!(lab.ok("export run").stdout.lines().count(), games.len());
        let positions = lab.ok("export run --format positions").stdout;
        assert_eq!(positions.lines().count(), lab.lines("run/moves.csv").len());
        lab.ok("analyze run --empties 4").prints(&format!("in {} games", games.len()));
        lab.ok("resume run");
        assert_eq!((lab.games("run"), lab.tables("run")), (games, tables), "{command}");
    }
}

#[test]
fn every_kind_plays_on_a_small_board_and_under_pseudonyms_or_says_why_not() {
    for trial in trials(JSON_BOT, "--size 6") {
        trial.expect_to_play_unless(&[]);
    }
    for trial in trials(JSON_BOT, "--anonymize") {
        if trial.expect_to_play_unless(&[("tune", "--anonymize")]) {
            assert!(!trial.lab.read("run/games.csv").contains("misfit"), "{}", trial.command);
        }
    }
}

#[test]
fn every_kind_plays_bots_of_the_other_protocols() {
    for bot in [
        "gtp:'./foreigner rhino {x}'",
        "nboard:'./foreigner ntest {x}'",
        "codingame:'./foreigner plain {x}'",
    ] {
        trials(bot, "").for_each(|trial| assert!(trial.expect_to_play_unless(&[])));
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn every_kind_plays_in_the_sandbox() {
    trials(JSON_BOT, "--sandbox").for_each(|trial| assert!(trial.expect_to_play_unless(&[])));
}

#[test]
fn every_kind_killed_fifty_times_ends_as_an_unbroken_run() {
    let mut rng = SplitMix64::seed_from_u64(1);
    for trial in quick_trials() {
        let Trial { lab, command, .. } = &trial;
        lab.ok(command);
        let whole = trial.take_results();
        let length = || lab.path("run/games.csv").metadata().map_or(0, |about| about.len());
        let mut kills = 0;
        while kills < 50 {
            let before = length();
            let mut referee = lab.start(&format!("{command} -j {}", 1 + rng.next_u64() % 3));
            if rng.next_u64() % 2 == 0 {
                let child = referee.0.as_mut().unwrap();
                wait_until("it gets on", || {
                    length() > before || child.try_wait().unwrap().is_some()
                });
            }
            // Not a wait for anything: it picks the instant of the kill.
            std::thread::sleep(std::time::Duration::from_micros(rng.next_u64() % 15_000));
            let _ = referee.0.as_mut().unwrap().kill();
            let outcome = referee.finish();
            if outcome.code.is_none() {
                kills += 1;
            } else {
                outcome.exits(0);
                assert!(trial.take_results() == whole, "{command}");
            }
        }
        lab.ok(command);
        assert!(trial.take_results() == whole, "{command}");
    }
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn every_kind_stops_on_a_full_disk_and_then_ends_as_an_unbroken_run() {
    for trial in quick_trials() {
        let Trial { lab, command, .. } = &trial;
        lab.ok(command);
        let whole = trial.take_results();
        // The disk grows by a little each time, so it fills at ever later points.
        let script = format!(
            r#"mkdir disk && mount -t tmpfs -o size=4k none disk
            size=4
            until '{REFEREE}' {} || {{ status=$?; [ $status = 1 ] || exit $status; false; }}; do
                size=$((size + size / 4 + 4))
                echo full >> stops
                mount -o remount,size=${{size}}k disk
            done
            cp -r disk/run run"#,
            command.replace(" run ", " disk/run ")
        );
        lab.write("fill.sh", script);
        lab.shell("unshare --mount sh fill.sh").exits(0).notes("No space left");
        assert!(lab.lines("stops").len() > 3);
        assert!(trial.take_results() == whole, "{command}");
    }
}
