//! `referee check`.

use std::fs::File;
use std::io::Write;

use referee::protocol::Request;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::lab::Lab;

#[test]
fn a_sound_bot_is_put_through_every_situation_and_passes() {
    for size in [4, 6, 8] {
        let lab = Lab::with_fixtures();
        lab.ok(&format!("check './misfit spy heard' --size {size}"))
            .prints("start-up: ")
            .prints("several games in one process")
            .prints("time per move: ")
            .prints("ok    reproducible")
            .prints("misfit is ready.");
        let heard: Vec<Request> =
            lab.lines("heard").iter().map(|line| serde_json::from_str(line).unwrap()).collect();
        let empties =
            |request: &Request| request.board.concat().iter().filter(|&&cell| cell == 0).count();
        assert!([1, 2].iter().all(|&player| heard.iter().any(|request| request.player == player)));
        assert!(heard.iter().any(|request| empties(request) == 1));
        assert!(heard.iter().any(|request| request.legal_moves.len() == 1 && empties(request) > 1));
        assert!(
            heard.windows(2).any(|turns| turns[0].game == turns[1].game
                && empties(&turns[0]) == empties(&turns[1]) + 1)
        );
    }
}

#[test]
fn a_bot_that_ignores_the_seed_is_ready_but_told_so() {
    Lab::with_fixtures()
        .ok("check './misfit whimsical'")
        .prints("not reproducible")
        .prints("is ready.");
}

#[test]
fn a_broken_bot_fails_with_its_evidence() {
    let lab = Lab::with_fixtures();
    lab.run("check './misfit debug'")
        .exits(2)
        .prints("FAIL  a game as Black")
        .prints("debug text on stdout")
        .prints("is not ready.");
    lab.run("check './misfit dead'").exits(2).prints("FAIL  start-up").prints("no weights");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_folder_gives_a_row_for_each_bot() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "class/ann.sh");
    lab.copy_bot("starter.sh", "class/ben.sh");
    lab.ok("check class --no-sandbox --size 4 --move-time 30s").prints("Ready: 2 of 2 bots.");
    lab.write("class/cat.sh", "echo no weights >&2; exit 3");
    lab.write("class/dan.sh", r#"while read -r _; do echo '{"move":"b2"}'; done"#);
    let said = lab
        .run("check class --no-sandbox --size 4 --move-time 30s")
        .exits(2)
        .prints("Ready: 2 of 4");
    let row = |bot| said.stdout.lines().find(|line| line.starts_with(bot)).unwrap();
    assert!(row("ann  ready").ends_with("yes"));
    assert!(row("cat  FAIL").ends_with("start-up: the program exited with status 3: no weights"));
    assert!(row("dan  FAIL").contains("a game as Black: b2 is already taken"));
}

#[test]
fn one_position_is_asked_with_the_traffic_shown() {
    let lab = Lab::with_fixtures();
    lab.ok("check './misfit first' --position 'F5 d6' --move-time 30s")
        .prints(r#""history":"f5d6""#)
        .prints(r#"misfit < {"move":"c3"}"#)
        .prints("misfit plays c3");
    lab.ok("check 'gtp:./foreigner timed' --position f5 --move-time 30s").prints("> genmove white");
    lab.run(r#"check './misfit always "{\"move\":\"a1\"}"' --position f5 --move-time 30s"#)
        .exits(2)
        .prints("would forfeit (illegal_move): a1 flips no disc");
    lab.run("check random --position f5a1").refuses("move 2 is illegal");
    lab.run("check random --position e6f4e3f6g5d6e7f5c5").refuses("is over");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_zip_is_checked_like_a_folder() {
    let lab = Lab::new();
    let mut archive = ZipWriter::new(File::create(lab.path("class.zip")).unwrap());
    for name in ["ann.sh", "ben.sh"] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(include_bytes!("../../bots/starter.sh")).unwrap();
    }
    archive.finish().unwrap();
    lab.ok("check class.zip --no-sandbox --size 4 --move-time 30s")
        .prints("ben  ready")
        .prints("Ready: 2 of 2");
}

#[test]
fn a_program_that_was_saved_as_text_is_told_its_name() {
    let lab = Lab::new();
    lab.write("mine.py.txt", "");
    lab.run("check mine.py.txt").exits(2).prints("Rename it to mine.py");
}

#[test]
fn what_was_not_tried_is_not_called_ready() {
    let said = Lab::new().ok("check greedy --opening-plies 0").prints("skip  the last square");
    assert!(!said.stdout.contains("ready"));
}
