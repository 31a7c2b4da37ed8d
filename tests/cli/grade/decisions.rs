//! Doubt goes to the teacher, and the teacher's answers finish the job.

use super::{OTHER_BOT, QUICK, bot_that, row_of};
use crate::downloads::{BOT, BROKEN};
use crate::lab::{Lab, column, expect_in};

/// Fills in cells of `decisions.csv`, and saves it as a European spreadsheet does.
pub fn answer(lab: &Lab, answers: &[(&str, &str, &str)]) {
    let mut rows = lab.table("marks/decisions.csv");
    for &(student, title, text) in answers {
        rows.iter_mut()
            .find(|row| row["student"] == student)
            .expect(student)
            .insert(title.into(), text.into());
    }
    let mut sheet = csv::WriterBuilder::new()
        .delimiter(b';')
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    sheet.write_record(rows[0].keys()).unwrap();
    rows.iter().for_each(|row| sheet.write_record(row.values()).unwrap());
    let text = String::from_utf8(sheet.into_inner().unwrap()).unwrap();
    lab.write("marks/decisions.csv", encoding_rs::WINDOWS_1252.encode(&text).0);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn each_doubt_is_a_row_and_its_answer_gives_the_mark() {
    let lab = Lab::new();
    let files: [(&str, &[u8]); 15] = [
        ("first/ann_101_1_a.sh", BOT),
        ("first/ann_101_2_b.sh", OTHER_BOT.as_bytes()),
        ("first/bo_102_3_real.sh", BROKEN),
        ("first/bo_102_4_practice.sh", BOT),
        ("first/cy_103_5_bot.sh", b"no_such_program_here\n"),
        ("first/di_104_6_bot.sh", BOT),
        ("first/leeed_105_7_bot.sh", BROKEN),
        ("first/flo_106_8_bot.sh", BROKEN),
        ("first/gus_107_9_bot.sh", BOT),
        ("first/hal_108_10_bot.sh", BROKEN),
        ("first/hal_109_11_bot.sh", BROKEN),
        ("late/di_LATE_104_12_report.pdf", b""),
        ("mailed/Ed Lee.sh", BOT),
        ("mailed/florence.sh", BOT),
        ("mailed/hal.sh", BOT),
    ];
    files.iter().for_each(|(name, contents)| lab.write(name, contents));
    let command = format!("grade first late mailed --zero-unplayed --goal random,0,7 {QUICK}");
    lab.ok(&command).prints("6 need a decision").prints("  di: the newest upload has no program");
    assert_eq!(
        column(&lab.table("marks/decisions.csv"), "student"),
        ["ann", "bo", "di", "florence", "hal", "leeed"]
    );
    assert_eq!(
        lab.lines("marks/canvas.csv")[2..],
        ["cy,103,,0", "flo,106,,0", "gus,107,,7", "hal,108,,0", "hal,109,,0"]
    );

    lab.write("marks/decisions.csv", lab.read("marks/decisions.csv") + "cy,,,,,,,,,,\n");
    answer(
        &lab,
        &[
            ("ann", "program", "b.sh"),
            ("bo", "program", "real.sh"),
            ("cy", "points", "3,5"),
            ("cy", "comment", "Très bien, déjà réglé"),
            ("di", "upload", "first"),
            ("florence", "owner", "106"),
            ("hal", "owner", "109"),
            ("leeed", "upload", "Ed Lee.sh"),
        ],
    );
    let marks = [
        "ann,101,,7",
        "bo,102,,0",
        "cy,103,,3.5",
        "di,104,,7",
        "flo,106,,7",
        "gus,107,,7",
        "hal,108,,0",
        "hal,109,,7",
        "leeed,105,,7",
    ];
    for _ in 0..2 {
        lab.ok(&command);
        assert_eq!(lab.lines("marks/canvas.csv")[2..], marks);
    }
    expect_in(&lab.read("marks/feedback/cy.html"), "Très bien, déjà réglé");

    lab.write("first/cy_103_5_bot.sh", BOT);
    lab.ok(&command).notes("cy: the submission has changed, so your decision no longer applies");
    assert_eq!(row_of(&lab, "cy")["points"], "7");
    expect_in(&lab.read("marks/decisions.csv"), "points: 3,5 | comment: Très bien, déjà réglé");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn an_owner_gets_every_upload_that_was_mailed_for_them() {
    let lab = Lab::new();
    lab.write("class/flo_106_1_bot.sh", BROKEN);
    lab.write("class/gus_107_2_bot.sh", BROKEN);
    lab.write("mailed/florence.sh", BOT);
    lab.write("resent/florence.sh", BOT);
    lab.write("mailed/august.sh", BROKEN);
    lab.write("mailed/gustav.sh", BOT);
    let command = format!("grade class mailed resent --zero-unplayed --goal random,0,7 {QUICK}");
    lab.ok(&command);
    let owners = [("florence", "106"), ("august", "107"), ("gustav", "107")];
    answer(&lab, &owners.map(|(name, id)| (name, "owner", id)));
    lab.ok(&command).prints("1 needs a decision");
    assert_eq!(lab.lines("marks/canvas.csv")[2..], ["flo,106,,7"]);
    answer(&lab, &[("gus", "upload", "gustav.sh")]);
    lab.ok(&command);
    assert_eq!(lab.lines("marks/canvas.csv")[2..], ["flo,106,,7", "gus,107,,7"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn an_added_row_overrides_a_mark_and_a_mistaken_one_is_refused_and_kept() {
    let lab = Lab::new();
    lab.write("class/ann_101_1_bot.sh", BOT);
    lab.write("class/bo_102_2_bot.sh", BOT);
    let command = format!("grade class --goal random,0,7 {QUICK}");
    lab.ok(&command);
    for (row, problem) in [
        ("anne,,1,", "matches no student"),
        ("ann,102,1,", "matches no student"),
        ("ann,,seven,", "must be a number"),
        ("ann,,1,\n,101,2,", "same student"),
    ] {
        let text = format!("student,id,points,mine\n{row}\n");
        lab.write("marks/decisions.csv", &text);
        lab.run(&command).refuses(problem);
        assert_eq!(lab.read("marks/decisions.csv"), text);
    }
    lab.write("marks/decisions.csv", "student,id,points,mine\n,102,1,appeal\n");
    lab.ok(&command);
    assert_eq!(lab.lines("marks/canvas.csv")[2..], ["ann,101,,7", "bo,102,,1"]);
    assert_eq!(lab.table("marks/decisions.csv")[0]["mine"], "appeal");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn likenesses_are_listed_and_the_page_has_every_student() {
    let lab = Lab::new();
    lab.write("class/ann.sh", bot_that("exit 1"));
    lab.write("class/bo.sh", BOT);
    lab.write("class/cy.sh", bot_that(":"));
    lab.write("class/di.sh", OTHER_BOT);
    let command = format!("grade class {QUICK}");
    lab.ok(&command);
    lab.write("class/ann.sh", BOT);
    lab.ok(&command)
        .prints("Students with identical files: ann, bo\nStudents with different files, but identical games: ann, bo, cy\n");
    expect_in(&lab.read("marks/report.html"), r#""replaced work 3","ann, bo","cy","di"]"#);
}

#[test]
#[ignore = "needs python3"]
fn in_a_messy_class_few_need_a_decision_and_no_mark_is_wrong() {
    const LOOP: &str = "import json, sys\ndef main():\n    for line in sys.stdin:\n        print(json.dumps({'move': pick(json.loads(line)['legal_moves'])}), flush=True)\nif __name__ == '__main__':\n    main()\n";
    let lab = Lab::new();
    lab.copy_bot("starter.py", "starter.py");
    let starter = lab.read("starter.py").replace('\n', "\r\n");
    let mut expected = Vec::new();
    for student in 0..100 {
        let pick = format!("def pick(moves):\n    return moves[{student} % len(moves)]\n");
        let (real, rival) =
            (format!("{pick}{LOOP}"), format!("def pick(moves):\n    return moves[0]\n{LOOP}"));
        let broken = format!("def pick(:\n{LOOP}");
        let (files, verdict): (Vec<(&str, String)>, &str) = match (student, student % 10) {
            (1 | 11, _) => (vec![("mine.py", real), ("random_bot.py", rival)], "incomplete"),
            (2 | 12, _) => (vec![("mine.py", broken), ("greedy.py", rival)], "incomplete"),
            (3, _) => (vec![("bot.py", format!("import no_such_library\n{real}"))], "fails"),
            (4, _) => (vec![("main.py", starter.clone()), ("mine.py", broken)], "incomplete"),
            (5, _) => (vec![("bot.py", rival), ("bot (1).py", real)], "incomplete"),
            (_, 0) => {
                (vec![("bot.py", real), ("random_bot.py", rival), ("old.py", broken)], "bot.py")
            }
            (_, 1) => (vec![("main.py", starter.clone()), ("mine.py", real)], "mine.py"),
            (_, 2) => (
                vec![("play.py", format!("from logic import pick\n{LOOP}")), ("logic.py", pick)],
                "play.py",
            ),
            (_, 3) => (
                vec![("ai.py", real), ("test_ai.py", "import ai\nassert ai.pick(['a1'])\n".into())],
                "ai.py",
            ),
            (_, 4) => (
                vec![("agent.py", real), ("main.py", "import agent\ninput('Your move?')\n".into())],
                "agent.py",
            ),
            (_, 5) => (vec![("src/player.py", real), ("README.md", "Mine".into())], "player.py"),
            (_, 6) => (
                vec![
                    ("old_faithful.py", real),
                    ("train.py", "import old_faithful\nprint(1)\n".into()),
                ],
                "old_faithful.py",
            ),
            (_, 7) => {
                (vec![("smart.py", format!("import base\n{real}")), ("base.py", rival)], "smart.py")
            }
            (_, 8) => (vec![("bot.py", broken), ("notes.txt", String::new())], "fails"),
            _ => (vec![("report.pdf", String::new())], "fails"),
        };
        files
            .iter()
            .for_each(|(name, text)| lab.write(&format!("class/s{student:02}/{name}"), text));
        expected.push(verdict);
    }
    lab.ok(&format!("grade class --goal random,0,1 --zero-unplayed {QUICK}"))
        .prints("6 need a decision");
    let run: serde_json::Value = serde_json::from_str(&lab.read("marks/run.json")).unwrap();
    for (row, verdict) in lab.table("marks/marks.csv").iter().zip(expected) {
        let bot = run["bots"].as_array().unwrap().iter().find(|bot| bot["name"] == row["bot"]);
        let found = match bot {
            _ if row["status"].starts_with("incomplete") => "incomplete",
            None if row["points"] == "0" => "fails",
            _ => bot.filter(|_| row["points"] == "1").unwrap()["program"]["files"]["command"][0]
                .as_str()
                .unwrap(),
        };
        assert_eq!(found, verdict, "{row:?}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_teachers_driver_does_not_pick_between_two_programs_that_work() {
    let lab = Lab::new();
    lab.write("driver.sh", "exec sh \"$1\"\n");
    lab.write("class/ann/draft.sh", BOT);
    lab.write("class/ann/polished.sh", OTHER_BOT);
    lab.write("class/bo.sh", BOT);
    lab.run(&format!("grade class --driver driver.sh --goal random,0,9 {QUICK}"))
        .prints("either draft.sh or polished.sh");
}
