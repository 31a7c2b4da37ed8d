//! Defines the list of the files, folders and links in a snapshot, which is a saved copy of a bot's
//! project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::names::{join_normalized, path_relative_to_folder};

/// The files, folders and links in a snapshot, keyed by their paths relative to the bot's working
/// folder.
pub type SnapshotListing = BTreeMap<String, SnapshotItem>;

/// One file, folder or link of a snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SnapshotItem {
    File {
        digest: String,
        modified: SystemTime,
        mode: u32,
    },
    Folder {
        modified: SystemTime,
        extent: IncludedFolderContents,
    },
    /// A symbolic link to another item of the snapshot. The target is relative to the link's
    /// folder.
    Link(String),
    /// A virtualenv, `node_modules` or a hidden file of the home folder. It is not copied: the bot
    /// uses the original.
    Installed,
}

/// How much of a folder's contents a snapshot includes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IncludedFolderContents {
    /// The snapshot includes everything that was in the folder.
    Whole,
    /// The saved copy has the folder, but may lack some of its contents. The bot may therefore try
    /// to open a file in the folder that was left out of the copy.
    Searched,
    /// The snapshot includes the folder only as a parent of other items, without its own contents.
    Bare,
}

impl SnapshotItem {
    /// Returns the hash of the item's contents, if the item is a file.
    pub fn digest(&self) -> Option<&String> {
        match self {
            SnapshotItem::File { digest, .. } => Some(digest),
            _ => None,
        }
    }
}

/// The list of everything that belongs in one bot's working copy, which is the copy of its project
/// that it runs in.
#[derive(Clone, Debug)]
pub struct WorkingCopyContents {
    /// The bot's original working folder, which the listed paths are relative to.
    pub dir: PathBuf,
    /// The files that were found in the bot's project when the bot joined the run. All training
    /// checkpoints of one bot share this list.
    pub listing: Arc<SnapshotListing>,
    /// The bot's own checkpoint, and the files that the bot was later found to need.
    pub added_items: SnapshotListing,
}

impl WorkingCopyContents {
    pub fn item_at_path(&self, name: &str) -> Option<&SnapshotItem> {
        self.added_items.get(name).or_else(|| self.listing.get(name))
    }

    /// Lists the name and hash of each file in the working copy.
    pub fn digests(&self) -> impl Iterator<Item = (&String, &String)> {
        let items = self.listing.iter().chain(&self.added_items);
        items.filter_map(|(name, item)| Some((name, item.digest()?)))
    }

    /// Returns whether the saved list of files can tell if the path `name` existed when the bot
    /// joined the run. It can if it includes that path, or the whole folder that would contain the
    /// path.
    pub fn knows_if_path_existed(&self, name: &str) -> bool {
        let path = join_normalized(&self.dir, name);
        let at = |folder: &Path| self.item_at_path(&path_relative_to_folder(&self.dir, folder));
        self.item_at_path(name).is_some()
            || match path.ancestors().find_map(at) {
                Some(SnapshotItem::Folder { extent, .. }) => {
                    *extent == IncludedFolderContents::Whole
                }
                other => other.is_some(),
            }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn missing_path_is_known_only_in_fully_listed_folders() {
        let folder = |extent| SnapshotItem::Folder { modified: SystemTime::UNIX_EPOCH, extent };
        let listing = SnapshotListing::from([
            ("".into(), folder(IncludedFolderContents::Whole)),
            ("../".into(), folder(IncludedFolderContents::Bare)),
            ("nets".into(), folder(IncludedFolderContents::Searched)),
            ("node_modules".into(), SnapshotItem::Installed),
        ]);
        let contents = WorkingCopyContents {
            dir: "/work/bot".into(),
            listing: listing.into(),
            added_items: SnapshotListing::new(),
        };
        for (name, is_covered) in [
            ("book.txt", true),
            ("books/new/book.txt", true),
            ("nets", true),
            ("nets/2.pt", false),
            ("node_modules/chalk", true),
            ("../weights.bin", false),
            ("../../weights.bin", false),
        ] {
            assert_eq!(contents.knows_if_path_existed(name), is_covered, "{name}");
        }
    }
}
