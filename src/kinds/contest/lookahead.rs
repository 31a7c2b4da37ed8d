//! Keeps a long Swiss out of dead ends, in which an early draw forces a later rematch.
//!
//! It holds a plan: a draw without a rematch for each stage to come. A draw is accepted only if a
//! new plan can be found after it. Stored runs depend on its choices.

use super::swiss_pairing::Draw;
use crate::base::seed::Dice;
use crate::game::BotId;

/// A set of places is the bits of a word.
const MOST_PLACES: usize = 64;
const ATTEMPTS: usize = 200;
const STEPS_FOR_A_DRAW: u32 = 2000;

/// Pairs of bots. In an odd field, the bye is an opponent too.
type Matching = Vec<[usize; 2]>;

pub struct Lookahead {
    bots: usize,
    /// For each place, those that it has not met.
    strangers: Vec<u64>,
    plan: Vec<Matching>,
    dice: Dice,
}

impl Lookahead {
    /// `None` where there is no dead end, by Dirac's theorem, or the field is too large to search.
    pub fn new(bots: usize, stages: u32) -> Option<Lookahead> {
        let places = bots.next_multiple_of(2);
        if stages as usize <= places / 2 || places > MOST_PLACES {
            return None;
        }
        let everyone = u64::MAX >> (MOST_PLACES - places);
        let last = places - 1;
        // A round robin: one place stays, and the others turn in a circle.
        let turn = |stage: usize| {
            let across =
                (1..places / 2).map(|step| [(stage + step) % last, (stage + last - step) % last]);
            across.chain([[stage, last]]).collect()
        };
        Some(Lookahead {
            bots,
            strangers: (0..places).map(|place| everyone ^ 1 << place).collect(),
            plan: (0..last.min(stages as usize)).map(turn).collect(),
            dice: Dice::new(1),
        })
    }

    /// Once everybody has met, no draw is better than another.
    pub fn is_over(&self) -> bool {
        self.plan.is_empty()
    }

    /// Takes the draw as this stage's, if it has no rematch and leads to none.
    pub fn accepts(&mut self, draw: &Draw) -> bool {
        let bye = draw.bye.map(|bot| [bot.0, self.bots]);
        let pairs =
            Vec::from_iter(draw.matches.iter().map(|bots| bots.map(|bot| bot.0)).chain(bye));
        if pairs.iter().any(|&[one, other]| self.strangers[one] >> other & 1 == 0) {
            return false;
        }
        let rest = without(self.strangers.clone(), &pairs);
        let Some(plan) =
            (0..ATTEMPTS).find_map(|_| self.draws_in(rest.clone(), self.plan.len() - 1))
        else {
            return false;
        };
        (self.strangers, self.plan) = (rest, plan);
        true
    }

    /// Takes the draw of its plan that has the closest matches. `order` has the best bot first.
    pub fn planned_draw(&mut self, order: &[BotId]) -> Draw {
        let rank =
            |place: usize| order.iter().position(|bot| bot.0 == place).unwrap_or(order.len());
        let gaps = |&stage: &usize| {
            self.plan[stage]
                .iter()
                .map(|&[one, other]| rank(one).abs_diff(rank(other)).pow(2))
                .sum::<usize>()
        };
        let mut pairs = self.plan.remove((0..self.plan.len()).min_by_key(gaps).unwrap_or(0));
        self.strangers = without(std::mem::take(&mut self.strangers), &pairs);
        pairs.iter_mut().for_each(|pair| pair.sort_by_key(|&place| rank(place)));
        pairs.sort_by_key(|pair| rank(pair[0]));
        let (byes, matches): (Matching, Matching) =
            pairs.into_iter().partition(|pair| pair[1] == self.bots);
        Draw {
            matches: matches.into_iter().map(|pair| pair.map(BotId)).collect(),
            bye: byes.first().map(|pair| BotId(pair[0])),
        }
    }

    fn draws_in(&mut self, mut strangers: Vec<u64>, stages: usize) -> Option<Vec<Matching>> {
        let everyone = u64::MAX >> (MOST_PLACES - strangers.len());
        let mut draws = Vec::new();
        for _ in 0..stages {
            let pairs = self.paired(&strangers, everyone, &mut { STEPS_FOR_A_DRAW })?;
            strangers = without(strangers, &pairs);
            draws.push(pairs);
        }
        Some(draws)
    }

    /// Pairs the places in `left` at random, beginning with whichever has the least choice.
    fn paired(&mut self, strangers: &[u64], left: u64, steps: &mut u32) -> Option<Matching> {
        let among = |set: u64| (0..strangers.len()).filter(move |place| set >> place & 1 == 1);
        let Some(one) = among(left).min_by_key(|&place| (strangers[place] & left).count_ones())
        else {
            return Some(Vec::new());
        };
        let mut others = Vec::from_iter(among(strangers[one] & left));
        self.dice.shuffle(&mut others);
        others.into_iter().find_map(|other| {
            *steps = steps.checked_sub(1)?;
            let mut pairs = self.paired(strangers, left ^ 1 << one ^ 1 << other, steps)?;
            pairs.push([one, other]);
            Some(pairs)
        })
    }
}

fn without(mut strangers: Vec<u64>, pairs: &Matching) -> Vec<u64> {
    for &[one, other] in pairs {
        strangers[one] &= !(1 << other);
        strangers[other] &= !(1 << one);
    }
    strangers
}
