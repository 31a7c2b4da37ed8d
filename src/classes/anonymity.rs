//! Gives students pseudonyms, and keeps their real names in a separate key file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::found_submission::is_number;
use crate::base::csv_cells;
use crate::base::digest::sha256;
use crate::base::error::bad_input;
use crate::base::files::{
    TEMP_FILE_PREFIX, cannot_write_message, ignore_fsync_unsupported_error, write_atomically,
};
use crate::base::seed::SeededRng;
use crate::base::spreadsheet::Spreadsheet;
use crate::base::text::escape_multiline_text;
use crate::bots::roster::Roster;
use crate::bots::submission::{CourseWebsite, Student, Submission};
use crate::bots::{Bot, BotProgram, cache};
use crate::process::files::{make_private_folder, set_permission_bits};

pub const PSEUDONYM_KEY_FILE: &str = "key.csv";
const PSEUDONYM_KEY_COLUMNS: [&str; 4] = ["pseudonym", "student", "id", "email"];
/// The name of the subfolder in which an anonymous run keeps the output of bots and compilers,
/// which could reveal a student's name.
pub const PRIVATE_FOLDER: &str = "private";

const ADJECTIVES: &str = "agile airy bold brave breezy brisk calm cheery clever cosmic crisp \
    daring deft eager fleet gentle glad hardy jolly keen lively lucid mellow mighty nimble \
    plucky polar quiet rapid serene steady witty";
const ANIMALS: &str = "alpaca badger beaver bison camel condor dingo dolphin egret \
    ferret gecko gibbon ibex iguana koala lemur llama marmot moose narwhal ocelot okapi osprey \
    otter panda pelican puffin quokka tapir toucan walrus zebra";

/// The table that maps each pseudonym to the real student, which a run stores in `key.csv`.
#[derive(Clone, Debug, Default)]
pub struct PseudonymTable {
    by_pseudonym: BTreeMap<String, Student>,
    /// Notes about the students' files. They could reveal real names, so they are saved in the
    /// private folder instead of being printed.
    notes: Vec<String>,
}

impl PseudonymTable {
    pub fn load(run_folder: &Path) -> Result<PseudonymTable> {
        let path = run_folder.join(PSEUDONYM_KEY_FILE);
        let (sheet, columns) = read_pseudonym_key_file(&path)?;
        let entry = |row: &Vec<String>| {
            let [pseudonym, name, id, email] =
                columns.map(|column| strip_formula_escapes(&row[column]));
            let [pseudonym, id, email] = [pseudonym, id, email].map(|cell| cell.trim().to_owned());
            (pseudonym, Student { name, id, email })
        };
        Ok(PseudonymTable {
            by_pseudonym: sheet.rows.iter().map(entry).collect(),
            notes: Vec::new(),
        })
    }

    /// Loads the pseudonym key of `run_folder`, or returns an empty key if the folder has no key
    /// file.
    pub fn load_or_new(run_folder: Option<&Path>) -> Result<PseudonymTable> {
        run_folder
            .filter(|folder| folder.join(PSEUDONYM_KEY_FILE).exists())
            .map_or(Ok(PseudonymTable::default()), PseudonymTable::load)
    }

    pub fn save(&self, run_folder: &Path) -> Result<()> {
        if !self.notes.is_empty() {
            make_private_folder(&run_folder.join(PRIVATE_FOLDER))?;
            write_atomically(
                &run_folder.join(PRIVATE_FOLDER).join("notes.txt"),
                escape_multiline_text(&self.notes.join("\n")) + "\n",
            )?;
        }
        // Existing rows are never rewritten, so any columns that the teacher has added are kept.
        let path = run_folder.join(PSEUDONYM_KEY_FILE);
        let blank = || {
            (
                Spreadsheet {
                    titles: PSEUDONYM_KEY_COLUMNS.map(String::from).into(),
                    rows: Vec::new(),
                },
                [0, 1, 2, 3],
            )
        };
        let (mut sheet, columns) =
            if path.exists() { read_pseudonym_key_file(&path)? } else { blank() };
        let listed: HashSet<String> =
            sheet.rows.iter().map(|row| row[columns[0]].trim().to_owned()).collect();
        for (pseudonym, Student { name, id, email }) in
            self.by_pseudonym.iter().filter(|(it, _)| !listed.contains(*it))
        {
            let mut row = vec![String::new(); sheet.titles.len()];
            columns.into_iter().zip([pseudonym, name, id, email]).for_each(|(column, cell)| {
                row[column] = csv_cells::escape_spreadsheet_formulas(cell)
            });
            sheet.rows.push(row);
        }
        if !path.exists() || sheet.rows.len() > listed.len() {
            // Only its owner can read a temporary file, and the key keeps those permissions when it
            // is renamed.
            let mut draft =
                tempfile::Builder::new().prefix(TEMP_FILE_PREFIX).tempfile_in(run_folder)?;
            draft.write_all(&sheet.to_csv()?).with_context(|| cannot_write_message(&path))?;
            ignore_fsync_unsupported_error(draft.as_file().sync_data())?;
            draft.persist(&path).with_context(|| cannot_write_message(&path))?;
        }
        // A spreadsheet program may have saved the key as readable by everyone. The error is
        // ignored because some file systems do not support permissions.
        let _ = set_permission_bits(&path, 0o600);
        Ok(())
    }

    pub fn student_for_pseudonym(&self, pseudonym: &str) -> Option<&Student> {
        self.by_pseudonym.get(pseudonym)
    }

    /// Gives a pseudonym to every bot except the built-in ones, and to every skipped submission.
    /// New students are added to the key.
    pub fn anonymize(&mut self, roster: &mut Roster) -> Result<()> {
        let mut namer = Pseudonymizer::new(self)?;
        namer.pseudonymize_bots(&mut roster.bots)?;
        roster
            .skipped
            .iter_mut()
            .try_for_each(|skipped| namer.pseudonymize_submission(&mut skipped.submission))?;
        for bot in &mut roster.bots {
            let notes = bot.submission.iter_mut().flat_map(|it| std::mem::take(&mut it.notes));
            self.notes.extend(notes.map(|note| format!("{}: {note}", bot.name)));
        }
        for skipped in &mut roster.skipped {
            self.notes.push(format!("Skipped {skipped}"));
            skipped.reason = format!("the reason is in {PRIVATE_FOLDER}/notes.txt");
        }
        // Bots from a class's folder are sorted again by pseudonym, because they are in the order
        // of the real names, which would reveal who is who. Bots that the user named one by one
        // keep their positions.
        for listed in roster
            .bots
            .chunk_by_mut(|one, next| one.is_from_class_folder() && next.is_from_class_folder())
        {
            listed.sort_by(|one, other| one.name.cmp(&other.name));
        }
        roster.skipped.sort_by_key(|skipped| skipped.submission.student_names());
        Ok(())
    }
}

/// Returns the first word of `text` that has the form of a pseudonym, such as `polar-otter-55`.
pub fn find_pseudonym(text: &str) -> Option<String> {
    let words = Vec::from_iter(text.split(|letter: char| !letter.is_ascii_alphanumeric()));
    let is_among = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_pseudonym = |three: &&[&str]| {
        is_among(ADJECTIVES, three[0]) && is_among(ANIMALS, three[1]) && is_number(three[2])
    };
    words.windows(3).find(is_pseudonym).map(|three| three.join("-"))
}

/// Reads the key file, and returns its table with the index of each column in
/// `PSEUDONYM_KEY_COLUMNS`.
fn read_pseudonym_key_file(path: &Path) -> Result<(Spreadsheet, [usize; 4])> {
    let unusable = |problem: String| {
        bad_input!(
            "cannot read {}, the key to the pseudonyms: {problem}. Restore the file as the \
             referee wrote it, so that each pseudonym can be matched to its student.",
            path.display()
        )
    };
    if !path.is_file() {
        return Err(unusable("the file is missing".into()));
    }
    let sheet = Spreadsheet::read(path, PSEUDONYM_KEY_COLUMNS[0])?;
    if let Some(title) =
        PSEUDONYM_KEY_COLUMNS.into_iter().find(|title| sheet.column(title).is_none())
    {
        return Err(unusable(format!("it has no column `{title}`")));
    }
    let columns = PSEUDONYM_KEY_COLUMNS.map(|title| sheet.column(title).unwrap_or_default());
    Ok((sheet, columns))
}

/// Removes the apostrophes that were added to a CSV cell to stop a spreadsheet from running it as a
/// formula.
fn strip_formula_escapes(cell: &str) -> String {
    let plain = cell.split(';').map(|part| part.strip_prefix('\'').unwrap_or(part));
    let plain = plain.collect::<Vec<_>>().join(";");
    if csv_cells::escape_spreadsheet_formulas(&plain) == cell { plain } else { cell.to_owned() }
}

/// Assigns pseudonyms to students, and records them in the pseudonym key.
pub struct Pseudonymizer<'a> {
    key: &'a mut PseudonymTable,
    by_identity: BTreeMap<String, String>,
    /// A random salt, which keeps pseudonyms from being worked out from the class list.
    secret: String,
}

impl Pseudonymizer<'_> {
    pub fn new(key: &mut PseudonymTable) -> Result<Pseudonymizer<'_>> {
        // The secret is kept in the user's cache, so that all of that user's runs give a student
        // the same pseudonym.
        let folder =
            cache::get_or_create_cache_folder(cache::PSEUDONYM_SECRET_CACHE_KEY, |folder| {
                Ok(fs::write(folder.join("secret"), rand::random::<u128>().to_string())?)
            })?;
        Ok(Pseudonymizer::with_secret(key, fs::read_to_string(folder.join("secret"))?))
    }

    /// Creates a pseudonymizer with a new random secret, so that its pseudonyms match those of no
    /// other run. Use it to anonymize results that people may already have seen with the real
    /// names.
    pub fn with_random_secret(key: &mut PseudonymTable) -> Pseudonymizer<'_> {
        Pseudonymizer::with_secret(key, rand::random::<u128>().to_string())
    }

    fn with_secret(key: &mut PseudonymTable, secret: String) -> Pseudonymizer<'_> {
        let known = key.by_pseudonym.iter();
        let by_identity =
            known.map(|(pseudonym, real)| (real.identity_key(), pseudonym.clone())).collect();
        Pseudonymizer { key, by_identity, secret }
    }

    /// Gives a pseudonym to each bot except the built-in ones. A name with a version number, such
    /// as `ann#2`, keeps that number after the pseudonym. Bots that had the same name get the same
    /// pseudonym.
    pub fn pseudonymize_bots(&mut self, bots: &mut [Bot]) -> Result<()> {
        let mut taken = HashSet::new();
        let mut given: HashMap<String, String> = HashMap::new();
        for bot in bots.iter_mut().filter(|bot| !matches!(bot.program, BotProgram::Builtin(_))) {
            let (own_name, version) = bot.name.split_at(bot.name_without_version().len());
            let submission = bot.submission.get_or_insert_with(|| {
                Submission::from_student(own_name, "", CourseWebsite::NO_WEBSITE)
            });
            self.pseudonymize_submission(submission)?;
            let pseudonym = given.entry(bot.name.clone()).or_insert_with(|| {
                let name = submission.student_names();
                let others = (2..).map(|number| format!("{name}-{number}{version}"));
                let mut wanted = [format!("{name}{version}")].into_iter().chain(others);
                wanted.find(|name| taken.insert(name.clone())).unwrap_or_default()
            });
            bot.name.clone_from(pseudonym);
        }
        Ok(())
    }

    pub fn pseudonymize_student(&mut self, student: &mut Student) -> Result<()> {
        *student = Student { name: self.assign_pseudonym(student)?, ..Student::default() };
        Ok(())
    }

    fn pseudonymize_submission(&mut self, submission: &mut Submission) -> Result<()> {
        submission
            .students
            .iter_mut()
            .try_for_each(|student| self.pseudonymize_student(student))?;
        if submission.is_from_class_folder() {
            submission.path = submission.student_names();
        }
        submission.is_anonymous = true;
        Ok(())
    }

    fn assign_pseudonym(&mut self, student: &Student) -> Result<String> {
        let identity = student.identity_key();
        if let Some(known) = self.by_identity.get(&identity) {
            return Ok(known.clone());
        }
        let digest = sha256(format!("{} {identity}", self.secret).as_bytes())?;
        let mut rng = SeededRng::new(u64::from_str_radix(&digest[..16], 16)?);
        let [adjectives, animals] =
            [ADJECTIVES, ANIMALS].map(|words| Vec::from_iter(words.split(' ')));
        loop {
            let [adjective, animal] =
                [&adjectives, &animals].map(|words| words[rng.random_below(words.len())]);
            let pseudonym = format!("{adjective}-{animal}-{}", 10 + rng.random_below(90));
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
    use crate::base::testing::seeded_proptest_config;

    proptest! {
        #![proptest_config(seeded_proptest_config(50))]

        #[test]
        fn a_key_is_read_as_it_was_saved(name in "[-=;,\" é\na]{1,8}", id in "0?[0-9]{0,3}") {
            let student = Student { name, id, email: String::new() };
            let key = PseudonymTable { by_pseudonym: [("calm-otter-10".to_owned(), student.clone())].into(), ..PseudonymTable::default() };
            let folder = tempfile::tempdir().unwrap();
            key.save(folder.path()).unwrap();
            prop_assert_eq!(PseudonymTable::load(folder.path()).unwrap().student_for_pseudonym("calm-otter-10").cloned(), Some(student));
        }
    }
}
