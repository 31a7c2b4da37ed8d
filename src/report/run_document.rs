//! Builds the [`Document`] that shows a run's results. Every part of the page has a size limit, so
//! the page stays small however long the run is.

use anyhow::Result;
use serde_json::Value;

use super::cards::Card;
use super::caveats::{all_caveats, replayed_openings_note};
use super::document::{Document, DocumentBlock, REPORT_FILE, RunPageData};
use super::kind_report::{HeadToHeadDisplay, RunResultsForReport};
use super::matches::BracketMatch;
use super::number_format::format_percent;
use super::overview::RunOverview;
use super::sections::games::{self, RunResultCounts, TimesAndEvalsByGame};
use super::sections::{accuracy, forfeits, head_to_head, searches, standings};
use super::table::{Cell, Table};
use super::wording::{
    describe_play_conditions, describe_play_conditions_without_seed, format_llr,
    run_folder_as_shell_argument,
};
use crate::base::text::{count_with_noun, truncate_with_ellipsis};
use crate::base::time_limit::TimeControl;
use crate::bots::Bot;
use crate::game::evidence::MAX_FORFEIT_CAUSE_LENGTH;
use crate::othello::Size;
use crate::results::analysis::read_analysis;
use crate::results::standings::{Rankings, Standing};
use crate::store::settings::MAX_BOTS;
use crate::store::{Manifest, Run};

const IN_PROGRESS_NOTE: &str = "Not all games have been played, so these figures may change.";

/// Builds the document that shows a run's results. For the live `--watch` page,
/// `live_times_and_evals` holds each move's time and evaluation. If it is `None`, they are read
/// from `moves.csv`.
pub fn build_run_document<'a>(
    overview: &'a RunOverview,
    presentation: &'a dyn RunResultsForReport,
    live_times_and_evals: Option<&TimesAndEvalsByGame>,
) -> Result<Document<'a>> {
    let kind_report = presentation.build_report_parts(overview)?;
    let renamed = kind_report.names_on_page.map(|names| {
        let mut manifest = overview.run.manifest.clone();
        manifest.bots.iter_mut().zip(names).for_each(|(bot, name)| bot.name = name);
        Run { folder: overview.run.folder.clone(), manifest }
    });
    let page = &RunOverview {
        run: renamed.as_ref().unwrap_or(overview.run),
        rankings: overview.rankings.clone(),
        ..*overview
    };
    let analysis = read_analysis(overview.run);
    let folder = overview.run.folder.to_string_lossy();
    let mut blocks = vec![
        DocumentBlock::CsvAndJsonSheet(standings::build_standings_csv(
            overview,
            kind_report.standings_columns,
        )),
        DocumentBlock::CsvAndJsonSheet(head_to_head::build_pairings_csv(overview)),
        DocumentBlock::Json("folder", folder.into()),
        DocumentBlock::Json("verdict", Value::Null),
    ];
    blocks.extend(kind_report.blocks);
    blocks.extend(
        cards_common_to_all_run_kinds(page, kind_report.head_to_head_display)
            .map(DocumentBlock::Card),
    );
    if let Some(analysis) = &analysis {
        blocks.extend(accuracy::build_accuracy_cards(page, analysis).map(DocumentBlock::Card));
        blocks.push(DocumentBlock::Json(
            "analysis",
            accuracy::accuracy_as_json(&overview.run.manifest, analysis),
        ));
    }
    let figures = match live_times_and_evals {
        Some(figures) => figures,
        None => &games::read_move_times_and_evals(overview)?,
    };
    if kind_report.prints_details && live_times_and_evals.is_none() {
        blocks.extend(searches::search_stats_table(overview)?.map(DocumentBlock::Table));
        blocks.extend(common_terminal_paragraphs(overview).map(DocumentBlock::Paragraph));
    }
    Ok(Document {
        title: kind_report.title,
        // The live page does not say which bot is stronger until the run has ended. A viewer who
        // checked repeatedly and trusted the first clear lead would be misled by luck more often
        // than the 95% confidence interval suggests.
        summary: if overview.is_live {
            IN_PROGRESS_NOTE.into()
        } else {
            forfeits::describe_stop_at_forfeit_limit(overview).unwrap_or(kind_report.conclusion)
        },
        facts: page_header_facts(overview),
        warnings: all_caveats(overview, kind_report.caveats)
            .iter()
            .map(|caveat| caveat.message(overview))
            .collect(),
        blocks,
        games: games::build_game_replays(page, analysis.as_ref(), figures),
        run: Some(run_page_data(page, kind_report.matches)),
        prints_warnings: kind_report.prints_details,
    })
}

/// Returns the page's cards that do not depend on the kind of run, such as forfeits and move times.
fn cards_common_to_all_run_kinds(
    overview: &RunOverview,
    comparison: HeadToHeadDisplay,
) -> impl Iterator<Item = Card> {
    let has_heat_map = comparison == HeadToHeadDisplay::PerBotAndHeatMap;
    let cards = [
        standings::fixed_scale_ratings_card(overview),
        skipped_bots_card(&overview.run.manifest),
        forfeits::build_forfeits_card(overview),
        has_heat_map.then(|| head_to_head::build_heat_map_card(overview)),
        Some(
            standings::move_times_card(overview)
                .half_width_if(has_heat_map && head_to_head::fits_narrow_card(overview)),
        ),
        (comparison != HeadToHeadDisplay::None).then(|| head_to_head::bot_details_card(overview)),
    ];
    cards.into_iter().flatten()
}

/// Returns the paragraphs that the terminal prints for most kinds of run. Those that do not apply
/// are empty.
fn common_terminal_paragraphs(overview: &RunOverview) -> [String; 6] {
    let RunOverview { run, rankings, .. } = overview;
    let test = rankings.tally.sequential_test.as_ref().map(|test| {
        format!(
            "Sequential test: {}. LLR (the log-likelihood ratio) measures the evidence so far. The \
             first bot fails the test if the LLR falls to the first number in brackets, and passes \
             if it rises to the second.\nNumber of pairs of games in which the first bot scored 0, \
             0.5, 1, 1.5 and 2 points: {:?} (a pair is one opening played with both colours; a win \
             is 1 point and a draw 0.5).\nThe 95% intervals (margins of error) are only \
             approximate, because the results decide when the test stops.",
            format_llr(test),
            test.tally_of_counted_games().game_pair_counts().counts
        )
    });
    let logs = match run.has_logs() {
        true => format!(", and the bots' stderr in {}/", run.relative_path_for_bot_output("logs")),
        false => String::new(),
    };
    let files = format!(
        "Files in {}: games.csv, standings.csv, pairings.csv, {REPORT_FILE}{logs}",
        run.folder.display()
    );
    [
        describe_results_by_colour(rankings),
        explain_unavoidable_4x4_losses(overview),
        replayed_openings_note(rankings),
        forfeits::forfeits_paragraph(run, rankings),
        test.unwrap_or_default(),
        files,
    ]
}

/// Collects the data that the page's scripts need for the list of games and the projector view,
/// which replays games on a large board for an audience.
fn run_page_data(overview: &RunOverview, matches: Vec<BracketMatch>) -> RunPageData {
    let manifest = &overview.run.manifest;
    let clock = |bot: &Bot| match bot.time.unwrap_or(manifest.settings.conditions.time) {
        TimeControl::Tc(time) => Some([time.base.as_millis(), time.increment.as_millis()]),
        TimeControl::MoveTime(_) => None,
    };
    RunPageData {
        bots: manifest.bots.iter().map(|bot| bot.name.clone()).collect(),
        clocks: manifest.bots.iter().map(clock).collect(),
        played: overview.rankings.tally.finished_games.len(),
        folder: (!overview.is_published).then(|| run_folder_as_shell_argument(overview.run)),
        is_live: overview.is_live,
        is_complete: overview.is_complete,
        counts: RunResultCounts::new(overview.rankings.tally),
        matches,
    }
}

/// Returns the short facts for the top of the page: the number of games and the conditions of play.
fn page_header_facts(overview: &RunOverview) -> Vec<String> {
    let played = overview.rankings.tally.finished_games.len();
    let games = match overview.planned_games {
        Some(planned) if !overview.is_complete => format!("{played} of {planned} games"),
        _ => count_with_noun(played, "game"),
    };
    let manifest = &overview.run.manifest;
    // An anonymized page hides the seed, because students who knew it could prepare for the
    // openings.
    let terms = if manifest.settings.anonymize {
        describe_play_conditions_without_seed(manifest)
    } else {
        describe_play_conditions(manifest)
    };
    [games].into_iter().chain(terms).collect()
}

/// Returns a sentence that says how many games Black won, White won, and were drawn.
fn describe_results_by_colour(rankings: &Rankings) -> String {
    let results = rankings.tally.black_results;
    let [white, draws, black] = results.0;
    let void = match rankings.tally.finished_games.len() - results.games() {
        0 => String::new(),
        games => format!(" In {} neither bot could start.", count_with_noun(games, "more game")),
    };
    let score = match results.games() {
        0 => String::new(),
        _ => format!(" Black scored {}.", format_percent(results.score())),
    };
    format!("By colour: Black won {black}, White won {white}, {draws} drawn.{score}{void}")
}

/// Returns a note that explains why even the best bot loses games on a 4x4 board, which a beginner
/// could mistake for a bug. The note is empty unless the board is 4x4 and the top-ranked bot lost a
/// game other than by forfeit.
fn explain_unavoidable_4x4_losses(overview: &RunOverview) -> String {
    let is_beaten = |own: Standing| own.score_stats.losses > own.score_stats.forfeits;
    let remark = "On a 4x4 board, most openings are already lost for one colour. Each bot plays \
                  every opening with both colours, so even perfect play loses games.";
    let is_puzzling =
        overview.board_size() == Size::Four && overview.standings().take(1).any(is_beaten);
    if is_puzzling { remark.to_owned() } else { String::new() }
}

/// Returns a card that lists the files and subfolders that were not accepted as bots, and why, or
/// `None` if none was skipped.
fn skipped_bots_card(manifest: &Manifest) -> Option<Card> {
    let table = Table::builder(manifest.skipped.iter().take(MAX_BOTS))
        .left_aligned_column("Entry, and why", |entry| {
            Cell::Prose(truncate_with_ellipsis(entry, 2 * MAX_FORFEIT_CAUSE_LENGTH))
        });
    let card = Card::new("skipped", "Skipped").with_note(
        "These entries were skipped, and played no games. The full list is in run.json.",
    );
    (!manifest.skipped.is_empty()).then(|| card.with_content(table.build()))
}
