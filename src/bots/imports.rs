//! Guesses which nearby files a source file imports, for cases where no compiler or parser can say.
//! The code is not parsed: any word on an import line that names a file counts.

use std::path::{Path, PathBuf};

use super::language::Language;
use crate::base::files::{parent_folder, read_source_code_or_empty};

/// Returns `file`, followed by every file that it seems to import, directly or indirectly.
pub fn list_file_and_likely_imports(file: &Path) -> Vec<PathBuf> {
    let mut found = vec![file.to_owned()];
    let Some(language) = Language::from_extension(file) else { return found };
    let mut next = 0;
    while let Some(source) = found.get(next).cloned() {
        let text = read_source_code_or_empty(&source);
        let folders = [parent_folder(&source), parent_folder(file), &source.with_extension("")]
            .map(Path::to_owned);
        for name in possible_import_paths(language, &text) {
            let present =
                folders.iter().map(|folder| folder.join(&name)).filter(|path| path.is_file());
            for path in present.filter_map(|path| dunce::canonicalize(path).ok()) {
                if !found.contains(&path) {
                    found.push(path);
                }
            }
        }
        next += 1;
    }
    found
}

/// Returns the relative paths that the import lines in `text` might refer to.
fn possible_import_paths(language: Language, text: &str) -> std::collections::BTreeSet<String> {
    let (keywords, endings): (&[&str], &[&str]) = match language {
        Language::Python => (&["import"], &[".py", "/__init__.py"]),
        Language::JavaScript => (&[], &["", ".js", ".json", "/index.js"]),
        Language::C => (&["include"], &["", ".c"]),
        Language::Cpp => (&["include"], &["", ".cpp", ".cc"]),
        Language::Rust => {
            (&["mod", "include", "include_str", "include_bytes"], &["", ".rs", "/mod.rs"])
        }
        // Java needs no import for a class in the same folder, so every line is searched.
        Language::Java => (&[], &[".java"]),
        Language::Shell => (&[".", "source"], &[""]),
        Language::Jar => return Default::default(),
    };
    let mut names = std::collections::BTreeSet::new();
    let lines = if language == Language::JavaScript {
        js_module_specifiers(text)
    } else {
        text.lines().collect()
    };
    for line in lines {
        let is_separator = |c: char| {
            !(c.is_alphanumeric() || "_-./".contains(c)) || (language == Language::Java && c == '.')
        };
        let words: Vec<&str> = line.split(is_separator).filter(|word| !word.is_empty()).collect();
        if !keywords.is_empty() && !words.iter().any(|word| keywords.contains(word)) {
            continue;
        }
        for word in words.iter().filter(|word| !word.starts_with('/')) {
            for stem in possible_extensionless_import_paths(language, word, &words) {
                names.extend(endings.iter().map(|ending| format!("{stem}{ending}")));
            }
        }
    }
    names
}

/// Returns the module names in JavaScript source: each quoted string that follows `import`,
/// `require` or `from`, even on a later line.
fn js_module_specifiers(text: &str) -> Vec<&str> {
    const JS_QUOTE_CHARACTERS: [char; 3] = ['"', '\'', '`'];
    let keywords =
        ["import", "require", "from"].into_iter().flat_map(|word| text.match_indices(word));
    let rests = keywords.map(|(start, word)| &text[start + word.len()..]);
    let rests = rests.map(|rest| rest.trim_start_matches(|c: char| c == '(' || c.is_whitespace()));
    rests
        .filter_map(|rest| {
            rest.strip_prefix(JS_QUOTE_CHARACTERS)?.split(JS_QUOTE_CHARACTERS).next()
        })
        .collect()
}

/// Returns the paths, without extensions, that `word` could refer to on the import `line`.
fn possible_extensionless_import_paths(
    language: Language,
    word: &str,
    line: &[&str],
) -> Vec<String> {
    // In Python, importing `a.b` also runs `a/__init__.py`, so each parent package is included.
    let with_packages = |module: &str| {
        let path = module.trim_start_matches(['.', '/']).replace('.', "/");
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        ends.map(|end| path[..end].to_owned()).collect::<Vec<_>>()
    };
    match (language, line) {
        (Language::Python, ["from", package, ..]) => {
            [with_packages(word), with_packages(&format!("{package}.{word}"))].concat()
        }
        (Language::Python, _) => with_packages(word),
        // A header's code is usually in the source file of the same name.
        (Language::C | Language::Cpp, _) if word.contains('.') => [word]
            .into_iter()
            .chain([".h", ".hpp"].iter().filter_map(|header| word.strip_suffix(header)))
            .map(str::to_owned)
            .collect(),
        (Language::C | Language::Cpp, _) => Vec::new(),
        (Language::JavaScript, _) if !word.starts_with('.') => Vec::new(),
        _ => vec![word.to_owned()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::file_name_of;

    fn used_by(files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(parent_folder(&root.join(name))).unwrap();
            std::fs::write(root.join(name), text).unwrap();
        }
        let mut names: Vec<String> = list_file_and_likely_imports(&root.join(files[0].0))[1..]
            .iter()
            .map(|path| file_name_of(path))
            .collect();
        names.sort();
        names
    }

    #[test]
    fn neighbours_count_only_when_they_are_used() {
        let python = [
            ("a.py", "import b, json\nfrom lib import c\nd = 1"),
            ("b.py", "import a, e"),
            ("lib/c.py", ""),
            ("d.py", ""),
            ("e.py", ""),
        ];
        assert_eq!(used_by(&python), ["b.py", "c.py", "e.py"]);
        let package = [("a.py", "import lib.sub"), ("lib/__init__.py", ""), ("lib/sub.py", "")];
        assert_eq!(used_by(&package), ["__init__.py", "sub.py"]);
        assert_eq!(
            used_by(&[("a.c", "#include \"b.h\""), ("b.h", ""), ("b.c", ""), ("c.c", "")]),
            ["b.c", "b.h"]
        );
        assert_eq!(used_by(&[("a.cpp", "#include <random>"), ("random.cpp", "")]), [""; 0]);
        assert_eq!(
            used_by(&[("a.rs", "mod b;"), ("b.rs", "mod c;"), ("b/c.rs", ""), ("d.rs", "")]),
            ["b.rs", "c.rs"]
        );
        assert_eq!(
            used_by(&[("a.js", "const c = require(\n'./b');"), ("b.js", ""), ("c.js", "")]),
            ["b.js"]
        );
        assert_eq!(used_by(&[("A.java", "B.go();"), ("B.java", ""), ("C.java", "")]), ["B.java"]);
    }
}
