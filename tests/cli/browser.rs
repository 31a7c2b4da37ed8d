//! The pages, in a real browser. One is slow to start, so each test takes several steps in it.

mod playing;
mod report;
mod watching;

use crate::lab::Lab;
use crate::webdriver::Browser;

const MARKUP: &str = "<b>x<script>";

type Step = fn(&Lab, &Browser);

/// Each of these guards against a page that misleads its reader, and is taken in both browsers.
const AGAINST_MISLEADING_PAGES: [Step; 10] = [
    watching::a_match_has_the_runs_score_although_the_page_lacks_games,
    watching::every_open_page_gets_the_final_state,
    watching::a_run_that_never_begins_says_why,
    report::a_public_page_points_to_nothing_that_it_lacks,
    report::a_game_that_was_lost_before_the_endgame_has_its_deciding_move_marked,
    report::feedback_names_one_worst_move_and_its_links_are_whole_on_a_phone,
    report::printed_stderr_takes_the_room_that_it_needs,
    playing::a_build_is_announced_and_a_new_game_calls_it_off,
    playing::a_result_outlasts_the_referee,
    playing::a_lost_click_is_reported_and_a_level_has_no_clock,
];

fn take_steps(start: fn(&Lab) -> Browser, steps: &[Step]) {
    let home = Lab::new();
    let page = start(&home);
    for step in steps {
        step(&Lab::with_fixtures(), &page);
        page.expect_silent_console();
    }
}

#[test]
#[ignore = "needs Chromium, chromedriver and a C compiler"]
fn playing_in_chromium() {
    take_steps(
        Browser::chromium,
        &[
            playing::a_game_is_played_by_clicking_and_another_by_keyboard,
            playing::a_level_is_chosen_and_a_hint_followed,
            playing::a_restarted_server_is_found_again,
            playing::an_early_end_is_explained,
            playing::a_click_out_of_turn_is_refused,
            playing::a_game_is_never_wiped_without_a_word,
            playing::a_mended_source_is_built_for_the_next_game,
            playing::the_status_and_the_board_fit_a_small_window,
            // From here on the page pauses between moves, as it does for most people.
            |_, page| page.emulate("screen", "no-preference"),
            playing::a_pass_stays_in_view_while_the_bot_moves_on,
            playing::quick_and_doubled_moves_are_played_once,
        ],
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_report_in_chromium() {
    take_steps(
        Browser::chromium,
        &[
            report::games_are_filtered_and_stepped_through,
            report::a_broken_bot_neither_hides_its_stderr_nor_crowds_out_the_rest,
            report::a_game_that_was_thrown_away_opens_at_that_move,
            report::closing_a_game_gives_the_focus_back,
            report::no_label_of_a_chart_is_cut_off_or_covered,
            report::small_values_keep_their_whole_labels,
            report::the_figures_are_the_terminals,
            report::estimates_are_drawn_apart_from_exact_figures,
            report::a_league_is_drawn_by_version,
            report::a_sequential_test_and_a_run_of_no_games_are_drawn,
            report::thirty_long_names_can_be_read_on_any_screen_and_on_paper,
        ],
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn watching_in_chromium() {
    take_steps(
        Browser::chromium,
        &[
            watching::a_run_is_followed_and_kept_after_its_end,
            watching::a_stopped_event_says_so_and_its_game_in_play_starts_again,
            watching::a_stop_at_max_forfeits_offers_a_command_that_plays_on,
            watching::another_run_on_the_port_begins_at_its_first_game,
        ],
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_projector_in_chromium() {
    take_steps(
        Browser::chromium,
        &[
            watching::the_report_plays_a_run_through_and_gives_no_result_away,
            watching::a_knockout_is_told_from_its_bracket_to_its_winner,
            watching::a_tie_break_is_announced_and_a_bot_that_cannot_start_is_explained,
            watching::a_forfeit_is_told_briefly_and_a_reload_keeps_the_pace,
            watching::a_swiss_ends_on_the_tie_break_that_decided_it,
            watching::a_swiss_shows_its_whole_table_and_counts_a_bye_in_its_stage,
        ],
    );
}

#[test]
#[ignore = "needs Firefox and geckodriver"]
fn the_main_paths_in_firefox() {
    take_steps(
        Browser::firefox,
        &[
            playing::a_game_is_played_by_clicking_and_another_by_keyboard,
            report::games_are_filtered_and_stepped_through,
            watching::a_stopped_event_says_so_and_its_game_in_play_starts_again,
            watching::a_run_is_followed_and_kept_after_its_end,
        ],
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn no_page_misleads_in_chromium() {
    take_steps(Browser::chromium, &AGAINST_MISLEADING_PAGES);
}

#[test]
#[ignore = "needs Firefox and geckodriver"]
fn no_page_misleads_in_firefox() {
    take_steps(Browser::firefox, &AGAINST_MISLEADING_PAGES);
}
