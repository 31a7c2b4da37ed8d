//! Shows the results of a Swiss or knockout tournament.

use anyhow::Result;

use super::bracket;
use super::matches::{Decider, Match, Place, Scoresheet};
use super::settings::{Contest, EventFormat};
use crate::base::text::counted;
use crate::report::sections::standings;
use crate::report::wording::{listed, upset, wins_draws_losses};
use crate::report::{
    Block, Card, Content, Field, Presentation, RunOverview, Sheet, Story, Table, TableBuilder,
    percent,
};
use crate::results::standings::{Rankings, Standing, Tally};
use crate::store::Manifest;

/// The most matches that the terminal lists. For a larger tournament, it lists only the last ones.
const LISTED_MATCHES: usize = 15;

/// Returns the line that gives the tournament's format, its number of stages and the length of a
/// match.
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

    fn story<'a>(&'a self, overview: &'a RunOverview) -> Result<Story<'a>> {
        let is_swiss = self.system != EventFormat::Knockout;
        let title = format!(
            "A {} of {} bots",
            if is_swiss { "Swiss" } else { "knockout" },
            self.places.len()
        );
        let mut story = Story::new(overview, title, sentence(overview, self));
        story.standings = story
            .standings
            .column("points", |own| Field::decimal(Some(self.place_of(own).points), 1))
            .column("buchholz", |own| Field::decimal(self.place_of(own).buchholz, 1))
            .column("discs", |own| self.place_of(own).discs)
            .column("seed", |own| self.place_of(own).seed);
        let on_page = places_table(overview, self).build().capitalized().folding_after(3);
        let matches = |title| {
            Card::new("matches", title)
                .note("Click a match to see its games.")
                .with(Content::Bracket {})
        };
        let cards = if is_swiss {
            let card = Card::new("places", "Swiss table").note(
                "A match gives 1, ½ or 0 points. Ties are broken by Buchholz (the sum of the \
                 opponents' points), then by discs, then by the seeding.",
            );
            [card.with(on_page), matches("Matches")]
        } else {
            [matches("Bracket"), Card::new("places", "Places").with(on_page)]
        };
        let printed = places_table(overview, self)
            .right("games W-D-L", |own| wins_draws_losses(&own.figures))
            .right("score", |own| percent(own.figures.score));
        let scale = format!(
            "The ranks come from the tournament's matches, not from Elo. {}",
            standings::FROM_THE_AVERAGE
        );
        story.blocks.extend(cards.map(Block::Card));
        story.blocks.extend([
            Block::Card(standings::card(overview, &scale, |_| "")),
            Block::Table(last_matches(overview, self)),
            Block::Paragraph(rematches(overview, self)),
            Block::Table(printed.build()),
            Block::Sheet(matches_sheet(overview, self)),
        ]);
        story.matches = bracket::matches(overview, self);
        Ok(story)
    }

    fn reveals_seeding(&self) -> bool {
        true
    }
}

impl Scoresheet {
    fn place_of(&self, own: &Standing) -> Place {
        self.places.iter().find(|place| place.bot == own.bot).copied().unwrap_or_default()
    }
}

/// Starts the table of places, with the columns that the page and the terminal both show.
fn places_table(overview: &RunOverview, sheet: &Scoresheet) -> TableBuilder<Standing> {
    let is_swiss = sheet.system != EventFormat::Knockout;
    let buchholz = |own: &Standing| sheet.place_of(own).buchholz.unwrap_or_default();
    Table::of(overview.standings())
        .right("#", |own| own.rank)
        .left("bot", |own| overview.name_cell(own.bot))
        .right(if is_swiss { "points" } else { "matches won" }, |own| sheet.place_of(own).points)
        .when(is_swiss, |table| table.right("Buchholz", buchholz))
        .right("discs", |own| sheet.place_of(own).discs)
        .right("seed", |own| sheet.place_of(own).seed)
}

fn decided(sheet: &Scoresheet) -> impl Iterator<Item = &Match> {
    sheet.matches.iter().filter(|played| played.decided_by.is_some())
}

/// Returns the contents of `matches.csv`, which has a row for each decided match.
fn matches_sheet<'a>(overview: &'a RunOverview, sheet: &'a Scoresheet) -> Sheet<'a> {
    Sheet::of(|| decided(sheet))
        .column("stage", |played| played.stage)
        .column("bot", |played| overview.name(played.bots[0]))
        .column("opponent", |played| overview.name(played.bots[1]))
        .column("games", |played| played.games.len())
        .column("points", |played| Field::decimal(Some(played.points()[0]), 1))
        .column("opponent_points", |played| Field::decimal(Some(played.points()[1]), 1))
        .column("discs", |played| played.discs[0])
        .column("opponent_discs", |played| played.discs[1])
        .column("winner", |played| played.winner.map(|bot| overview.name(bot)))
        .column("decided_by", |played| match played.decided_by {
            Some(Decider::Discs) => "discs",
            Some(Decider::Seeding) => "seeding",
            Some(Decider::Games) | None => "games",
        })
        .build("matches")
}

/// Returns the terminal's table of the most recently decided matches.
fn last_matches(overview: &RunOverview, sheet: &Scoresheet) -> Table {
    let left_out = decided(sheet).count().saturating_sub(LISTED_MATCHES);
    let scope = match left_out {
        0 => "Matches".to_owned(),
        _ => format!("The last {LISTED_MATCHES} matches"),
    };
    Table::of(decided(sheet).skip(left_out))
        .right("stage", |played| played.stage)
        .left("match", |played| played.bots.map(|bot| overview.name(bot)).join(" vs "))
        .right("points", |played| played.points().map(|points| points.to_string()).join("-"))
        .left("winner", |played| {
            let winner = played.winner.map_or("-".into(), |bot| overview.name(bot));
            let [own, other] = played.discs;
            match played.decided_by {
                Some(Decider::Discs) => format!("{winner}, on discs ({own} to {other})"),
                Some(Decider::Seeding) => format!("{winner}, on seeding"),
                Some(Decider::Games) | None => winner,
            }
        })
        .build()
        .with_caption(&format!("{scope} (matches.csv has all of them)"))
}

/// Returns a sentence that lists the matches between bots that had already met, or an empty string
/// if there were none.
fn rematches(overview: &RunOverview, sheet: &Scoresheet) -> String {
    let named = |played: &Match| {
        let [one, other] = played.bots.map(|bot| overview.name(bot));
        format!("{one} against {other} in stage {}", played.stage)
    };
    let all = Vec::from_iter(sheet.matches.iter().filter(|played| played.is_rematch).map(named));
    match &all[..] {
        [] => String::new(),
        _ => format!(
            "A rematch could not be avoided, so these bots met again: {}.",
            listed(&Vec::from_iter(all.iter().map(String::as_str)))
        ),
    }
}

/// Returns the conclusion that names the tournament's winner. It says separately whether the winner
/// is shown to be stronger, because a tournament can be won by luck in a few games.
fn sentence(overview: &RunOverview, sheet: &Scoresheet) -> String {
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
                format!("Their games show that {winner} is stronger than {runner_up}.")
            }
            Some((_, estimate)) if estimate.high < 0.5 => {
                return format!("{winner} wins {event}.{upset}");
            }
            _ => format!("The games are too few to show whether it plays better than {runner_up}."),
        };
    format!("{winner} wins {event}. {strength}{upset}")
}
