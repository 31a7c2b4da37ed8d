//! `--watch`, and the projector view.

use crate::lab::{Lab, Signal, column, expect_in};
use crate::watch::watch;
use crate::webdriver::{Browser, RIGHT, UP};

pub fn a_run_is_followed_and_kept_after_its_end(lab: &Lab, page: &Browser) {
    let arguments = "'slow=./misfit gate 3' greedy --size 4 --rounds 2 --tc 600 -j 1 --out run";
    let (referee, address) = watch(lab, arguments);
    lab.await_gate();
    page.open(&format!("http://{address}/"));
    page.await_text("#facts", "2 of 4 games");
    page.await_text("#now-playing", "Game 3: move");
    assert_eq!(page.count("#standings tbody tr"), 2);
    assert!(page.is_in_view("#standings tbody tr"));

    page.open(&format!("http://{address}/#watch-3"));
    page.await_text("#projector-heading", "Game 3");
    expect_in(&page.text("#projector .clock"), " left");
    lab.write("open", "");
    referee.finish().exits(0);
    page.await_text("#live-status", "The run has ended");
    page.press(&UP.repeat(3));
    page.await_text("#projector-heading", "Game 4");
    page.click("#projector a");
    page.await_text("#game-count", "4 games match");
}

fn port_of(address: &str) -> String {
    format!("--port {}", address.split(':').nth(1).unwrap())
}

pub fn a_stopped_event_says_so_and_its_game_in_play_starts_again(lab: &Lab, page: &Browser) {
    let bots = "'slow=./misfit gate 2' greedy random minimax:1";
    let (referee, address) = watch(
        lab,
        &format!("{bots} --knockout --size 4 --rounds 1 --tc 600 -j 2 --seed 1 --out run"),
    );
    lab.await_gate();
    page.open(&format!("http://{address}/#watch-2"));
    page.await_text("#projector-heading", "Game 2");
    referee
        .stop_with(Signal::INT)
        .exits(130)
        .notes(&format!("resume run --watch {}", port_of(&address)));
    page.await_text("#projector-alarm", &format!("resume run --watch {}", port_of(&address)));
    assert_eq!(page.count("#so-far table"), 0);

    let (referee, _) = watch(lab, &format!("resume run {}", port_of(&address)));
    page.wait_until("the alarm is over", || page.text("#projector-alarm").is_empty());
    page.await_text("#projector-heading", "Game 2");
    assert_eq!(page.text("#projector-verdict"), "");
    lab.write("open", "");
    page.press(&UP.repeat(3));
    referee.finish().exits(0);
    page.await_text("#projector-verdict", "wins the knockout");
}

pub fn another_run_on_the_port_begins_at_its_first_game(lab: &Lab, page: &Browser) {
    let terms = "greedy --size 4 --rounds 2 --tc 600 -j 1";
    let (referee, address) = watch(lab, &format!("'old=./misfit gate 3' {terms}"));
    lab.await_gate();
    page.open(&format!("http://{address}/#watch-3"));
    page.await_text("#projector-heading", "Game 3");
    drop(referee);
    page.await_text("#projector-alarm", "The referee has stopped");
    let _referee = watch(lab, &format!("'new=./misfit gate 1' {terms} {}", port_of(&address)));
    page.await_text("#projector-heading", "Game 1");
    let shown = page.text("#projector");
    assert!(shown.contains("new") && !shown.contains("old"), "{shown}");
}

/// Opens the projector at a room's size, paused at its start.
fn project(lab: &Lab, page: &Browser, place: &str) {
    page.resize(1280, 720);
    page.open(&format!("file://{}{place}", lab.path("run/report.html").display()));
    page.press(" ");
}

/// Plays on at the highest speed, and pauses at the next news in bold.
fn await_verdict(page: &Browser) -> String {
    page.evaluate(
        "void new MutationObserver((_, observer) => { \
        if (!all('#projector-verdict')[0].textContent) return; \
        observer.disconnect(); all('#pause')[0].click(); \
        }).observe(all('#projector-verdict')[0], { childList: true })",
    );
    page.press(&format!("{} ", UP.repeat(3)));
    page.await_text("#pause", "Play");
    page.text("#projector-verdict")
}

pub fn the_report_plays_a_run_through_and_gives_no_result_away(lab: &Lab, page: &Browser) {
    let said = lab.ok("minimax:3 random --size 4 --rounds 1 --seed 1 --out run").stdout;
    project(lab, page, "#watch");
    page.click("#previous-game");
    let visible = page.evaluate("document.body.innerText");
    assert!(!["wins", "Standings", "Points"].iter().any(|word| visible.to_string().contains(word)));
    assert!(page.is_in_view("#projector .board, #projector .seat, #projector .remote"));

    expect_in(&await_verdict(page), &format!("{} wins", lab.games("run")[0]["winner"]));
    assert_eq!(page.text("#speed"), "0.05 s a move");
    assert_eq!(page.texts("#so-far td:last-child"), ["1", "1"]);
    page.press(&RIGHT.repeat(2));
    expect_in(&said, &page.text("#projector-verdict"));
    assert_eq!(page.count("#so-far tbody tr"), 2);
}

pub fn a_knockout_is_told_from_its_bracket_to_its_winner(lab: &Lab, page: &Browser) {
    let name = |bot| format!("introduction_to_artificial_intelligence_{bot:02}");
    let bots = Vec::from_iter((1..=11).map(|bot| format!("{}=random", name(bot))));
    lab.ok(&format!("{} --knockout --size 4 --rounds 1 --seed 1 --out run", bots.join(" ")));
    let matches = lab.table("run/matches.csv");
    project(lab, page, "#watch");
    expect_in(&page.text("#projector-news"), &format!("and {} have byes", name(3)));
    assert_eq!(
        [".stage", ".bye", ".strong"].map(|part| page.count(&format!("#so-far {part}"))),
        [4, 5, 0]
    );
    let is_cut = "(one) => one.scrollWidth > one.clientWidth + 1";
    assert!(page.is_in_view("#so-far .match"));
    assert_eq!(page.evaluate(&format!("all('#projector .name').some({is_cut})")), false);

    page.press(RIGHT);
    let verdict = await_verdict(page);
    if !verdict.contains("tie-break") {
        expect_in(&verdict, &format!("{} takes the match", matches[0]["winner"]));
    }
    page.press(&RIGHT.repeat(2 * lab.games("run").len()));
    expect_in(
        &page.text("#projector-verdict"),
        &format!("{} wins", matches.last().unwrap()["winner"]),
    );
    assert!(page.is_in_view("#so-far .match, #projector-verdict"));

    page.click("#projector a");
    assert_eq!(page.texts("main .match .strong .name"), column(&matches, "winner"));
}

pub fn a_tie_break_is_announced_and_a_bot_that_cannot_start_is_explained(
    lab: &Lab,
    page: &Browser,
) {
    // Twins share their seeds, so each pair of games is level.
    lab.ok("a=random b=random --knockout --size 4 --rounds 1 --seed 1 --out run");
    project(lab, page, "#watch-2");
    expect_in(&await_verdict(page), "a tie-break will follow");
    page.press(RIGHT);
    expect_in(&page.text("#projector-heading"), "Tie-break");
    expect_in(&page.text("#so-far .current"), "tie-break, discs ");

    std::fs::remove_dir_all(lab.path("run")).unwrap();
    lab.ok("'./misfit dead' random --keep-going --size 4 --rounds 1 --out run");
    project(lab, page, "#watch");
    page.click("#previous-game");
    expect_in(&page.text("#projector-news"), "could not start");
    assert!(page.is_in_view("#projector-news, #projector-verdict"));
}

pub fn a_swiss_shows_its_whole_table_and_counts_a_bye_in_its_stage(lab: &Lab, page: &Browser) {
    lab.ok("a=perfect b=minimax:2 c=minimax:1 d=greedy e=random --swiss 2 --size 4 --rounds 1 --seed 1 --out run");
    let points = || -> Vec<f64> {
        page.texts("#so-far td:last-child").iter().map(|cell| cell.parse().unwrap()).collect()
    };
    project(lab, page, "#watch");
    assert_eq!(points(), [0.0; 5]);
    project(lab, page, "#watch-5");
    expect_in(&page.text("#projector-news"), "has a bye");
    // Two matches and a bye.
    assert_eq!((points().len(), points().iter().sum::<f64>()), (5, 3.0));

    page.click("#projector a");
    let names = column(&lab.table("run/standings.csv"), "bot");
    assert_eq!((page.texts("#places .name"), page.count("main .match")), (names, 6));
}
