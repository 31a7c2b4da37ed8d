//! The ways of entering a bot on the command line.

use crate::lab::{Lab, Outcome, column, expect_in};

const QUICK: &str = "--no-sandbox --size 4 --rounds 1 --seed 1 --out run";

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_lone_bot_meets_the_built_ins_and_needs_no_execute_bit() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "my bots/it's mine.sh");
    lab.ok(&format!("\"my bots/it's mine.sh\" {QUICK}"));
    assert_eq!(lab.names("run"), ["it's mine", "random", "greedy"]);
    lab.expect_no_forfeit("run", 6);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_file_runs_in_its_own_folder_and_a_command_line_where_the_run_began() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "sub/mine.sh");
    lab.write("sub/mine.sh", lab.read("sub/mine.sh").replace("IFS=", "touch \"ran-$1\"\nIFS="));
    let mut command = lab.command(&format!("sub/mine.sh 'sh ~/sub/mine.sh \"$a b\"' {QUICK}"));
    Outcome::of(command.env("HOME", lab.path(""))).exits(0);
    assert!(lab.path("sub/ran-").exists() && lab.path("ran-$a b").exists());
    assert_eq!(lab.names("run").len(), 2);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_folder_enters_every_bot_in_it_and_says_what_it_skipped() {
    let lab = Lab::new();
    for name in ["ann.sh", "bot.sh", "cy/main.sh", "di/play.sh", "李 雷.sh", "two/a.sh", "two/b.sh"]
    {
        lab.copy_bot("starter.sh", &format!("class/{name}"));
    }
    lab.write("class/di/bot.toml", "command = 'sh made.sh'\nbuild = ['sh', '-c', 'cp \"$FROM\" made.sh']\nenv = { FROM = 'play.sh' }");
    lab.write("class/notes.txt", "marks");
    lab.write("class/.DS_Store", "");
    for name in ["class/two/a.sh", "class/two/b.sh"] {
        lab.write(name, format!("{}# {name}\n", lab.read(name)));
    }
    lab.ok(&format!("class {QUICK}"))
        .notes("Skipped class/notes.txt: not a program")
        .notes("Skipped class/two: either");
    assert_eq!(lab.names("run"), ["ann", "bot", "cy", "di", "李 雷"]);
    lab.expect_no_forfeit("run", 20);
    lab.ok("check class/cy").prints("cy is ready");
    lab.run("check class --no-sandbox --position f5").refuses("but only one is needed");
    lab.run("all=class").refuses("Drop the name");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn one_students_bad_bot_toml_costs_only_that_student() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "class/ann.sh");
    lab.copy_bot("starter.sh", "class/bo/main.sh");
    lab.write("class/bo/bot.toml", "\nmove-time = '1h'");
    lab.run(&format!("class {QUICK}")).refuses("bot.toml, line 2: unknown key `move-time`");
    lab.ok(&format!("class {QUICK} --keep-going"));
    assert_eq!(column(&lab.games("run"), "winner"), ["ann", "ann"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn names_stay_text_in_sheets_terminals_and_file_names() {
    let lab = Lab::with_fixtures();
    for name in ["=1+1", "-x", "a\x1b[2J\nb", "<i>\"c\",d"] {
        lab.write(
            &format!("class/{name}.sh"),
            "echo hi >&2; while read -r _; do echo '{\"move\":\"b1\"}'; done",
        );
    }
    let said = lab.ok(&format!("class {QUICK}"));
    assert!(!said.stdout.contains('\x1b') && !said.stderr.contains('\x1b'));
    let mut names = column(&lab.table("run/standings.csv"), "bot");
    names.sort();
    assert_eq!(names, ["'-x", "'=1+1", "<i>\"c\",d", "a\\u{1b}[2J\\nb"]);
    assert_eq!((lab.lines("run/games.csv").len(), lab.snapshot("run/logs").len()), (13, 4));
    assert!(lab.games("run").iter().all(|game| names.contains(&game["black"])));
    assert!(!lab.read("run/report.html").contains("<i>"));
    lab.ok("report run");
}

#[test]
#[cfg_attr(windows, ignore = "needs rustc, which Wine lacks")]
fn a_rust_file_is_built_once_and_again_when_it_or_its_module_changes() {
    let lab = Lab::new();
    lab.copy_bot("starter.rs", "my bot.rs");
    lab.write("my bot.rs", lab.read("my bot.rs") + "mod helper;\n");
    lab.write("helper.rs", "");
    lab.ok("check 'my bot.rs'").notes("Building my bot");
    assert_eq!(lab.ok("check 'my bot.rs'").stderr, "");
    lab.write("helper.rs", "fn oops( {}");
    let refused = lab.run("'my bot.rs' random").refuses("my bot.rs does not compile");
    expect_in(&refused.stderr, "helper.rs:1");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_script_saved_on_windows_runs_or_is_told_why_not() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "mine.sh");
    lab.write("marked", format!("\u{feff}{}", lab.read("mine.sh")));
    lab.ok("check marked --size 4");
    for name in ["crlf.sh", "crlf"] {
        lab.write(name, lab.read("mine.sh").replace('\n', "\r\n"));
        lab.run(&format!("{name} random")).refuses("has Windows line ends (CRLF)");
    }
}

#[test]
fn a_missing_toolchain_is_named() {
    let lab = Lab::new();
    ["a.py", "b.js", "c.c", "d.java"].iter().for_each(|name| lab.write(name, ""));
    lab.write("e.rb", "puts 1");
    Outcome::of(lab.command("a.py b.js c.c d.java e.rb").env("PATH", "").env_remove("VIRTUAL_ENV"))
        .refuses("a: the bot needs python3, which is not on PATH. Install Python 3")
        .notes("b: the bot needs node")
        .notes("c: the bot needs cc")
        .notes("d: the bot needs javac")
        .notes("e: e.rb is not executable");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_subfolder_with_one_program_or_one_inner_folder_is_a_bot() {
    let lab = Lab::new();
    for name in ["ann/othello.sh", "bo/upload/src/main.sh", "cy/player.sh"] {
        lab.copy_bot("starter.sh", &format!("class/{name}"));
    }
    lab.write("class/cy/player.sh", format!(". ./helper.sh\n{}", lab.read("class/cy/player.sh")));
    ["cy/helper.sh", "bo/essay.pdf", "di.zip"]
        .iter()
        .for_each(|name| lab.write(&format!("class/{name}"), ""));
    lab.ok(&format!("class {QUICK}")).notes("Skipped class/di.zip: a zip cannot be used");
    assert_eq!(lab.names("run"), ["ann", "bo", "cy"]);
    lab.expect_no_forfeit("run", 6);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_bot_called_bot_does_not_hide_its_classmates() {
    let lab = Lab::new();
    ["class/bot.sh", "class/ann"].iter().for_each(|name| lab.copy_bot("starter.sh", name));
    lab.ok(&format!("class {QUICK}"));
    assert_eq!(lab.names("run"), ["ann", "bot"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn what_only_a_shell_would_understand_is_refused() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "mine.sh");
    lab.run("sh mine.sh").refuses("`sh` by itself is an interpreter, not a bot");
    lab.run("'sh mine.sh 2> log' random").refuses("commands run without a shell");
    lab.ok(&format!("\"sh -c 'true && sh mine.sh'\" random {QUICK}"));
}
