//! A standing league, call after call.

use crate::lab::{Lab, Row, Signal, column, number, wait_until};

/// Small and loose, to be quick.
const TERMS: &str = "--size 6 --opening-plies 5 --seed 1 --move-time 30s";
const LOOSE: &str = "--within 120";

fn row(lab: &Lab, bot: &str) -> Row {
    lab.table("ladder/standings.csv").into_iter().find(|row| row["bot"] == bot).unwrap()
}

fn started() -> Lab {
    let lab = Lab::with_fixtures();
    lab.ok(&format!("league ladder mine=random greedy minimax:1 {TERMS} {LOOSE}"))
        .prints("Every current bot is rated to within 120 Elo");
    lab
}

#[test]
fn a_league_places_its_bots_and_then_plays_only_for_what_has_changed() {
    let lab = started();
    let before = lab.read("ladder/games.csv");
    lab.ok(&format!("league ladder mine=random greedy {LOOSE}"));
    assert_eq!(lab.read("ladder/games.csv"), before);

    lab.ok(&format!("league ladder mine=minimax:2 {LOOSE}")).prints("Entered mine#2");
    assert!(lab.read("ladder/games.csv").starts_with(&before));
    let marks =
        |bot: &str| ["version", "current", "status"].map(|name| row(&lab, bot)[name].clone());
    assert_eq!([marks("mine"), marks("mine#2")], [["1", "0", "former"], ["2", "1", "current"]]);
    for bot in ["mine#2", "greedy", "minimax:1"] {
        let own = row(&lab, bot);
        assert!(number(&own, "elo_high") - number(&own, "elo") <= 120.0, "{own:?}");
    }
    let numbers: Vec<String> = column(&lab.games("ladder"), "game");
    assert!(numbers.iter().map(|game| game.parse::<usize>().unwrap()).eq(1..=numbers.len()));

    let tables = lab.tables("ladder");
    for command in ["report ladder", "resume ladder", "analyze ladder --empties 4"] {
        lab.ok(command);
        assert_eq!(lab.tables("ladder"), tables, "{command}");
    }
    lab.ok(&format!("replay ladder {}", numbers.len()));
    assert_eq!(lab.ok("export ladder --format transcripts").stdout.lines().count(), numbers.len());
}

#[test]
fn an_edited_file_is_a_new_version_and_an_old_one_plays_without_its_source() {
    let lab = Lab::with_fixtures();
    let enter = |others: &str| lab.ok(&format!("league ladder {others} {TERMS} --rounds 4"));
    lab.write("notes.txt", "one");
    enter("mine='./misfit first notes.txt' random");
    lab.write("notes.txt", "two");
    enter("mine='./misfit first notes.txt' --retire random")
        .prints("Entered mine#2, since notes.txt has changed");
    std::fs::remove_file(lab.path("notes.txt")).unwrap();
    std::fs::remove_file(lab.path(&format!("misfit{}", std::env::consts::EXE_SUFFIX))).unwrap();
    enter("");
    lab.expect_no_forfeit("ladder", 24);
    assert_eq!(
        ["mine", "mine#2", "random"].map(|bot| number(&row(&lab, bot), "games")),
        [24.0, 16.0, 8.0]
    );
}

#[test]
fn a_return_to_an_earlier_version_is_pointed_out() {
    let lab = Lab::new();
    let enter = |bot: &str| lab.ok(&format!("league ladder mine={bot} random {TERMS} --rounds 1"));
    enter("greedy");
    enter("minimax:1").prints(
        "Entered mine#2, since the setup (the bot's command or settings, such as its time limit) \
         has changed.",
    );
    enter("greedy").prints("Entered mine#3, which is the same as mine in its files and settings\n");
}

#[test]
fn the_games_are_the_same_at_any_concurrency_after_a_kill_and_after_lost_rows() {
    let lab = Lab::new();
    let call = format!("random greedy minimax:1 minimax:2 {TERMS} --within 90");
    lab.ok(&format!("league one {call} -j 1"));
    let running = lab.start(&format!("league killed {call} -j 3"));
    wait_until("some games", || {
        std::fs::read_to_string(lab.path("killed/games.csv"))
            .is_ok_and(|rows| rows.lines().count() > 20)
    });
    running.stop_with(Signal::KILL);
    lab.ok(&format!("league killed {call} -j 2"));
    assert_eq!(lab.games("killed"), lab.games("one"));

    let mut rows = lab.lines("killed/games.csv");
    rows.truncate(90);
    rows.remove(85);
    lab.write("killed/games.csv", rows.join("\n") + "\n");
    lab.ok("resume killed");
    assert_eq!((lab.games("killed"), lab.tables("killed")), (lab.games("one"), lab.tables("one")));
}

#[test]
fn rounds_cap_one_call_and_do_not_come_from_the_config() {
    let lab = Lab::new();
    lab.write("referee.toml", "rounds = 1\n");
    for games in [10, 20] {
        lab.ok(&format!("league ladder random greedy {TERMS} --rounds 5 --within 20"))
            .prints("More games are needed to rate");
        assert_eq!(lab.games("ladder").len(), games);
    }
    lab.ok("league ladder --within 40").prints("Every current bot is rated");
    assert!(lab.games("ladder").len() > 22);
}

#[test]
fn a_broken_newcomer_is_named_and_moves_no_rating() {
    let lab = started();
    let ratings = || ["mine", "greedy", "minimax:1"].map(|bot| row(&lab, bot)["elo"].clone());
    let before = ratings();
    let games = lab.games("ladder");
    lab.write("class/dead/bot.toml", "command = 'false'");
    lab.write("class/notes.txt", "");
    lab.ok(&format!("league ladder class --no-sandbox {LOOSE}"))
        .notes("dead could not start, and is left out");
    assert_eq!(lab.games("ladder"), games);

    lab.ok(&format!("league ladder mine='./misfit once' {LOOSE}"))
        .prints("The league leaves out mine#2 for forfeiting");
    assert_eq!(ratings(), before);
    assert_eq!([&row(&lab, "mine#2")["elo"], &row(&lab, "mine")["current"]], ["", "1"]);
}

#[test]
fn a_retired_bot_plays_no_more_and_an_anchor_holds_the_scale() {
    let lab = started();
    let games = row(&lab, "greedy")["games"].clone();
    lab.ok(&format!("league ladder --anchor mine=1000 --retire greedy {LOOSE}"));
    lab.ok(&format!("league ladder minimax:2 greedy {LOOSE}")).prints("mine is fixed at 1000");
    assert_eq!(
        [&row(&lab, "greedy")["games"], &row(&lab, "greedy")["status"]],
        [&games, "retired"]
    );
    assert_eq!(number(&row(&lab, "mine"), "elo"), 1000.0);
}

#[test]
fn play_ends_when_the_openings_can_tell_no_more() {
    let lab = Lab::with_fixtures();
    lab.ok("league ladder a='./misfit first' b='./misfit first 2' --size 4 --opening-plies 2 --within 20")
        .prints("The openings are used up");
}

#[test]
fn other_terms_and_bad_arguments_are_refused_and_change_nothing() {
    let lab = started();
    lab.ok("--size 4 --rounds 1 --out plain");
    lab.write("class/ann.py", "");
    let before = lab.snapshot("ladder");
    for (arguments, reason) in [
        (
            "ladder --size 8",
            "differs in its --size, which cannot change after a league is created. The league uses: 6x6",
        ),
        ("ladder --move-time 2s", "time limit"),
        ("ladder --opening-plies 6", "openings"),
        ("ladder --seed 2", "--seed"),
        ("ladder --retire gredy", "Did you mean `greedy`?"),
        ("ladder --anchor greedy=nan", "--anchor takes"),
        ("ladder --within 0", "--within must be"),
        ("ladder --out other", "Drop --out"),
        ("plain random", "holds a plain run, not a league"),
        ("class greedy", "Name the league's folder first"),
        ("greedy random minimax:1", "Name the league's folder first"),
        ("fresh greedy", "at least two bots"),
    ] {
        lab.run(&format!("league {arguments}")).refuses(reason);
    }
    assert_eq!(lab.snapshot("ladder"), before);
    assert!(!lab.path("fresh").exists());
    lab.write("league/bot.py", "");
    lab.run("league").refuses("write ./league");
    lab.run("league greedy").refuses("write ./league");
}
