//! Classifies a bot's mistakes into kinds that its author can fix, such as giving up corners.

use std::fmt;

use crate::othello::{Position, Square};

/// A mistake counts as flipping too many discs if it flips at least this many more than the best
/// move does.
const MIN_EXTRA_FLIPS_OF_GREEDY_MOVE: usize = 2;

/// A common kind of mistake in Othello.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MistakeKind {
    GivesUpCorners,
    MissesCorners,
    PlaysBesideCorners,
    FlipsTooMany,
}

impl MistakeKind {
    pub const ALL: [MistakeKind; 4] = [
        MistakeKind::GivesUpCorners,
        MistakeKind::MissesCorners,
        MistakeKind::PlaysBesideCorners,
        MistakeKind::FlipsTooMany,
    ];

    /// Returns the first kind of mistake that applies to the move `played` but not to the move
    /// `best`, or `None` if no kind applies.
    pub fn classify(position: &Position, played: Square, best: Square) -> Option<MistakeKind> {
        let corners = position.size().corners();
        let is_corner = |square: Square| square.bitboard_mask() & corners != 0;
        let opens_a_corner =
            |square| position.play(square).is_ok_and(|next| next.legal_moves().any(is_corner));
        let is_beside_an_empty_corner = |square: Square| {
            position
                .size()
                .squares()
                .filter(|&corner| is_corner(corner) && position.at(corner).is_none())
                .any(|corner| {
                    corner
                        .row()
                        .abs_diff(square.row())
                        .max(corner.column().abs_diff(square.column()))
                        == 1
                })
        };
        let flips = |square| position.flips(square).map_or(0, |flipped| flipped.len());
        MistakeKind::ALL.into_iter().find(|habit| match habit {
            MistakeKind::GivesUpCorners => opens_a_corner(played) && !opens_a_corner(best),
            MistakeKind::MissesCorners => is_corner(best) && !is_corner(played),
            MistakeKind::PlaysBesideCorners => {
                is_beside_an_empty_corner(played) && !is_beside_an_empty_corner(best)
            }
            MistakeKind::FlipsTooMany => {
                flips(played) >= flips(best) + MIN_EXTRA_FLIPS_OF_GREEDY_MOVE
            }
        })
    }
}

impl fmt::Display for MistakeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            MistakeKind::GivesUpCorners => "giving up corners",
            MistakeKind::MissesCorners => "not taking corners",
            MistakeKind::PlaysBesideCorners => "playing beside empty corners",
            MistakeKind::FlipsTooMany => "flipping too many discs",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::othello::{Game, Size};

    fn classify_mistake(transcript: &str, played: &str, best: &str) -> Option<MistakeKind> {
        let game = Game::from_transcript(Size::Eight, transcript).unwrap();
        MistakeKind::classify(game.position(), played.parse().unwrap(), best.parse().unwrap())
    }

    #[test]
    fn a_mistake_is_named_by_how_it_differs_from_the_best_move() {
        assert_eq!(classify_mistake("", "d3", "c4"), None);
        assert_eq!(classify_mistake("e6f6g6", "g7", "e3"), Some(MistakeKind::PlaysBesideCorners));
        assert_eq!(classify_mistake("f5f4e3f6", "g5", "d3"), Some(MistakeKind::FlipsTooMany));
        assert_eq!(classify_mistake("f5f6f7g7", "h7", "d3"), Some(MistakeKind::GivesUpCorners));
        assert_eq!(classify_mistake("f5f6e6d6g7", "e3", "h8"), Some(MistakeKind::MissesCorners));
    }
}
