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

pub fn a_stopped_run_is_followed_when_it_is_resumed(lab: &Lab, page: &Browser) {
    let arguments = "'slow=./misfit gate 3' greedy --size 4 --rounds 2 --tc 600 -j 1 --out run";
    let (referee, address) = watch(lab, arguments);
    lab.await_gate();
    page.open(&format!("http://{address}/"));
    page.await_text("#facts", "2 of 4 games");
    referee.stop_with(Signal::INT).exits(130);
    page.await_text("#live-status", "The referee has stopped");
    let (referee, _) =
        watch(lab, &format!("resume run --port {}", address.split(':').nth(1).unwrap()));
    page.await_text("#live-status", "Live");
    lab.write("open", "");
    referee.finish().exits(0);
    page.await_text("#live-status", "The run has ended");
}

pub fn the_report_plays_a_run_through_and_gives_no_result_away(lab: &Lab, page: &Browser) {
    let said = lab.ok("minimax:3 random --size 4 --rounds 1 --seed 1 --out run").stdout;
    page.open(&format!("file://{}", lab.path("run/report.html").display()));
    page.click("#to-projector");
    page.await_text("#projector-heading", "Game 1");
    page.click("#pause");
    page.click("#previous-game");
    let visible = page.evaluate("document.body.innerText");
    assert!(!["wins", "Standings", "Points"].iter().any(|word| visible.to_string().contains(word)));
    assert!(page.is_in_view("#projector .board, #projector .seat, #projector .remote"));

    let pause_at_the_result = "void new MutationObserver((_, observer) => { \
        if (!all('#projector-news.strong').length) return; \
        observer.disconnect(); all('#pause')[0].click(); \
        }).observe(all('#projector-news')[0], { childList: true })";
    page.evaluate(pause_at_the_result);
    page.press(&format!("{} ", UP.repeat(3)));
    page.await_text("#projector-news", &format!("{} wins", lab.games("run")[0]["winner"]));
    assert_eq!(page.texts("#so-far td:last-child"), ["1", "1"]);
    page.press(&RIGHT.repeat(2));
    expect_in(&said, &page.text("#projector-news"));
    assert_eq!(page.count("#so-far tbody tr"), 2);
}

pub fn a_bracket_is_drawn_and_the_projector_reveals_it_match_by_match(lab: &Lab, page: &Browser) {
    let bots = "a=perfect b=minimax:2 c=minimax:1 d=greedy e=random --size 4 --rounds 1 --seed 1";
    lab.ok(&format!("{bots} --knockout --out run"));
    let report = format!("file://{}", lab.path("run/report.html").display());
    page.open(&report);
    assert_eq!(page.texts(".stage h3"), ["Quarter-finals", "Semi-finals", "Final"]);
    assert_eq!(page.texts(".stage:first-child .name"), ["a", "d", "e", "b", "c"]);
    let winners = column(&lab.table("run/matches.csv"), "winner");
    assert_eq!(page.texts(".match .strong .name"), winners);

    page.open(&format!("{report}#watch-{}", lab.games("run").len()));
    page.press(" ");
    page.await_text("#projector-heading", "Final");
    let is_revealed = page.count("#projector-news.strong");
    assert_eq!([page.count("#so-far .match"), page.count("#so-far .strong")], [1, is_revealed]);

    lab.ok(&format!("{bots} --swiss 2 --out swiss"));
    page.open(&report.replace("/run/", "/swiss/"));
    let names = column(&lab.table("swiss/standings.csv"), "bot");
    assert_eq!((page.texts("#places .name"), page.count(".match")), (names, 6));
}
