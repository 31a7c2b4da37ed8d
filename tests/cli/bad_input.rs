//! Bad input gets one message, exit 2, and no change on disk.

use crate::lab::Lab;

#[test]
fn each_mistake_is_named_with_its_fix_before_anything_is_written() {
    let lab = Lab::new();
    lab.write("book.txt", "f5d6\nf5a1\n");
    lab.write("used/notes.txt", "mine");
    lab.write("mine.py", "");
    let before = lab.snapshot("");
    for (arguments, message) in [
        ("nobody greedy", "unknown bot `nobody`"),
        ("gredy random", "Did you mean `greedy`?"),
        ("minmax:3 random", "Did you mean `minimax:3`?"),
        ("mine greedy", "Did you mean `mine.py`?"),
        ("missing/bot.py greedy", "Check the path"),
        ("minimax random", "needs a depth"),
        ("minimax:0 random", "needs a depth"),
        ("perfect random", "--size 4"),
        ("resme results/latest", "Did you mean `referee resume`?"),
        ("--size 4 check random", "only as the first word"),
        ("\"it's\" random", "unclosed quote"),
        ("'' random", "command is empty"),
        ("a=random a=greedy", "two bots are named `a`"),
        ("gtp:random greedy", "only the JSON protocol"),
        ("gtp:mine.py greedy --size 6", "only on 8x8"),
        ("used greedy", "holds no bots"),
        ("--size 5", "4, 6 or 8"),
        ("--round 5", "--rounds"),
        ("mine.py greedy --games 5", "such as --rounds"),
        ("analyse results/latest --whole", "did you mean `referee analyze`?"),
        ("check python3 mine.py", "goes in quotes"),
        ("--rounds 0", "--rounds must be from 1"),
        ("--rounds 1000000001", "--rounds must be from 1"),
        ("-j 0", "-j must be from 1"),
        ("-j 2 --max-processes 3", "at least 4"),
        ("--max-processes 1", "at least 2"),
        ("--move-time 100", "with its unit"),
        ("--move-time 0s", "at least 1ms"),
        ("--move-time 1s --tc 1+1", "cannot be used with"),
        ("--memory 512", "with its unit"),
        ("--opening-plies 33", "at most 32"),
        ("--openings book.txt", "book.txt, line 2 (f5a1): move 2 is illegal"),
        ("--openings nowhere.txt", "cannot read nowhere.txt"),
        ("--openings /dev/zero", "is over 64.0 MiB"),
        ("--out used", "not empty"),
        ("--out book.txt", "is a file"),
        ("--out book.txt/run", "cannot create"),
        ("--continue", "needs --out"),
        ("--shard 1/2", "needs --seed"),
        ("--shard 3/2 --seed 1", "K must be from 1 to N"),
        ("--sandbox-read used", "Add --sandbox"),
        ("--config nowhere.toml", "cannot read nowhere.toml"),
        ("--sprt 5", "two Elo figures"),
        ("--sprt 5,0", "smaller than the second"),
        ("--sprt 5,5", "smaller than the second"),
        ("--sprt nan,5", "must lie between"),
        ("--sprt 0,250 --sprt-model normalized", "between -200 and 200"),
        ("--sprt 0,5 --alpha 0", "above 0 and below 0.5"),
        ("--sprt 0,5 --beta 0.7", "above 0 and below 0.5"),
        ("--alpha 0.1", "without --sprt"),
        ("--sprt 0,5 random greedy minimax:1", "exactly two bots"),
        ("--sprt 0,5 --keep-going", "Drop --keep-going"),
        ("--sprt 0,5 --shard 1/2 --seed 1", "needs a limit on its rounds"),
        ("resume used", "not a run folder"),
        ("report nowhere", "not a run folder"),
        ("builtin gredy", "Did you mean greedy?"),
        (&"random ".repeat(501), "from 2 to 500 bots"),
    ] {
        lab.run(arguments).refuses(message);
        assert_eq!(lab.snapshot(""), before, "{arguments}");
        assert!(!lab.path("results").exists(), "{arguments}");
    }
}

#[test]
fn a_finished_run_is_not_overwritten() {
    let lab = Lab::new();
    lab.ok("--rounds 1 --out run");
    let before = lab.snapshot("run");
    lab.run("--rounds 2 --out run").refuses("referee resume run");
    lab.run("replay run 3").refuses("has no game 3");
    assert_eq!(lab.snapshot("run"), before);
}

#[test]
fn a_damaged_or_newer_manifest_is_named() {
    let lab = Lab::new();
    lab.ok("--rounds 1 --out run");
    let manifest = lab.read("run/run.json");
    lab.write("run/run.json", manifest.replace("\"format\": 4", "\"format\": 99"));
    lab.run("report run").refuses("Use a newer referee");
    for damaged in [&manifest[..100], &manifest.replace("\"rounds\": 1", "\"rounds\": 0")] {
        lab.write("run/run.json", damaged);
        lab.run("resume run").refuses("run.json is damaged");
    }
}

#[test]
fn a_huge_or_broken_key_is_not_echoed_raw() {
    let lab = Lab::new();
    let huge = "k".repeat(1_000_000);
    for text in [format!("{huge} = 1"), format!("[[bot]]\n{huge} = 1"), "\"a\\nb\" = 1".to_owned()]
    {
        lab.write("referee.toml", text);
        let refusal = lab.run("").refuses("referee.toml, line").stderr;
        assert!(refusal.len() < 1000 && refusal.lines().count() == 2, "{refusal}");
    }
}

#[test]
fn what_is_past_a_limit_is_named_as_that() {
    let lab = Lab::new();
    lab.run("90000s:random greedy").refuses("at most 24 hours");
    lab.run("90000+1:random greedy").refuses("at most 86400 (one day)");
    lab.run(&format!("rate {}", "random ".repeat(501))).refuses("this one has 501");
    lab.run("league ladder random").refuses("only random can");
}

#[test]
#[cfg(unix)]
fn a_huge_file_is_refused_unread() {
    let lab = Lab::new();
    for name in ["huge.py", "huge.zip"] {
        // It has no blocks on the disk, and would take minutes to read.
        std::fs::File::create(lab.path(name)).unwrap().set_len(100 << 30).unwrap();
        lab.run(&format!("{name} random")).refuses("GiB, the limit");
    }
}
