//! Fits the weights to labelled positions, by stochastic gradient descent on the squared error.

use std::array::from_fn;
use std::marker::PhantomData;

use crate::base::seed::SeededRng;
use crate::engine::cpu::{InstructionSet, with_cpu};
use crate::engine::eval::patterns::{PatternShape, WEIGHT_TABLE_PADDING, apply_symmetry};
use crate::engine::eval::size_constants::{Board8x8, SizeConstants};
use crate::engine::eval::{Node, UNITS_PER_DISC, Weights};
use crate::self_play::Sample;

/// The most that any board has.
const PHASE_COUNT: usize = Board8x8::PHASE_COUNT;
const PATTERNS: usize = Board8x8::LAYOUT.pattern_count;
/// The weights of this many positions are fetched from memory together.
const BATCH: usize = 8;
const EPOCHS: usize = 3;
const FIRST_RATE: f32 = 0.01;
/// Most fillings are rare, so a position teaches every phase: by this factor less for each step away.
const PHASE_SHARING: f32 = 0.85;
/// It also teaches the opposite about the same filling with the colours swapped, by this factor.
const COLOR_SHARING: f32 = 0.7;

/// Starts from zero, since rare fillings would keep the noise of earlier, cruder labels.
pub fn fit<G: SizeConstants>(samples: &mut [Sample], rng: &mut SeededRng) -> Weights<G> {
    let mut model = Model::new();
    model.descend(samples, rng);
    model.weights()
}

/// One weight in all phases, in discs.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Phases([f32; PHASE_COUNT]);

struct Model<G> {
    grid: PhantomData<G>,
    weights: Vec<Phases>,
    /// For each place in a phase, the index of its weight: mirror images share one.
    shared: Vec<u32>,
    /// How much a position of one phase teaches each phase.
    shares: [[f32; PHASE_COUNT]; PHASE_COUNT],
}

/// The indices of the weights that one position teaches.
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

impl<G: SizeConstants> Model<G> {
    fn new() -> Self {
        let mut shared: Vec<u32> = (0..Weights::<G>::WEIGHTS_PER_PHASE as u32).collect();
        let mut start = WEIGHT_TABLE_PADDING;
        for shape in G::SHAPES {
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
        for place in 0..Weights::<G>::WEIGHTS_PER_PHASE {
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

    #[inline(always)]
    fn learn(&mut self, cpu: impl InstructionSet, batch: &[Sample], rate: f32) {
        let mut lessons = [Lesson::EMPTY; BATCH];
        for (lesson, sample) in lessons.iter_mut().zip(batch) {
            *lesson = self.lesson(cpu, sample);
        }
        for (lesson, sample) in lessons.iter().zip(batch) {
            let Lesson { phase, patterns, swapped, mobility } = lesson;
            let [patterns, swapped] =
                [patterns, swapped].map(|all| &all[..G::LAYOUT.pattern_count]);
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

    #[inline(always)]
    fn lesson(&self, cpu: impl InstructionSet, sample: &Sample) -> Lesson {
        let node = Node::<G>::new(sample.board);
        let swapped = node.pass();
        let mobility =
            node.mobility_weight_indices(node.legal_moves(cpu), swapped.legal_moves(cpu));
        let mut lesson = Lesson {
            phase: node.phase(),
            mobility: mobility.map(|place| self.shared[place]),
            ..Lesson::EMPTY
        };
        for pattern in 0..G::LAYOUT.pattern_count {
            lesson.patterns[pattern] = self.shared[node.pattern_weight_index(pattern)];
            lesson.swapped[pattern] = self.shared[swapped.pattern_weight_index(pattern)];
            cpu.prefetch(&self.weights[lesson.patterns[pattern] as usize]);
            cpu.prefetch(&self.weights[lesson.swapped[pattern] as usize]);
        }
        lesson
    }

    #[inline(always)]
    fn nudge(&mut self, places: &[u32], steps: [f32; PHASE_COUNT]) {
        for &place in places {
            for (weight, step) in self.weights[place as usize].0.iter_mut().zip(steps) {
                *weight += step;
            }
        }
    }

    /// The weights as the engine takes them. They are never freed.
    fn weights(&self) -> Weights<G> {
        let rounded = (0..G::PHASE_COUNT).flat_map(|phase| {
            let discs = self.shared.iter().map(move |&place| self.weights[place as usize].0[phase]);
            discs.map(|discs| (discs * UNITS_PER_DISC as f32).round() as i8 as u8)
        });
        Weights::new(rounded.collect::<Vec<u8>>().leak())
    }
}

/// The ways in which a view of the board maps a shape onto itself, as orders of its squares.
fn mirrors(shape: &PatternShape, width: u8) -> impl Iterator<Item = Vec<usize>> {
    let place = |square: u8| shape.squares.iter().position(|&own| own == square);
    (0..8).filter_map(move |view| {
        shape.squares.iter().map(|&square| place(apply_symmetry(square, view, width))).collect()
    })
}

/// Prints the root mean square error in each phase.
pub fn print_errors<G: SizeConstants>(weights: Weights<G>, samples: &[Sample]) {
    let mut errors = [const { Vec::new() }; PHASE_COUNT];
    for sample in samples {
        let node = Node::<G>::new(sample.board);
        let estimate = with_cpu!(|cpu| weights.evaluate(cpu, &node)) as f32 / UNITS_PER_DISC as f32;
        errors[node.phase()].push(f64::from(estimate - sample.margin).powi(2));
    }
    let roots = errors.map(|squares| (squares.iter().sum::<f64>() / squares.len() as f64).sqrt());
    let roots = &roots[..G::PHASE_COUNT];
    println!("  error on {} held-out positions, last phase first: {roots:.2?}", samples.len());
}
