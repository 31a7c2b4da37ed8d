//! A bot's version is its content: what is rebuilt, what is noticed, and what is played.

use crate::lab::{Lab, Outcome, PROJECT, column};

const QUICK: &str = "--size 4 --rounds 1 --seed 1 --move-time 1min";

/// The shell starter, after some lines of its own.
pub fn shell_bot(lab: &Lab, before: &str) -> String {
    format!("{before}\n{}", lab.read(&format!("{PROJECT}/bots/starter.sh")))
}

fn versions(lab: &Lab, run: &str) -> Vec<String> {
    let manifest: serde_json::Value =
        serde_json::from_str(&lab.read(&format!("{run}/run.json"))).unwrap();
    let bots = manifest["bots"].as_array().unwrap().iter();
    bots.map(|bot| bot["version"].as_str().unwrap().to_owned()).collect()
}

#[test]
#[cfg_attr(windows, ignore = "needs rustc, which Wine lacks")]
fn an_edit_to_an_included_rust_file_is_built() {
    let lab = Lab::new();
    lab.write("mine.rs", "include!(concat!(\"parts/\", \"the body.txt\"));");
    lab.write("parts/the body.txt", "fn main() { eprintln!(\"first\") }");
    lab.run("mine.rs random").refuses("first");
    lab.write("parts/the body.txt", "fn main() { eprintln!(\"later\") }");
    lab.run("mine.rs random").refuses("later");
}

#[test]
#[ignore = "needs Python"]
fn python_imports_are_found_by_pythons_parser() {
    let lab = Lab::new();
    let imports = "from lib import (\n    first,\n    second,\n)\nimport os, \\\n    third\n# import unused\n";
    lab.write("mine.py", imports.to_owned() + &lab.read(&format!("{PROJECT}/bots/random_bot.py")));
    lab.write("lib/first.py", "def later():\n    from . import fourth\n");
    let used = ["lib/second.py", "third.py", "lib/fourth.py"];
    used.iter().chain(&["unused.py"]).for_each(|name| lab.write(name, ""));
    lab.ok(&format!("mine.py random {QUICK} --out run"));
    for name in used {
        lab.write(name, "DEPTH = 2");
        lab.run("resume run --rounds 2").refuses(&format!("{name} (used by mine)"));
        lab.write(name, "");
    }
    lab.write("unused.py", "DEPTH = 2");
    lab.ok("resume run --rounds 2");
}

#[test]
#[ignore = "needs a C compiler"]
fn a_c_helper_is_left_out_only_if_it_really_has_a_main() {
    let lab = Lab::new();
    let starter = lab.read(&format!("{PROJECT}/bots/starter.c"));
    lab.write(
        "ann/main.c",
        format!("#include \"eval.h\"\nint use(void) {{ return eval(); }}\n{starter}"),
    );
    lab.write("ann/eval.h", "#include \"demo.h\"\nint eval(void);");
    lab.write(
        "ann/eval.c",
        "int eval(void) { return 1; }\n#ifdef TEST\nint main(void) { return 0; }\n#endif\n",
    );
    lab.write("ann/demo.h", "");
    lab.write("ann/demo.c", "signed main(void) { return 0; }");
    lab.write("ann/test/cases.c", "#include <absent.h>\nTEST(eval) {}");
    lab.ok(&format!("ann/main.c ann {QUICK} --out run"));
    lab.expect_no_forfeit("run", 2);
    lab.write("ann/eval.c", "int eval(void) { return oops; }");
    lab.run("ann/main.c random").refuses("oops");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_loose_bot_that_rewrites_itself_spoils_no_later_run() {
    let lab = Lab::new();
    let spoiler = "[ -e litter ] && exit 1\n\
                   trap 'touch litter; echo exit 1 >new; mv new \"$0\"' EXIT";
    lab.write("class/ann.sh", shell_bot(&lab, spoiler));
    lab.write("class/bo.sh", shell_bot(&lab, "[ -e litter ] && exit 1\ntrap 'touch litter' EXIT"));
    let before = lab.snapshot("class");
    for run in ["first", "second"] {
        lab.ok(&format!("class --no-sandbox {QUICK} -j 1 --out {run}"));
        lab.expect_no_forfeit(run, 2);
    }
    assert_eq!(lab.snapshot("class"), before);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_source_edited_during_a_run_stops_it_but_a_bots_own_data_does_not() {
    let lab = Lab::with_fixtures();
    lab.write("mine.sh", shell_bot(&lab, ". ./helper.sh\necho learnt >>\"$1\""));
    lab.write("helper.sh", "");
    lab.write("memory.txt", "");
    let run = "'mine.sh memory.txt' './misfit gate 3' --size 4 --rounds 3 --seed 1 --restart -j 1 --move-time 10min";
    let referee = lab.start(&format!("{run} --out edited"));
    lab.await_gate();
    lab.write("helper.sh", "# better\n");
    lab.write("open", "");
    referee.finish().exits(1).notes("helper.sh");
    assert!(lab.games("edited").len() <= 3);
    lab.ok(&format!("{run} --out whole"));
    lab.expect_no_forfeit("whole", 6);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
fn edited_data_is_noticed_on_resume_unless_the_bot_writes_it() {
    let lab = Lab::new();
    lab.write("ann/main.sh", shell_bot(&lab, "cat weights.txt >&2; echo learnt >>memory.txt"));
    lab.write("bo.sh", shell_bot(&lab, "cat \"$1\"/* >&2; echo played >>\"$2/games\""));
    let data = ["ann/weights.txt", "model/weights.txt"];
    data.iter().chain(&["ann/memory.txt", "notes/older"]).for_each(|name| lab.write(name, "1"));
    lab.ok(&format!("ann 'bo.sh model notes' {QUICK} --out run"));
    lab.ok("ann random --size 4 --rounds 1 --move-time 1min");
    lab.write("notes/older", "2");
    lab.ok("resume run --rounds 2");
    for name in data {
        lab.write(name, "2");
        lab.run("resume run --rounds 3").refuses("weights.txt (used by ");
        lab.write(name, "1");
    }
    lab.ok("resume run --rounds 3");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn the_files_key_adds_what_no_tool_lists() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "mine.sh");
    lab.write("referee.toml", "[[bot]]\ncommand = 'mine.sh'\nfiles = ['book']");
    lab.run(QUICK).refuses("Check the bot's `files`");
    lab.write("book/lines.txt", "1");
    lab.ok(&format!("{QUICK} --out run"));
    lab.write("book/lines.txt", "2");
    lab.run("resume run --rounds 2").refuses("book/lines.txt (used by mine)");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
fn another_model_folder_is_another_bot_but_a_copy_is_not() {
    let lab = Lab::new();
    lab.write("mine.sh", shell_bot(&lab, "cat \"${1#*=}\"/* >&2"));
    for (folder, weights) in [("here", "1"), ("copy", "1"), ("other", "2")] {
        lab.write(&format!("{folder}/model/weights"), weights);
    }
    let run = |folder: &str, rest: &str| {
        let model = lab.path(folder).join("model");
        lab.run(&format!(
            "'mine.sh --model={}' random --size 4 --rounds 2 --seed 1 {rest}",
            model.display()
        ))
    };
    run("here", "--shard 1/2 --out first").exits(0);
    run("other", "--shard 1/2 --out first --continue").refuses("model/weights (used by mine)");
    run("copy", "--shard 1/2 --out first --continue").exits(0);
    run("copy", "--shard 2/2 --out second").exits(0);
    lab.ok("merge --out merged first second");
    run("other", "--shard 2/2 --out odd").exits(0);
    lab.run("merge --out mixed first odd").refuses("differ in their copies of");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_driver_plays_snapshots_in_which_equal_work_has_one_version() {
    let lab = Lab::new();
    lab.write(
        "driver.sh",
        shell_bot(&lab, ". \"./$1\"").replace("choose_move \"$@\"", "pick \"$@\""),
    );
    for name in ["ann.sh", "bo.sh", "cy/main.sh"] {
        lab.write(&format!("class/{name}"), "pick() { move=$1; }");
    }
    lab.write("class/di/main.sh", ". ./lib/rest.sh");
    lab.write("class/di/lib/rest.sh", "pick() { shift $(($# - 1)); move=$1; }");
    lab.ok(&format!("class --no-sandbox random --driver driver.sh {QUICK} --out run"))
        .prints("through driver.sh");
    let [ann, bo, cy, di, _] = &versions(&lab, "run")[..] else { panic!() };
    assert!(ann == bo && ann == cy && ann != di);

    let kept = lab.snapshot("run/snapshots");
    std::fs::remove_dir_all(lab.path("class")).unwrap();
    std::fs::remove_file(lab.path("driver.sh")).unwrap();
    let without_cache = |arguments: &str, cache: &str| {
        Outcome::of(lab.command(arguments).env("XDG_CACHE_HOME", lab.path(cache)))
    };
    without_cache("resume run --rounds 2", "new cache").exits(0);
    lab.expect_no_forfeit("run", 40);
    assert_eq!(lab.snapshot("run/snapshots"), kept);

    let file = kept.iter().find(|(_, text)| text.starts_with(b"pick() { shift")).unwrap().0;
    std::fs::write(file, "pick() { move=$1; }").unwrap();
    without_cache("resume run --rounds 3", "newer cache").refuses("was changed");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_bot_can_be_given_its_own_time_on_the_command_line() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "5s:odd.sh");
    lab.write("referee.toml", "[[bot]]\nname = 'table'\ncommand = 'greedy'\ntc = '70+1'");
    let said =
        lab.ok(&format!("fast=20s:random 60+0.5:greedy 5s:odd.sh 30s:table {QUICK} --out run"));
    said.prints("random (20 s a move)")
        .prints("(60 s a game + 500 ms a move)")
        .prints("(30 s a move)");
    assert_eq!(lab.names("run"), ["fast", "greedy", "5s:odd", "30s:table"]);

    lab.write("slow.sh", shell_bot(&lab, "").replace("    move=$1", "    sleep 0.3; move=$1"));
    lab.ok(&format!("10ms:slow.sh random {QUICK} --out handicap"));
    assert_eq!(column(&lab.games("handicap"), "ending"), ["timeout", "timeout"]);
}

#[test]
fn a_crowd_of_namesakes_is_refused_and_names_are_echoed_as_text() {
    let lab = Lab::new();
    lab.write("referee.toml", "[[bot]]\ncommand = 'random'\n".repeat(20_000));
    lab.run("").refuses("this one has 20000");
    for name in ["a\\nb".to_owned(), "a\\nb".repeat(50)] {
        lab.write(
            "referee.toml",
            format!("[[bot]]\ncommand = 'random'\nname = \"{name}\"\n").repeat(2),
        );
        lab.run("").refuses("`a\\nb");
    }
    lab.run("'no\nbot' random").refuses("unknown bot `no\\nbot`");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_build_without_room_is_the_machines_failure() {
    let lab = Lab::new();
    let table = |build: &str| format!("[[bot]]\ncommand = 'made.sh'\nbuild = {build}");
    lab.write("referee.toml", table("'dd if=/dev/zero of=made.sh bs=1024 count=4096'"));
    lab.shell("trap '' XFSZ; ulimit -f 1024; referee --keep-going")
        .exits(1)
        .notes("no room for a build");
    lab.write("referee.toml", table("['sh', '-c', 'echo No space left on device >&2; exit 1']"));
    lab.run("").refuses("the build command");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_snapshot_takes_along_whatever_the_command_names() {
    let lab = Lab::new();
    let needs = ". ./helper.sh\ncat \"${1#*=}\" \"$2/weights\" \"$BOOK\" listed.txt >&2 || exit 1";
    for place in ["first", "second"] {
        lab.write(&format!("{place}/bot/mine.sh"), shell_bot(&lab, needs));
        for name in ["bot/helper.sh", "bot/listed.txt", "bot/book.txt", "far.bin", "model/weights"]
        {
            lab.write(&format!("{place}/{name}"), "# kept");
        }
        let far = lab.path(place).join("far.bin");
        lab.write(
            &format!("{place}/bot/referee.toml"),
            format!(
                "[[bot]]\nname = 'mine'\ncommand = ['mine.sh', '--far={}', '../model']\nenv.BOOK = 'book.txt'\nfiles = ['listed.txt']",
                far.display()
            ),
        );
    }
    let enter = |place: &str| {
        lab.ok(&format!("league ladder mine random --config {place}/bot/referee.toml {QUICK}"));
        lab.names("ladder")
    };
    assert_eq!(enter("first"), ["mine", "random"]);
    lab.write("second/bot/unrelated.sh", "");
    assert_eq!(enter("second"), ["mine", "random"]);
    lab.write("second/model/weights", "# trained");
    assert_eq!(enter("second"), ["mine", "random", "mine#2"]);

    ["first", "second"].iter().for_each(|place| std::fs::remove_dir_all(lab.path(place)).unwrap());
    let mut command = lab.command("league ladder greedy --rounds 4");
    Outcome::of(command.env("XDG_CACHE_HOME", lab.path("new cache"))).exits(0);
    assert!(lab.names("ladder").len() == 4 && lab.games("ladder").len() > 6);
    assert!(lab.endings("ladder").iter().all(|ending| ending == "finished"));
}
