//! The page for playing.

use referee::othello::{Color, Game, Size};

use super::MARKUP;
use crate::lab::{Lab, Running, Signal, expect_in, is_alive};
use crate::play::serve;
use crate::webdriver::{Browser, ENTER, RIGHT, SHIFT, TAB};

fn sit_down(lab: &Lab, page: &Browser, arguments: &str) -> (Running, String) {
    let (referee, address) = serve(lab, arguments);
    page.open(&format!("http://{address}/"));
    page.wait_until("moves are marked", || page.count(".legal") == 4);
    (referee, address)
}

fn is_over(page: &Browser) -> bool {
    ["win", "Draw"].iter().any(|word| page.text("#status").contains(word))
}

fn play(page: &Browser, selector: &str) {
    let before = page.text("#transcript");
    page.click(selector);
    page.wait_until("it is our turn again", || {
        page.text("#transcript") != before && (page.count(".legal") > 0 || is_over(page))
    });
}

pub fn a_game_is_played_by_clicking_and_another_by_keyboard(lab: &Lab, page: &Browser) {
    let _referee = sit_down(lab, page, &format!("'{MARKUP}=greedy' --size 4 --seed 1"));
    assert_eq!(page.text(".white-seat .name"), MARKUP);
    page.click("[data-square=a1]");
    page.await_text("#remark", "a1 flips no disc");
    while !is_over(page) {
        play(page, ".legal");
    }
    let game = Game::from_transcript(Size::Four, &page.text("#transcript")).unwrap();
    assert_eq!((game.to_move(), page.count(".last")), (None, 1));
    for (color, side) in [(Color::Black, "black"), (Color::White, "white")] {
        let discs = game.position().count(color);
        assert_eq!(page.count(&format!(".disc.{side}")), u64::from(discs));
        assert_eq!(page.text(&format!(".{side}-seat .discs")), discs.to_string());
    }

    let [black, white] = [Color::Black, Color::White].map(|color| game.position().count(color));
    let results = [format!("{MARKUP} wins"), "Draw".into(), "You win".into()];
    assert_eq!(page.text("#status"), results[(black.cmp(&white) as i8 + 1) as usize]);

    for selector in ["#size option[value='6']", "#color option[value=white]", "#new-game button"] {
        page.click(selector);
    }
    page.wait_until("the bot has opened", || {
        page.count(".square") == 36 && page.count(".disc") == 5 && page.count(".legal") > 0
    });
    page.press(ENTER);
    page.wait_until("Enter has made a move", || page.count(".disc") == 7);
    let focus = || page.evaluate("document.activeElement.dataset.square");
    let before = focus();
    page.press(RIGHT);
    assert_ne!(focus(), before);
    page.press(TAB);
    assert!(focus().is_null());
}

pub fn a_level_is_chosen_and_a_hint_followed(lab: &Lab, page: &Browser) {
    let _referee = sit_down(lab, page, "--size 4 --move-time 60s");
    page.click("#opponent option[value='3']");
    page.click("#size option[value='8']");
    page.click("#new-game button");
    page.await_text(".white-seat", "level:3");
    assert_eq!(page.count(".square"), 64);
    page.click("#hint");
    page.await_text("#remark", "Hint: try ");
    play(page, ".better.legal");
    assert_eq!((page.count(".disc"), page.count(".better")), (6, 0));
}

pub fn a_pass_stays_in_view_while_the_bot_moves_on(lab: &Lab, page: &Browser) {
    let _referee = sit_down(lab, page, "--size 4 --seed 5");
    for square in ["b1", "a2", "a4", "d1"] {
        play(page, &format!("[data-square={square}]"));
    }
    expect_in(&page.text("#remark"), "You had no legal move, and passed");
}

pub fn quick_and_doubled_moves_are_played_once(lab: &Lab, page: &Browser) {
    let _referee = sit_down(lab, page, "human");
    page.double_click("[data-square=d3]");
    page.await_text("#status", "White to move");
    assert_eq!(page.text("#remark").trim(), "Black played d3.");
    page.press(&format!("c{SHIFT}3b3b2f5a3a1c1"));
    page.await_text("#remark", "Black had no legal move, and passed");
    assert_eq!(page.text("#transcript"), "d3 c3 b3 b2 f5 a3 a1 c1");
}

pub fn a_restarted_server_is_found_again(lab: &Lab, page: &Browser) {
    let (referee, address) = sit_down(lab, page, "human --size 6");
    drop(referee);
    page.await_text("#status", "The referee has stopped");
    page.click("[data-square=c2]");
    assert_eq!(page.text("#status"), "The referee has stopped");
    let _referee = serve(lab, &format!("human --port {}", address.split(':').nth(1).unwrap()));
    page.await_text("#remark", "The referee is back");
    assert_eq!(page.count(".square"), 64);
    play(page, "[data-square=d3]");
}

pub fn an_early_end_is_explained(lab: &Lab, page: &Browser) {
    let _people = sit_down(lab, page, "human");
    page.press("d3c3b3d2e1d6d7e3f4");
    page.await_text("#remark", "Neither side has a legal move, so the game ends with 51 empty");

    let _crasher = sit_down(lab, page, "'./misfit exit 3' --move-time 60s");
    while !is_over(page) {
        play(page, ".legal");
    }
    expect_in(&page.text("#remark"), "White crashed: ");
    expect_in(&page.text("#evidence .stderr"), "ValueError: no good move");
}

pub fn the_status_and_the_board_fit_a_small_window(lab: &Lab, page: &Browser) {
    let _referee = sit_down(lab, page, "greedy");
    for (width, height) in [(1280, 480), (740, 360), (700, 600), (360, 560), (1200, 900)] {
        page.resize(width, height);
        assert!(page.is_in_view("#status, #remark, #board"), "{width} by {height}");
        page.click("#new-game button");
        page.wait_until("the new game is in view", || page.is_in_view("#status, #board"));
    }
    page.force_colours(true);
    let own_colours = "all('#board, .disc').map((one) => getComputedStyle(one).forcedColorAdjust)";
    assert_eq!(page.evaluate(&format!("[...new Set({own_colours})].join()")), "none");
    page.force_colours(false);
}

pub fn a_click_out_of_turn_is_refused(lab: &Lab, page: &Browser) {
    let _referee = sit_down(lab, page, "'./misfit gate 1' --move-time 600s");
    page.click("[data-square=d3]");
    lab.await_gate();
    page.await_text("#status", "is thinking");
    page.click("[data-square=b3]");
    page.await_text("#remark", "it is not your turn");
    lab.write("open", "");
    page.await_text("#status", "Your move");
    assert_eq!(page.count(".disc"), 6);
}

pub fn a_game_is_never_wiped_without_a_word(lab: &Lab, page: &Browser) {
    let (referee, address) = sit_down(lab, page, "greedy");
    play(page, "[data-square=d3]");
    page.click("#new-game button");
    page.answer("dismiss");
    assert_eq!(page.count(".disc"), 6);
    page.evaluate(
        "void fetch('/new', { method: 'POST', headers: { 'Content-Type': 'application/json' }, \
        body: JSON.stringify({ size: 8, color: 'black', opponent: 0 }) })",
    );
    page.await_text(
        "#remark",
        "started in another tab. The game before is gone. Its moves were d3",
    );

    drop(referee);
    page.await_text("#remark", "This game cannot be continued");
    let _referee =
        serve(lab, &format!("greedy --color white --port {}", address.split(':').nth(1).unwrap()));
    page.wait_until("the bot has opened", || page.count(".disc") == 5 && page.count(".legal") > 0);
    expect_in(&page.text("#remark"), "The referee is back, with a new game");
}

pub fn a_mended_source_is_built_for_the_next_game(lab: &Lab, page: &Browser) {
    let opening_with = |square: &str| {
        let reply = format!(
            r#"puts(strstr(line, "\"game\":0") ? "{{\"move\":\"d3\"}}" : "{{\"move\":\"{square}\"}}")"#
        );
        format!(
            "#include <stdio.h>\n#include <string.h>\nint main(void) {{ char line[4096]; while (fgets(line, 4096, stdin)) {{ {reply}; fflush(stdout); }} }}"
        )
    };
    lab.write("mine.c", opening_with("c4"));
    let (_referee, address) = serve(lab, "mine.c --color white --move-time 60s");
    page.open(&format!("http://{address}/"));
    page.await_text("#transcript", "c4");
    lab.write("mine.c", opening_with("f5"));
    page.click("#new-game button");
    page.await_text("#transcript", "f5");
}

pub fn a_build_is_announced_and_a_new_game_calls_it_off(lab: &Lab, page: &Browser) {
    lab.write("mine/build.sh", "true");
    lab.write("referee.toml", "[[bot]]\nname = 'mine'\ndir = 'mine'\ncommand = '../misfit first'\nbuild = 'sh build.sh'\n");
    let _referee = sit_down(lab, page, "mine");
    lab.write(
        "mine/build.sh",
        format!("echo $$ > '{}'; exec sleep 600", lab.path("waiting").display()),
    );
    page.click("#new-game button");
    let builder = lab.await_gate();
    page.await_text("#status", "Getting mine ready");
    assert_eq!(page.count(".legal"), 0);
    page.click("[data-square=d3]");
    page.await_text("#remark", "the game has not begun");

    page.click("#opponent option[value='1']");
    page.click("#new-game button");
    page.await_text("#status", "Your move");
    play(page, "[data-square=d3]");
    assert!(!is_alive(&builder.to_string()));
}

pub fn a_result_outlasts_the_referee(lab: &Lab, page: &Browser) {
    let (referee, address) = sit_down(lab, page, "'./misfit exit' --move-time 60s");
    while !is_over(page) {
        play(page, ".legal");
    }
    referee.stop_with(Signal::INT);
    page.await_text("#remark", &format!("--port {}", address.split(':').nth(1).unwrap()));
    assert_eq!(page.text("#status"), "You win");
    assert!(!page.text("#remark").contains("lost"));
}

pub fn a_lost_click_is_reported_and_a_level_has_no_clock(lab: &Lab, page: &Browser) {
    let _referee = sit_down(lab, page, "level:9 --move-time 1ms --time-margin 0ms");
    page.evaluate(
        "void ((ask) => { window.fetch = (path) => path === '/move' ? (window.fetch = ask, Promise.reject()) : ask(path); })(fetch)",
    );
    page.click("[data-square=d3]");
    page.await_text("#remark", "Not played: the referee could not be reached");
    play(page, "[data-square=d3]");
    assert_eq!((page.text("#status").as_str(), page.count(".disc")), ("Your move", 6));
}
