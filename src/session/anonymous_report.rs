//! Writes an anonymous copy of a run's report and tables, with pseudonyms in place of names and
//! without any text that a bot wrote.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::kind::RunKindRegistry;
use super::results::build_run_overview;
use crate::base::files::cannot_write_message;
use crate::bots::Bot;
use crate::classes::anonymity::{PseudonymTable, Pseudonymizer};
use crate::game::BotId;
use crate::game::evidence::redact_forfeit_cause;
use crate::game::record::GameRecord;
use crate::report::run_document::build_run_document;
use crate::report::{Card, Cell, DataSheet, Document, DocumentBlock, RunOverview, Table};
use crate::runner::RunState;
use crate::store::Run;
use crate::store::rules::FixedGameSchedule;

/// The name of the run's subfolder that holds the anonymous results, which are safe to show a
/// class.
pub const ANONYMOUS_RESULTS_FOLDER: &str = "public";

/// Writes the folder `public` inside a run's `folder`, and returns its path. If `may_print` is true
/// and `--json` was given, the anonymous results are also printed.
pub fn publish_anonymously(
    folder: &Path,
    kinds: RunKindRegistry,
    may_print: bool,
) -> Result<PathBuf> {
    let real = kinds.open_run(folder)?;
    let _lock = real.lock_report_files()?;
    let mut manifest = real.manifest.clone();
    if !manifest.settings.anonymize {
        let mut key = PseudonymTable::load_or_new(Some(&real.folder))?;
        let mut namer = Pseudonymizer::with_random_secret(&mut key);
        namer.pseudonymize_bots(&mut manifest.bots)?;
        manifest.settings.kind =
            (kinds.find_run_kind(&manifest)?.anonymized_settings)(&manifest, &mut namer)?;
        key.save(&real.folder)?;
    }
    let names = real.manifest.bots.iter().zip(&manifest.bots);
    let changed = names.filter(|(real, _)| manifest.changed_bots.contains(&real.name));
    manifest.changed_bots = changed.map(|(_, shown)| shown.name.clone()).collect();
    manifest.skipped.clear();
    manifest.settings.anonymize = true;

    // Pseudonyms alone would not hide who is who: the bots are listed in the order of their real
    // names, and the game numbers follow that order. So, where possible, the bots are sorted by
    // pseudonym and the games are renumbered to match.
    let order_tells = !real.manifest.settings.anonymize && real.manifest.bots.len() > 2;
    let numbering = real.manifest.rules.fixtures.as_deref().filter(|_| order_tells);
    let reordering = numbering.map(|list| (list, sort_by_name(&mut manifest.bots, list)));
    manifest.rules = kinds.run_kind_properties(&manifest)?;
    let public = real.folder.join(ANONYMOUS_RESULTS_FOLDER);
    fs::create_dir_all(&public).with_context(|| cannot_write_message(&public))?;
    // A report reads `analysis.json` and `moves.csv` from its run's folder. Both files use the
    // original game numbers, so after renumbering they would describe the wrong games. In that case
    // the folder is deliberately set to `public/`, which has neither file, so that the report
    // leaves their data out.
    let folder = if reordering.is_some() { &public } else { &real.folder };
    let shown = Run { folder: folder.clone(), manifest };
    let read = |add: &mut dyn FnMut(GameRecord) -> Result<()>| {
        real.read_games(|mut record| {
            if let Some((list, new_ids)) = &reordering {
                record.fixture.bots = record.fixture.bots.map(|old| new_ids[old]);
                record.fixture.number = list.game_number(record.fixture.round, record.fixture.bots);
            }
            add(redact_forfeit_cause(record))
        })
    };
    let (run_state, _) = RunState::from_games(
        &shown,
        &|manifest, history| kinds.scheduler(manifest, history),
        read,
    )?;

    let view = run_state.results_view(&shown);
    let presentation = kinds.results_for_report(view)?;
    let mut rankings = presentation.rankings(view.tally)?;
    if order_tells {
        rankings.standings.sort_by_key(|own| (own.rank, &shown.manifest.bots[own.bot].name));
    }
    let name = |bot: BotId| shown.manifest.bots[bot].name.clone();
    let ranks = Vec::from_iter(rankings.standings.iter().map(|own| (own.rank, name(own.bot))));
    let overview = RunOverview { is_published: true, ..build_run_overview(view, rankings) };
    let mut document = build_run_document(&overview, &*presentation, None)?;
    if reordering.is_some() {
        document.facts.push("games renumbered for this page".into());
    } else if order_tells {
        // The CSV files are removed first, because an earlier anonymous report may have written
        // some that this report leaves out.
        document.csv_sheets_mut().for_each(|sheet| _ = fs::remove_file(sheet.csv_path_in(&public)));
        document = match presentation.pairings_reveal_seeding() {
            true => document_with_ranks_only(document, ranks),
            false => strip_games_from_report(document),
        };
    }
    document.csv_sheets_mut().for_each(DataSheet::drop_private_columns);
    document.save(&public)?;
    if may_print {
        document.print_json_if_asked()?;
    }
    Ok(public)
}

/// Removes the games, and every section (card) of the page but the first, from an anonymous report.
/// Game numbers can reveal the order of the bots' real names, and so who is behind each pseudonym.
/// This function is for runs whose games cannot be renumbered to hide that order, because they were
/// chosen from earlier results.
fn strip_games_from_report(Document { title, facts, mut blocks, .. }: Document) -> Document {
    let mut cards = 0;
    blocks.retain(|block| {
        let is_card = matches!(block, DocumentBlock::Card(_));
        cards += usize::from(is_card);
        !is_card || cards == 1
    });
    Document { title, facts, blocks, ..Document::default() }
}

/// Reduces the anonymous report of a knockout or Swiss tournament to the final ranks. The first
/// matches of such a tournament follow the order of the bots' real names, so showing who met whom,
/// or who had a bye, could reveal who is behind each pseudonym.
fn document_with_ranks_only(
    Document { title, facts, .. }: Document,
    ranks: Vec<(usize, String)>,
) -> Document {
    let table = Table::builder(ranks.clone())
        .right_aligned_column("#", |it| it.0)
        .left_aligned_column("Bot", |it| Cell::from_name(&it.1));
    let sheet = DataSheet::builder(move || ranks.clone())
        .column("rank", |it| it.0)
        .column("bot", |it| it.1.clone());
    let blocks = vec![
        DocumentBlock::Card(Card::new("places", "Places").with_content(table.build())),
        DocumentBlock::CsvAndJsonSheet(sheet.build("standings")),
    ];
    Document { title, facts, blocks, ..Document::default() }
}

/// Sorts the bots by name, and returns each bot's new id, indexed by its old id. In a gauntlet,
/// where the first bot plays all the others, that bot stays first.
fn sort_by_name(bots: &mut [Bot], list: &dyn FixedGameSchedule) -> Vec<BotId> {
    let is_gauntlet = list.pairings().iter().all(|pairing| pairing[0] == BotId(0));
    let kept = usize::from(is_gauntlet);
    let mut order = Vec::from_iter(0..bots.len());
    order[kept..].sort_by_key(|&old| &bots[old].name);
    bots[kept..].sort_by(|one, other| one.name.cmp(&other.name));
    let mut new_ids = vec![BotId(0); bots.len()];
    order.into_iter().enumerate().for_each(|(new, old)| new_ids[old] = BotId(new));
    new_ids
}
