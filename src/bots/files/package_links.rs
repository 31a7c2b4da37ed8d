//! Gives the copy of a bot's project access to the user's installed packages, such as a virtualenv
//! or `node_modules`, without copying them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::files::{file_name_of, parent_folder, path_to_string, rebase_path};
use crate::bots::language::is_native_executable;
use crate::process::files::{make_link, permission_bits, set_permission_bits};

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
        if !cfg!(unix) || file_name_of(&file) == "pyvenv.cfg" {
            let _ = fs::copy(&file, &copy);
        } else if let Some(script) = relocated_virtualenv_script(&file, original, place) {
            fs::write(&copy, script)?;
            set_permission_bits(&copy, permission_bits(&file.metadata()?))?;
        } else {
            make_link(&file, &copy)?;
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

/// Returns the text of a script of the virtualenv `original`, such as `pip` or `activate`, changed
/// to use the virtualenv at `place`. Returns `None` if `file` is not a script that names
/// `original`.
fn relocated_virtualenv_script(file: &Path, original: &Path, place: &Path) -> Option<String> {
    /// The start of a Python script that the Python beside it runs. Unlike a plain `#!` line, these
    /// lines work if the path is long or has spaces.
    const RELOCATABLE_PYTHON_SHEBANG: &str =
        "#!/bin/sh\n'''exec' \"$(dirname \"$0\")/python\" \"$0\" \"$@\"\n' '''\n";
    if file.is_symlink() || is_native_executable(file) {
        return None;
    }
    let original = path_to_string(original);
    let text = fs::read_to_string(file).ok().filter(|text| text.contains(&original))?;
    let (first_line, rest) = text.split_once('\n')?;
    let text = match first_line.starts_with(&format!("#!{original}/bin/python")) {
        true => [RELOCATABLE_PYTHON_SHEBANG, rest].concat(),
        false => text,
    };
    Some(text.replace(&original, &path_to_string(place)))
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
