//! Records how each bot's results develop over the rounds of a run, in a bounded amount of memory.

use crate::game::BotId;
use crate::stats::pairs::GamePairCounts;

const MAX_TIMELINE_BUCKETS: u64 = 128;

/// Each bot's results, grouped into spans of consecutive rounds. Neighbouring spans are merged when
/// there would be more than `MAX_TIMELINE_BUCKETS`.
#[derive(Clone)]
pub struct ResultsTimeline {
    rounds_in_span: u64,
    spans_by_bot: Vec<Vec<GamePairCounts>>,
}

impl ResultsTimeline {
    pub(super) fn new(bots: usize) -> ResultsTimeline {
        ResultsTimeline { rounds_in_span: 1, spans_by_bot: vec![Vec::new(); bots] }
    }

    /// Returns the results of `bot` in the span that holds `round`, so that a pair of games can be
    /// added to them.
    pub(super) fn bucket_for_round_mut(&mut self, bot: BotId, round: u64) -> &mut GamePairCounts {
        while round > self.rounds_in_span * MAX_TIMELINE_BUCKETS {
            self.rounds_in_span *= 2;
            for spans in &mut self.spans_by_bot {
                *spans = spans
                    .chunks(2)
                    .map(|halves| {
                        halves.iter().fold(GamePairCounts::default(), |sum, &half| sum + half)
                    })
                    .collect();
            }
        }
        let spans = &mut self.spans_by_bot[bot];
        let index = ((round - 1) / self.rounds_in_span) as usize;
        spans.resize(spans.len().max(index + 1), GamePairCounts::default());
        &mut spans[index]
    }

    /// Returns the last round of each span, with the cumulative results of `bot` up to that round.
    pub(super) fn cumulative_totals(
        &self,
        bot: BotId,
    ) -> impl Iterator<Item = (u64, GamePairCounts)> {
        (1..).zip(&self.spans_by_bot[bot]).scan(
            GamePairCounts::default(),
            |total, (span, &pairs)| {
                *total = *total + pairs;
                Some((span * self.rounds_in_span, *total))
            },
        )
    }
}
