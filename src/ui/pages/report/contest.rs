//! A Swiss or a knockout: its table and its matches.

use serde::Serialize;

use super::head_to_head::games_link;
use super::name;
use crate::game::BotId;
use crate::results::kinds::System;
use crate::tournament::Overview;
use crate::tournament::schedulers::contest::{self, Decider, Place, Scoresheet};
use crate::ui::pages::cards::{Block, Card, Cell, Table};

const MOST_MATCHES: usize = 5000;

/// A match, a bye, or a place in the bracket that nobody has reached yet.
#[derive(Default, Serialize)]
pub struct Match {
    stage: String,
    names: Vec<String>,
    points: Vec<f64>,
    /// What it adds to each bot's points in a Swiss.
    gains: Vec<f64>,
    winner: Option<String>,
    is_over: bool,
    note: String,
    /// The numbers of its first and last games so far.
    span: Option<[u64; 2]>,
    link: String,
}

pub fn cards(overview: &Overview, sheet: &Scoresheet) -> Vec<Card> {
    let row = |place: &Place| {
        let mut row = vec![place.rank.to_string().into(), Cell::name(name(overview, place.bot))];
        let points = [Some(place.points), place.buchholz].into_iter().flatten();
        row.extend(points.map(|points| points.to_string().into()));
        row.extend([place.discs.to_string(), place.seed.to_string()].map(Cell::from));
        row
    };
    let places =
        |titles: &[&str]| Table::new(titles, sheet.places.iter().map(row)).folding_after(3);
    let matches = |title| {
        let card = Card::new("matches", title).note("Choose a match for its games.");
        card.with(Block::Bracket {})
    };
    match sheet.system {
        System::Swiss { .. } => vec![
            Card::new("places", "Swiss table")
                .note("A match gives 1, ½ or 0 points. Ties go to Buchholz, which is the opponents' points, then discs, then the seeding.")
                .with(places(&["#", "<Bot", "Points", "Buchholz", "Discs", "Seed"])),
            matches("Matches"),
        ],
        System::Knockout => vec![
            matches("Bracket"),
            Card::new("places", "Places").with(places(&["#", "<Bot", "Matches won", "Discs", "Seed"])),
        ],
    }
}

/// Stage by stage; in a knockout, from the top of the bracket down.
pub fn matches(overview: &Overview, sheet: &Scoresheet) -> Vec<Match> {
    let is_swiss = sheet.system != System::Knockout;
    let mut heights = vec![0; sheet.places.len()];
    if !is_swiss {
        let bracket = contest::bracket(sheet.places.len());
        for place in &sheet.places {
            heights[place.bot] = bracket.iter().take_while(|&&seed| seed + 1 != place.seed).count();
        }
    }
    let latest = &sheet.matches[sheet.matches.len().saturating_sub(MOST_MATCHES)..];
    let stages = latest.first().map_or(1, |played| played.stage)
        ..=latest.last().map_or(0, |played| played.stage);
    let played = latest
        .iter()
        .map(|played| ((played.stage, heights[played.bots[0]]), shown(overview, sheet, played)));
    let byes = sheet.byes.iter().filter(|bye| stages.contains(&bye.stage)).map(|bye| {
        let shown = Match {
            stage: stage_name(sheet, bye.stage),
            names: vec![name(overview, bye.bot)],
            gains: Vec::from_iter(is_swiss.then_some(1.0)),
            is_over: true,
            note: "bye".into(),
            ..Match::default()
        };
        ((bye.stage, heights[bye.bot]), shown)
    });
    let mut all: Vec<_> = played.chain(byes).collect();
    all.sort_by_key(|(place, _)| *place);
    let to_come = (stages.end() + 1..=sheet.stages).filter(|_| !is_swiss).flat_map(|stage| {
        let blank = move |_| Match { stage: stage_name(sheet, stage), ..Match::default() };
        (0..1 << (sheet.stages - stage)).map(blank)
    });
    all.into_iter().map(|(_, shown)| shown).chain(to_come).collect()
}

fn shown(overview: &Overview, sheet: &Scoresheet, played: &contest::Match) -> Match {
    let [first, second] = played.bots;
    // Two bots that cannot start share nothing.
    let share = if played.half_points == [0; 2] { 0.0 } else { 0.5 };
    let gain = |bot: BotId| played.winner.map_or(share, |winner| f64::from(winner == bot));
    let span = played.games.iter().min().zip(played.games.iter().max());
    Match {
        stage: stage_name(sheet, played.stage),
        names: played.bots.map(|bot| name(overview, bot)).into(),
        points: span
            .map_or(Vec::new(), |_| played.half_points.map(|halves| halves as f64 / 2.0).into()),
        gains: match sheet.system {
            System::Swiss { .. } => played.bots.map(gain).into(),
            System::Knockout => Vec::new(),
        },
        winner: played.winner.map(|bot| name(overview, bot)),
        is_over: played.decided_by.is_some(),
        note: match played.decided_by {
            Some(Decider::Discs) => format!("on discs, {} to {}", played.discs[0], played.discs[1]),
            Some(Decider::Seeding) => "on seeding".into(),
            Some(Decider::Games) | None => String::new(),
        },
        span: span.map(|(&first, &last)| [first, last]),
        link: games_link(first, second),
    }
}

fn stage_name(sheet: &Scoresheet, stage: u32) -> String {
    match (sheet.system, sheet.stages - stage) {
        (System::Swiss { .. }, _) => format!("Stage {stage}"),
        (System::Knockout, 0) => "Final".into(),
        (System::Knockout, 1) => "Semi-finals".into(),
        (System::Knockout, 2) => "Quarter-finals".into(),
        (System::Knockout, left) => format!("Round of {}", 2 << left),
    }
}
