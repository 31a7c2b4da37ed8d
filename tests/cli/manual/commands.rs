//! Every command in the README and the reference pages is run as it is written, among the files that it speaks of.

use std::process::Stdio;

use super::guides::GUIDES;
use super::pages;
use crate::downloads::zip_of;
use crate::lab::{Lab, Outcome, Running, Signal, code_block, expect_in};

/// Commands that need a registry, a cluster or the right to change the system, and what runs them.
const ELSEWHERE: [(&str, &str); 9] = [
    ("cargo test", ".ci/run"),
    ("cargo install", "by hand"),
    ("cargo run --release --manifest-path trainer/", "by hand"),
    ("cargo bench", "by hand"),
    ("packaging/release.sh", "by hand"),
    ("sudo ", "nothing, as the page says"),
    ("sh slurm.sh", "cluster.rs"),
    ("parallel ", "cluster.rs"),
    ("referee merge --out merged shard-*", "cluster.rs"),
];

/// The lines of a page's shell blocks, and the referee's commands in its text.
pub fn commands(page: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (index, part) in page.replace("\\\n", "").split("```").enumerate() {
        if index % 2 == 0 {
            let spans = part.split('`').skip(1).step_by(2);
            let is_command =
                |span: &&str| span.starts_with("referee ") || span.contains("(referee ");
            found.extend(spans.filter(is_command).map(str::to_owned));
        } else if let Some(block) = part.strip_prefix("sh\n") {
            let lines = block.lines().filter_map(|line| line.split(" # ").next());
            found
                .extend(lines.filter(|line| !line.starts_with('#')).map(|line| line.trim().into()));
        }
    }
    found
}

/// It has a blank for the reader to fill, as in `referee report RUN`, or only names a subcommand.
pub fn is_synopsis(command: &str) -> bool {
    let words = Vec::from_iter(command.split(' ').skip(1));
    let is_blank = |word: &&str| {
        word.contains(['[', ']']) || word.ends_with("...") || word.chars().all(char::is_uppercase)
    };
    let needs_more = [
        "analyze", "bench", "check", "export", "grade", "league", "rate", "report", "solve", "tune",
    ];
    let has_nothing_more = || words[1..].iter().all(|word| word.starts_with("--"));
    command.starts_with("referee ")
        && (words.iter().any(is_blank) || needs_more.contains(&words[0]) && has_nothing_more())
}

fn expect_help_to_have_its_flags(lab: &Lab, synopsis: &str) {
    let subcommand = synopsis.split(' ').nth(1).filter(|word| word.chars().all(char::is_lowercase));
    let usage = format!("referee {}", subcommand.unwrap_or_default());
    let help = lab.shell(&format!("{usage} --help")).exits(0).prints(&usage).stdout;
    let words = synopsis.split(|letter: char| !letter.is_alphabetic() && letter != '-');
    words.filter(|word| word.starts_with("--")).for_each(|flag| expect_in(&help, flag));
}

/// The folder of a reader who has everything that the manual mentions.
fn readers_folder() -> Lab {
    let lab = Lab::with_fixtures();
    lab.write("mine.py", code_block("README.md", "python", "import"));
    lab.copy_bot("greedy_bot.py", "new.py");
    lab.copy_bot("random_bot.py", "old.py");
    lab.copy_bot("starter.py", "driver.py");
    lab.copy_bot("starter.py", "class/ann.py");
    lab.copy_bot("starter.c", "class/bo/main.c");
    let [ann, bo] = ["class/ann.py", "class/bo/main.c"].map(|file| lab.read(file));
    let download = zip_of(&[("ann_1_11_bot.py", ann.as_bytes()), ("bo_2_12_bot.c", bo.as_bytes())]);
    lab.write("submissions.zip", &download);
    lab.write("class.zip", &download);
    lab.write(
        "strategy.py",
        r#"class Strategy:
    uses_10x10_board = uses_10x10_moves = True
    def best_strategy(self, board, player, best_move, still_running):
        def flanks(square, step):
            run = "".join(board[square + step :: step])
            other = "xo".replace(player, "")
            return run[0] == other and run.lstrip(other)[0] == player
        steps = [-11, -10, -9, -1, 1, 9, 10, 11]
        best_move.value = next(i for i in range(100) if board[i] == "." and any(flanks(i, s) for s in steps))
"#,
    );
    lab.write(
        "arena.py",
        "input(); size = int(input())\nwhile True:\n    rows = [input() for _ in range(size)]\n    print([input() for _ in range(int(input()))][0])\n",
    );
    let function = code_block("README.md", "python", "def");
    lab.write("agent.py", &function);
    lab.write("ai.py", "class MyAI:\n    def place(self, legal_moves: list[str]):\n        return legal_moves[0]\n");
    lab.write(
        "search.py",
        "def select_move(legal_moves: list[str], limit):\n    return legal_moves[:limit][-1]\n",
    );
    lab.write(
        "functions.zip",
        zip_of(&[("ann_1_11_bot.py", function.replace("choose_move", "place").as_bytes())]),
    );
    lab.write("batched.py", code_block("docs/batches.md", "python", "def"));
    lab.write("arrays.py", code_block("docs/batches.md", "python", "import"));
    lab.copy_bot("random_bot.py", "net.py");
    ["1", "2"].iter().for_each(|step| lab.write(&format!("checkpoints/step_{step}.pt"), step));
    lab.write("problems.obf", "XO-------------- X;\n");
    let mut wthor = vec![0; 16 + 68];
    wthor[4] = 1;
    wthor[24..37].copy_from_slice(&[56, 64, 33, 34, 43, 46, 66, 36, 65, 75, 74, 67, 86]);
    lab.write("WTH_2025.wtb", wthor);

    lab.copy_bot("starter.c", "mine.c");
    lab.copy_bot("starter.c", "engine/main.c");
    let config =
        "[[bot]]\nname = 'engine'\ndir = 'engine'\nbuild = 'cc main.c'\ncommand = './a.out'\n";
    lab.write("referee.toml", config);
    let git =
        "git init -q && git config user.name test && git config user.email test@example.invalid";
    lab.shell(&format!("{git} && git add mine.c engine && git commit -qm first && git tag v2.1"))
        .exits(0);
    lab.shell("cc -O2 -o bot mine.c").exits(0);
    // The change under test: it takes a corner when it can.
    let start = "static Move choose_move(const Request *request) {";
    let corners = "for (int i = 0; i < request->move_count; i++) {
        Move move = request->legal_moves[i];
        if (move.row % 7 == 0 && move.column % 7 == 0) return move; }";
    lab.write("mine.c", lab.read("mine.c").replace(start, &format!("{start}{corners}")));
    lab.ok("random greedy --rounds 5");
    lab
}

/// Runs a command after the shell code in `setup`, and returns what the command printed.
pub fn run(lab: &Lab, setup: &str, command: &str) -> String {
    println!("{command}");
    // A port of its own keeps it out of other programs' way.
    let command = command
        .replace("cargo run --release --", "referee")
        .replace("ssh -L 9000:localhost:8000 server ", "")
        .replace("--port 8000", "--port 0");
    if let Some(arguments) = command.strip_prefix("referee new ") {
        let _ = std::fs::remove_file(lab.path(arguments.split(' ').next().unwrap()));
    }
    let serves_a_page = command.contains("--web");
    let mut shell = lab.program("bash");
    shell.args(["-c", &format!("{setup} {}{command}", if serves_a_page { "exec " } else { "" })]);
    let outcome = if serves_a_page {
        let mut server = Running(shell.spawn().ok());
        server.read_past("http://127.0.0.1:");
        let outcome = server.stop_with(Signal::INT);
        assert!(matches!(outcome.code, Some(0 | 130)), "{command}");
        outcome
    } else if command.starts_with("referee play") {
        lab.run_typing(&command["referee".len()..], "black\nhint\na1\n").exits(0).prints("illegal")
    } else {
        let outcome = Outcome::of(shell.stdin(Stdio::null()));
        assert_eq!(outcome.code, Some(0), "{command}\n{}\n{}", outcome.stdout, outcome.stderr);
        assert!(!outcome.stdout.contains("Forfeits"), "{command}\n{}", outcome.stdout);
        outcome
    };
    outcome.stderr + &outcome.stdout
}

#[test]
#[ignore = "needs Python, a C compiler, git, bubblewrap and GRhino"]
fn every_command_of_the_manual_works() {
    let mut unused = Vec::from(ELSEWHERE.map(|(start, _)| start));
    let mut commands_run = 0;
    for (path, page) in pages() {
        if GUIDES.iter().any(|guide| path.ends_with(guide)) {
            continue;
        }
        let lab = std::cell::LazyCell::new(readers_folder);
        for command in commands(&page) {
            if ELSEWHERE.iter().any(|(start, _)| command.starts_with(start)) {
                unused.retain(|start| !command.starts_with(start));
            } else if is_synopsis(&command) {
                expect_help_to_have_its_flags(&Lab::new(), &command);
            } else {
                run(&lab, "", &command);
                commands_run += 1;
            }
        }
    }
    assert_eq!(unused, [""; 0]);
    assert!(commands_run > 50, "only {commands_run} were found");
}
