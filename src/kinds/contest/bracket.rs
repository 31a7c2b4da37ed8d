//! An event's matches, for the page and the projector.

use super::knockout;
use super::matches::{Decider, Match, Scoresheet};
use super::settings::EventFormat;
use crate::game::BotId;
use crate::report::Overview;
use crate::report::matches::{ShownMatch, TieBreak};
use crate::report::sections::head_to_head::games_link;

const MOST_MATCHES: usize = 5000;

/// Stage by stage; in a knockout, from the top of the bracket down.
pub fn matches(overview: &Overview, sheet: &Scoresheet) -> Vec<ShownMatch> {
    let is_swiss = sheet.system != EventFormat::Knockout;
    let mut heights = vec![0; sheet.places.len()];
    if !is_swiss {
        let bracket = knockout::bracket(sheet.places.len());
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
        let shown = ShownMatch {
            stage: stage_name(sheet, bye.stage),
            names: vec![overview.name(bye.bot)],
            gains: Vec::from_iter(is_swiss.then_some(1.0)),
            is_over: true,
            note: "bye".into(),
            ..ShownMatch::default()
        };
        ((bye.stage, heights[bye.bot]), shown)
    });
    let mut all: Vec<_> = played.chain(byes).collect();
    all.sort_by_key(|(place, _)| *place);
    let to_come = (stages.end() + 1..=sheet.stages).filter(|_| !is_swiss).flat_map(|stage| {
        let blank =
            move |_| ShownMatch { stage: stage_name(sheet, stage), ..ShownMatch::default() };
        (0..1 << (sheet.stages - stage)).map(blank)
    });
    all.into_iter().map(|(_, shown)| shown).chain(to_come).collect()
}

fn shown(overview: &Overview, sheet: &Scoresheet, played: &Match) -> ShownMatch {
    let [first, second] = played.bots;
    // Two bots that cannot start share nothing.
    let share = if played.half_points == [0; 2] { 0.0 } else { 0.5 };
    let gain = |bot: BotId| played.winner.map_or(share, |winner| f64::from(winner == bot));
    let span = played.games.iter().min().zip(played.games.iter().max());
    let (note, tie_break) = match (played.decided_by, played.discs) {
        (Some(Decider::Discs), discs @ [own, other]) => {
            (format!("on discs, {own} to {other}"), Some(TieBreak::Discs(discs)))
        }
        (Some(Decider::Seeding), _) => ("on seeding".into(), Some(TieBreak::Seeding)),
        (Some(Decider::Games) | None, _) => (String::new(), None),
    };
    ShownMatch {
        stage: stage_name(sheet, played.stage),
        names: played.bots.map(|bot| overview.name(bot)).into(),
        points: span.map_or(Vec::new(), |_| played.points().into()),
        gains: match sheet.system {
            EventFormat::Swiss { .. } => played.bots.map(gain).into(),
            EventFormat::Knockout => Vec::new(),
        },
        winner: played.winner.map(|bot| overview.name(bot)),
        is_over: played.decided_by.is_some(),
        note,
        tie_break,
        is_rematch: played.is_rematch,
        usual_games: 2 * overview.run.manifest.settings.rounds.unwrap_or(1),
        span: span.map(|(&first, &last)| [first, last]),
        link: games_link(first, second),
    }
}

fn stage_name(sheet: &Scoresheet, stage: u32) -> String {
    match (sheet.system, sheet.stages - stage) {
        (EventFormat::Swiss { .. }, _) => format!("Stage {stage}"),
        (EventFormat::Knockout, 0) => "Final".into(),
        (EventFormat::Knockout, 1) => "Semi-finals".into(),
        (EventFormat::Knockout, 2) => "Quarter-finals".into(),
        (EventFormat::Knockout, left) => format!("Round of {}", 2 << left),
    }
}
