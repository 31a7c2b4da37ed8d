//! Gives the copy of a bot's project access to the user's installed packages, such as a virtualenv
//! or `node_modules`, without copying them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::files::{file_name_of, parent_folder, path_to_string, rebase_path};
use crate::process::files::make_link;

/// Creates a link, or a folder of links, at `place`, through which a bot can use the packages
/// installed in `original`.
pub fn link_installed_packages(original: &Path, place: &Path) -> io::Result<()> {
    if original.join("pyvenv.cfg").is_file() {
        create_linked_virtualenv(original, place)
    } else if cfg!(unix) && npm_packages_in(original).any(|it| workspace_link_target(&it).is_some())
    {
        create_linked_node_modules(original, place)
    } else if original.exists() {
        make_link(original, place)
    } else {
        Ok(())
    }
}

/// Creates a virtualenv at `place` that imports the packages of the virtualenv at `original`.
/// Installing or removing packages in the new virtualenv does not change the original.
fn create_linked_virtualenv(original: &Path, place: &Path) -> io::Result<()> {
    let matches = |pattern: &str| glob_in_folder(original, pattern);
    for file in ["pyvenv.cfg", "bin/*", "Scripts/*"].into_iter().flat_map(matches) {
        let copy = rebase_path(&file, original, place);
        fs::create_dir_all(parent_folder(&copy))?;
        match cfg!(unix) && file_name_of(&file) != "pyvenv.cfg" {
            true => make_link(&file, &copy)?,
            false => _ = fs::copy(&file, &copy),
        }
    }
    for packages in ["lib/*/site-packages", "Lib/site-packages"].into_iter().flat_map(matches) {
        let copy = rebase_path(&packages, original, place);
        fs::create_dir_all(&copy)?;
        let path = serde_json::to_string(&packages)?;
        fs::write(copy.join("original.pth"), format!("import site; site.addsitedir({path})\n"))?;
    }
    Ok(())
}

/// Creates a `node_modules` at `place` with a link to each package in `original`. Links to an npm
/// workspace's own packages point into the working copy.
fn create_linked_node_modules(original: &Path, place: &Path) -> io::Result<()> {
    for package in npm_packages_in(original) {
        let copy = rebase_path(&package, original, place);
        fs::create_dir_all(parent_folder(&copy))?;
        make_link(&workspace_link_target(&package).unwrap_or(package), &copy)?;
    }
    Ok(())
}

fn npm_packages_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let patterns = if folder.ends_with("node_modules") { &["[!@]*", "@*/*"][..] } else { &[] };
    patterns.iter().flat_map(move |pattern| glob_in_folder(folder, pattern))
}

/// Returns the target of a package that is a relative link, as npm makes for a workspace's own
/// code.
fn workspace_link_target(package: &Path) -> Option<PathBuf> {
    package.read_link().ok().filter(|target| target.starts_with(".."))
}

fn glob_in_folder(folder: &Path, pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&path_to_string(folder)));
    glob::glob(&pattern).into_iter().flatten().flatten()
}
