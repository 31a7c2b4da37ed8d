//! Work as it is handed in: zips, the downloads of course websites, and folders that leave doubt.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::grade::OTHER_BOT;
use crate::lab::{Lab, column};

const QUICK: &str =
    "--no-sandbox --size 4 --rounds 1 --seed 1 --gauntlet --move-time 20s --out run";

/// Plays the first legal move.
pub const BOT: &[u8] = br#"while read -r line; do
    moves=${line#*\"legal_moves\":[\"}
    echo "{\"move\":\"${moves%%\"*}\"}"
done
"#;
pub const BROKEN: &[u8] = b"read -r line; echo 'no \"move\" today' >&2; exit 3\n";
const INTERACTIVE: &[u8] = b"echo 'Your move?'; read -r square\n";

pub fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The students of a run, as `name/id`.
fn students(lab: &Lab) -> Vec<String> {
    let manifest: serde_json::Value = serde_json::from_str(&lab.read("run/run.json")).unwrap();
    let teams = manifest["bots"].as_array().unwrap().iter();
    let students = teams.filter_map(|bot| bot["submission"]["students"].as_array()).flatten();
    students.map(|it| format!("{}/{}", it["name"], it["id"]).replace('"', "")).collect()
}

/// Enters the files once as a folder and once as a zip, and expects the same of both.
fn enter(name: &str, files: &[(&str, &[u8])], playing: &[&str], notes: &[&str]) {
    for argument in [name.to_owned(), format!("{name}.zip")] {
        let lab = Lab::new();
        lab.write(&format!("{name}.zip"), zip_of(files));
        files.iter().for_each(|(file, contents)| lab.write(&format!("{name}/{file}"), contents));
        let outcome = lab.ok(&format!("random {argument} {QUICK}"));
        let outcome = notes.iter().fold(outcome, |outcome, note| outcome.notes(note));
        assert_eq!(students(&lab), playing, "{}", outcome.stderr);
        lab.expect_no_forfeit("run", 2 * (lab.names("run").len() - 1));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_canvas_download_is_grouped_by_student_and_named_as_before_the_upload() {
    let nested = zip_of(&[("hw/inner.zip", &zip_of(&[("src/play.sh", BOT)]))]);
    let files: [(&str, &[u8]); 10] = [
        ("leeann_11_501_main-1.sh", b". ./logic.sh\n"),
        ("leeann_11_502_logic-2.sh", BOT),
        ("oyelaranbo_LATE_12_503_bot.sh", BROKEN),
        ("oyelaranbo_LATE_12_509_bot-1.sh", BOT),
        ("wangli_13_504_hw.zip", &nested),
        ("wangli_14_505_bot.sh", BOT),
        ("diazcy_15_text.html", b"<p>Soon</p>"),
        ("khandi_16_506_essay.pdf", b""),
        ("__MACOSX/._wangli_14_505_bot.sh", b"\0\x05"),
        (".DS_Store", b""),
    ];
    let notes = [
        "oyelaranbo: bot.sh is not used, because there is a later upload",
        "diazcy: no file was handed in",
        "khandi: the submission has no program, only essay.pdf",
    ];
    enter("hw3", &files, &["leeann/11", "oyelaranbo/12", "wangli/13", "wangli/14"], &notes);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn moodle_gradescope_and_classroom_keep_their_names_and_ids() {
    let moodle: [(&str, &[u8]); 5] = [
        ("Ann Lee_71_assignsubmission_file/bot.sh", BOT),
        ("Ann Lee_71_assignsubmission_onlinetext/onlinetext.html", b""),
        ("Bo Ødegård_72_assignsubmission_file_/hw.zip", &zip_of(&[("hw\\mine.sh", BOT)])),
        ("Participant_73_assignsubmission_file_bot.sh", BOT),
        ("Di_74_assignsubmission_onlinetext_/onlinetext.html", b""),
    ];
    let playing = ["Ann Lee/71", "Bo Ødegård/72", "Participant 73/73"];
    enter("course", &moodle, &playing, &["Di: no file was handed in"]);

    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: Ann Lee\n    :sid: '007'\n  \
        - :name: Bo\n    :email: bo@example.org\n  :history: []\nsubmission_2:\n  :submitters:\n  - :name: Cy\n";
    let gradescope: [(&str, &[u8]); 3] = [
        ("assignment_9_export/submission_metadata.yml", metadata.as_bytes()),
        ("assignment_9_export/submission_1/bot.sh", BOT),
        ("assignment_9_export/submission_3/bot.sh", BOT),
    ];
    let playing = ["Ann Lee/007", "Bo/", "submission_3/"];
    enter("export", &gradescope, &playing, &["Cy: no file was handed in"]);

    let clones: [(&str, &[u8]); 3] = [
        ("hw-3-ann-lee/play.sh", BOT),
        ("hw-3-ann-lee/.git/hooks/update.sh", BROKEN),
        ("hw-3-bo/src/main.sh", BOT),
    ];
    enter("hw-3-submissions", &clones, &["ann-lee/ann-lee", "bo/bo"], &[]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn numbered_experiments_are_not_taken_for_a_download() {
    let lab = Lab::new();
    ["nets/net_64_1000_a.sh", "nets/net_64_2000_b.sh"].iter().for_each(|it| lab.write(it, BOT));
    lab.ok(&format!("nets {QUICK}"));
    assert_eq!(lab.names("run"), ["net_64_1000_a", "net_64_2000_b"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_bad_archive_costs_only_its_student() {
    let mut bomb = zip_of(&[("bot.sh", BOT)]);
    // The size in the central directory.
    let directory = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    let mut liar = bomb.clone();
    bomb[directory + 24..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    liar[directory + 24..][..4].copy_from_slice(&1u32.to_le_bytes());
    let nest =
        |depth| (1..depth).fold(zip_of(&[("bot.sh", BOT)]), |zip, _| zip_of(&[("a.zip", &zip)]));
    let files: [(&str, &[u8]); 6] = [
        ("ann.zip", &nest(3)),
        ("bomb.zip", &bomb),
        ("cut.zip", &bomb[..40]),
        ("deep.zip", &nest(4)),
        ("liar.zip", &liar),
        ("stray.zip", &zip_of(&[("../../bot.sh", BOT)])),
    ];
    let notes = [
        "bomb.zip: a zip cannot be used: the unpacked files add up to over 256.0 MiB",
        "cut.zip: a zip cannot be used: it is damaged",
        "deep.zip: the submission has zips inside zips, over 3 levels deep",
        "liar.zip: a zip cannot be used: bot.sh",
        "stray.zip: a zip cannot be used: the zip stores bot.sh under an unsafe path",
    ];
    enter("class", &files, &["ann/"], &notes);

    let lab = Lab::new();
    let mut download = zip_of(&[("ann/bot.sh", BOT), ("bo/bot.sh", BOT)]);
    download[50] ^= 0xff;
    lab.write("class.zip", &download);
    lab.ok(&format!("random class.zip {QUICK}")).notes("Skipped class.zip/ann: bot.sh");
    assert_eq!(students(&lab), ["bo/"]);
    lab.write("cut.zip", &download[..99]);
    lab.run("cut.zip")
        .refuses("cut.zip: it is damaged, or is not a zip file. Download the zip again");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn the_program_that_plays_is_found_among_tests_menus_and_old_versions() {
    let files: [(&str, &[u8]); 18] = [
        ("ann/othello.sh", BOT),
        ("ann/test_othello.sh", b". ./othello.sh </dev/null\n"),
        ("bo/src/othello.sh", BOT),
        ("bo/test/main.sh", BROKEN),
        ("cy/hw3/player.sh", BOT),
        ("cy/env/pyvenv.cfg", b""),
        ("cy/env/bin/main.sh", BROKEN),
        ("di/main.sh", INTERACTIVE),
        ("di/agent.sh", BOT),
        ("ed/bot.sh", BROKEN),
        ("ed/bot (1).sh", BOT),
        ("flo/referee.toml", b"[[bot]]\ncommand = 'z.sh'\n[[bot]]\ncommand = 'random'\n"),
        ("flo/a.sh", BOT),
        ("flo/z.sh", OTHER_BOT.as_bytes()),
        ("gus/a.sh", BOT),
        ("gus/b.sh", OTHER_BOT.as_bytes()),
        ("hal/a.sh", BROKEN),
        ("hal/b.sh", BOT),
    ];
    let notes = [
        "di: agent.sh answered a request for a move, so it is used as the bot rather than main.sh",
        "ed: bot (1).sh answers requests and bot.sh does not",
        "flo: either a.sh or z.sh",
        "gus: either a.sh or b.sh",
        "hal: b.sh answers requests and a.sh",
    ];
    enter("class", &files, &["ann/", "bo/", "cy/", "di/"], &notes);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn nobody_is_lost_beside_a_lone_folder_and_nor_is_their_data() {
    let needs_weights = [b". ./weights.txt\n", BOT].concat();
    let zipped = zip_of(&[("bot.sh", BOT)]);
    let files: [(&str, &[u8]); 4] = [
        ("ann.zip", &zipped),
        ("bo.zip", &zipped),
        ("cy/weights.txt", b""),
        ("cy/src/bot.sh", &needs_weights),
    ];
    enter("class", &files, &["ann/", "bo/", "cy/"], &[]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_students_own_tables_do_not_settle_which_program_plays() {
    let files: [(&str, &[u8]); 6] = [
        ("ann/referee.toml", b"[[bot]]\ncommand = 'sh old.sh'\n"),
        ("ann/old.sh", b"read -r line; echo '{\"move\":\"a1\"}'\n"),
        ("ann/mine.sh", BOT),
        ("bo/referee.toml", b"[[bot]]\ncommand = 'sh rival'\nprotocol = 'codingame'\n"),
        ("bo/rival", b"exit 1\n"),
        ("bo/mine.sh", BOT),
    ];
    enter(
        "class",
        &[&files[..], &[("cy.sh", BOT)]].concat(),
        &["cy/"],
        &["ann: either", "bo: mine.sh answers requests and sh rival"],
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn identical_work_is_built_once_though_it_is_tried_at_the_same_time() {
    let names = ["ann", "bo", "cy", "di", "ed", "flo"];
    let lab = Lab::new();
    let work = zip_of(&[
        ("bot.toml", b"build = 'mkdir made'"),
        ("main.sh", INTERACTIVE),
        ("agent.sh", BOT),
    ]);
    names.iter().for_each(|name| lab.write(&format!("class/{name}.zip"), &work));
    lab.ok(&format!("random class {QUICK}"));
    lab.expect_no_forfeit("run", 2 * names.len());
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_linked_manifest_shows_nothing_of_what_it_leads_to() {
    let lab = Lab::new();
    lab.write("secret", "the answer is d3");
    lab.link(lab.path("secret"), "class/bo/bot.toml");
    let outcome = lab.run(&format!("random class {QUICK}")).refuses("is not a valid bot.toml");
    assert!(!outcome.stderr.contains("the answer"));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn nothing_stands_in_for_a_broken_bot() {
    let lab = Lab::new();
    lab.write("class/ann/main.sh", INTERACTIVE);
    lab.write("class/ann/mine.sh", [b"# \"legal_moves\"\n", BROKEN].concat());
    lab.write("class/ann/clean.sh", "touch cleaned");
    lab.write("class/ann/random_bot.sh", BOT);
    lab.run(&format!("class {QUICK}"))
        .refuses("ann: random_bot.sh answers requests and mine.sh does not");
    assert!(!lab.path("class/ann/cleaned").exists());

    lab.write("other/bo/bot.js", "JSON.parse(line).legal_moves[(");
    lab.write("other/bo/random.sh", BOT);
    lab.run(&format!("other {QUICK}")).refuses("bo: random.sh answers requests and bot.js");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_zip_of_one_project_is_one_bot_and_its_run_resumes_without_zip_or_cache() {
    let lab = Lab::new();
    lab.write(
        "mine.zip",
        zip_of(&[
            ("hw/play.sh", b". ./ai.sh\n"),
            ("hw/ai.sh", b"exec sh ./loop\n"),
            ("hw/loop", BOT),
        ]),
    );
    let in_cache = |arguments: &str| {
        let mut command = lab.command(arguments);
        crate::lab::Outcome::of(command.env("XDG_CACHE_HOME", lab.path("cache"))).exits(0);
    };
    in_cache(&format!("mine.zip greedy {QUICK}"));
    std::fs::remove_dir_all(lab.path("cache")).unwrap();
    in_cache(&format!("mine.zip greedy {QUICK} --continue"));
    std::fs::remove_dir_all(lab.path("cache")).unwrap();
    std::fs::remove_file(lab.path("mine.zip")).unwrap();
    in_cache("resume run --rounds 2");
    lab.expect_no_forfeit("run", 4);
    assert_eq!(column(&lab.games("run"), "black"), ["mine", "greedy", "mine", "greedy"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn of_blackboards_and_brightspaces_attempts_the_newest_plays() {
    let blackboard: [(&str, &[u8]); 5] = [
        ("Hw_1_a_lee_attempt_2026-03-01-10-11-12.txt", b"Name: Ann Lee (a_lee)\r\n"),
        ("Hw_1_a_lee_attempt_2026-03-01-10-11-12_bot.sh", BROKEN),
        ("Hw_1_a_lee_attempt_2026-03-02-09-00-00_bot.sh", b". ./my_logic.sh\n"),
        ("Hw_1_a_lee_attempt_2026-03-02-09-00-00_my_logic.sh", BOT),
        ("Hw_1_bo_attempt_2026-03-01-10-11-12_bot.sh", BOT),
    ];
    enter("gradebook", &blackboard, &["Ann Lee/a_lee", "bo/bo"], &[]);
    let brightspace: [(&str, &[u8]); 4] = [
        ("index.html", b""),
        ("11-90 - Ann Lee - Apr 1, 2026 100 AM - bot.sh", BOT),
        ("11-90 - Ann Lee - Mar 9, 2026 1011 PM - bot.sh", BROKEN),
        ("22-90 - Bo - Mar 2, 2026 905 PM/bot.sh", BOT),
    ];
    enter("dropbox", &brightspace, &["Ann Lee/11", "Bo/22"], &[]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn dated_files_and_a_stray_src_change_nobodys_identity() {
    enter(
        "submissions",
        &[("alpha_2024_01_15.sh", BOT), ("beta_2024_11_16_b.sh", BOT)],
        &["alpha_2024_01_15/", "beta_2024_11_16_b/"],
        &[],
    );
    enter(
        "class",
        &[("ann.sh", BOT), ("bo/a.sh", BOT), ("src/notes.txt", b"")],
        &["ann/", "bo/"],
        &[],
    );
    enter(
        "teams",
        &[("team_101_1234_56789_bot.sh", BOT), ("lee_1235_56790_bot.sh", BOT)],
        &["team_101/1234", "lee/1235"],
        &[],
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn file_names_in_gbk_and_shift_jis_are_read() {
    for (encoding, name) in
        [(encoding_rs::GBK, "黑白棋策略"), (encoding_rs::SHIFT_JIS, "オセロの評価表")]
    {
        let bytes = encoding.encode(name).0;
        let stand_in = "x".repeat(bytes.len());
        let main = format!(". ./{name}.sh\n");
        let mut zip = zip_of(&[("main.sh", main.as_bytes()), (&format!("{stand_in}.sh"), BOT)]);
        while let Some(at) = zip.windows(bytes.len()).position(|it| it == stand_in.as_bytes()) {
            zip[at..][..bytes.len()].copy_from_slice(&bytes);
        }
        enter("class", &[("ann.zip", &zip), ("bo.zip", &zip)], &["ann/", "bo/"], &[]);
    }
}
