//! `referee solve` and `referee analyze`.

use crate::lab::{Lab, Row, column, number};

fn solved(lab: &Lab, arguments: &str) -> Vec<Row> {
    lab.write("solved.csv", lab.ok(&format!("solve {arguments}")).stdout);
    lab.table("solved.csv")
}

#[test]
fn four_by_four_solves_to_three_against_eleven() {
    let row = &solved(&Lab::new(), "--size 4")[0];
    assert_eq!(
        ["move", "margin", "black_discs", "white_discs"].map(|name| row[name].as_str()),
        ["b1", "-10", "3", "11"]
    );
}

#[test]
fn a_file_of_positions_gives_a_row_for_each_with_passes_and_finished_games() {
    let lab = Lab::new();
    lab.write(
        "set.obf",
        "\u{feff}XO-------------- O;\r\nXO-------------- X; C1:+16;\r\nXXXO------------ X;\r\n",
    );
    let rows = solved(&lab, "--positions set.obf");
    assert_eq!(
        [column(&rows, "move"), column(&rows, "margin")],
        [["pass", "c1", ""], ["-16", "16", "14"]].map(|cells| cells.map(String::from))
    );
    assert_eq!(solved(&lab, "e6f4e3f6g5d6e7f5c5 --size 8")[0]["margin"], "64");
}

#[test]
fn a_position_past_the_limit_is_refused() {
    let lab = Lab::new();
    let refusal = lab
        .run("solve f5d6")
        .refuses("58 empty squares, but the referee can solve only positions with up to 26");
    assert_eq!(refusal.stdout, "");
    lab.run("solve f5f5").refuses("move 2 is illegal");
}

#[test]
fn the_rest_of_a_file_is_answered_when_one_line_is_too_deep() {
    let lab = Lab::new();
    let too_deep = format!("{}XO{} X", "-".repeat(27), "-".repeat(35));
    lab.write("set.obf", format!("% three\n-----OX--XO----- X\n{too_deep}\nXO-------------- X"));
    let outcome = lab.run("solve --positions set.obf").exits(2).notes("set.obf, line 3, has 62");
    lab.write("solved.csv", outcome.stdout);
    assert_eq!(column(&lab.table("solved.csv"), "margin"), ["-10", "", "16"]);
}

#[test]
fn perfect_makes_no_mistake_and_the_others_mistakes_add_up_to_the_result() {
    let lab = Lab::new();
    lab.ok("perfect random --size 4 --opening-plies 0 --rounds 20 --seed 1 --out run");
    let said = lab.ok("analyze run").stdout;
    let line_of = |bot: &str| {
        said.lines()
            .find(|line| line.starts_with(bot))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
    };
    assert_eq!(line_of("perfect")[2..], ["100.0%", "0.00", "0"]);

    let (mistakes, games) = (lab.table("run/mistakes.csv"), lab.games("run"));
    for game in &games {
        let own = || mistakes.iter().filter(|mistake| mistake["game"] == game["game"]);
        let (lost, sign) = (
            own().map(|mistake| number(mistake, "discs_lost")).sum::<f64>(),
            if game["black"] == "random" { -1.0 } else { 1.0 },
        );
        let (black, white) = (number(game, "black_discs"), number(game, "white_discs"));
        let margin = if black == white {
            0.0
        } else {
            (black - white) + (black - white).signum() * (16.0 - black - white)
        };
        assert_eq!(margin, -10.0 + sign * lost, "{game:?}");
        for mistake in own() {
            let ply = number(mistake, "ply") as usize;
            assert_eq!(
                [&mistake["bot"], &mistake["move"], &mistake["empties"]],
                ["random", &game["moves"][2 * ply - 2..2 * ply], &(13 - ply).to_string()]
            );
        }
    }
    let thrown =
        games.iter().filter(|game| game["white"] == "random" && game["winner"] != "random").count();
    assert!(thrown > 0 && line_of("random")[4].parse::<usize>().unwrap() >= thrown);
    let first = &mistakes[0];
    let before = &games[number(first, "game") as usize - 1]["moves"]
        [..2 * number(first, "ply") as usize - 2];
    let best = &solved(&lab, &format!("--size 4 {before}"))[0];
    assert_eq!([&best["move"], &best["margin"]], [&first["best_move"], &first["best_margin"]]);
}

#[test]
#[ignore = "takes a minute without optimisation"]
fn six_by_six_solves_to_sixteen_against_twenty() {
    let row = &solved(&Lab::new(), "--size 6")[0];
    assert_eq!(
        ["margin", "black_discs", "white_discs"].map(|name| row[name].as_str()),
        ["-4", "16", "20"]
    );
}

#[test]
fn a_run_and_its_exported_positions_solve_alike() {
    let lab = Lab::new();
    lab.ok("--size 6 --rounds 2 --seed 1 -j 1 --out run");
    lab.write("exported.csv", lab.ok("export run --format positions").stdout);
    let rows = solved(&lab, "--positions run --empties 6");
    assert!(rows.len() > 12);
    assert_eq!(solved(&lab, "--positions exported.csv --empties 6"), rows);
}
