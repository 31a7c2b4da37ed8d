//! Reads the lists of files that compilers give.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::files::in_real_folder;

#[derive(Default, Serialize, Deserialize)]
pub struct Sources {
    /// The program's own file, and all that its behaviour can depend on.
    pub files: BTreeSet<PathBuf>,
    /// In C and C++, the files to compile with it, whose headers it uses.
    pub helpers: Vec<PathBuf>,
    /// The others in a bot's own folder that could be compiled with it.
    pub spares: Vec<PathBuf>,
}

/// The files among `names`.
pub fn existing(dir: &Path, names: impl IntoIterator<Item = String>) -> Vec<PathBuf> {
    let files = names.into_iter().map(|name| dir.join(name)).filter(|path| path.is_file());
    files.filter_map(|file| in_real_folder(&file).ok()).collect()
}

/// What the first rule of a compiler's dependency output depends on.
pub fn prerequisites(rules: &str) -> Vec<String> {
    let rules = rules.replace("\r\n", "\n").replace("\\\n", " ");
    let listed = rules.lines().next().and_then(|rule| rule.split_once(": ")).unwrap_or_default().1;
    let unescaped = |name: &str| name.replace('\0', " ").replace("\\#", "#").replace("$$", "$");
    listed.replace("\\ ", "\0").split(' ').filter(|name| !name.is_empty()).map(unescaped).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn names_come_back_from_a_rule(names in prop::collection::vec(r"(C:\\)?[a-cé #$./]{0,8}\.h", 0..5)) {
            let escaped = |name: &String| name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
            let listed: Vec<String> = names.iter().map(escaped).collect();
            let rules = format!("C:\\out\\bot: {}\n\nother: x.h\n", listed.join(" \\\r\n "));
            prop_assert_eq!(prerequisites(&rules), names);
        }
    }
}
