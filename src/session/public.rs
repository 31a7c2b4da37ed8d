//! Writes a run's page and tables under pseudonyms, with nothing that a bot wrote.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::kind::Kinds;
use super::results::with_document;
use crate::base::files::cannot_write;
use crate::bots::Bot;
use crate::classes::anonymity::{Key, Namer};
use crate::game::evidence::lacking::without_bots_text;
use crate::game::fixture::pairing_of;
use crate::game::record::Record;
use crate::game::{BotId, Fixture, Pairing};
use crate::othello::ByColor;
use crate::report::columns::Columns;
use crate::report::{Card, Cell, Document, Sheet};
use crate::runner::Ledger;
use crate::store::Run;

const PUBLIC: &str = "public";

/// Gives the folder that it wrote.
pub fn publish_anonymously(
    folder: &Path,
    kinds: Kinds,
    print: impl FnOnce(&Document) -> Result<()>,
) -> Result<PathBuf> {
    let real = kinds.open(folder)?;
    let _lock = real.lock_tables()?;
    let mut manifest = real.manifest.clone();
    if !manifest.settings.anonymize {
        let mut key = Key::load_or_new(Some(&real.folder))?;
        let mut namer = Namer::for_one_run(&mut key);
        namer.rename_bots(&mut manifest.bots)?;
        manifest.settings.kind = (kinds.of(&manifest)?.anonymized)(&manifest, &mut namer)?;
        key.save(&real.folder)?;
    }
    let names = real.manifest.bots.iter().zip(&manifest.bots);
    let changed = names.filter(|(real, _)| manifest.changed_bots.contains(&real.name));
    manifest.changed_bots = changed.map(|(_, shown)| shown.name.clone()).collect();
    manifest.skipped.clear();
    manifest.settings.anonymize = true;

    // A roster is in the order of the real names, and so are its games' numbers.
    let order_tells = !real.manifest.settings.anonymize && real.manifest.bots.len() > 2;
    let numbering = real.manifest.rules.fixtures.as_deref().filter(|_| order_tells);
    let reordering = numbering.map(|list| Reordering::by_name(&mut manifest.bots, list.pairings()));
    manifest.rules = kinds.rules(&manifest)?;
    let public = real.folder.join(PUBLIC);
    // An earlier publication may have shown more.
    for stale in ["pairings.csv", "matches.csv"] {
        _ = fs::remove_file(public.join(stale));
    }
    fs::create_dir_all(&public).with_context(|| cannot_write(&public))?;
    // The analysis and the recorded moves go by the old numbers, and are left behind with them.
    let folder = if reordering.is_some() { &public } else { &real.folder };
    let shown = Run { folder: folder.clone(), manifest };
    let read = |add: &mut dyn FnMut(Record) -> Result<()>| {
        real.read_games(|mut record| {
            reordering.iter().for_each(|it| it.renumber(&mut record.fixture));
            add(without_bots_text(record))
        })
    };
    let (ledger, _) =
        Ledger::fill(&shown, &|manifest, history| kinds.scheduler(manifest, history), read)?;

    let view = ledger.view(&shown);
    let presentation = kinds.presentation(view)?;
    let mut rankings = presentation.rankings(view.tally)?;
    if order_tells {
        rankings.standings.sort_by_key(|own| (own.rank, &shown.manifest.bots[own.bot].name));
    }
    let ranks = Vec::from_iter(
        rankings.standings.iter().map(|own| (own.rank, shown.manifest.bots[own.bot].name.clone())),
    );
    with_document(view, &*presentation, rankings, |mut document| {
        if order_tells && reordering.is_none() {
            document = without_games(document, ranks);
        }
        document.other_sheets.iter_mut().for_each(Sheet::drop_private_columns);
        document.save(&public).and_then(|()| print(&document))
    })?;
    Ok(public)
}

/// For a run whose games were chosen as it went, and so cannot be given other numbers.
fn without_games(mut document: Document, ranks: Vec<(usize, String)>) -> Document {
    if document.run.as_ref().is_some_and(|run| !run.matches.is_empty()) {
        return Document { title: document.title, facts: document.facts, ..ranks_alone(ranks) };
    }
    document.cards.truncate(1);
    Document {
        summary: String::new(),
        warnings: Vec::new(),
        games: Vec::new(),
        run: None,
        ..document
    }
}

/// An event is seeded by name, and who met whom or had a bye would give the seeding away.
fn ranks_alone<'a>(ranks: Vec<(usize, String)>) -> Document<'a> {
    let columns = Columns::<(usize, String)>::new()
        .filed("rank", |&(rank, _)| Cell::count(rank as u64))
        .filed("bot", |(_, name)| Cell::name(name));
    let table = |name_title| columns.table(&[("rank", "#"), ("bot", name_title)], ranks.clone());
    Document {
        cards: vec![Card::new("places", "Places").with(table("<Bot"))],
        paragraphs: vec![table("<bot").into()],
        main_sheets: vec![columns.into_sheet("standings", move || ranks.clone())],
        ..Document::default()
    }
}

/// Gives a round robin or a gauntlet the numbers that it would have had with its bots in another order.
struct Reordering {
    new_ids: Vec<BotId>,
    places: HashMap<Pairing, u64>,
}

impl Reordering {
    fn by_name(bots: &mut [Bot], pairings: &[Pairing]) -> Reordering {
        let is_gauntlet = pairings.iter().all(|pairing| pairing[0] == BotId(0));
        let kept = usize::from(is_gauntlet);
        let mut order = Vec::from_iter(0..bots.len());
        order[kept..].sort_by_key(|&old| &bots[old].name);
        bots[kept..].sort_by(|one, other| one.name.cmp(&other.name));
        let mut new_ids = vec![BotId(0); bots.len()];
        order.into_iter().enumerate().for_each(|(new, old)| new_ids[old] = BotId(new));
        Reordering { new_ids, places: pairings.iter().copied().zip(0..).collect() }
    }

    fn renumber(&self, fixture: &mut Fixture) {
        let [black, white] = [fixture.bots.black, fixture.bots.white].map(|old| self.new_ids[old]);
        let place = self.places[&pairing_of([black, white])];
        let pair = (fixture.round - 1) * self.places.len() as u64 + place;
        fixture.number = 2 * pair + if black < white { 1 } else { 2 };
        fixture.bots = ByColor { black, white };
    }
}
