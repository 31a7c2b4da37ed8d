//! Holds the source to the layers in `docs/architecture.md`.

use std::fs;
use std::path::Path;

use crate::lab::PROJECT;

#[test]
fn a_module_uses_only_the_modules_before_it() {
    let page = fs::read_to_string(format!("{PROJECT}/docs/architecture.md")).unwrap();
    let rows = page.lines().filter(|line| line.starts_with("| `"));
    let layers: Vec<&str> =
        rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let place = |module: &str| layers.iter().position(|layer| *layer == module).expect(module);

    let source = Path::new(PROJECT).join("src");
    let files = walkdir::WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path());
    for file in files.filter(|file| file.extension() == Some("rs".as_ref())) {
        let top = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let module = top.trim_end_matches(".rs");
        // What tests share is no part of the program.
        if ["lib", "main"].contains(&module) || file.ends_with("testing.rs") {
            continue;
        }
        for path in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
            let used = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(place(used) <= place(module), "{} uses {used}", file.display());
        }
    }
}
