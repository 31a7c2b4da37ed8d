//! Ratings on the fixed scale.

use crate::lab::{Lab, Row, column, number};

fn row(lab: &Lab, run: &str, bot: &str) -> Row {
    lab.table(&format!("{run}/standings.csv")).into_iter().find(|row| row["bot"] == bot).unwrap()
}

#[test]
fn a_level_is_rated_where_it_stands_whoever_else_is_rated() {
    let lab = Lab::new();
    let terms = "--within 100 --seed 1 --move-time 30s";
    lab.ok(&format!("rate mine=level:2 {terms} -j 1 --out one"))
        .prints("mine is rated ")
        .prints("(95% interval: ")
        .prints("), which is between level ");
    let mine = row(&lab, "one", "mine");
    let [low, rating, high] =
        ["rating_low", "rating", "rating_high"].map(|name| number(&mine, name));
    assert!((low..=high).contains(&number(&row(&lab, "one", "level:2"), "rating")), "{mine:?}");
    assert!(50.0 < high - rating && high - rating <= 100.0, "{mine:?}");

    lab.ok(&format!("rate greedy mine=level:2 {terms} -j 3 --out two"));
    assert_eq!(row(&lab, "two", "mine")["rating"], mine["rating"]);
    let tables = lab.tables("two");
    lab.ok("resume two").prints("greedy is rated ");
    assert_eq!(lab.tables("two"), tables);
}

#[test]
fn any_run_with_a_level_has_ratings_and_no_other_has() {
    let lab = Lab::new();
    let terms = "--rounds 8 --seed 1 --move-time 30s";
    lab.ok(&format!("greedy level:1 {terms} --out run")).prints("rating");
    let greedy = row(&lab, "run", "greedy");
    let points = 16.0 * number(&greedy, "score");
    let lead = number(&greedy, "rating") - number(&row(&lab, "run", "level:1"), "rating");
    assert!((lead - 400.0 * ((points + 0.5) / (16.5 - points)).log10()).abs() < 0.01, "{greedy:?}");
    lab.ok(&format!("league ladder greedy level:1 {terms}"));
    assert!(!row(&lab, "ladder", "greedy")["rating_low"].is_empty());
    lab.ok(&format!("greedy random {terms} --out without"));
    assert_eq!(column(&lab.table("without/standings.csv"), "rating"), ["", ""]);
}

#[test]
fn a_bot_that_loses_every_game_gets_a_bound_and_a_broken_one_no_rating() {
    let lab = Lab::with_fixtures();
    lab.ok("mine=greedy level:8 --rounds 2 --seed 1 --move-time 30s --out run");
    let mine = row(&lab, "run", "mine");
    assert_eq!(
        ["rating", "rating_low", "rating_high"].map(|name| mine[name].is_empty()),
        [true, true, false]
    );
    lab.ok("rate mine='./misfit once' --seed 1 --out broken")
        .prints("mine has no rating: it forfeited 10 of its 10");
    assert!(row(&lab, "broken", "mine")["rating_high"].is_empty());
}

#[test]
fn rounds_cap_the_pairs_of_all_bots_together() {
    let lab = Lab::new();
    lab.ok("rate a=greedy b=random --rounds 4 --seed 1 --out run")
        .prints("reached the limit set by --rounds");
    assert_eq!(["a", "b"].map(|bot| number(&row(&lab, "run", bot), "games")), [4.0, 4.0]);
}

#[test]
fn rating_needs_a_bot_and_a_target() {
    let lab = Lab::new();
    lab.run("rate").refuses("name a bot to rate");

    lab.run("rate greedy --within -5").refuses("--within must be");
}

#[test]
fn the_small_boards_have_scales_of_their_own() {
    let lab = Lab::new();
    let terms = "--within 100 --seed 1 --move-time 30s";
    lab.ok(&format!("rate mine=level:3 --size 6 {terms} --out six")).prints("On the 6x6 board");
    let (mine, level) = (row(&lab, "six", "mine"), number(&row(&lab, "six", "level:3"), "rating"));
    assert!((number(&mine, "rating_low")..number(&mine, "rating_high")).contains(&level));
    assert_eq!(mine["rating_board"], "6x6");
    lab.ok(&format!("rate top=level:10 weak=level:1 engine:1 --size 4 {terms} --out four"))
        .prints("100.0% of the bot's moves were perfect");
    let share = |bot| number(&row(&lab, "four", bot), "perfect_moves");
    assert!(share("top") == 1.0 && share("engine:1") == 1.0 && share("weak") < 0.9);
}

#[test]
fn a_teacher_is_told_of_a_goal_beyond_perfect_play() {
    let lab = Lab::with_fixtures();
    let grade = |goal: &str| {
        lab.ok(&format!(
            "grade ./misfit --no-sandbox --size 4 --rounds 30 --goal random,{goal},10 --out {goal}"
        ))
        .stderr
    };
    assert!(grade("0.95").contains("even perfect play") && !grade("0.6").contains("even perfect"));
}
