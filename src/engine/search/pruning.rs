//! Multi-ProbCut (Buro, 1997): a shallow search that is far outside the window stands in for a deep one.

use super::Search;
use crate::engine::cpu::Cpu;
use crate::engine::eval::Node;

/// The depth that predicts `depth`. It has the same parity, since values swing with who moved last.
fn shallow_depth(depth: u32) -> u32 {
    depth / 4 * 2 + depth % 2
}

/// How far a deep search seldom strays from one of depth `shallow`, in eighths of a disc.
fn spread(shallow: u32, empties: u32) -> i32 {
    let by_phase = (72 - empties as i32).min(48);
    by_phase * crate::engine::tune(0, 10) / (10 + shallow as i32)
}

impl<C: Cpu> Search<'_, C> {
    /// A bound to return, if a search of `depth` would very likely reach `target`, or very likely not.
    #[inline(always)]
    pub(super) fn predict(&mut self, node: &Node, depth: u32, target: i32) -> Option<i32> {
        let shallow = shallow_depth(depth);
        let empties = node.empties();
        let spread = spread(shallow, empties)
            * if depth >= empties { crate::engine::tune(1, 12) } else { 8 }
            / 8;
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
