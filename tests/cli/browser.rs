//! The pages, in a real browser. One is slow to start, so each test takes several steps in it.

mod playing;

use crate::lab::Lab;
use crate::webdriver::Browser;

const MARKUP: &str = "<b>x<script>";

fn take_steps(start: fn(&Lab) -> Browser, steps: &[fn(&Lab, &Browser)]) {
    let home = Lab::new();
    let page = start(&home);
    for step in steps {
        step(&Lab::with_fixtures(), &page);
        page.expect_silent_console();
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn playing_in_chromium() {
    take_steps(
        Browser::chromium,
        &[
            playing::a_game_is_played_by_clicking_and_another_by_keyboard,
            playing::a_restarted_server_is_found_again,
            playing::an_early_end_is_explained,
            playing::the_status_and_the_board_fit_a_small_window,
            // From here on the page pauses between moves, as it does for most people.
            |_, page| page.emulate("screen", "no-preference"),
            playing::a_pass_stays_in_view_while_the_bot_moves_on,
            playing::quick_and_doubled_moves_are_played_once,
        ],
    );
}

#[test]
#[ignore = "needs Firefox and geckodriver"]
fn the_main_paths_in_firefox() {
    take_steps(Browser::firefox, &[playing::a_game_is_played_by_clicking_and_another_by_keyboard]);
}
