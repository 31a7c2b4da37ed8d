//! The starters and samples, on their real toolchains.

use crate::lab::{Lab, Outcome, PROJECT, code_block, column, expect_in};

#[test]
#[ignore = "needs Python, Node.js, C and C++ compilers and a JDK"]
fn every_starter_passes_check_and_plays_on_every_size() {
    let lab = Lab::new();
    for extension in ["py", "js", "c", "cpp", "rs", "java", "sh"] {
        lab.ok(&format!("new 'my-bot.{extension}'"));
        lab.ok(&format!("check 'my-bot.{extension}' --move-time 10s")).prints("ok    reproducible");
    }
    for size in [4, 6, 8] {
        lab.ok(&format!(
            "--size {size} --rounds 2 --seed 1 --tc 60+1 --memory 256MiB --out {size}"
        ));
        lab.expect_no_forfeit(&size.to_string(), 2 * 36 * 2);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_python_samples_play_the_built_ins_games() {
    let lab = Lab::new();
    lab.ok(&format!("random={PROJECT}/bots/random_bot.py greedy={PROJECT}/bots/greedy_bot.py --rounds 20 --seed 1 --out python"));
    lab.ok("--rounds 20 --seed 1 --out built-in");
    assert_eq!(lab.games("python"), lab.games("built-in"));
    let shadowing = "import os, sys; assert not {n.split('.')[0] for n in os.listdir(sys.argv[1])} & sys.stdlib_module_names";
    Outcome::of(lab.program("python3").args(["-c", shadowing, &format!("{PROJECT}/bots")]))
        .exits(0);
}

#[test]
#[ignore = "needs Python"]
fn the_manuals_bots_play_on_every_size_also_unflushed_or_after_a_slow_start() {
    let lab = Lab::new();
    lab.write("readme.py", code_block("README.md", "python", "import"));
    lab.write("protocol.py", code_block("docs/protocol.md", "python", "import"));
    assert_eq!(lab.lines("readme.py").len(), 5);
    lab.write("unflushed.py", lab.read("readme.py").replace(", flush=True", ""));
    lab.write(
        "slow.py",
        format!("import time\nprint('Loading')\ntime.sleep(2)\n{}", lab.read("protocol.py")),
    );
    for size in [4, 6, 8] {
        let mut command = lab.command(&format!("readme.py protocol.py 'python3 unflushed.py' slow.py --size {size} --rounds 2 --seed 1 --out {size}"));
        Outcome::of(command.env_remove("PYTHONUNBUFFERED")).exits(0);
        lab.expect_no_forfeit(&size.to_string(), 24);
    }
}

#[test]
#[ignore = "needs Python and a JDK"]
fn loose_files_do_not_meet_each_other_and_may_be_renamed() {
    let lab = Lab::new();
    let importer = format!(
        "import fractions\nfractions.Fraction(1)\n{}",
        lab.read(&format!("{PROJECT}/bots/random_bot.py"))
    );
    lab.write("class/fractions.py", &importer);
    lab.write("class/ann.py", &importer);
    let public_class = lab
        .read(&format!("{PROJECT}/bots/starter.java"))
        .replace("\nclass Bot", "\npublic final class Bot");
    lab.write("class/bo_late_123.java", format!("package week.one;\n{public_class}"));
    lab.ok("class --size 4 --rounds 1 --seed 1 --out run");
    lab.expect_no_forfeit("run", 6);
    lab.run("class/ann.py greedy").refuses("fractions.py in its folder seems to hide");
}

#[test]
#[ignore = "needs a JDK"]
fn java_saved_with_a_byte_order_mark_is_told_so() {
    let lab = Lab::new();
    lab.write(
        "mine.java",
        format!("\u{feff}{}", lab.read(&format!("{PROJECT}/bots/starter.java"))),
    );
    lab.run("mine.java random").refuses("saved as UTF-8 without a byte-order mark");
}

#[test]
#[ignore = "needs Python with its venv module"]
fn the_active_virtualenv_is_used_also_on_resume_and_an_edited_import_is_noticed() {
    let lab = Lab::new();
    lab.shell(
        "python3 -m venv --without-pip env && touch $(echo env/lib/*/site-packages)/only_here.py",
    )
    .exits(0);
    lab.write(
        "mine.py",
        format!("import only_here, helper\n{}", code_block("README.md", "python", "import")),
    );
    lab.write("helper.py", "");
    Outcome::of(
        lab.command("mine.py random --size 4 --rounds 1 --seed 1 --out run")
            .env("VIRTUAL_ENV", lab.path("env")),
    )
    .exits(0);
    lab.ok("resume run --rounds 2");
    lab.write("helper.py", "DEPTH = 2");
    lab.run("resume run --rounds 3").refuses("helper.py (of mine)");
}

#[test]
#[ignore = "needs a C compiler"]
fn a_c_bot_of_several_files_is_built_and_a_compile_error_is_shown() {
    let lab = Lab::new();
    lab.copy_bot("starter.c", "class/ann/main.c");
    lab.write(
        "class/ann/main.c",
        format!(
            "#include \"eval.h\"\nint use(void) {{ return eval(); }}\n{}",
            lab.read("class/ann/main.c")
        ),
    );
    lab.write("class/ann/eval.h", "int eval(void);");
    lab.write("class/ann/eval.c", "int eval(void) { return\n#include \"weight.inc\"\n; }");
    lab.write("class/ann/weight.inc", "1");
    lab.write("class/ann/tests.c", "int main (void) { return 0; }");
    lab.write("class/bo.c", "int main(void) { return oops; }");
    lab.run("class").refuses("1 bot could not start").notes("bo.c does not compile").notes("oops");
    lab.write("class/ann/weight.inc", "2");
    lab.ok("check class/ann").notes("Building ann");
}

#[test]
#[ignore = "needs Node.js and a JDK"]
fn the_memory_limit_catches_node_and_java_hogs() {
    let lab = Lab::new();
    let starter = |extension: &str| lab.read(&format!("{PROJECT}/bots/starter.{extension}"));
    lab.write("node.js", starter("js").replace("  return request", "  for (const kept = []; request.game > 0; ) kept.push(Buffer.alloc(1e6, 1));\n  return request"));
    let hoard = "for (var kept = new java.util.ArrayList<byte[]>(); player == 2; ) kept.add(new byte[1000000]);\nreturn legalMoves";
    lab.write("jvm.java", starter("java").replace("return legalMoves", hoard));
    lab.ok(
        "random node.js jvm.java --gauntlet --rounds 1 --seed 1 --memory 200MiB --move-time 1min --out run",
    );
    let games = lab.games("run");
    assert_eq!(column(&games, "ending"), ["memory", "memory", "memory", "finished"]);
    expect_in(&games[0]["detail"], "over the --memory limit");
}
