//! The manual's links lead somewhere, and its commands work.

#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod guides;
mod rust_bots;

use std::fs;
use std::path::{Path, PathBuf};

use crate::lab::PROJECT;

fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["docs", "docs/development"]
        .map(|folder| Path::new(PROJECT).join(folder).read_dir().unwrap());
    let docs = folders.into_iter().flatten().map(|file| file.unwrap().path());
    let files = docs.chain([Path::new(PROJECT).join("README.md")]);
    let pages = files.filter(|file| file.extension() == Some("md".as_ref()));
    pages.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        kept.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    let mut broken = Vec::new();
    for (page, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
