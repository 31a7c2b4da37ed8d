//! Holds the source to the layers in `docs/development/architecture.md`, and keeps its files out of circles.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::lab::PROJECT;

/// A module's path from the crate's root.
type Module = Vec<String>;

/// Each module's code, without its comments and its unit tests.
struct Sources(BTreeMap<Module, String>);

impl Sources {
    fn of_the_project() -> Sources {
        let root = Path::new(PROJECT).join("src");
        let files =
            walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
        let modules = files.filter(|file| file.extension() == Some("rs".as_ref())).map(|file| {
            let path = file.strip_prefix(&root).unwrap().with_extension("");
            let parts = path.iter().map(|part| part.to_str().unwrap().to_owned());
            let text = fs::read_to_string(&file).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim().starts_with("//"));
            (
                parts.filter(|part| part != "mod").collect::<Module>(),
                Vec::from_iter(code).join("\n"),
            )
        });
        // What tests share is no part of the program.
        let is_left_out =
            |part: &String| ["lib", "main", "testing", "tests"].contains(&part.as_str());
        Sources(modules.filter(|(module, _)| !module.iter().any(is_left_out)).collect())
    }

    /// The module that defines what `path` names, as seen from `module`.
    fn home_of(&self, module: &Module, path: &str) -> Option<Module> {
        let mut home = module.clone();
        for (place, part) in path.split("::").enumerate() {
            // What differs by system goes by these names. Linux's has the most files.
            let part = match part {
                "os" => "unix",
                "system" => "linux",
                other => other,
            };
            let child = [&home[..], &[part.to_owned()]].concat();
            match part {
                "crate" => home.clear(),
                "super" => drop(home.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => home = child,

                _ if place == 0 => return None,
                _ => {
                    let exports = self.0.get(&home).into_iter().flat_map(|code| paths(code, true));
                    let mut exports =
                        exports.filter(|export| export.ends_with(&format!("::{part}")));
                    return exports.find_map(|export| self.home_of(&home, &export)).or(Some(home));
                }
            }
        }
        Some(home)
    }

    fn used_by(&self, module: &Module) -> BTreeSet<Module> {
        let homes = paths(&self.0[module], false)
            .into_iter()
            .filter_map(|path| self.home_of(module, &path));
        homes.filter(|home| home != module && self.0.contains_key(home)).collect()
    }

    /// The modules that use themselves, by way of others.
    fn in_circles(&self) -> Vec<String> {
        let uses: BTreeMap<_, _> =
            self.0.keys().map(|module| (module, self.used_by(module))).collect();
        let reaches_itself = |module: &&Module| {
            let mut reached = BTreeSet::new();
            let mut open = vec![*module];
            while let Some(next) = open.pop() {
                open.extend(uses[next].iter().filter(|used| reached.insert(*used)));
            }
            reached.contains(module)
        };
        self.0.keys().filter(reaches_itself).map(|module| module.join("::")).collect()
    }
}

/// The paths in `code`, with the braces of each `use` opened: those that it exports, or the others.
fn paths(code: &str, exported: bool) -> Vec<String> {
    let is_export = |statement: &str| {
        ["pub use ", "pub(super) use "].iter().any(|it| statement.trim().starts_with(it))
    };
    let mut found = Vec::new();
    for statement in code.split(';').filter(|it| is_export(it) == exported) {
        let is_in_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
        let mut prefixes = vec![String::new()];
        for piece in statement.split_inclusive(|c| !is_in_path(c)) {
            let word = piece.trim_end_matches(|c| !is_in_path(c));
            let path = format!("{}{word}", prefixes.last().unwrap());
            if piece.ends_with("::{") {
                prefixes.push(path);
                continue;
            }
            found.extend((!word.is_empty() && path.contains("::")).then_some(path));
            if piece.ends_with('}') && prefixes.len() > 1 {
                prefixes.pop();
            }
        }
    }
    found
}

#[test]
fn a_module_uses_only_the_modules_before_it() {
    let page = fs::read_to_string(format!("{PROJECT}/docs/development/architecture.md")).unwrap();
    let rows = page.lines().filter(|line| line.starts_with("| `"));
    let layers: Vec<&str> =
        rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let place =
        |module: &Module| layers.iter().position(|layer| *layer == module[0]).expect(&module[0]);
    let sources = Sources::of_the_project();
    for (module, code) in &sources.0 {
        assert!(!code.contains("super::super"), "{module:?} should begin that path at crate::");
        for used in sources.used_by(module) {
            assert!(place(&used) <= place(module), "{module:?} uses {used:?}");
        }
    }
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    assert_eq!(Sources::of_the_project().in_circles(), [""; 0]);
}

#[test]
fn a_circle_is_seen_through_braces_exports_and_super() {
    let files = [
        ("a", "pub use b::{One, Two};"),
        ("a::b", "use crate::{c::{self, Three}};"),
        ("a::d", "use super::Two;"),
        ("c", "fn f() { super::a::One::new(); }"),
    ];
    let module = |path: &str| path.split("::").map(str::to_owned).collect();
    let sources = Sources(files.map(|(path, code)| (module(path), code.to_owned())).into());
    assert_eq!(sources.in_circles(), ["a::b", "c"]);
}
