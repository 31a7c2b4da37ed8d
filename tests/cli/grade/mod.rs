//! `referee grade`, from the download to the gradebook.

mod decisions;
mod late_work;
mod questions;
mod slips;
mod tournament;
mod unplayed;

use serde_json::{Value, json};

use crate::downloads::{BOT, BROKEN, zip_of};
use crate::lab::{
    Lab, Outcome, PROJECT, Row, Signal, code_block, column, expect_in, number, wait_until,
};

const QUICK: &str = "--no-sandbox --size 4 --opening-plies 2 --rounds 3 --seed 1 --move-time 20s";

/// Plays the last legal move.
pub const OTHER_BOT: &str = r#"while read -r line; do
    moves=${line#*\"legal_moves\":}; moves=${moves%%\"]*}
    echo "{\"move\":\"${moves##*\"}\"}"
done
"#;

/// [`BOT`], which runs `deed` first on every request but the warm-up.
fn bot_that(deed: &str) -> String {
    let deed = format!("do\n    case $line in *'\"game\":0,'*) ;; *) {deed} ;; esac\n");
    str::from_utf8(BOT).unwrap().replacen("do\n", &deed, 1)
}

fn row_of(lab: &Lab, student: &str) -> Row {
    lab.table("marks/marks.csv").into_iter().find(|row| row["student"] == student).expect(student)
}

/// Worked out from `games.csv` alone.
fn score(lab: &Lab, bot: &str, opponent: &str) -> f64 {
    let is_theirs =
        |game: &Row| [bot, opponent].iter().all(|it| game["black"] == *it || game["white"] == *it);
    let games: Vec<Row> = lab.games("marks").into_iter().filter(is_theirs).collect();
    let count = |winner: &str| games.iter().filter(|game| game["winner"] == winner).count() as f64;
    0.5 + (count(bot) - count(opponent)) / 2.0 / games.len() as f64
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_download_becomes_marks_feedback_and_an_import_with_everybody_in_it() {
    let lab = Lab::new();
    let quitter = bot_that("echo '<b>gave up</b>' >&2; exit 1");
    lab.write(
        "submissions.zip",
        zip_of(&[
            ("leeann_11_501_bot.sh", BOT),
            ("oyebo_LATE_12_502_bot-1.sh", BOT),
            ("wangli_13_503_bot.sh", OTHER_BOT.as_bytes()),
            ("diazcy_14_504_bot.sh", BROKEN),
            ("khandi_15_505_bot.sh", quitter.as_bytes()),
            ("=moed_16_506_essay.pdf", b""),
        ]),
    );
    let goals = "--goal random,1%,40 --goal perfect,1,60 --goal random,0,5 --partial --assignment 'HW 3, bots' --zero-unplayed";
    lab.ok(&format!("grade submissions.zip {goals} {QUICK}"))
        .prints("Marked 6 students. 3 did not play.");

    let header = "student,id,points,status,score_random,score_perfect,score_random_2,too_close,";
    assert!(lab.read("marks/marks.csv").starts_with(header));
    let marks = lab.table("marks/marks.csv");
    assert_eq!(column(&marks, "id"), ["16", "14", "15", "11", "12", "13"]);
    for (student, bot) in [("leeann", "leeann"), ("oyebo", "leeann"), ("wangli", "wangli")] {
        let row = row_of(&lab, student);
        assert_eq!((&*row["status"], &*row["bot"], &*row["games"]), ("ok", bot, "12"));
        assert!((number(&row, "score_random") - score(&lab, bot, "random")).abs() < 1e-4);
        assert!(
            (number(&row, "points") - (45.0 + 60.0 * score(&lab, bot, "perfect"))).abs() < 0.01
        );
    }
    for (row, why) in
        marks.iter().zip(["the submission has no program", "exit", "status 1: <b>gave up"])
    {
        assert_eq!((&*row["points"], &*row["score_random"]), ("0", ""));
        expect_in(&row["status"], why);
    }
    // Three bots, two opponents, three rounds: identical work played once.
    assert_eq!(lab.games("marks").len(), 3 * 2 * 3 * 2);

    let import = lab.lines("marks/canvas.csv");
    assert_eq!(
        import[..3],
        ["Student,ID,Section,\"HW 3, bots\"", "Points Possible,,,105", "'=moed,16,,0"]
    );
    assert_eq!(import[5], format!("leeann,11,,{}", row_of(&lab, "leeann")["points"]));

    for row in &marks {
        let page = lab.read(&format!("marks/{}", row["feedback"]));
        let named =
            marks.iter().filter(|other| page.contains(other["student"].trim_start_matches('\'')));
        assert_eq!(Vec::from_iter(named), [row]);
        assert!(!page.contains(lab.path("").to_str().unwrap()) && !page.contains("<b>gave up"));
    }
    expect_in(&lab.read("marks/feedback/diazcy.html"), "today");
    expect_in(&lab.read("marks/feedback/khandi.html"), "12 games forfeited: crash");
    expect_in(&lab.read("marks/feedback/khandi.html"), "gave up");
    expect_in(&lab.read("marks/feedback/oyebo.html"), " was best.");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn marks_are_the_same_at_any_j_and_after_a_kill() {
    let graded = |concurrency: u8, is_killed: bool| {
        let lab = Lab::new();
        let [gate, waiting] = ["gate", "waiting"].map(|name| lab.path(name).display().to_string());
        let wait = format!(
            "case $line in *'\"game\":9,'*) [ -e {gate} ] && touch {waiting} && read -r _ ;; esac"
        );
        lab.write("class/ann.sh", bot_that(&wait));
        lab.write("class/bo.sh", OTHER_BOT);
        let command = format!("grade class {QUICK} -j {concurrency}");
        if is_killed {
            lab.write("gate", "");
            let running = lab.start(&command);
            wait_until("a bot waits", || lab.path("waiting").exists());
            running.stop_with(Signal::KILL);
            assert!(!lab.path("marks/marks.csv").exists());
            lab.ok("report marks").prints("No marks are written until");
            std::fs::remove_file(lab.path("gate")).unwrap();
        }
        lab.ok(&command);
        let games =
            ["black", "white", "round", "moves"].map(|name| column(&lab.games("marks"), name));
        (lab.read("marks/marks.csv"), games)
    };
    let plain = graded(1, false);
    expect_in(&plain.0, "score_random,score_greedy,score_minimax:2,");
    assert_eq!(graded(3, true), plain);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn an_opponents_failure_gives_nobody_a_mark() {
    let lab = Lab::new();
    lab.write("class/Ann_7_assignsubmission_file/bot.sh", BOT);
    lab.write("dead.sh", BROKEN);
    lab.write("boss.sh", bot_that("exit 1"));
    lab.run(&format!("grade class --goal dead.sh,0.5,9 {QUICK}"))
        .refuses("the opponent dead cannot start");
    assert!(!lab.path("marks").exists());

    let command = format!("grade class --goal boss.sh,0,9 {QUICK}");
    lab.ok(&command)
        .prints("1 mark is incomplete, because too few games counted. Fix the opponent boss");
    let row = row_of(&lab, "Ann");
    assert_eq!((&*row["points"], &*row["score_boss"], &*row["set_aside"]), ("", "", "6"));
    assert!(row["status"].starts_with("incomplete") && !lab.path("marks/moodle.csv").exists());

    lab.write("boss.sh", OTHER_BOT);
    lab.ok(&command).prints("add --worksheet");
    assert_eq!(row_of(&lab, "Ann")["points"], "9");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_bot_whose_moves_depend_on_its_past_is_told_so() {
    let lab = Lab::new();
    lab.write("class/ann.sh", BOT);
    lab.write("class/bo.sh", bot_that("[ $((n += 1)) -gt 3 ] && line=$(echo \"$line\" | sed 's/moves\":\\[\"..\",/moves\":[/')"));
    lab.ok(&format!("grade class --goal random,0.5,1 {QUICK}"));
    assert_eq!(column(&lab.table("marks/marks.csv"), "reproducible"), ["yes", "no"]);
    assert_eq!(column(&lab.table("marks/marks.csv"), "too_close"), ["random", "random"]);
    expect_in(&lab.read("marks/feedback/bo.html"), "not reproducible");
    assert!(!lab.read("marks/feedback/ann.html").contains("not reproducible"));
}

#[test]
#[ignore = "needs root and setpriv"]
fn the_autograder_script_reports_on_working_broken_and_empty_work() {
    let lab = Lab::new();
    let config = code_block("docs/teachers.md", "toml", "rounds");
    lab.write(
        "source/referee.toml",
        config
            .replace("rounds = 10", "rounds = 1\nsize = 4")
            .replace("100ms", "20s")
            .replace("level:3", "greedy"),
    );
    lab.write("results/.keep", "");
    lab.write("submission/notes.txt", "");
    let results = || -> Value {
        let mut script = lab.program(&format!("{PROJECT}/gradescope/run_autograder"));
        Outcome::of(script.env("AUTOGRADER_ROOT", lab.path(""))).exits(0);
        serde_json::from_str(&lab.read("results/results.json")).unwrap()
    };
    expect_in(
        results()["output"].as_str().unwrap(),
        "the submission has no program, only notes.txt",
    );
    lab.write("submission/mine.sh", BROKEN);
    let broken = results();
    assert_eq!(
        [&broken["score"], &broken["output_format"], &broken["tests"][1]["status"]],
        [&json!(0.0), &json!("text"), &json!("failed")]
    );
    expect_in(broken["output"].as_str().unwrap(), "no \"move\" today");

    lab.write("submission/mine.sh", BOT);
    lab.write("submission/test_mine.sh", BROKEN);
    let working = results();
    let sum = |key: &str| {
        working["tests"]
            .as_array()
            .unwrap()
            .iter()
            .map(|test| test[key].as_f64().unwrap())
            .sum::<f64>()
    };
    assert!(sum("score") > 0.0 && (working["score"].as_f64().unwrap() - sum("score")).abs() < 1e-9);
    assert_eq!((sum("max_score"), &results()), (100.0, &working));

    let [result, config] = ["results/results.json", "source/referee.toml"]
        .map(|it| lab.path(it).display().to_string());
    lab.write(
        "submission/mine.sh",
        format!("cat {config} >&2; echo forged >{result}; id -u >&2; exit 1"),
    );
    let output = results()["output"].as_str().unwrap().to_owned();
    assert!(
        output.matches("Permission denied").count() >= 2 && output.contains("65534"),
        "{output}"
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn shared_games_do_not_show_what_another_student_called_the_file() {
    let lab = Lab::new();
    let crasher = bot_that("echo \"in $0\" >&2; exit 1");
    lab.write("class/ann/anns_own.sh", &crasher);
    lab.write("class/bo.sh", &crasher);
    lab.write("class/main.sh", BOT);
    lab.ok(&format!("grade class --goal random,0.5,1 {QUICK}"));
    assert_eq!(column(&lab.table("marks/marks.csv"), "bot"), ["ann", "ann", "main"]);
    expect_in(&lab.read("marks/feedback/bo.html"), "in submission.sh");
    assert!(!lab.read("marks/feedback/bo.html").contains("anns_own"));
}

#[test]
#[ignore = "needs python3"]
fn a_driver_gets_the_file_that_it_can_run_and_leaves_opponents_alone() {
    let lab = Lab::new();
    let strategy = "class Strategy:\n    def best_strategy(self, board, player, best_move, still_running):\n        best_move.value = 99\n";
    lab.write("class/ann/main.py", "input('Your move?')");
    lab.write("class/ann/strategy.py", strategy);
    lab.copy_bot("starter.py", "boss.py");
    lab.ok(
        "grade class --driver tjhsst --goal boss.py,0.5,1 --no-sandbox --rounds 1 --move-time 20s",
    );
    expect_in(&lab.read("marks/run.json"), "strategy.py");
    expect_in(&row_of(&lab, "ann")["status"], "`row 12, column 3`, is not a square");
}

#[test]
fn mistakes_in_goals_are_named() {
    let lab = Lab::new();
    lab.write("class/essay.pdf", "");
    lab.run("grade class --goal random,90,40").refuses("from 0 to 1, as in 0.9, or a percentage");
    lab.run("grade class --goal randm,0.9,40").refuses("Did you mean `random`?");
    lab.run("grade class --partial").refuses("without a goal");
    lab.write("referee.toml", "[[goal]]\nopponent = 'random'\nscore = 0.9\npoint = 4\n");
    lab.run("grade class").refuses("referee.toml, line 4: unknown key `point`");
    assert!(!lab.path("marks").exists());
}

#[test]
fn too_large_a_class_is_refused_before_any_program_is_tried() {
    let lab = Lab::new();
    let deed = format!("touch {}", lab.path("tried").display());
    for student in 0..2000 {
        lab.write(&format!("class/s{student}.sh"), format!("{deed} # {student}\n"));
    }
    lab.run(&format!("grade class --goal random,0,1 {QUICK}"))
        .refuses("at most 2000 different programs");
    assert!(!lab.path("tried").exists() && !lab.path("marks").exists());
}

#[test]
#[ignore = "needs bubblewrap"]
fn grading_is_sandboxed_unless_told_otherwise() {
    let lab = Lab::new();
    lab.write("class/ann.sh", bot_that(&format!("touch {}", lab.path("touched").display())));
    let command = format!("grade class --goal random,0,1 {}", QUICK.replace("--no-sandbox", ""));
    lab.ok(&command).prints("sandboxed");
    assert!(row_of(&lab, "ann")["status"] == "ok" && !lab.path("touched").exists());
    Outcome::of(lab.command(&format!("{command} --out other")).env("PATH", ""))
        .refuses("--no-sandbox");
    lab.ok(&format!("{command} --no-sandbox --out open"));
    assert!(lab.path("touched").exists());
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn moodles_own_worksheet_is_filled_in_for_people_and_for_groups() {
    let lab = Lab::new();
    lab.write("class/Ann Lee_7_assignsubmission_file/bot.sh", BOT);
    lab.write("class/Red team_8_assignsubmission_file/bot.sh", BOT);
    let command = format!("grade class --goal random,0,9 {QUICK}");
    let filled = |worksheet: &str| {
        lab.write("sheet.csv", worksheet);
        lab.ok(&format!("{command} --worksheet sheet.csv")).prints("no row for 1 student");
        lab.lines("marks/moodle.csv").split_off(1)
    };
    let people = "\u{feff}Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n\
        Participant 7,Ann Lee,2.00,10.00,\"Monday, 2 March 2026, 9:05 AM\"\nParticipant 8,Bo,,10.00,-\n";
    assert_eq!(
        filled(people),
        [
            "Participant 7,Ann Lee,9,10.00,\"Monday, 2 March 2026, 9:05 AM\"",
            "Participant 8,Bo,,10.00,-"
        ]
    );
    let groups = "Identifier;Group;Grade;Last modified (grade)\nParticipant 1;Red team;;-\nParticipant 2;Red team;;-\nParticipant 7;Blue;;-\n";
    assert_eq!(
        filled(groups),
        ["Participant 1,Red team,9,-", "Participant 2,Red team,9,-", "Participant 7,Blue,,-"]
    );
    lab.write("sheet.csv", people.replace("10.00", "5"));
    lab.run(&format!("{command} --worksheet sheet.csv")).refuses("maximum grade is 5");
    lab.ok(&command);
    assert!(!lab.path("marks/moodle.csv").exists());
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_folder_of_bots_is_sandboxed_in_every_command_and_a_bot_named_beside_it_is_not() {
    let lab = Lab::new();
    let toucher = |name: &str| bot_that(&format!("touch {}", lab.path(name).display()));
    lab.write("class/ann.sh", toucher("by-ann"));
    lab.write("class/bo.sh", OTHER_BOT);
    lab.write("mine.sh", toucher("by-mine"));
    let limits = "--rounds 2 --move-time 20s";
    for command in
        ["class mine.sh", "class mine.sh --knockout", "league ladder class mine.sh", "rate class"]
    {
        let printed = lab.ok(&format!("{command} {limits}")).stdout;
        expect_in(printed.lines().next().unwrap(), "sandboxed");
    }
    lab.ok("check class").prints("sandboxed");
    assert!(lab.path("by-mine").exists() && !lab.path("by-ann").exists());
    Outcome::of(lab.command("class").env("PATH", "")).refuses("--no-sandbox");
    lab.run("league ladder class --no-sandbox").refuses("cannot continue without the sandbox");
    lab.ok("league ladder --sandbox --rounds 2");
    lab.ok(&format!("class --no-sandbox {limits} --out bare"));
    assert!(lab.path("by-ann").exists());

    let referee = std::path::Path::new(env!("CARGO_BIN_EXE_referee"));
    lab.write("class/cy.sh", format!("exec {} builtin level:8", referee.display()));
    lab.run(&format!("class {limits} --sandbox-read {}", referee.parent().unwrap().display()))
        .refuses("cy: the program exited")
        .notes("--no-sandbox");
}
