//! Implements Multi-ProbCut pruning (Buro, 1997): a deep search is skipped if a shallow search
//! gives a value far outside the alpha-beta window.

use super::Search;
use crate::engine::cpu::InstructionSet;
use crate::engine::eval::SearchNode;
use crate::engine::eval::size_constants::BoardSizeConstants;

/// Returns the depth of the shallow search that predicts a search of `depth`. Both depths are even
/// or both are odd, because values depend on which side moved last.
fn probcut_shallow_depth(depth: u32) -> u32 {
    depth / 4 * 2 + depth % 2
}

/// Returns the ProbCut margin, in eighths of a disc: a search of `depth` seldom differs by more
/// than this from the shallow search that predicts it. The margin grows as the board fills, and is
/// greater for a search that reaches the end of the game.
fn probcut_margin(depth: u32, empties: u32) -> i32 {
    let by_phase = (72 - empties as i32).min(48);
    let spread = by_phase * 10 / (10 + probcut_shallow_depth(depth) as i32);
    if depth >= empties { spread * 3 / 2 } else { spread }
}

impl<C: InstructionSet, G: BoardSizeConstants> Search<'_, C, G> {
    /// Tries to prune `node` with a shallow search. Returns `target` if a search of `depth` would
    /// very likely reach `target`, `target - 1` if it very likely would not, and `None` if the deep
    /// search is needed.
    #[inline(always)]
    pub(super) fn try_probcut(
        &mut self,
        node: &SearchNode<G>,
        depth: u32,
        target: i32,
    ) -> Option<i32> {
        let shallow = probcut_shallow_depth(depth);
        let spread = probcut_margin(depth, node.empties());
        let estimate = self.evaluate(node);
        if estimate >= target {
            let high = target + spread;
            let value = if shallow == 0 {
                estimate
            } else {
                self.alpha_beta(node, shallow, high - 1, high)
            };
            (value >= high).then_some(target)
        } else {
            let low = target - spread;
            let value =
                if shallow == 0 { estimate } else { self.alpha_beta(node, shallow, low - 1, low) };
            (value < low).then_some(target - 1)
        }
    }
}
