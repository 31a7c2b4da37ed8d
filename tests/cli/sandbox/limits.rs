//! What a sandboxed bot or build may use up, for root and for an ordinary user.

use std::time::Duration;

use super::User;
use crate::lab::{Lab, PROJECT, Signal, expect_in, wait_until};

const ONE_PAIR: &str = "--size 4 --rounds 1 --seed 1 --move-time 1min";

/// Writes a Python bot that first runs `prelude`.
fn write_bot(lab: &Lab, name: &str, prelude: &str) {
    let bot = lab.read(&format!("{PROJECT}/bots/random_bot.py"));
    lab.write(name, format!("import os, sys, threading, time\n{prelude}\n{bot}"));
}

/// The numbers that follow `label` in a log.
fn logged(lab: &Lab, log: &str, label: &str) -> Vec<usize> {
    let lines = lab.lines(log);
    lines.iter().filter_map(|line| line.strip_prefix(label)?.trim().parse().ok()).collect()
}

/// It tries to lift the limit, and then to hold 30 processes and 270 threads.
const HOARDER: &str = "
import resource
try: resource.setrlimit(resource.RLIMIT_NPROC, (1000, 1000))
except ValueError: pass
held = 1
try:
    while held < 300:
        if held >= 30: threading.Thread(target=time.sleep, args=[300], daemon=True).start()
        elif os.fork() == 0: time.sleep(300); os._exit(0)
        held += 1
except (OSError, RuntimeError): pass
print('held', held, file=sys.stderr)";

#[test]
#[ignore = "needs bubblewrap, Python and util-linux's setpriv"]
fn each_bot_has_256_processes_and_threads_together() {
    for user in User::all() {
        let lab = Lab::new();
        write_bot(&lab, "ann.py", HOARDER);
        write_bot(&lab, "bo.py", HOARDER);
        let run = format!("referee ann.py {ONE_PAIR} --startup-time 1min -j 1");
        user.shell(&lab, &format!("{run} bo.py --sandbox --out in && {run} random --out bare"))
            .exits(0);
        lab.expect_no_forfeit("in", 2);
        for log in ["in/logs/ann.log", "in/logs/bo.log"] {
            let held = logged(&lab, log, "held");
            assert!(matches!(held[..], [250..=256]), "{user:?} held {held:?}");
        }
        assert_eq!(logged(&lab, "bare/logs/ann.log", "held"), [300]);
    }
}

#[test]
#[ignore = "needs bubblewrap, Python and util-linux's setpriv"]
fn a_bot_cannot_leave_its_share_of_the_cores() {
    let cores = rustix::thread::sched_getaffinity(None).unwrap().count() as usize;
    let roam = "os.sched_setaffinity(0, range(1024))
print('cores', len(os.sched_getaffinity(0)), file=sys.stderr)";
    for user in User::all() {
        let lab = Lab::new();
        write_bot(&lab, "ann.py", roam);
        let cores_with = |out: &str, flags: &str| {
            let run = format!("referee ann.py random --size 4 --rounds {cores} --move-time 1min");
            user.shell(&lab, &format!("{run} --out {out} {flags}")).exits(0);
            logged(&lab, &format!("{out}/logs/ann.log"), "cores").into_iter().max().unwrap()
        };
        assert_eq!(cores_with("full", &format!("--sandbox -j {cores}")), 1);
        assert_eq!(cores_with("overfull", &format!("--sandbox -j {}", cores + 1)), 1);
        assert_eq!(cores_with("alone", "--sandbox -j 1"), cores);
        assert!(cores_with("bare", &format!("-j {cores}")) >= cores);
    }
}

#[test]
#[ignore = "needs bubblewrap and util-linux's setpriv"]
fn a_build_may_write_a_gibibyte() {
    for user in User::all() {
        let lab = Lab::new();
        // Files of holes count in full, and cost the test nothing.
        for (bot, build) in [
            ("modest", "truncate -s 900M a && rm a && chmod +x play.sh && cp -p play.sh made.sh"),
            ("endless", "truncate -s 600M a b; sleep 300"),
            ("sudden", "truncate -s 600M a b"),
            ("single", "truncate -s 2G a"),
        ] {
            lab.copy_bot("starter.sh", &format!("class/{bot}/play.sh"));
            let settings = format!("command = 'sh play.sh'\nbuild = ['sh', '-c', '{build}']");
            lab.write(&format!("class/{bot}/bot.toml"), settings);
        }
        let run = format!("referee class random {ONE_PAIR} --sandbox --keep-going --out run");
        user.shell(&lab, &run).exits(0).notes("3 bots could not start");
        let games = lab.games("run");
        let game_of =
            |bot| games.iter().find(|game| game["black"] == bot && game["white"] == "random");
        assert_eq!(game_of("modest").unwrap()["ending"], "finished");
        for bot in ["endless", "sudden"] {
            expect_in(&game_of(bot).unwrap()["detail"], "was stopped because it wrote 1.0 GiB");
        }
    }
}

#[test]
#[ignore = "needs bubblewrap, Python and util-linux's setpriv"]
fn private_files_can_be_read_but_no_namespace_made() {
    for user in User::all() {
        let lab = Lab::new();
        let prelude = "print('readable', int(os.access(__file__, os.R_OK)), file=sys.stderr)
print('refused', int(os.system('unshare --user true') != 0), file=sys.stderr)";
        write_bot(&lab, "ann/main.py", prelude);
        let run = format!(
            "chmod -R go= ann && referee ann/main.py random {ONE_PAIR} -j 1 --sandbox --out run"
        );
        user.shell(&lab, &run).exits(0);
        for label in ["readable", "refused"] {
            assert_eq!(logged(&lab, "run/logs/main.log", label), [1], "{user:?} {label}");
        }
    }
}

/// Like bubblewrap 0.6, it knows neither `--size` nor `--disable-userns`.
const OLD_BUBBLEWRAP: &str = r#"#!/bin/sh
case " $* " in
*" --help "*) /usr/bin/bwrap --help | grep -v -e --size -e --disable-userns ;;
*" --size "* | *" --disable-userns "*) echo "bwrap: Unknown option" >&2; exit 1 ;;
*) exec /usr/bin/bwrap "$@" ;;
esac
"#;

#[test]
#[ignore = "needs bubblewrap and util-linux's setpriv"]
fn an_old_bubblewrap_works_and_what_it_lacks_is_said() {
    for user in User::all() {
        let lab = Lab::new();
        lab.copy_bot("starter.sh", "ann.sh");
        let run = |out| {
            let run = format!("referee ann.sh random {ONE_PAIR} --sandbox --out {out}");
            user.shell(&lab, &run).exits(0)
        };
        assert!(!run("new").stderr.contains("bubblewrap"));
        lab.write("bin/bwrap", OLD_BUBBLEWRAP);
        lab.make_executable("bin/bwrap");
        let said = run("old").notes("cannot limit what bots write to /tmp").stderr;
        assert_eq!(said.contains("user namespaces"), user == User::Ordinary);
        lab.expect_no_forfeit("old", 2);
    }
}

/// The processes, outside any sandbox's view of them, whose command line ends in `words`.
fn states_of(words: &[&str]) -> Vec<char> {
    let processes = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let read = |file| std::fs::read_to_string(file).unwrap_or_default();
    let end = words.join("\0") + "\0";
    let ours = processes.filter(|process| read(process.join("cmdline")).ends_with(&end));
    ours.filter_map(|process| read(process.join("stat")).rsplit_once(") ")?.1.chars().next())
        .collect()
}

#[test]
#[ignore = "needs bubblewrap"]
fn limits_pausing_and_clean_up_still_work() {
    let lab = Lab::with_fixtures();
    lab.ok(
        "'./misfit hog' random --sandbox --rounds 1 --seed 1 --memory 100MiB --move-time 10min --out hog",
    );
    assert_eq!(lab.endings("hog"), ["memory", "finished"]);

    // The bot answers only once its helper has left the session, or a pause could catch the helper
    // half started. They meet in the scratch folder. No other process has the mark as an argument.
    let misfit = lab.path("misfit");
    let mark = lab.path("mark").display().to_string();
    let escaping = format!("'sh -c \"cd /tmp && exec $0 daemon {mark}\" {}'", misfit.display());
    for how in [Signal::TERM, Signal::KILL] {
        let referee = lab.start(&format!(
            "'./misfit hang' {escaping} --sandbox --rounds 1 --seed 1 -j 1 --move-time 10min"
        ));
        wait_until("the helper is paused", || states_of(&["escapee", &mark]) == ['T']);
        referee.stop_with(how);
        wait_until("the helper is dead", || states_of(&["escapee", &mark]).is_empty());
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn no_sandbox_outlives_a_referee_that_is_killed_while_it_builds_one() {
    let lab = Lab::with_fixtures();
    let mark = lab.path("mark").display().to_string();
    let bot = format!("'./misfit stubborn {mark}'");
    for attempt in 0..12 {
        // With a new sandbox for each short game, one is being built most of the time.
        let run = format!("{bot} {bot} --sandbox --restart --size 4 --rounds 9999 --out {attempt}");
        let referee = lab.start(&run);
        wait_until("a sandbox starts", || !states_of(&["stubborn", &mark]).is_empty());
        std::thread::sleep(Duration::from_micros(attempt * 500));
        referee.stop_with(Signal::KILL);
        wait_until("no sandbox is left", || states_of(&["stubborn", &mark]).is_empty());
    }
}
