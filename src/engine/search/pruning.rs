//! Multi-ProbCut (Buro, 1997): a shallow search that is far outside the window stands in for a deep one.

use super::Search;
use crate::engine::cpu::Cpu;
use crate::engine::eval::Node;
use crate::engine::eval::grid::Grid;

/// The depth that predicts `depth`. It has the same parity, since values swing with who moved last.
fn shallow_depth(depth: u32) -> u32 {
    depth / 4 * 2 + depth % 2
}

/// How far a search of `depth` seldom strays from its prediction, in eighths of a disc. That grows
/// as the board fills, and is greater for a search that reaches the end.
fn spread(depth: u32, empties: u32) -> i32 {
    let by_phase = (72 - empties as i32).min(48);
    let spread = by_phase * 10 / (10 + shallow_depth(depth) as i32);
    if depth >= empties { spread * 3 / 2 } else { spread }
}

impl<C: Cpu, G: Grid> Search<'_, C, G> {
    /// A bound to return, if a search of `depth` would very likely reach `target`, or very likely not.
    #[inline(always)]
    pub(super) fn predict(&mut self, node: &Node<G>, depth: u32, target: i32) -> Option<i32> {
        let shallow = shallow_depth(depth);
        let spread = spread(depth, node.empties());
        let estimate = self.evaluate(node);
        if estimate >= target {
            let high = target + spread;
            let value =
                if shallow == 0 { estimate } else { self.value(node, shallow, high - 1, high) };
            (value >= high).then_some(target)
        } else {
            let low = target - spread;
            let value =
                if shallow == 0 { estimate } else { self.value(node, shallow, low - 1, low) };
            (value < low).then_some(target - 1)
        }
    }
}
