//! Holds still all that users see of each kind of run: the terminal, the tables, the pages and `--json`.
//!
//! After a change that is meant, read and accept the new output with `INSTA_UPDATE=always cargo test pinned`.
#![cfg(unix)]

use serde_json::Value;

use crate::lab::Lab;
use crate::old_runs::with_old_run;

const RUNS: [&str; 10] = [
    "format-1/finished",
    "format-1/interrupted",
    "format-2/plain",
    "format-2/test",
    "format-2/swiss",
    "format-2/knockout",
    "format-2/league",
    "format-2/rate",
    "format-2/tune",
    "format-2/grade",
];

/// What a page's scripts draw, with a line for each card and only the first few games.
fn page_data(lab: &Lab, page: &str) -> String {
    let html = lab.read(page);
    let data = html.split_once("id=\"data\"").unwrap().1.split_once('>').unwrap().1;
    let data: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    let lines = data.as_object().unwrap().iter().flat_map(|(key, value)| match key.as_str() {
        "cards" | "games" | "matches" => {
            let most = if key == "games" { 3 } else { usize::MAX };
            let items = value.as_array().unwrap().iter().take(most);
            items.map(|item| format!("{key}: {item}\n")).collect()
        }
        _ => vec![format!("{key}: {value}\n")],
    });
    lines.collect()
}

#[test]
fn every_output_of_a_stored_run_is_as_it_was() {
    for name in RUNS {
        let lab = with_old_run(name);
        let said = lab.ok("report run");
        let json = lab.ok("report run --json").stdout.replace("},{", "},\n{");
        let mut all =
            format!("== stdout\n{}== stderr\n{}== json\n{json}", said.stdout, said.stderr);
        for path in lab.snapshot("run").into_keys() {
            let file = path.strip_prefix(lab.path(".")).unwrap().to_str().unwrap();
            let is_stored =
                ["games.csv", "moves.csv", "mistakes.csv"].iter().any(|it| file.ends_with(it));
            if file.ends_with(".html") {
                all += &format!("== {file}\n{}", page_data(&lab, file));
            } else if (file.ends_with(".csv") && !is_stored) || file.ends_with("tuned.json") {
                all += &format!("== {file}\n{}", lab.read(file));
            }
        }
        insta::assert_snapshot!(name.replace('/', "-"), all);
    }
}

#[test]
fn an_analysis_is_printed_as_it_was() {
    let lab = with_old_run("format-2/plain");
    insta::assert_snapshot!("analysis", lab.ok("analyze run --empties 6").stdout);
}

#[test]
fn a_large_field_a_gauntlet_and_a_shard_are_printed_as_they_were() {
    let lab = Lab::new();
    let bots = "random greedy minimax:1 minimax:2 level:1 level:2";
    let mut all = String::new();
    for (run, flags) in [("field", ""), ("gauntlet", "--gauntlet"), ("shard", "--shard 2/2")] {
        lab.ok(&format!("{bots} {flags} --rounds 4 --seed 1 --move-time 1min --out {run}"));
        // Times differ from run to run, and end the rows of the standings.
        let said = lab.ok(&format!("report {run}")).stdout;
        let is_timed = |line: &str| line.starts_with(char::is_numeric) && line.contains('%');
        for line in said.lines() {
            all += if is_timed(line) { line.rsplit_once('%').unwrap().0 } else { line };
            all += "\n";
        }
    }
    insta::assert_snapshot!("plain-runs", all);
}
