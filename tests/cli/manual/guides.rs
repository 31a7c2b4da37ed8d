//! Each guide is followed from start to end in an empty folder, as its reader would follow it.

use super::commands::{commands, is_synopsis, run};
use crate::lab::{Lab, PROJECT, column, expect_in, number};

pub const GUIDES: [&str; 4] = [FIRST_BOT, NETWORK, ENGINE, CLASS];
const FIRST_BOT: &str = "docs/first-bot.md";
const NETWORK: &str = "docs/networks.md";
const ENGINE: &str = "docs/engine-testing.md";
const CLASS: &str = "docs/class.md";

/// The output that a guide shows for a command, and the output that the command really gave.
struct Sample {
    shown: String,
    printed: String,
}

/// Saves the guide's files, makes its edits and runs its commands, in the order of the page.
/// Each command runs after `setup`, which is empty or ends in a semicolon.
fn follow(lab: &Lab, guide: &str, setup: &str) -> Vec<Sample> {
    let page = std::fs::read_to_string(format!("{PROJECT}/{guide}")).unwrap();
    let run_all = |text: &str| -> String {
        let whole = commands(text).into_iter().filter(|command| !is_synopsis(command));
        whole.map(|command| run(lab, setup, &command)).collect()
    };
    let (mut samples, mut printed) = (Vec::new(), String::new());
    for step in Vec::from_iter(page.split("```")).chunks(2) {
        let prose = step[0];
        let spans = Vec::from_iter(prose.split('`'));
        for sentence in spans.windows(5) {
            if let [file, ", change ", old, " to ", new] = sentence {
                lab.write(file, lab.read(file).replace(old, new));
            }
        }
        run_all(prose);
        let Some(block) = step.get(1) else { break };
        let (language, content) = block.split_once('\n').unwrap();
        match (language, &spans[..]) {
            ("sh", _) => printed = run_all(&format!("```{block}```")),
            ("text", _) => samples.push(Sample { shown: content.into(), printed: printed.clone() }),
            (_, [.., before, file, _]) if before.ends_with(" as ") => lab.write(file, content),
            _ => panic!("{guide} does not say where to save this:\n{content}"),
        }
    }
    samples
}

/// Checks the last line of each sample. Earlier lines may hold times, which differ between runs.
fn expect_the_output_shown(samples: &[Sample]) {
    assert!(!samples.is_empty());
    for sample in samples {
        expect_in(&sample.printed, sample.shown.lines().last().unwrap());
    }
}

#[test]
#[ignore = "needs Python"]
fn the_guide_to_a_first_bot_prints_what_it_shows() {
    expect_the_output_shown(&follow(&Lab::new(), FIRST_BOT, ""));
}

#[test]
#[ignore = "needs Python and bubblewrap"]
fn the_guide_for_a_class_prints_what_it_shows() {
    let lab = Lab::new();
    expect_the_output_shown(&follow(&lab, CLASS, ""));
    assert_eq!(column(&lab.table("marks/marks.csv"), "points"), ["90", "56.83", "0"]);
}

#[test]
#[ignore = "needs a C++ compiler and git"]
fn the_engine_guide_passes_a_change_and_rates_two_versions() {
    let lab = Lab::new();
    let author = "export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.invalid};";
    let samples = follow(&lab, ENGINE, author);
    expect_in(&samples[1].printed, "The change passes");
    expect_in(&samples[2].printed, "engine made only perfect moves in positions with up to 5");
    assert_eq!(lab.table("ladder/standings.csv").len(), 3);
}

/// Gives the shell line after which `python` has PyTorch and the package `othello_referee`.
fn with_pytorch_and_package(lab: &Lab) -> String {
    let programs = std::env::var("REFEREE_TEST_PYTORCH").unwrap();
    // The package finds its program in the list of files that pip writes when it installs.
    lab.write("site/othello_referee-0.dist-info/METADATA", "Name: othello-referee\nVersion: 0\n");
    lab.write("site/othello_referee-0.dist-info/RECORD", env!("CARGO_BIN_EXE_referee"));
    let packages = format!("{PROJECT}/python:{}", lab.path("site").display());
    format!("export PATH='{programs}':$PATH PYTHONPATH='{packages}';")
}

#[test]
#[ignore = "needs a Python with PyTorch, in the folder named by REFEREE_TEST_PYTORCH"]
fn a_torchscript_model_plays_with_the_weights_that_the_script_has_loaded() {
    let lab = Lab::new();
    lab.write(
        "agent.py",
        "import torch
def model(place):
    layer = torch.nn.Linear(1, 1)
    layer.load_state_dict({'weight': torch.zeros(1, 1), 'bias': torch.tensor([float(place)])})
    return torch.jit.trace(layer, torch.zeros(1))
net = model(0)
def choose(legal_moves: list[str]):
    return legal_moves[int(net(torch.zeros(1))) + net.shift[1]]
",
    );
    lab.write(
        "script.py",
        "import agent, othello_referee as referee
def last(legal_moves: list[str]):
    return legal_moves[-1]
agent.net = agent.model(-2)
agent.net.shift = [None, 1]
for bot, out in [(agent.choose, 'sent'), (last, 'expected')]:
    referee.play(bot, 'greedy', rounds=2, size=4, seed=1, move_time='1min', out=out)
",
    );
    lab.shell(&format!("{} python script.py", with_pytorch_and_package(&lab))).exits(0);
    assert_eq!(column(&lab.games("sent"), "moves"), column(&lab.games("expected"), "moves"));
}

#[test]
#[ignore = "needs a Python with PyTorch, in the folder named by REFEREE_TEST_PYTORCH"]
fn the_network_guide_trains_a_network_and_draws_a_rising_curve() {
    let lab = Lab::new();
    let setup = with_pytorch_and_package(&lab);
    follow(&lab, NETWORK, &setup);
    let standings = lab.table("curve/standings.csv");
    let elo_of = |label| number(standings.iter().find(|it| it["label"] == label).unwrap(), "elo");
    assert!(elo_of("step_1000") > elo_of("step_0") + 100.0, "{standings:?}");
    lab.shell(&format!("{setup} python update.py")).exits(0).prints("checkpoints/step_");
}
