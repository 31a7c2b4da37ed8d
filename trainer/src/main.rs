//! Trains the weights of the engine's evaluation by self-play, without any outside games. See
//! `docs/engine.md`.

mod fit;
mod self_play;

// These modules are the referee's own source files. The trainer uses only a part of them.
#[path = "../../src/base"]
#[expect(dead_code)]
mod base {
    pub mod seed;
}
#[path = "../../src/engine"]
#[expect(dead_code, unused_macros, unused_imports)]
mod engine {
    pub mod board;
    pub mod cpu;
    pub mod endgame;
    pub mod eval;
    pub mod move_list;
    pub mod search;
}
#[path = "../../src/othello/mod.rs"]
#[expect(dead_code, unused_imports, clippy::wrong_self_convention)]
mod othello;

use std::time::Instant;

use anyhow::{Context, Result, bail};

use base::seed::SeededRng;
use engine::eval::EvaluationWeights;
use engine::eval::size_constants::{Board6x6, Board8x8, BoardSizeConstants};
use engine::search::table::TranspositionTable;
use self_play::{Generation, Sample};

const USAGE: &str = "give 6 or 8, the file to write, and optionally a file of weights to refine";
/// One game in this many is kept out of training, and is used to measure the evaluation's error.
const HELD_OUT: usize = 50;

/// The generations of self-play that train the first weights, starting from all zeroes. Each
/// generation plays with the weights that were fitted in the previous generation.
const BOOTSTRAP: [Generation; 6] = [
    Generation { games: 5_000, depth: 1, solved: 6, lambda: 1.0, keeps_earlier: false },
    Generation { games: 10_000, depth: 1, solved: 8, lambda: 0.9, keeps_earlier: false },
    Generation { games: 12_000, depth: 2, solved: 8, lambda: 0.85, keeps_earlier: false },
    Generation { games: 15_000, depth: 2, solved: 8, lambda: 0.8, keeps_earlier: false },
    Generation { games: 40_000, depth: 2, solved: 10, lambda: 0.7, keeps_earlier: false },
    Generation { games: 50_000, depth: 4, solved: 10, lambda: 0.7, keeps_earlier: false },
];

/// The generations of self-play that improve existing weights for the 8x8 board.
const REFINEMENT: [Generation; 3] = [
    Generation { games: 25_000, depth: 4, solved: 10, lambda: 0.85, keeps_earlier: false },
    Generation { games: 30_000, depth: 4, solved: 10, lambda: 0.8, keeps_earlier: false },
    Generation { games: 40_000, depth: 4, solved: 11, lambda: 0.75, keeps_earlier: true },
];

/// The generations of self-play that improve existing weights for the 6x6 board. Games on 6x6 are
/// short, so more of them are played, and more of each game is solved exactly.
const REFINEMENT_ON_SIX: [Generation; 3] = [
    Generation { games: 60_000, depth: 4, solved: 11, lambda: 0.85, keeps_earlier: false },
    Generation { games: 100_000, depth: 4, solved: 12, lambda: 0.8, keeps_earlier: false },
    Generation { games: 120_000, depth: 6, solved: 13, lambda: 0.75, keeps_earlier: true },
];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [size, files @ ..] if size == "6" => make::<Board6x6>(&REFINEMENT_ON_SIX, files),
        [size, files @ ..] if size == "8" => make::<Board8x8>(&REFINEMENT, files),
        _ => bail!("{USAGE}"),
    }
}

/// Trains the weights for the board size `G`. `files` names the file to write and, optionally, a
/// file of weights to start from. Without the second file, the `BOOTSTRAP` generations run before
/// those in `refinement`.
fn make<G: BoardSizeConstants>(refinement: &[Generation], files: &[String]) -> Result<()> {
    let length = G::PHASE_COUNT * EvaluationWeights::<G>::WEIGHTS_PER_PHASE;
    let (output, first) = match files {
        [output] => (
            output,
            train(&BOOTSTRAP, EvaluationWeights::<G>::new(vec![0; length].leak()), 1, output)?,
        ),
        [output, input] => {
            let bytes = std::fs::read(input).with_context(|| format!("cannot read {input}"))?;
            anyhow::ensure!(
                bytes.len() == length,
                "{input} is not a file of weights for {}",
                G::SIZE
            );
            (output, EvaluationWeights::new(bytes.leak()))
        }
        _ => bail!("{USAGE}"),
    };
    train(refinement, first, 2, output).map(drop)
}

/// Plays each generation's games and fits new weights to them, starting with `weights`. Writes the
/// weights to the file `output` after each generation, and returns the last weights.
fn train<G: BoardSizeConstants>(
    generations: &[Generation],
    mut weights: EvaluationWeights<G>,
    seed: u64,
    output: &str,
) -> Result<EvaluationWeights<G>> {
    let mut rng = SeededRng::new(seed);
    let mut samples: Vec<Sample> = Vec::new();
    for generation in generations {
        let began = Instant::now();
        if !generation.keeps_earlier {
            samples.clear();
        }
        let mut held_out = Vec::new();
        let mut table = TranspositionTable::new(12);
        for game in 0..generation.games {
            let kept_in = if game % HELD_OUT == 0 { &mut held_out } else { &mut samples };
            kept_in.extend(generation.play(weights, &mut table, &mut rng));
        }
        weights = fit::fit(&mut samples, &mut rng);
        std::fs::write(output, weights.bytes).with_context(|| format!("cannot write {output}"))?;
        println!("{generation:?}: {} positions, {:.0?}", samples.len(), began.elapsed());
        fit::print_errors(weights, &held_out);
    }
    Ok(weights)
}
