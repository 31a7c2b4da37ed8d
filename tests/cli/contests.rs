//! `--swiss` and `--knockout`.

use std::collections::BTreeSet;

use crate::lab::{Lab, column, number};

const FIELD: &str =
    "a=minimax:3 b=minimax:2 c=minimax:1 d=greedy e=random --size 6 --move-time 1min --seed 1";

#[test]
fn a_swiss_as_long_as_a_round_robin_has_no_rematch_and_a_longer_one_says_so() {
    let lab = Lab::new();
    let field = "a=greedy b=random c=greedy d=random e=greedy f=random --rounds 1 --size 6";
    for seed in 1..=4 {
        let said = lab.ok(&format!("{field} --swiss 5 --seed {seed} --out {seed}")).stdout;
        let matches = lab.table(&format!("{seed}/matches.csv"));
        let met = matches.iter().map(|row| BTreeSet::from([&row["bot"], &row["opponent"]]));
        assert_eq!((BTreeSet::from_iter(met).len(), said.contains("rematch")), (15, false));
    }
    lab.ok(&format!("{field} --swiss 6 --seed 1")).prints("so these bots met again");
}

#[test]
fn a_swiss_has_no_rematch_and_ranks_by_points_then_buchholz() {
    let lab = Lab::new();
    lab.ok(&format!("{FIELD} --swiss 3 --rounds 2 --out run")).prints("wins the Swiss");
    let matches = lab.table("run/matches.csv");
    assert_eq!(column(&matches, "stage"), ["1", "1", "2", "2", "3", "3"]);
    let met: BTreeSet<_> =
        matches.iter().map(|row| BTreeSet::from([&row["bot"], &row["opponent"]])).collect();
    assert_eq!(met.len(), 6);

    let opponents = |bot: &String| {
        Vec::from_iter(
            met.iter().filter(|both| both.contains(bot)).flatten().filter(|other| **other != bot),
        )
    };
    let points = |bot: &String| {
        let own = matches.iter().filter(|row| [&row["bot"], &row["opponent"]].contains(&bot));
        let won: f64 = own
            .map(
                |row| if row["winner"].is_empty() { 0.5 } else { f64::from(row["winner"] == *bot) },
            )
            .sum();
        let byes = 3 - opponents(bot).len();
        assert!(byes <= 1);
        won + byes as f64
    };
    let standings = lab.table("run/standings.csv");
    for row in &standings {
        assert_eq!(number(row, "points"), points(&row["bot"]));
        assert_eq!(
            number(row, "buchholz"),
            opponents(&row["bot"]).iter().map(|other| points(other)).sum::<f64>()
        );
    }
    let merits =
        standings.iter().map(|row| ["points", "buchholz", "discs"].map(|name| -number(row, name)));
    assert!(merits.is_sorted());
}

#[test]
fn a_knockout_gives_byes_to_the_top_seeds_and_claims_no_more_than_it_shows() {
    let lab = Lab::new();
    lab.ok(&format!("{FIELD} --knockout --rounds 1 --out run")).prints("too few to show");
    let matches = lab.table("run/matches.csv");
    assert_eq!(column(&matches, "stage"), ["1", "2", "2", "3"]);
    assert_eq!(column(&matches, "bot")[..3], ["d", "a", "b"]);
    assert_eq!(column(&matches, "opponent")[..3], ["e", &matches[0]["winner"], "c"]);
    let standings = lab.table("run/standings.csv");
    assert_eq!(column(&standings, "rank"), ["1", "2", "3", "3", "5"]);
    assert_eq!(standings[0]["bot"], matches[3]["winner"]);
    lab.ok("minimax:3 random --knockout --rounds 20 --seed 1 --move-time 1min")
        .prints("show that minimax:3 is stronger than random");
}

#[test]
fn equal_bots_play_further_pairs_and_then_the_seeding_decides() {
    let lab = Lab::new();
    lab.ok("x=random y=minimax:2 --size 4 --rounds 20 --seed 1 --out league");
    lab.ok("x=greedy y=greedy --knockout --rounds 2 --seeding league --out run");
    let played = &lab.table("run/matches.csv")[0];
    assert_eq!(["games", "winner", "decided_by"].map(|name| &played[name]), ["12", "y", "seeding"]);
    lab.run("p=greedy q=greedy --knockout --seeding league").refuses("none of these bots");
}

#[test]
fn an_event_is_the_same_at_any_concurrency_and_from_any_stored_row() {
    for system in ["--swiss 3", "--knockout"] {
        let lab = Lab::new();
        lab.ok(&format!("{FIELD} {system} --rounds 1 -j 1 --out one"));
        lab.ok(&format!("{FIELD} {system} --rounds 1 -j 3 --out run"));
        let whole =
            |run: &str| (lab.games(run), lab.tables(run), lab.read(&format!("{run}/matches.csv")));
        let rows = lab.lines("run/games.csv");
        for kept in (1..=rows.len()).rev().step_by(3) {
            lab.write("run/games.csv", rows[..kept].join("\n") + "\n");
            lab.ok("resume run");
            assert_eq!(whole("run"), whole("one"));
        }
        lab.run("resume run --rounds 2").refuses("planned from --rounds");
        for command in
            ["report run", "replay run 1 --rerun", "export run", "analyze run --empties 6"]
        {
            lab.ok(command);
        }
    }
}

#[test]
fn a_match_counts_as_soon_as_it_is_over() {
    for system in ["--swiss 2", "--knockout"] {
        let lab = Lab::new();
        let bots = "minimax:3 minimax:2 greedy random --seed 1 --move-time 1min";
        lab.ok(&format!("{bots} {system} --rounds 2 -j 1 --out run"));
        let first = lab.table("run/matches.csv").remove(0);
        // The first match, and half of the second.
        lab.write("run/games.csv", lab.lines("run/games.csv")[..7].join("\n") + "\n");
        lab.ok("report run").prints("Stage 1 of 2 is not over yet");
        let leader = &lab.table("run/standings.csv")[0];
        assert_eq!([&leader["bot"], &leader["points"]], [&first["winner"], "1.0"]);
        assert_eq!(lab.table("run/matches.csv"), [first]);
        lab.ok(&format!("{bots} --knockout --rounds 1 --seeding run")).notes("run is not finished");
    }
}

#[test]
fn a_run_with_names_seeds_one_under_pseudonyms() {
    let lab = Lab::with_fixtures();
    let bots = "a='./misfit first' b='./misfit fair' --size 4 --seed 1";
    lab.ok(&format!("{bots} --rounds 4 --out named"));
    let seeded = lab.ok(&format!("{bots} --knockout --seeding named --anonymize --out run"));
    assert!(!seeded.stderr.contains("seeded last"), "{seeded:?}");
    let seed_of = |place: usize| {
        let standings = lab.table("run/standings.csv");
        standings.into_iter().find(|row| row["bot"] == lab.names("run")[place]).unwrap()["seed"]
            .clone()
    };
    assert_eq!(seed_of(usize::from(lab.table("named/standings.csv")[0]["bot"] == "b")), "1");
}

#[test]
fn flags_that_cannot_go_with_an_event_are_refused() {
    let lab = Lab::new();
    for (flags, reason) in [
        ("--swiss 2 --knockout", "cannot be combined with --knockout"),
        ("--swiss 2 --sprt 0,5", "cannot be combined with --sprt"),
        ("--knockout --shard 1/2 --seed 1", "cannot be combined with --shard"),
        ("--swiss 0", "from 1 to 1000 stages"),
        ("--knockout --rounds 10001", "Lower --rounds"),
        ("--seeding run", "has no effect without"),
    ] {
        lab.run(flags).refuses(reason);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_knockout_names_the_real_finalist_even_if_it_never_started() {
    let lab = Lab::new();
    lab.write("x.sh", "exit 1");
    lab.write("y.sh", "exit 1");
    let options = "--knockout --keep-going --rounds 1 --size 4 --move-time 1min --seed 1";
    lab.ok(&format!("x.sh random greedy y.sh {options}")).prints("beating x in the final");
    lab.run(&format!("x.sh y.sh {options}")).prints("The knockout tournament has no winner");
}

#[test]
fn the_options_of_a_sequential_test_are_refused_in_an_event() {
    for option in ["--alpha 0.1", "--beta 0.1", "--sprt-model normalized"] {
        let flag = option.split(' ').next().unwrap();
        Lab::new().run(&format!("random greedy --knockout {option}")).refuses(flag);
    }
}
