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
    lab.run("class/ann.py greedy").refuses("fractions.py in the bot's folder seems to hide");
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
    lab.run("resume run --rounds 3").refuses("helper.py (used by mine)");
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

#[test]
#[ignore = "needs a JDK"]
fn java_plays_under_any_file_name_and_beside_its_tests() {
    let lab = Lab::new();
    let starter = lab.read(&format!("{PROJECT}/bots/starter.java"));
    let bot =
        starter.replace("\nclass Bot {", "\npublic class MyBot {\nint depth = lib.Tuning.DEPTH;");
    lab.write("ann/MyBot-1.java", &bot);
    lab.write(
        "ann/lib/Tuning.java",
        "package lib; public class Tuning { public static int DEPTH; }",
    );
    lab.write("ann/BotTest.java", "import org.junit.Test; class BotTest {}");
    lab.write("ann/bot.toml", "command = 'MyBot-1.java'");
    lab.ok("named=ann/MyBot-1.java ann --size 4 --rounds 1 --seed 1 --move-time 1min --out run");
    lab.expect_no_forfeit("run", 2);
    lab.write("ann/lib/Tuning.java", "package lib; public class Tuning {}");
    lab.run("ann/MyBot-1.java random").refuses("cannot find symbol");
}

#[test]
#[ignore = "needs Node.js and C and C++ compilers"]
fn codingame_bots_get_the_sites_conditions() {
    let lab = Lab::new();
    lab.write(
        "globals.js",
        "readline(); const size = +readline();
         while (true) {
             const lines = (count) => Array.from({ length: count }, () => readline());
             printErr(lines(size)); print(lines(+readline())[0]);
         }",
    );
    let unflushed = r#"#include <stdio.h>
        int main(void) {
            char word[16];
            typeof(0) size, count;
            if (scanf("%*d %d", &size) != 1) return 1;
            for (;;) {
                for (count = size; count > 0; count--) scanf("%s", word);
                if (scanf("%d", &count) != 1) return 0;
                while (count--) scanf("%s", word);
                printf("%s\n", word);
            }
        }"#;
    lab.write("unflushed.c", unflushed);
    lab.write("gnu.cpp", unflushed);
    lab.ok("codingame:globals.js codingame:unflushed.c codingame:gnu.cpp --size 4 --rounds 1 --seed 1 --move-time 20s --out run");
    lab.expect_no_forfeit("run", 6);
}

#[test]
#[cfg_attr(windows, ignore = "needs rustc, which Wine lacks")]
fn a_rust_file_that_uses_crates_is_told_how_to_build() {
    let lab = Lab::new();
    lab.write("dice.rs", "use rand::Rng;\nfn main() {}");
    lab.run("codingame:dice.rs random")
        .refuses("cargo add rand@0.8")
        .notes("codingame:bot/target/release/bot");
}

/// Plays the first legal move, found from the board that a course gives it.
const RULES: &str = "
def legal(disc_at, own, other):
    for row in range(8):
        for column in range(8):
            for down, right in [(d, r) for d in (-1, 0, 1) for r in (-1, 0, 1) if d or r]:
                far = 1
                while disc_at(row + far * down, column + far * right) == other:
                    far += 1
                end = disc_at(row + far * down, column + far * right)
                if far > 1 and end == own and disc_at(row, column) not in (own, other):
                    return row, column
";

/// Each of `bots` must play as `misfit first` does.
fn expect_first_moves(lab: &Lab, bots: &[&str]) {
    let play = |bot: &str, out: &str| {
        lab.ok(&format!(
            "a={bot} random --rounds 1 --seed 1 --move-time 4s --time-margin 1min --out {out}"
        ));
        lab.expect_no_forfeit(out, 2);
        column(&lab.games(out), "moves")
    };
    let expected = play("'./misfit first'", "expected");
    for (number, bot) in bots.iter().enumerate() {
        assert_eq!(play(bot, &number.to_string()), expected, "{bot}");
    }
}

#[test]
#[ignore = "needs Python"]
fn tjhsst_strategies_play_their_last_stored_move() {
    let lab = Lab::with_fixtures();
    let plain = "
import time
print('loading')
class Strategy:
    def best_strategy(self, board, player, best_move, still_running):
        print('{\"move\":\"a1\"}', flush=True)
        at = lambda row, column: board[row * 8 + column] if 0 <= min(row, column) <= max(row, column) < 8 else '?'
        row, column = legal(at, player, 'xo'[player == 'x'])
        best_move.value = row * 8 + column
        while board.count('.') == 40:
            time.sleep(1)
";
    let bordered = "
class Strategy:
    logging = uses_10x10_board = uses_10x10_moves = True
    def best_strategy(self, board, player, best_move, still_running, time_limit):
        assert time_limit == 4 and len(board) == 100
        row, column = legal(lambda row, column: board[11 + row * 10 + column], player, 'xo'[player == 'x'])
        best_move.value = 11 + row * 10 + column
";
    lab.write("plain.py", [RULES, plain].concat());
    lab.write("bordered.py", [RULES, bordered].concat());
    expect_first_moves(&lab, &["tjhsst:plain.py", "tjhsst:bordered.py"]);
    lab.write("empty.py", "");
    lab.run("tjhsst:empty.py random").refuses("has no class Strategy");
    lab.run("tjhsst:absent.py random").refuses("takes a file or a folder");
}

#[test]
#[ignore = "needs Python with NumPy"]
fn sustech_players_play_their_last_candidate() {
    let lab = Lab::with_fixtures();
    let player = "
import time
class AI:
    def __init__(self, chessboard_size, color, time_out):
        self.color = color
        self.candidate_list = []
    def go(self, chessboard):
        print(chessboard)
        at = lambda row, column: chessboard[row, column] if 0 <= min(row, column) <= max(row, column) < 8 else 0
        self.candidate_list += [(9, 9), legal(at, self.color, -self.color)]
        while (chessboard == 0).sum() == 40:
            try:
                time.sleep(1000)
            except Exception:
                pass
";
    lab.write("player.py", [RULES, player].concat());
    expect_first_moves(&lab, &["sustech:player.py"]);
}
