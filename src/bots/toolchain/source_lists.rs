//! Reads the lists of source files that compilers print.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::files::canonicalize_parent;

/// The source files that make up one program.
#[derive(Default, Serialize, Deserialize)]
pub struct ProgramSources {
    /// The program's main file, and every other file that can affect its behaviour.
    pub files: BTreeSet<PathBuf>,
    /// For C and C++, the source files that implement the headers which the program includes. They
    /// are compiled with the main file.
    pub helpers: Vec<PathBuf>,
    /// The other source files in the bot's folder, which may or may not be needed to compile it.
    pub spares: Vec<PathBuf>,
}

/// Returns the full paths of those `names`, relative to `dir`, that are existing files.
pub fn existing_files(dir: &Path, names: impl IntoIterator<Item = String>) -> Vec<PathBuf> {
    let files = names.into_iter().map(|name| dir.join(name)).filter(|path| path.is_file());
    files.filter_map(|file| canonicalize_parent(&file).ok()).collect()
}

/// Returns the file names that the first rule depends on, in a compiler's Makefile-style dependency
/// output.
pub fn parse_make_prerequisites(rules: &str) -> Vec<String> {
    let rules = rules.replace("\r\n", "\n").replace("\\\n", " ");
    let listed = rules.lines().next().and_then(|rule| rule.split_once(": ")).unwrap_or_default().1;
    let unescaped = |name: &str| name.replace('\0', " ").replace("\\#", "#").replace("$$", "$");
    listed.replace("\\ ", "\0").split(' ').filter(|name| !name.is_empty()).map(unescaped).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    proptest! {
        #![proptest_config(seeded_proptest_config(200))]

        #[test]
        fn names_come_back_from_a_rule(names in prop::collection::vec(r"(C:\\)?[a-cé #$./]{0,8}\.h", 0..5)) {
            let escaped = |name: &String| name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
            let listed: Vec<String> = names.iter().map(escaped).collect();
            let rules = format!("C:\\out\\bot: {}\n\nother: x.h\n", listed.join(" \\\r\n "));
            prop_assert_eq!(parse_make_prerequisites(&rules), names);
        }
    }
}
