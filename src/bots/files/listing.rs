//! The table of contents of a snapshot.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::names::{path_of_name, relative_name};

/// Files, folders and links, each by its path from the bot's working folder.
pub type Listing = BTreeMap<String, Item>;

/// One file, folder or link of a snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    File {
        digest: String,
        modified: SystemTime,
        mode: u32,
    },
    Folder {
        modified: SystemTime,
        extent: Extent,
    },
    /// A link to another item, by the path from the link's own folder.
    Link(String),
    /// A virtualenv, `node_modules` or a hidden file of the home folder, which is used where it lies.
    Installed,
}

/// How much of a folder's contents a snapshot has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// It has everything that the folder held.
    Whole,
    /// It has what the bot needs in order to list the folder. The bot may still open something else in it.
    Searched,
    /// It has the folder only as the way to other things.
    Bare,
}

impl Item {
    /// Returns the digest of the contents, if the item is a file.
    pub fn digest(&self) -> Option<&String> {
        match self {
            Item::File { digest, .. } => Some(digest),
            _ => None,
        }
    }
}

/// Everything that one bot's copy holds.
#[derive(Clone, Debug)]
pub struct Contents {
    /// The bot's original working folder, from which the names start.
    pub dir: PathBuf,
    /// What was found when the bot was entered. The checkpoints of one bot share it.
    pub listing: Arc<Listing>,
    /// The bot's own checkpoint, and the files that it turned out to need.
    pub added: Listing,
}

impl Contents {
    pub fn get(&self, name: &str) -> Option<&Item> {
        self.added.get(name).or_else(|| self.listing.get(name))
    }

    /// Lists the name and the digest of each file.
    pub fn digests(&self) -> impl Iterator<Item = (&String, &String)> {
        let items = self.listing.iter().chain(&self.added);
        items.filter_map(|(name, item)| Some((name, item.digest()?)))
    }

    /// Whether the snapshot settles if `name` existed when the bot was entered: it has either the
    /// item, or the whole folder that the item would lie in.
    pub fn covers(&self, name: &str) -> bool {
        let path = path_of_name(&self.dir, name);
        let at = |folder: &Path| self.get(&relative_name(&self.dir, folder));
        self.get(name).is_some()
            || match path.ancestors().find_map(at) {
                Some(Item::Folder { extent, .. }) => *extent == Extent::Whole,
                other => other.is_some(),
            }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_folder_settles_that_a_file_was_absent() {
        let folder = |extent| Item::Folder { modified: SystemTime::UNIX_EPOCH, extent };
        let listing = Listing::from([
            ("".into(), folder(Extent::Whole)),
            ("../".into(), folder(Extent::Bare)),
            ("nets".into(), folder(Extent::Searched)),
            ("node_modules".into(), Item::Installed),
        ]);
        let contents =
            Contents { dir: "/work/bot".into(), listing: listing.into(), added: Listing::new() };
        for (name, is_covered) in [
            ("book.txt", true),
            ("books/new/book.txt", true),
            ("nets", true),
            ("nets/2.pt", false),
            ("node_modules/chalk", true),
            ("../weights.bin", false),
            ("../../weights.bin", false),
        ] {
            assert_eq!(contents.covers(name), is_covered, "{name}");
        }
    }
}
