//! `referee.toml` and `referee new`.

use crate::lab::{Lab, PROJECT, expect_in};

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn new_and_the_bare_command_give_a_first_result() {
    let lab = Lab::new();
    lab.ok("new mine.sh");
    lab.ok("--rounds 2").prints("Bots, from referee.toml");
    assert_eq!(lab.names("results/latest"), ["mine", "random", "greedy"]);
    lab.expect_no_forfeit("results/latest", 12);
    lab.ok("check mine");
}

#[test]
fn new_writes_the_very_files_in_bots_and_never_overwrites() {
    let lab = Lab::new();
    for extension in ["py", "js", "c", "cpp", "rs", "java", "sh"] {
        lab.ok(&format!("new mine.{extension}"));
        assert_eq!(
            lab.read(&format!("mine.{extension}")),
            lab.read(&format!("{PROJECT}/bots/starter.{extension}"))
        );
    }
    lab.write("mine.py", "precious");
    let before = lab.snapshot("");
    lab.run("new mine.py").refuses("already exists");
    lab.run("new mine.cobol").refuses("must end in one of .py");
    lab.run("new random.py").refuses("Call it random_bot.py");
    assert_eq!(lab.snapshot(""), before);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn new_keeps_the_users_comments() {
    let lab = Lab::new();
    let mine = "# my settings\nrounds = 1 # for now\n\n[[bot]] # the one to beat\ncommand = 'greedy'\n# the end\n";
    lab.write("referee.toml", mine);
    lab.ok("new 'bots/my bot.sh'");
    assert_eq!(
        lab.read("referee.toml"),
        format!("{mine}\n[[bot]]\ncommand = \"bots/my bot.sh\"\n")
    );
    lab.ok("--out run");
    assert_eq!(lab.names("run"), ["greedy", "my bot"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_file_sets_options_and_bots_with_paths_from_its_own_folder_and_flags_win() {
    let lab = Lab::with_fixtures();
    lab.write("setup/book.txt", "b1\n");
    lab.write("setup/work/wrap.sh", "echo \"$GREETING\" > heard-env; exec ../../misfit spy heard");
    let config = r#"
        rounds = 3
        size = 4
        out = "run"
        openings = "book.txt"
        tc = "60+1"
        concurrency = 1

        [[bot]]
        name = "handicapped"
        command = ["sh", "built.sh"]
        build = "cp wrap.sh built.sh"
        dir = "work"
        env = { GREETING = "hello" }
        move-time = "7s"

        [[bot]]
        command = "../misfit spy heard"
    "#;
    lab.write("setup/match.toml", format!("\u{feff}{}", config.replace('\n', "\r\n")));
    lab.ok("--config setup/match.toml --rounds 1 --move-time 9s").prints("(7 s a move)");
    lab.expect_no_forfeit("setup/run", 2);
    assert_eq!(
        [&lab.games("setup/run")[0]["opening"], &lab.read("setup/work/heard-env")],
        ["b1", "hello\n"]
    );
    expect_in(&lab.read("setup/work/heard"), r#""time_ms":7000,"clock":null"#);
    expect_in(&lab.read("setup/heard"), r#""time_ms":9000,"clock":null"#);
}

#[test]
fn a_mistake_in_the_file_is_named_with_its_line() {
    let lab = Lab::new();
    for (text, message) in [
        ("size = 4\nround = 5", "line 2: unknown key `round`. Did you mean `rounds`?"),
        ("move_time = '1s'", "line 1: unknown key `move_time`. Did you mean `move-time`?"),
        ("\n\nrounds = 'many'", "line 3: invalid type: string"),
        ("size = 5", "line 1: the board size must be 4, 6 or 8"),
        ("move-time = 100", "line 1: write a time with its unit"),
        ("move-time = 1s", "line 1: text and times need straight quotes"),
        ("[[bot]]\ncommand=first.py", "line 2: text and times need straight quotes"),
        ("sandbox = True", "true and false"),
        ("rounds =\u{a0}2", "line 1: this line has a no-break space"),
        ("size = 4\nsize = 6", "line 2: this key is set twice"),
        ("[bot]\ncommand = 'random'", "line 1: the bots must be [[bot]] tables"),
        ("[[bot]]\ncommand = 'random'\nrounds = 5", "line 3: `rounds` is for the whole run"),
        ("[[bot]]\ncommand = 'random'\ncolour = 1", "line 3: unknown key `colour`"),
        ("[[bot]]\ncommand = 5", "line 2: expected a string, or an array of strings"),
        ("\n[[bot]]\nname = 'x'", "line 2: the table that begins here needs the key `command`"),
        ("[[bot]]\ncommand = 'random'\nprotocol = 'uci'", "line 3: unknown protocol `uci`"),
        ("tc = '1+1'\nmove-time = '1s'", "Keep one of them"),
    ] {
        lab.write("referee.toml", text);
        lab.run("").refuses(message);
    }
}

#[test]
fn an_empty_out_does_not_mean_the_working_folder() {
    let lab = Lab::new();
    lab.write("referee.toml", "out = ''");
    lab.write("logs/diary", "precious");
    let before = lab.snapshot("");
    lab.run("").refuses("`out` is empty");
    assert_eq!(lab.snapshot(""), before);
}

#[test]
fn an_argument_can_rename_a_table() {
    let lab = Lab::new();
    lab.write("referee.toml", "[[bot]]\nname = 'dev'\ncommand = 'minimax:1'");
    lab.ok("new=dev dev --rounds 1 --size 4 --out run").prints("new  built in: minimax:1");
    assert_eq!(lab.names("run"), ["new", "dev"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn two_builds_with_one_output_are_refused() {
    let lab = Lab::new();
    lab.write("a.sh", "# one");
    lab.write("b.sh", "# another");
    let table = |name: &str| {
        format!("[[bot]]\nname = '{name}'\ncommand = 'made.sh'\nbuild = 'cp {name}.sh made.sh'\n")
    };
    lab.write("referee.toml", table("a") + &table("b"));
    lab.run("").refuses("overwrote made.sh, which belongs to a");
}

#[test]
#[cfg(unix)]
fn a_table_that_is_given_arguments_is_still_built() {
    let lab = Lab::new();
    lab.write("source.sh", "exec referee builtin \"$1\"\n");
    lab.write("eng", "#!/bin/sh\nexit 1\n");
    lab.make_executable("eng");
    lab.write("referee.toml", "[[bot]]\nname = 'eng'\ncommand = './eng'\nbuild = 'sh -c \"(echo \\\\#!/bin/sh; cat source.sh) >eng\"'\n");
    lab.ok("'eng greedy' random --rounds 1 --size 4 --move-time 20s --out run");
    assert_eq!(lab.names("run"), ["eng greedy", "random"]);
    lab.expect_no_forfeit("run", 2);
}

#[test]
fn another_programs_lock_does_not_make_a_folder_ours() {
    let lab = Lab::new();
    lab.write("out/.lock", "");
    lab.write("out/logs/diary", "precious");
    let before = lab.snapshot("");
    lab.run("--rounds 1 --out out").refuses("is not empty");
    assert_eq!(lab.snapshot(""), before);
}
