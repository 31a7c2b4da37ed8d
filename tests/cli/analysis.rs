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

    assert!(lost("greedy", 1.0..=60.0) > 20.0 + lost("engine:6", 1.0..=60.0));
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
fn four_by_four_has_no_estimate_and_six_by_six_has_every_phase() {
    let lab = Lab::new();
    lab.ok("--size 4 --rounds 5 --seed 1 --out four").prints("even perfect play loses games");
    let said = lab.ok("analyze four --whole --empties 3").prints("Every figure is exact").stdout;
    assert!(!said.contains('~') && !said.contains("midgame"), "{said}");
    lab.ok("--size 6 --rounds 2 --balanced --out six");
    lab.ok("analyze six --whole").prints("opening  midgame  endgame");
}

#[test]
fn a_bot_that_sees_further_than_the_judge_errs_less_and_the_graph_agrees_with_the_text() {
    let lab = Lab::new();
    lab.ok(
        "deep=engine:8 shallow=engine:2 --size 6 --rounds 8 --seed 1 --move-time 1min --out run",
    );
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let printed = json(&lab.ok("analyze run --whole --depth 2 --empties 8 --json").stdout);
    let lost = |bot: &str| printed["analysis"]["bots"][bot]["lost_in_all"].as_f64().unwrap();
    assert!(lost("deep") < lost("shallow"), "{printed}");

    let stored = json(&lab.read("run/analysis.json"));
    let mistakes = lab.table("run/mistakes.csv");
    assert!(stored["outlooks"].as_object().unwrap().len() > 4);
    for (game, outlook) in stored["outlooks"].as_object().unwrap() {
        for two in outlook.as_array().unwrap().windows(2) {
            let mistake =
                mistakes.iter().find(|row| row["game"] == *game && two[1][0] == number(row, "ply"));
            let black_loses = mistake.map_or(0.0, |row| {
                number(row, "discs_lost") * if row["color"] == "black" { 1.0 } else { -1.0 }
            });
            assert_eq!(two[0][1].as_f64().unwrap() - two[1][1].as_f64().unwrap(), black_loses);
        }
    }
    let row = &mistakes[0];
    let shown = lab.ok(&format!("replay run {} --ply {}", row["game"], row["ply"]));
    shown.prints(&format!("Move {}: ", row["ply"])).prints(&format!("plays {}", row["move"]));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn games_that_were_forfeited_are_counted_and_give_no_worst_move() {
    let lab = Lab::new();
    lab.ok("random greedy --size 4 --rounds 5 --seed 1 --move-time 1min --out run");
    lab.ok("analyze run").prints("worst move");
    lab.write(
        "late.sh",
        crate::versions::shell_bot(&lab, "")
            .replace("while ", "left=3; while [ $((left -= 1)) -ge 0 ] && "),
    );
    lab.run("late.sh random --size 6 --rounds 2 --seed 1 --restart --keep-going --move-time 1min --out late");
    let printed = lab.ok("analyze late --whole").prints("4 of the 4 games ended in a forfeit");
    assert!(!printed.stdout.contains("worst move"));
}
