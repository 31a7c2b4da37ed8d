//! Builds the [`Document`] that shows a run's results. Every part of the page has a size limit, so
//! the page stays small however long the run is.

use anyhow::Result;
use serde_json::Value;

use super::cards::Card;
use super::caveats::{all_caveats, replayed_openings};
use super::document::{Block, Document, REPORT, RunData};
use super::figure::percent;
use super::matches::ShownMatch;
use super::overview::RunOverview;
use super::sections::games::{self, Counts, FiguresByGame};
use super::sections::{accuracy, forfeits, head_to_head, searches, standings};
use super::story::{Comparison, Presentation};
use super::table::{Cell, Table};
use super::wording::{conditions, conditions_but_the_seed, folder_on_page, llr};
use crate::base::text::{counted, shortened};
use crate::base::time_limit::TimeControl;
use crate::bots::Bot;
use crate::game::evidence::LONGEST_DETAIL;
use crate::othello::Size;
use crate::results::analysis::stored_analysis;
use crate::results::standings::{Rankings, Standing};
use crate::store::settings::MOST_BOTS;
use crate::store::{Manifest, Run};

const UNDER_WAY: &str = "Not all games have been played, so these figures may change.";

/// Builds the document that shows a run's results. For the live `--watch` page, `followed` holds
/// each move's time and evaluation. If it is `None`, they are read from `moves.csv`.
pub fn compose<'a>(
    overview: &'a RunOverview,
    presentation: &'a dyn Presentation,
    followed: Option<&FiguresByGame>,
) -> Result<Document<'a>> {
    let story = presentation.story(overview)?;
    let renamed = story.names_on_page.map(|names| {
        let mut manifest = overview.run.manifest.clone();
        manifest.bots.iter_mut().zip(names).for_each(|(bot, name)| bot.name = name);
        Run { folder: overview.run.folder.clone(), manifest }
    });
    let page = &RunOverview {
        run: renamed.as_ref().unwrap_or(overview.run),
        rankings: overview.rankings.clone(),
        ..*overview
    };
    let analysis = stored_analysis(overview.run);
    let folder = overview.run.folder.to_string_lossy();
    let mut blocks = vec![
        Block::MainSheet(standings::sheet(overview, story.standings)),
        Block::MainSheet(head_to_head::sheet(overview)),
        Block::Json("folder", folder.into()),
        Block::Json("verdict", Value::Null),
    ];
    blocks.extend(story.blocks);
    blocks.extend(shared_cards(page, story.comparison).map(Block::Card));
    if let Some(analysis) = &analysis {
        blocks.extend(accuracy::cards(page, analysis).map(Block::Card));
        blocks.push(Block::Json("analysis", accuracy::json(&overview.run.manifest, analysis)));
    }
    let figures = match followed {
        Some(figures) => figures,
        None => &games::recorded_figures(overview)?,
    };
    if story.prints_details && followed.is_none() {
        blocks.extend(searches::table(overview)?.map(Block::Table));
        blocks.extend(shared_paragraphs(overview).map(Block::Paragraph));
    }
    Ok(Document {
        title: story.title,
        // A live page shows no verdict, because a verdict read before the run ends would be wrong
        // more often than its confidence interval says.
        summary: if overview.is_live {
            UNDER_WAY.into()
        } else {
            forfeits::stop_sentence(overview).unwrap_or(story.sentence)
        },
        facts: facts(overview),
        warnings: all_caveats(overview, story.caveats)
            .iter()
            .map(|caveat| caveat.in_words(overview))
            .collect(),
        blocks,
        games: games::replays(page, analysis.as_ref(), figures),
        run: Some(run_data(page, story.matches)),
        prints_warnings: story.prints_details,
    })
}

/// Returns the page's cards that do not depend on the kind of run, such as forfeits and move times.
fn shared_cards(overview: &RunOverview, comparison: Comparison) -> impl Iterator<Item = Card> {
    let has_heat_map = comparison == Comparison::AllWithAll;
    let cards = [
        standings::ratings_card(overview),
        skipped(&overview.run.manifest),
        forfeits::card(overview),
        has_heat_map.then(|| head_to_head::heat_map(overview)),
        Some(
            standings::times_card(overview)
                .narrow_if(has_heat_map && head_to_head::is_small_field(overview)),
        ),
        (comparison != Comparison::None).then(|| head_to_head::bot_by_bot(overview)),
    ];
    cards.into_iter().flatten()
}

/// Returns the paragraphs that the terminal prints for most kinds of run. Those that do not apply
/// are empty.
fn shared_paragraphs(overview: &RunOverview) -> [String; 6] {
    let RunOverview { run, rankings, .. } = overview;
    let test = rankings.tally.sequential.as_ref().map(|test| {
        format!(
            "Sequential test: {}. LLR is the log-likelihood ratio, and the test stops when it reaches either number in brackets.\nPairs of games in which the first bot scored 0, 0.5, 1, 1.5 and 2 points: {:?}.\nThe 95% intervals are only approximate after a sequential test.",
            llr(test),
            test.counted().pairs().counts
        )
    });
    let logs = match run.has_logs() {
        true => format!(", and the bots' stderr in {}/", run.private_name("logs")),
        false => String::new(),
    };
    let files = format!(
        "Files in {}: games.csv, standings.csv, pairings.csv, {REPORT}{logs}",
        run.folder.display()
    );
    [
        colours(rankings),
        forced_openings(overview),
        replayed_openings(rankings),
        forfeits::in_words(run, rankings),
        test.unwrap_or_default(),
        files,
    ]
}

/// Collects the data that the page's scripts need for the list of games and the projector view.
fn run_data(overview: &RunOverview, matches: Vec<ShownMatch>) -> RunData {
    let manifest = &overview.run.manifest;
    let clock = |bot: &Bot| match bot.time.unwrap_or(manifest.settings.conditions.time) {
        TimeControl::Tc(time) => Some([time.base.as_millis(), time.increment.as_millis()]),
        TimeControl::MoveTime(_) => None,
    };
    RunData {
        bots: manifest.bots.iter().map(|bot| bot.name.clone()).collect(),
        clocks: manifest.bots.iter().map(clock).collect(),
        played: overview.rankings.tally.done.len(),
        folder: (!overview.is_published).then(|| folder_on_page(overview.run)),
        is_live: overview.is_live,
        is_complete: overview.is_complete,
        counts: Counts::new(overview.rankings.tally),
        matches,
    }
}

/// Returns the short facts for the top of the page: the number of games and the conditions of play.
fn facts(overview: &RunOverview) -> Vec<String> {
    let played = overview.rankings.tally.done.len();
    let games = match overview.planned_games {
        Some(planned) if !overview.is_complete => format!("{played} of {planned} games"),
        _ => counted(played, "game"),
    };
    let manifest = &overview.run.manifest;
    // An anonymized page hides the seed, because students who knew it could prepare for the
    // openings.
    let terms = if manifest.settings.anonymize {
        conditions_but_the_seed(manifest)
    } else {
        conditions(manifest)
    };
    [games].into_iter().chain(terms).collect()
}

/// Returns a sentence that says how many games Black won, White won, and were drawn.
fn colours(rankings: &Rankings) -> String {
    let results = rankings.tally.by_color;
    let [white, draws, black] = results.0;
    let void = match rankings.tally.done.len() - results.games() {
        0 => String::new(),
        games => format!(" In {} neither bot could start.", counted(games, "more game")),
    };
    format!(
        "By colour: Black won {black}, White won {white}, {draws} drawn. Black scored {}.{void}",
        percent(results.score())
    )
}

/// Returns a note that explains why even the best bot loses games on a 4x4 board, which a beginner
/// could mistake for a bug. The note is empty unless the board is 4x4 and the leader lost a game by
/// play.
fn forced_openings(overview: &RunOverview) -> String {
    let is_beaten = |own: Standing| own.figures.losses > own.figures.forfeits;
    let remark = "On a 4x4 board, most openings are already lost for one colour. Each bot plays \
                  every opening with both colours, so even perfect play loses games.";
    let is_puzzling = overview.size() == Size::Four && overview.standings().take(1).any(is_beaten);
    if is_puzzling { remark.to_owned() } else { String::new() }
}

/// Returns a card that lists the entries that were skipped and why, or `None` if none was skipped.
fn skipped(manifest: &Manifest) -> Option<Card> {
    let table = Table::of(manifest.skipped.iter().take(MOST_BOTS))
        .left("Entry, and why", |entry| Cell::Prose(shortened(entry, 2 * LONGEST_DETAIL)));
    let card = Card::new("skipped", "Skipped")
        .note("These entries were skipped, and played no games. The full list is in run.json.");
    (!manifest.skipped.is_empty()).then(|| card.with(table.build()))
}
