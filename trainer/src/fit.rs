//! Fits the evaluation's weights to labelled positions, by stochastic gradient descent on the
//! squared error.

use std::array::from_fn;
use std::marker::PhantomData;

use crate::base::seed::SeededRng;
use crate::engine::cpu::{InstructionSet, with_cpu};
use crate::engine::eval::patterns::{PatternShape, WEIGHT_TABLE_PADDING, apply_symmetry};
use crate::engine::eval::size_constants::{Board8x8, BoardSizeConstants};
use crate::engine::eval::{EVALUATION_UNITS_PER_DISC, EvaluationWeights, SearchNode};
use crate::self_play::Sample;

/// The largest number of game phases that any board size has. Each phase has its own weights.
const PHASE_COUNT: usize = Board8x8::PHASE_COUNT;
const PATTERNS: usize = Board8x8::PATTERN_LAYOUT.pattern_count;
/// The number of positions that are trained on as one batch, so that their weights can be fetched
/// from memory together.
const BATCH: usize = 8;
const EPOCHS: usize = 3;
const FIRST_RATE: f32 = 0.01;
/// The factor by which a position's update to the weights shrinks for each game phase away from the
/// position's own phase. Updates are shared between phases because most ways to fill a pattern are
/// rare.
const PHASE_SHARING: f32 = 0.85;
/// The factor by which a position's update is also applied, with the opposite sign, to the same
/// patterns with the colours swapped.
const COLOR_SHARING: f32 = 0.7;

/// Shuffles `samples`, and returns the weights that are fitted to them. The fit starts from zero,
/// because the weights of rare patterns would otherwise keep the noise of earlier, cruder labels.
pub fn fit<G: BoardSizeConstants>(
    samples: &mut [Sample],
    rng: &mut SeededRng,
) -> EvaluationWeights<G> {
    let mut model = Model::new();
    model.descend(samples, rng);
    model.weights()
}

/// The values of one weight in all phases of the game, in discs.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Phases([f32; PHASE_COUNT]);

/// The evaluation's weights while they are being trained, as floating-point numbers.
struct Model<G> {
    grid: PhantomData<G>,
    weights: Vec<Phases>,
    /// For each index among one phase's weights in the engine, the index in `weights` that is
    /// trained for it. Patterns that are mirror images of each other share one weight.
    shared: Vec<u32>,
    /// The factor `shares[from][to]` scales the update that a position in phase `from` makes to the
    /// weights of phase `to`.
    shares: [[f32; PHASE_COUNT]; PHASE_COUNT],
}

/// The game phase of one training position, and the indices of the weights that the position
/// updates. `swapped` is for the same patterns with the colours swapped.
struct Lesson {
    phase: usize,
    patterns: [u32; PATTERNS],
    swapped: [u32; PATTERNS],
    mobility: [u32; 2],
}

impl Lesson {
    const EMPTY: Lesson =
        Lesson { phase: 0, patterns: [0; PATTERNS], swapped: [0; PATTERNS], mobility: [0; 2] };
}

impl<G: BoardSizeConstants> Model<G> {
    /// Creates a model whose weights are all zero, and works out which patterns share a weight
    /// because they are mirror images.
    fn new() -> Self {
        let mut shared: Vec<u32> = (0..EvaluationWeights::<G>::WEIGHTS_PER_PHASE as u32).collect();
        let mut start = WEIGHT_TABLE_PADDING;
        for shape in G::PATTERN_SHAPES {
            for mirror in mirrors(shape, G::SIZE.width()) {
                for filling in 0..shape.configuration_count() {
                    let digit = |place: usize| filling / 3usize.pow(place as u32) % 3;
                    let image =
                        mirror.iter().rev().fold(0, |image, &place| 3 * image + digit(place));
                    shared[start + filling] = shared[start + filling].min((start + image) as u32);
                }
            }
            start += shape.configuration_count();
        }
        let mut count = 0;
        for place in 0..EvaluationWeights::<G>::WEIGHTS_PER_PHASE {
            let least_image = shared[place] as usize;
            shared[place] = if least_image == place { count } else { shared[least_image] };
            count += u32::from(least_image == place);
        }
        let share =
            |from: usize, to: usize| (0..from.abs_diff(to)).map(|_| PHASE_SHARING).product();
        let shares = from_fn(|from| from_fn(|to| share(from, to)));
        Model {
            grid: PhantomData,
            weights: vec![Phases::default(); count as usize],
            shared,
            shares,
        }
    }

    /// Trains on `samples` in random order `EPOCHS` times, with a learning rate that falls linearly
    /// towards zero.
    fn descend(&mut self, samples: &mut [Sample], rng: &mut SeededRng) {
        let steps = EPOCHS * samples.len().div_ceil(BATCH);
        let mut steps_left = steps;
        for _ in 0..EPOCHS {
            rng.shuffle(samples);
            for batch in samples.chunks(BATCH) {
                let rate = FIRST_RATE * steps_left as f32 / steps as f32;
                with_cpu!(|cpu| cpu.run_with_target_features(
                    #[inline(always)]
                    || self.learn(cpu, batch, rate)
                ));
                steps_left -= 1;
            }
        }
    }

    /// Takes one step of gradient descent for each position in `batch`, with the learning rate
    /// `rate`.
    #[inline(always)]
    fn learn(&mut self, cpu: impl InstructionSet, batch: &[Sample], rate: f32) {
        let mut lessons = [Lesson::EMPTY; BATCH];
        for (lesson, sample) in lessons.iter_mut().zip(batch) {
            *lesson = self.lesson(cpu, sample);
        }
        for (lesson, sample) in lessons.iter().zip(batch) {
            let Lesson { phase, patterns, swapped, mobility } = lesson;
            let [patterns, swapped] =
                [patterns, swapped].map(|all| &all[..G::PATTERN_LAYOUT.pattern_count]);
            let mut error = sample.margin;
            for &place in patterns.iter().chain(mobility) {
                error -= self.weights[place as usize].0[*phase];
            }
            let step = rate * error;
            let steps = self.shares[*phase].map(|share| share * step);
            self.nudge(patterns, steps);
            self.nudge(swapped, steps.map(|step| -COLOR_SHARING * step));
            for &place in mobility {
                self.weights[place as usize].0[*phase] += step;
            }
        }
    }

    /// Finds the weights that `sample` updates, and starts to load its pattern weights into the
    /// processor's cache.
    #[inline(always)]
    fn lesson(&self, cpu: impl InstructionSet, sample: &Sample) -> Lesson {
        let node = SearchNode::<G>::new(sample.board);
        let swapped = node.pass();
        let mobility =
            node.mobility_weight_indices(node.legal_moves(cpu), swapped.legal_moves(cpu));
        let mut lesson = Lesson {
            phase: node.game_phase_index(),
            mobility: mobility.map(|place| self.shared[place]),
            ..Lesson::EMPTY
        };
        for pattern in 0..G::PATTERN_LAYOUT.pattern_count {
            lesson.patterns[pattern] = self.shared[node.pattern_weight_index(pattern)];
            lesson.swapped[pattern] = self.shared[swapped.pattern_weight_index(pattern)];
            cpu.prefetch(&self.weights[lesson.patterns[pattern] as usize]);
            cpu.prefetch(&self.weights[lesson.swapped[pattern] as usize]);
        }
        lesson
    }

    /// Adds `steps`, which has an amount for each phase, to each weight whose index is in `places`.
    #[inline(always)]
    fn nudge(&mut self, places: &[u32], steps: [f32; PHASE_COUNT]) {
        for &place in places {
            for (weight, step) in self.weights[place as usize].0.iter_mut().zip(steps) {
                *weight += step;
            }
        }
    }

    /// Returns the weights rounded to signed bytes, in the layout that the engine reads. The memory
    /// is never freed.
    fn weights(&self) -> EvaluationWeights<G> {
        let rounded = (0..G::PHASE_COUNT).flat_map(|phase| {
            let discs = self.shared.iter().map(move |&place| self.weights[place as usize].0[phase]);
            discs.map(|discs| (discs * EVALUATION_UNITS_PER_DISC as f32).round() as i8 as u8)
        });
        EvaluationWeights::new(rounded.collect::<Vec<u8>>().leak())
    }
}

/// Returns each rotation or reflection of the board that maps `shape` onto itself, as a permutation
/// of the shape's squares.
fn mirrors(shape: &PatternShape, width: u8) -> impl Iterator<Item = Vec<usize>> {
    let place = |square: u8| shape.squares.iter().position(|&own| own == square);
    (0..8).filter_map(move |view| {
        shape.squares.iter().map(|&square| place(apply_symmetry(square, view, width))).collect()
    })
}

/// Prints the root mean square error of the evaluation on `samples`, for each phase of the game.
pub fn print_errors<G: BoardSizeConstants>(weights: EvaluationWeights<G>, samples: &[Sample]) {
    let mut errors = [const { Vec::new() }; PHASE_COUNT];
    for sample in samples {
        let node = SearchNode::<G>::new(sample.board);
        let estimate =
            with_cpu!(|cpu| weights.evaluate(cpu, &node)) as f32 / EVALUATION_UNITS_PER_DISC as f32;
        errors[node.game_phase_index()].push(f64::from(estimate - sample.margin).powi(2));
    }
    let roots = errors.map(|squares| (squares.iter().sum::<f64>() / squares.len() as f64).sqrt());
    let roots = &roots[..G::PHASE_COUNT];
    println!("  error on {} held-out positions, last phase first: {roots:.2?}", samples.len());
}
