//! Gives students pseudonyms, and keeps the key to them in a file of its own.

mod censor;
mod log;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::hand_in::CANVAS;
use crate::base::csv_cells;
use crate::base::digest::sha256;
use crate::base::error::bad_input;
use crate::base::files::{decoded, replace_with};
use crate::base::seed::Dice;
use crate::bots::roster::Roster;
use crate::bots::submission::{Student, Submission, System};
use crate::bots::{Bot, Program, cache};

pub use censor::Censor;
pub use log::CensoredLog;

pub const KEY: &str = "key.csv";

const ADJECTIVES: &str = "agile airy bold brave breezy brisk calm cheery clever cosmic crisp daring deft eager fleet gentle glad hardy jolly keen lively lucid mellow mighty nimble plucky polar quiet rapid serene steady witty";
const ANIMALS: &str = "alpaca badger beaver bison camel condor dingo dolphin egret ferret gecko gibbon ibex iguana koala lemur llama marmot moose narwhal ocelot okapi osprey otter panda pelican puffin quokka tapir toucan walrus zebra";

#[derive(Clone, Debug, Default)]
pub struct Key {
    by_pseudonym: BTreeMap<String, Student>,
    /// Of everybody in it.
    censor: Censor,
}

#[derive(Serialize, Deserialize)]
struct Row {
    pseudonym: String,
    student: String,
    id: String,
    email: String,
}

impl Key {
    pub fn load(run_folder: &Path) -> Result<Key> {
        let path = run_folder.join(KEY);
        let read = || -> csv::Result<_> {
            let entry = |Row { pseudonym, student, id, email }| {
                let [name, id, email] = [student, id, email].map(|cell| unguarded(&cell));
                (pseudonym, Student { name, id, email })
            };
            let rows = csv::Reader::from_reader(decoded(fs::File::open(&path)?)).into_deserialize();
            rows.map(|row| row.map(entry)).collect()
        };
        let by_pseudonym: BTreeMap<_, _> = read().map_err(|error| {
            bad_input!("cannot read {}, the key to the pseudonyms: {error}. Put it back as it was written.", path.display())
        })?;
        Ok(Key { censor: Censor::new(by_pseudonym.values()), by_pseudonym })
    }

    pub fn save(&self, run_folder: &Path) -> Result<()> {
        let rows = self.by_pseudonym.iter().map(|(pseudonym, Student { name, id, email })| {
            [pseudonym, name, id, email].map(|cell| csv_cells::text(cell)).into()
        });
        replace_with(&run_folder.join(KEY), |out| {
            csv_cells::write_table(out, "pseudonym,student,id,email", rows)
        })
    }

    pub fn real(&self, pseudonym: &str) -> Option<&Student> {
        self.by_pseudonym.get(pseudonym)
    }

    /// Renames every bot but the built-ins, and everybody who was skipped. Newcomers join the key.
    pub fn anonymize(&mut self, roster: &mut Roster) -> Result<()> {
        let mut namer = Namer::new(self)?;
        let mut names = HashSet::new();
        for bot in roster.bots.iter_mut().filter(|bot| !matches!(bot.program, Program::Builtin(_)))
        {
            let own_name = || Submission::by(&bot.name, "", System::FOLDER);
            let submission = bot.submission.get_or_insert_with(own_name);
            namer.rename(submission)?;
            let name = submission.names();
            let numbered = (2..).map(|number| format!("{name}-{number}"));
            let mut wanted = [name.clone()].into_iter().chain(numbered);
            bot.name = wanted.find(|name| names.insert(name.clone())).unwrap_or_default();
        }
        roster.skipped.iter_mut().try_for_each(|skipped| namer.rename(&mut skipped.submission))?;

        self.censor = Censor::new(self.by_pseudonym.values());
        for bot in &mut roster.bots {
            let censor = self.censor_for(bot.submission.as_ref());
            bot.submission.iter_mut().flat_map(|it| &mut it.notes).for_each(|it| censor.edit(it));
            if let Program::Unusable(reason) = &mut bot.program {
                censor.edit(reason);
            }
        }
        for skipped in &mut roster.skipped {
            let censor = self.censor_for(Some(&skipped.submission));
            skipped
                .submission
                .notes
                .iter_mut()
                .chain([&mut skipped.reason])
                .for_each(|it| censor.edit(it));
        }

        // A folder's order is that of the real names. Bots that the user placed keep their places.
        let is_from_a_folder =
            |bot: &Bot| bot.submission.as_ref().is_some_and(Submission::is_one_of_many);
        for listed in
            roster.bots.chunk_by_mut(|one, next| is_from_a_folder(one) && is_from_a_folder(next))
        {
            listed.sort_by(|one, other| one.name.cmp(&other.name));
        }
        roster.skipped.sort_by_key(|skipped| skipped.submission.names());
        Ok(())
    }

    /// For whatever `bot` writes.
    pub fn censor(&self, bot: &Bot) -> Censor {
        self.censor_for(bot.submission.as_ref())
    }

    fn censor_for(&self, submission: Option<&Submission>) -> Censor {
        let joined = submission.filter(|it| it.system == CANVAS).into_iter();
        let authors = joined.flat_map(|it| &it.students).filter_map(|it| self.real(&it.name));
        self.censor.with_parts_of(authors.map(|author| author.name.as_str()))
    }
}

/// Undoes what keeps a spreadsheet from running a cell.
fn unguarded(cell: &str) -> String {
    let plain = cell.split(';').map(|part| part.strip_prefix('\'').unwrap_or(part));
    let plain = plain.collect::<Vec<_>>().join(";");
    if csv_cells::text(&plain) == cell { plain } else { cell.to_owned() }
}

struct Namer<'a> {
    key: &'a mut Key,
    by_identity: BTreeMap<String, String>,
    /// Without it, anybody with the class list could work the pseudonyms out.
    secret: String,
}

impl Namer<'_> {
    fn new(key: &mut Key) -> Result<Namer<'_>> {
        // Kept with the builds, so that one user's runs give a student the same pseudonym.
        let folder = cache::entry("secret of the pseudonyms", |folder| {
            Ok(fs::write(folder.join("secret"), rand::random::<u128>().to_string())?)
        })?;
        let known = key.by_pseudonym.iter();
        let by_identity =
            known.map(|(pseudonym, real)| (real.identity(), pseudonym.clone())).collect();
        Ok(Namer { key, by_identity, secret: fs::read_to_string(folder.join("secret"))? })
    }

    fn rename(&mut self, submission: &mut Submission) -> Result<()> {
        for student in &mut submission.students {
            *student = Student { name: self.pseudonym(student)?, ..Student::default() };
        }
        if submission.is_one_of_many() {
            submission.path = submission.names();
        }
        submission.is_anonymous = true;
        Ok(())
    }

    fn pseudonym(&mut self, student: &Student) -> Result<String> {
        let identity = student.identity();
        if let Some(known) = self.by_identity.get(&identity) {
            return Ok(known.clone());
        }
        let digest = sha256(format!("{} {identity}", self.secret).as_bytes())?;
        let mut dice = Dice::new(u64::from_str_radix(&digest[..16], 16)?);
        let [adjectives, animals] =
            [ADJECTIVES, ANIMALS].map(|words| Vec::from_iter(words.split(' ')));
        loop {
            let [adjective, animal] =
                [&adjectives, &animals].map(|words| words[dice.below(words.len())]);
            let pseudonym = format!("{adjective}-{animal}-{}", 10 + dice.below(90));
            if !self.key.by_pseudonym.contains_key(&pseudonym) {
                self.key.by_pseudonym.insert(pseudonym.clone(), student.clone());
                self.by_identity.insert(identity, pseudonym.clone());
                return Ok(pseudonym);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(50))]

        #[test]
        fn a_key_is_read_as_it_was_saved(name in "[-=;,\" é\na]{1,8}", id in "0?[0-9]{0,3}") {
            let student = Student { name, id, email: String::new() };
            let key = Key { by_pseudonym: [("calm-otter-10".to_owned(), student.clone())].into(), ..Key::default() };
            let folder = tempfile::tempdir().unwrap();
            key.save(folder.path()).unwrap();
            prop_assert_eq!(Key::load(folder.path()).unwrap().real("calm-otter-10").cloned(), Some(student));
        }
    }
}
