//! `referee analyze --whole`.

use crate::lab::{Lab, expect_in, number};

#[test]
fn every_move_is_judged_and_estimates_are_marked_as_such() {
    let lab = Lab::new();
    lab.ok("greedy engine:6 --rounds 4 --seed 2 --move-time 1min --out run");
    lab.ok("analyze run --empties 8");
    let exact = lab.table("run/mistakes.csv");
    let printed = lab.ok("analyze run --empties 8 --whole").stdout;
    let (late, early): (Vec<_>, Vec<_>) =
        lab.table("run/mistakes.csv").into_iter().partition(|row| number(row, "empties") <= 8.0);
    assert_eq!(late, exact);
    assert!(
        late.iter().all(|row| row["exact"] == "1") && early.iter().all(|row| row["exact"] == "0")
    );

    let lost = |bot: &str, plies: std::ops::RangeInclusive<f64>| {
        let rows =
            early.iter().filter(|row| row["bot"] == bot && plies.contains(&number(row, "ply")));
        rows.map(|row| number(row, "discs_lost")).sum::<f64>() / 8.0
    };
    // The judge finds no fault with its own moves.
    assert!(lost("greedy", 1.0..=60.0) > 20.0 && lost("engine:6", 1.0..=60.0) == 0.0);
    let mut lines = printed.lines().filter(|line| line.starts_with("greedy"));
    let line = lines.nth(1).unwrap();
    let cells: Vec<&str> = line.split_whitespace().collect();
    assert_eq!(
        cells[1..3],
        [1.0..=20.0, 21.0..=60.0].map(|plies| format!("~{:.1}", lost("greedy", plies)))
    );
    assert!(!cells[3].contains('~'));
    expect_in(line, "of its losses");

    let worst = lines.next().unwrap();
    let mistakes = early.iter().chain(&late).filter(|row| row["bot"] == "greedy");
    let most = mistakes.map(|row| number(row, "discs_lost")).fold(0.0, f64::max);
    let cells: Vec<&str> = worst.split_whitespace().collect();
    assert_eq!(cells[3].trim_start_matches('~'), most.to_string());
    lab.ok(worst.split_once("referee ").unwrap().1).prints(&format!("plays {}", cells[1]));
}

#[test]
fn the_small_boards_are_judged_whole_only_where_the_solver_reaches() {
    let lab = Lab::new();
    lab.ok("--size 4 --rounds 2 --out four");
    lab.ok("analyze four --whole");
    lab.ok("--size 6 --rounds 2 --out six");
    lab.run("analyze six --whole").refuses("knows only 8x8");
}
