//! The starters that `referee new --search` writes.

use crate::lab::{Lab, number};

/// Size, depth and leaves. On 4x4 the count takes in passes and finished games.
const PERFT: [(u8, u8, &str); 3] = [(4, 11, "50704"), (6, 5, "1364"), (8, 6, "8200")];

fn lab_with(starter: &str) -> Lab {
    let lab = Lab::new();
    lab.ok(&format!("new {starter} --search")).prints("evaluate");
    lab
}

fn expect_perft(lab: &Lab, command: &str) {
    for (size, depth, leaves) in PERFT {
        assert_eq!(lab.shell(&format!("{command} {size} {depth}")).exits(0).stdout.trim(), leaves);
    }
}

/// With no cap on its depth, only `time_ms` ends a search.
fn expect_to_beat_greedy_in_time(lab: &Lab, starter: &str) {
    let uncapped = lab.read(starter).replace("MAX_DEPTH = 4", "MAX_DEPTH = 60");
    assert_ne!(uncapped, lab.read(starter));
    lab.write(starter, uncapped);
    lab.ok(&format!(
        "{starter} greedy --rounds 3 --seed 1 --move-time 20ms --time-margin 5s --out run"
    ));
    lab.expect_no_forfeit("run", 6);
    let leader = &lab.table("run/standings.csv")[0];
    assert_eq!(leader["bot"], "mine");
    assert!(number(leader, "wins") >= 5.0, "{leader:?}");
}

#[test]
#[ignore = "needs python3"]
fn the_python_starter_knows_the_rules_and_beats_greedy() {
    let lab = lab_with("mine.py");
    lab.write("perft.py", include_str!("students/perft.py"));
    expect_perft(&lab, "python3 perft.py");
    expect_to_beat_greedy_in_time(&lab, "mine.py");
}

#[test]
#[ignore = "needs c++"]
fn the_cpp_starter_knows_the_rules_and_beats_greedy() {
    let lab = lab_with("mine.cpp");
    lab.write("perft/mine.cpp", lab.read("mine.cpp").replace("int main()", "void talk()"));
    lab.write("perft/perft.cpp", include_str!("students/perft.cpp"));
    lab.shell("c++ -std=c++11 -o perft/count perft/perft.cpp").exits(0);
    expect_perft(&lab, "perft/count");
    expect_to_beat_greedy_in_time(&lab, "mine.cpp");
}

#[test]
#[ignore = "needs a JDK"]
fn the_java_starters_build_for_java_8_and_one_knows_the_rules_and_beats_greedy() {
    let lab = lab_with("mine.java");
    lab.ok("new perft/plain.java");
    lab.write("perft/Perft.java", include_str!("students/Perft.java"));
    lab.shell("javac --release 8 -d perft mine.java perft/*.java").exits(0);
    expect_perft(&lab, "java -cp perft Perft");
    expect_to_beat_greedy_in_time(&lab, "mine.java");
}

#[test]
fn a_language_with_no_search_starter_is_refused_and_nothing_is_written() {
    let lab = Lab::new();
    lab.run("new mine.js --search").refuses(".py, .cpp or .java");
    assert!(lab.snapshot(".").is_empty());
}
