//! What is shown of a Swiss or a knockout.

use anyhow::Result;

use super::bracket;
use super::matches::{Decider, Match, Scoresheet};
use super::settings::{Contest, EventFormat};
use crate::base::text::counted;
use crate::report::columns::Columns;
use crate::report::figure::Notation;
use crate::report::sections::standings;
use crate::report::terminal::paragraph::Paragraph;
use crate::report::wording::{listed, upset};
use crate::report::{Block, Card, Cell, Overview, Presentation, Story};
use crate::results::standings::{Rankings, Standing, Tally};
use crate::store::Manifest;

/// Of a larger event, only the last matches are listed.
const LISTED_MATCHES: usize = 15;

pub fn terms(manifest: &Manifest, contest: &Contest) -> String {
    let system = match contest.system {
        EventFormat::Swiss { .. } => "Swiss",
        EventFormat::Knockout => "Knockout",
    };
    let rounds = manifest.settings.rounds.unwrap_or(1);
    format!(
        "{system} in {}; a match is {} x 2 colours = {} games",
        counted(contest.stages(), "stage"),
        counted(rounds, "round"),
        2 * rounds
    )
}

impl Presentation for Scoresheet {
    fn rankings<'a>(&self, tally: &'a Tally) -> Result<Rankings<'a>> {
        let mut rankings = Rankings::new(tally)?;
        rankings.rank_as(&Vec::from_iter(self.places.iter().map(|place| (place.bot, place.rank))));
        Ok(rankings)
    }

    fn story<'a>(&'a self, overview: &'a Overview) -> Result<Story<'a>> {
        let is_swiss = self.system != EventFormat::Knockout;
        let title = format!(
            "A {} of {} bots",
            if is_swiss { "Swiss" } else { "knockout" },
            self.places.len()
        );
        let mut story = Story::new(overview, title, sentence(overview, self));
        story.standings = with_places(story.standings, self);
        let table = |chosen: &[&[(&str, &str)]]| {
            story.standings.table(&chosen.concat(), overview.standings())
        };
        let on_page = |points| {
            table(&[
                &[("rank", "#"), ("bot", "<Bot")],
                points,
                &[("discs", "Discs"), ("seed", "Seed")],
            ])
            .folding_after(3)
        };
        let printed = |points| {
            table(&[
                &[("rank", "#"), ("bot", "<bot")],
                points,
                &[
                    ("discs", "discs"),
                    ("seed", "seed"),
                    ("record", "games W-D-L"),
                    ("score", "score"),
                ],
            ])
        };
        let matches = |title| {
            Card::new("matches", title)
                .note("Choose a match for its games.")
                .with(Block::Bracket {})
        };
        let (cards, places) = if is_swiss {
            let card = Card::new("places", "Swiss table")
                .note("A match gives 1, ½ or 0 points. Ties go to Buchholz, which is the opponents' points, then discs, then the seeding.")
                .with(on_page(&[("points", "Points"), ("buchholz", "Buchholz")]));
            ([card, matches("Matches")], printed(&[("points", "points"), ("buchholz", "Buchholz")]))
        } else {
            let card = Card::new("places", "Places").with(on_page(&[("points", "Matches won")]));
            ([matches("Bracket"), card], printed(&[("points", "matches won")]))
        };
        story.cards.extend(cards);
        let scale = format!("The ranks are the event's. {}", standings::FROM_THE_AVERAGE);
        story.cards.push(standings::card(overview, &scale, |_| ""));
        story.paragraphs =
            vec![last_matches(overview, self), rematches(overview, self).into(), places.into()];
        story.sheets.push(match_columns(overview).into_sheet("matches", || decided(self)));
        story.matches = bracket::matches(overview, self);
        Ok(story)
    }
}

fn with_places<'a>(
    standings: Columns<'a, Standing>,
    sheet: &'a Scoresheet,
) -> Columns<'a, Standing> {
    let place = |own: &Standing| {
        sheet.places.iter().find(|place| place.bot == own.bot).copied().unwrap_or_default()
    };
    standings
        .filed("points", move |own| Cell::decimal(Some(place(own).points), 1, Notation::Shortest))
        .filed("buchholz", move |own| Cell::decimal(place(own).buchholz, 1, Notation::Shortest))
        .filed("discs", move |own| Cell::count(place(own).discs))
        .filed("seed", move |own| Cell::count(place(own).seed as u64))
}

fn decided(sheet: &Scoresheet) -> impl Iterator<Item = &Match> {
    sheet.matches.iter().filter(|played| played.decided_by.is_some())
}

fn match_columns<'a>(overview: &'a Overview) -> Columns<'a, &'a Match> {
    let name = |played: &Match, side: usize| overview.name(played.bots[side]);
    let points = |played: &Match, side: usize| played.half_points[side] as f64 / 2.0;
    let winner = |played: &Match| played.winner.map(|bot| overview.name(bot));
    Columns::<&Match>::new()
        .filed("stage", |played| Cell::count(played.stage.into()))
        .filed("bot", move |played| name(played, 0).into())
        .filed("opponent", move |played| name(played, 1).into())
        .filed("games", |played| Cell::count(played.games.len() as u64))
        .filed("points", move |played| {
            Cell::decimal(Some(points(played, 0)), 1, Notation::Shortest)
        })
        .filed("opponent_points", move |played| {
            Cell::decimal(Some(points(played, 1)), 1, Notation::Shortest)
        })
        .filed("discs", |played| Cell::count(played.discs[0]))
        .filed("opponent_discs", |played| Cell::count(played.discs[1]))
        .filed("winner", move |played| winner(played).unwrap_or_default().into())
        .filed("decided_by", |played| match played.decided_by {
            Some(Decider::Discs) => "discs".into(),
            Some(Decider::Seeding) => "seeding".into(),
            Some(Decider::Games) | None => "games".into(),
        })
        .shown("match", move |played| format!("{} vs {}", name(played, 0), name(played, 1)).into())
        .shown("result", move |played| {
            format!("{}-{}", points(played, 0), points(played, 1)).into()
        })
        .shown("outcome", move |played| {
            let how = match played.decided_by {
                Some(Decider::Discs) => {
                    format!(", on discs ({} to {})", played.discs[0], played.discs[1])
                }
                Some(Decider::Seeding) => ", on seeding".to_owned(),
                Some(Decider::Games) | None => String::new(),
            };
            (winner(played).unwrap_or("-".into()) + &how).into()
        })
}

fn last_matches<'a>(overview: &'a Overview, sheet: &'a Scoresheet) -> Paragraph {
    let left_out = decided(sheet).count().saturating_sub(LISTED_MATCHES);
    let scope = if left_out > 0 {
        format!("The last {LISTED_MATCHES} matches")
    } else {
        "Matches".to_owned()
    };
    let chosen =
        [("stage", "stage"), ("match", "<match"), ("result", "points"), ("outcome", "<winner")];
    let table = match_columns(overview).table(&chosen, decided(sheet).skip(left_out));
    Paragraph { above: format!("{scope} (matches.csv has all)"), ..table.into() }
}

fn rematches(overview: &Overview, sheet: &Scoresheet) -> String {
    let named = |played: &Match| {
        let [one, other] = played.bots.map(|bot| overview.name(bot));
        format!("{one} against {other} in stage {}", played.stage)
    };
    let all = Vec::from_iter(sheet.matches.iter().filter(|played| played.is_rematch).map(named));
    match &all[..] {
        [] => String::new(),
        _ => format!(
            "Every draw of its stage had a rematch, so these met again: {}.",
            listed(&Vec::from_iter(all.iter().map(String::as_str)))
        ),
    }
}

/// Winning an event takes few games, so it is not taken for being stronger.
fn sentence(overview: &Overview, sheet: &Scoresheet) -> String {
    let [first, second] = [0, 1].map(|place| sheet.places[place]);
    let [winner, runner_up] =
        [first, second].map(|place| &overview.run.manifest.bots[place.bot].name);
    if !overview.is_complete {
        let stage = sheet.matches.last().map_or(1, |played| played.stage);
        return format!("Stage {stage} of {} is not over yet.", sheet.stages);
    }
    let event = match sheet.system {
        EventFormat::Swiss { .. } if first.points == second.points => {
            let level = sheet.places[1..].iter().filter(|place| place.points == first.points);
            let level = level.map(|place| overview.run.manifest.bots[place.bot].name.as_str());
            format!(
                "the Swiss on tie-breaks, level with {} on {}",
                listed(&Vec::from_iter(level)),
                counted(first.points, "point")
            )
        }
        EventFormat::Swiss { .. } => {
            format!("the Swiss with {}, ahead of {runner_up}", counted(first.points, "point"))
        }
        EventFormat::Knockout => format!("the knockout, beating {runner_up} in the final"),
    };
    let upset = upset(overview, first.bot);
    let meeting = overview.rankings.meeting(first.bot, second.bot);
    let strength =
        match meeting.and_then(|meeting| Some((meeting.figures, meeting.figures.estimate?))) {
            Some((figures, _)) if figures.forfeit_wins > 0 => {
                format!(
                    "{runner_up} forfeited {} of their {} games.",
                    figures.forfeit_wins, figures.games
                )
            }
            Some((_, estimate)) if estimate.low > 0.5 => {
                format!("Their games show it to be stronger than {runner_up}.")
            }
            Some((_, estimate)) if estimate.high < 0.5 => {
                return format!("{winner} wins {event}.{upset}");
            }
            _ => format!("The games are too few to show whether it plays better than {runner_up}."),
        };
    format!("{winner} wins {event}. {strength}{upset}")
}
