//! Both pages, in a real browser.

use referee::othello::{Color, Game, Size};

use crate::lab::{Lab, expect_in, number, wait_until};
use crate::play::serve;
use crate::webdriver::{Browser, END, ENTER, ESCAPE, LEFT, RIGHT};

const MARKUP: &str = "<b>x<script>";

fn report(lab: &Lab) -> String {
    format!("file://{}", lab.path("run/report.html").display())
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_whole_game_is_played_by_clicking_and_another_begun_by_keyboard() {
    let lab = Lab::new();
    let (_referee, address) = serve(&lab, &format!("'{MARKUP}=greedy' --size 6"));
    let page = Browser::open(&lab, &format!("http://{address}/"));
    wait_until("moves are marked", || page.count(".legal") == 4);
    assert_eq!(page.text("#white-name"), MARKUP);
    page.click("[data-square=a1]");
    page.await_text("#remark", "a1 flips no disc");

    let is_over = || ["Black wins", "White wins", "Draw"].contains(&page.text("#status").as_str());
    while !is_over() {
        let before = page.text("#transcript");
        page.click(".legal");
        wait_until("it is our turn again", || {
            page.text("#transcript") != before && (is_over() || page.count(".legal") > 0)
        });
    }
    let game = Game::from_transcript(Size::Six, &page.text("#transcript")).unwrap();
    assert_eq!((game.to_move(), page.count(".last")), (None, 1));
    for (color, side) in [(Color::Black, "black"), (Color::White, "white")] {
        let discs = game.position().count(color);
        assert_eq!(
            (page.count(&format!(".disc.{side}")), page.text(&format!("#{side}-discs"))),
            (discs.into(), discs.to_string())
        );
    }

    ["#size option[value='4']", "#color option[value=white]", "#new-game button"]
        .iter()
        .for_each(|selector| page.click(selector));
    wait_until("the bot has opened", || {
        page.count(".square") == 16 && page.count(".disc") == 5 && page.count(".legal") > 0
    });
    page.press(&format!("{RIGHT}{ENTER}"));
    wait_until("our move is shown", || page.count(".disc") > 5);
    page.expect_silent_console();
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn two_people_type_their_moves_and_see_a_pass() {
    let lab = Lab::new();
    let (_referee, address) = serve(&lab, "human");
    let page = Browser::open(&lab, &format!("http://{address}/"));
    for (played, square) in ["d3", "c3", "b3", "b2", "f5", "a3", "a1", "c1"].into_iter().enumerate()
    {
        wait_until("a move is wanted", || {
            page.count(".disc") == 4 + played as u64 && page.count(".legal") > 0
        });
        page.press(square);
    }
    page.await_text("#remark", "Black had no legal move, and passed");
    page.expect_silent_console();
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_report_filters_games_and_steps_through_one() {
    let lab = Lab::with_fixtures();
    lab.ok(&format!(
        "'{MARKUP}=./misfit say </script><img>' random greedy --rounds 200 --seed 1 --out run"
    ));
    lab.ok("analyze run --empties 8");
    let page = Browser::open(&lab, &report(&lab));
    expect_in(&page.text("#standings"), MARKUP);
    expect_in(&page.text("#forfeit-list"), "</script><img>");
    expect_in(&page.text("#games-note"), "holds 1,000 of the 1,200 games, forfeits first");
    let counts = [
        "img",
        "script",
        "#standings .point",
        "#heat-map a",
        "#score-chart .band",
        "#accuracy-table tbody tr",
    ]
    .map(|selector| page.count(selector));
    assert_eq!(counts, [0, 2, 3, 6, 1, 3]);

    page.click("#filter-bot option[value='2']");
    page.click("#filter-result option[value=lost]");
    let games = lab.games("run");
    let is_lost = |game: &&crate::lab::Row| {
        (game["black"] == "greedy" || game["white"] == "greedy")
            && !["greedy", ""].contains(&game["winner"].as_str())
    };
    let lost: Vec<_> = games[..1000].iter().filter(is_lost).collect();
    assert_eq!(page.text("#game-count"), format!("20 of {} shown", lost.len()));

    page.click("#game-list tbody tr");
    page.await_text("#caption", "Move 8:");
    assert_eq!(page.evaluate("location.hash"), format!("#game-{}", lost[0]["game"]));
    page.press(&[RIGHT, RIGHT, LEFT].concat());
    expect_in(&page.text("#caption"), &lost[0]["moves"][16..18]);
    assert_eq!(
        (page.count(".disc"), page.evaluate("document.getElementById('ply').value")),
        (13, "9".into())
    );
    page.press(END);
    assert_eq!(
        [".disc.black", ".disc.white"].map(|discs| page.count(discs) as f64),
        ["black_discs", "white_discs"].map(|name| number(lost[0], name))
    );
    page.press(ESCAPE);

    lab.ok("report run");
    let mistake = &lab.table("run/mistakes.csv")[0];
    page.go_to("about:blank");
    page.go_to(&format!("{}#game-{}", report(&lab), mistake["game"]));
    page.click("#move-list .slip, #move-list .blunder");
    expect_in(&page.text("#remark"), &format!("loses {} discs", mistake["discs_lost"]));
    assert_eq!(page.count(&format!(".better[data-square={}]", mistake["best_move"])), 1);
    page.expect_silent_console();
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn reports_of_a_sequential_test_and_of_no_games_draw_without_errors() {
    let lab = Lab::new();
    lab.ok("greedy random --sprt 0,30 --seed 1 --out run");
    let page = Browser::open(&lab, &report(&lab));
    assert_eq!(page.count("#llr-chart .curve"), 1);
    lab.ok("--rounds 1 --seed 1 --shard 2/2 --out empty");
    page.go_to(&report(&lab).replace("/run/", "/empty/"));
    expect_in(&page.text("#verdict"), "Too few games");
    assert!(!page.text("main").contains("NaN"));
    page.expect_silent_console();
}
