//! `referee tune`.

use std::collections::BTreeSet;

use crate::lab::{Lab, Row, number};
use crate::versions::shell_bot;

/// A bot that breaks the rules more often, the further its first argument is below 70.
fn lab_with_a_bot() -> Lab {
    let lab = Lab::new();
    let bot = shell_bot(&lab, "skill=${SKILL:-$1}\necho \"given $*\" >&2");
    let careless = "    move=$1\n    [ $((seed % 300)) -lt $((70 - skill)) ] && [ \"${request#*game\\\":0,}\" = \"$request\" ] && move=z9";
    lab.write("bot.sh", bot.replace("    move=$1", careless));
    lab
}

const TUNE: &str = "tune 'bot.sh {skill} --idle={idle}' --param skill=10,0,100,20,0.1 --param idle=0.5,0,1 --size 4 --seed 1 --move-time 1min";

fn tuned(lab: &Lab, run: &str) -> serde_json::Value {
    serde_json::from_str(&lab.read(&format!("{run}/tuned.json"))).unwrap()
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn tuning_finds_better_values_and_measures_them_on_fresh_openings() {
    let lab = lab_with_a_bot();
    let said =
        lab.ok(&format!("{TUNE} --opening-plies 6 --rounds 220 --match-rounds 50 --out run"));
    said.prints("Tuning made the bot stronger").prints("in 100 games, on openings that");
    let values = tuned(&lab, "run");
    assert!(values["skill"].as_i64().unwrap() >= 60 && values["idle"].is_f64(), "{values}");

    let path = lab.table("run/tuning.csv");
    assert_eq!([&path[0], path.last().unwrap()].map(|row| number(row, "rounds")), [0.0, 220.0]);
    assert_eq!(number(&path[0], "skill"), 10.0);
    assert_eq!(number(path.last().unwrap(), "skill").round(), values["skill"].as_f64().unwrap());
    crate::lab::expect_in(
        &lab.read("run/logs/tuned.log"),
        &format!("given {} --idle=0.", values["skill"]),
    );

    // One from before the openings came round again, one from after, and one of the match.
    for (game, side) in [(22, "plus"), (431, "minus"), (441, "tuned")] {
        let log = lab.read(&format!("run/logs/{side}.log"));
        let rerun = lab.ok(&format!("replay run {game} --rerun")).stdout;
        let mut given = rerun
            .lines()
            .filter(|line| line.contains(side))
            .filter_map(|line| line.split_once("given "));
        crate::lab::expect_in(&log, given.next().unwrap().1);
        assert!(!rerun.contains("differs"), "{rerun}");
    }

    let games = lab.games("run");
    let openings =
        |games: &[Row]| BTreeSet::from_iter(games.iter().map(|game| game["opening"].clone()));
    let (tuning, final_match) = games.split_at(440);
    assert_eq!([openings(tuning).len(), openings(final_match).len()], [201, 50]);
    assert!(openings(tuning).is_disjoint(&openings(final_match)));
    assert!(final_match.iter().all(|game| ["tuned", "start"].contains(&game["black"].as_str())));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_tuning_is_the_same_at_any_concurrency_and_after_a_stop() {
    let lab = lab_with_a_bot();
    let run = format!("{TUNE} --rounds 18 --match-rounds 3");
    lab.ok(&format!("{run} -j 1 --out whole"));
    lab.ok(&format!("{run} -j 3 --out run"));
    let expect_the_same = || {
        assert_eq!(lab.games("run"), lab.games("whole"));
        for file in ["tuning.csv", "tuned.json"] {
            assert_eq!(lab.read(&format!("run/{file}")), lab.read(&format!("whole/{file}")));
        }
    };
    expect_the_same();
    let again = format!("{run} --out run --continue");
    for (rows, state, carry_on) in [
        (12, "It is not yet known whether", "resume run"),
        (39, "in 2 games so far, on openings", &again),
    ] {
        lab.write("run/games.csv", lab.lines("whole/games.csv")[..rows].join("\n") + "\n");
        lab.ok("report run").prints(state);
        lab.ok(carry_on);
        expect_the_same();
    }
    lab.run("resume run --rounds 30").refuses("a tuning. Its games are planned from --rounds");
    lab.run(&format!("{} --out run --continue", run.replace("=10,", "=11,"))).refuses("parameters");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn parameters_come_from_a_file_and_go_into_the_environment() {
    let lab = lab_with_a_bot();
    let build = "['sh', '-c', 'echo >>builds']";
    lab.write("referee.toml", format!("[[bot]]\nname = 'mine'\nbuild = {build}\ncommand = 'bot.sh {{a}} {{b}}'\nenv = {{ SKILL = '{{c}}' }}"));
    lab.write("spsa.csv", "\u{feff}name,start,min,max,c_end,r_end\r\na,1,0,9,2,0.002\r\n\r\nb, float, 1, 0, 9, 2, 0.002 # half\r\n");
    lab.ok("tune mine --params spsa.csv --param c=80,70,90 --size 4 --rounds 4 --move-time 1min --out run");
    lab.expect_no_forfeit("run", 2 * 30);
    let values = tuned(&lab, "run");
    assert!(values["a"].is_i64() && values["b"].is_f64() && values["c"].is_i64());
    assert_eq!(lab.lines("builds").len(), 1);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn what_cannot_be_tuned_is_refused() {
    let lab = lab_with_a_bot();
    lab.write("bad.txt", "x,1,0,9\nx,1,0\n");
    for (flags, reason) in [
        ("", "--param NAME=START,MIN,MAX"),
        ("--param x=1,0,9 --param y=1,0,9", "y is never used"),
        ("--param x=10,0,9", "outside its range"),
        ("--param x=1,1,1", "below its maximum"),
        ("--param x=1,0,9,0", "above 0"),
        ("--param x=1,0,9 --param x=2,0,9", "given twice"),
        ("--param x=1,0,9 --balanced", "Drop --balanced"),
        ("--params bad.txt", "bad.txt, line 2"),
        ("--param x=1,0,9 --opening-plies 0", "several openings"),
    ] {
        lab.run(&format!("tune 'bot.sh {{x}}' {flags}")).refuses(reason);
    }
    assert!(!lab.path("results").exists());
}

#[test]
fn another_tunings_games_are_not_taken_for_this_ones() {
    let lab = Lab::with_fixtures();
    for start in [1, 9] {
        let options = "--size 4 --seed 1 --move-time 1min --rounds 4 --match-rounds 1";
        lab.ok(&format!(
            "tune './misfit fair {{x}}' --param x={start},0,10 {options} --out {start}"
        ));
    }
    lab.write("1/games.csv", lab.read("9/games.csv"));
    lab.run("report 1").refuses("from another run");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_heading_orders_the_columns_and_a_mistyped_name_is_refused() {
    let lab = lab_with_a_bot();
    let tune = |bot: &str| {
        lab.run(&format!(
            "tune '{bot}' --params p.csv --size 4 --rounds 1 --match-rounds 1 --out run"
        ))
    };
    lab.write("p.csv", "name,start,min,max,speed\ngap,1,0,9,2\n");
    tune("bot.sh {gap}").refuses("line 1: the column title `speed`");
    lab.write("p.csv", "Name,Min,Max,Start,R_end,C_end\ngap,0,9,1,0.002,2\n");
    tune("bot.sh {gap} {gpa}").refuses("Did you mean {gap}?");
    tune("bot.sh {gap} {depth}").refuses("{depth} is not a parameter");
    tune("bot.sh {gap} ${HOME}").exits(0);
    let settings: serde_json::Value = serde_json::from_str(&lab.read("run/run.json")).unwrap();
    let read = &settings["kind"]["tuning"]["parameters"][0];
    assert_eq!(
        ["start", "min", "max", "c_end", "r_end"].map(|key| read[key].as_f64().unwrap()),
        [1.0, 0.0, 9.0, 2.0, 0.002]
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_forfeit_gives_the_values_that_the_bot_had() {
    let lab = Lab::new();
    lab.write("bot.sh", crate::versions::shell_bot(&lab, "[ \"$1\" = 0 ] && exit 1"));
    lab.ok("tune 'bot.sh {gap}' --param gap=1,0,4 --size 4 --rounds 16 --match-rounds 1 --seed 1 --out run").prints("with gap=0: ");
    let (_, evidence) = lab.snapshot("run/forfeits").pop_first().unwrap();
    crate::lab::expect_in(&String::from_utf8(evidence).unwrap(), "parameter values:\n    gap=0\n");
}
