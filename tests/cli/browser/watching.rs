//! `--watch`, and the projector view.

use crate::lab::{Lab, Signal, column, expect_in, number};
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

pub fn a_match_has_the_runs_score_although_the_page_lacks_games(lab: &Lab, page: &Browser) {
    lab.ok("minimax:1 random greedy --knockout --size 4 --rounds 300 --seed 1 --out run");
    let (games, matches) = (lab.games("run"), lab.table("run/matches.csv"));
    let report = format!("file://{}", lab.path("run/report.html").display());
    page.open(&report);
    let held = "JSON.parse(all('#data')[0].textContent).games.map((game) => game.number)";
    let held: Vec<usize> = serde_json::from_value(page.evaluate(held)).unwrap();
    assert!(held.len() < games.len());
    for (played, end) in matches.iter().zip([600, 1200]) {
        let last = *held.iter().rfind(|&&number| number <= end).unwrap();
        page.open(&format!("{report}#watch-{last}"));
        page.press(" ");
        let points =
            |bot: &str| -> f64 {
                let so_far = games[end - 600..last - 1].iter();
                so_far
                    .map(|game| {
                        if game["winner"].is_empty() {
                            0.5
                        } else {
                            f64::from(game["winner"] == bot)
                        }
                    })
                    .sum()
            };
        let expected = ["bot", "opponent"].map(|side| points(&played[side]).to_string());
        assert_eq!(page.texts("#so-far .current b"), expected);

        let mut score = [number(played, "points"), number(played, "opponent_points")];
        score.sort_by(f64::total_cmp);
        let verdict = format!("{} takes the match {}–{}.", played["winner"], score[1], score[0]);
        expect_in(&await_verdict(page), &verdict);
    }
}

pub fn every_open_page_gets_the_final_state(lab: &Lab, page: &Browser) {
    let (referee, address) =
        watch(lab, "'slow=./misfit gate 2' greedy --size 4 --rounds 1 --tc 600 -j 1");
    lab.await_gate();
    page.open(&format!("http://{address}/"));
    page.await_text("#facts", "1 of 2 games");
    // This page's requests now lag, so the other is the first to have the results.
    page.evaluate(
        "void ((ask) => { window.fetch = (path) => new Promise((go) => setTimeout(go, 400)).then(() => ask(path)); })(fetch)",
    );
    let first = page.open_window(&format!("http://{address}/"));
    page.await_text("#facts", "1 of 2 games");
    lab.write("open", "");
    referee.finish().exits(0);
    page.await_text("#live-status", "The run has ended");
    page.close_window(&first);
    page.wait_until("the page has given up", || page.text("#live-status") != "Live");
    assert_eq!(page.text("#live-status"), "The run has ended");
}

pub fn a_run_that_never_begins_says_why(lab: &Lab, page: &Browser) {
    let (referee, address) = watch(lab, "'./misfit gate 0' './misfit dead' --startup-time 600s");
    lab.await_gate();
    page.open(&format!("http://{address}/#watch"));
    page.await_text("#title", "The bots are loading");
    page.wait_until("the page has asked", || {
        page.evaluate(
            "performance.getEntriesByType('resource').some((it) => it.name.includes('/games'))",
        ) == true
    });
    lab.write("open", "");
    referee.finish().exits(2);
    page.await_text("#live-status", "The referee has stopped: 1 bot could not start.");
    expect_in(&page.text("#live-reason"), "no weights");
    assert!(page.is_in_view("#live-status"));
}

pub fn a_stop_at_max_forfeits_offers_a_command_that_plays_on(lab: &Lab, page: &Browser) {
    let bots = "'./misfit exit' './misfit gate 1' --size 6 --rounds 2 --tc 600 -j 1 --out run";
    let (referee, address) = watch(lab, &format!("{bots} --max-forfeits 0"));
    lab.await_gate();
    page.open(&format!("http://{address}/#watch"));
    page.await_text("#projector-heading", "Game 1");
    page.press(&UP.repeat(3));
    lab.write("open", "");
    referee.finish().exits(5);
    page.await_text("#projector-alarm", "--max-forfeits N");
    let offer = page.text("#projector-alarm");
    let command = offer.rsplit_once("referee ").unwrap().1.replace(" N", " 9");
    page.open("about:blank");
    lab.ok(&command);
    assert_eq!(lab.games("run").len(), 4);
}

pub fn a_forfeit_is_told_briefly_and_a_reload_keeps_the_pace(lab: &Lab, page: &Browser) {
    lab.ok("'./misfit hang' greedy --size 6 --rounds 1 --tc 0.5 --seed 1 --out run");
    project(lab, page, "#watch");
    await_verdict(page);
    assert_eq!(page.text("#projector-news"), "Black ran out of time.");
    assert_eq!(page.texts("#projector .clock")[0], "out of time");
    page.navigate("refresh");
    assert_eq!(["#pause", "#speed"].map(|part| page.text(part)), ["Play", "0.05 s a move"]);
}

pub fn a_swiss_ends_on_the_tie_break_that_decided_it(lab: &Lab, page: &Browser) {
    // Twins draw every match, and are level on discs too.
    let twins = "maximilian_featherstonehaugh=random wolfeschlegelsteinhausenberger=random";
    lab.ok(&format!("{twins} c=random d=random --swiss 2 --size 4 --rounds 1 --seed 1 --out run"));
    project(lab, page, "#watch-2");
    let lines = "all('#so-far .name').map((name) => Math.round(name.offsetHeight / parseFloat(getComputedStyle(name).lineHeight)))";
    assert_eq!(page.evaluate(lines), serde_json::json!([1, 1, 1, 1]));
    page.press(&RIGHT.repeat(10));
    assert_eq!(page.texts("#so-far th")[2..], ["Points", "Buchholz", "Discs", "Seed"]);
}
