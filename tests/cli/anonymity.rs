//! `--anonymize`: nothing that a class may see names a student.

use crate::downloads::{BOT, zip_of};
use crate::lab::{Lab, Outcome, column, expect_in};

const QUICK: &str = "--no-sandbox --anonymize --size 4 --seed 1 --move-time 20s";
const SECRETS: [&str; 7] = ["okafor", "nneka", "lindqvist", "tove", "quispe", "90417", "90418"];
/// For the teacher alone.
const PRIVATE: [&str; 5] = ["private", "key.csv", "canvas.csv", "run.json", "snapshots"];

/// One student's bot signs its stderr and crashes, one's does not start, and one handed in none.
fn download(lab: &Lab) {
    let signed = "printf 'Nneka Oka' >&2; read -r _; echo 'for, 90417' >&2; echo '{\"move\":\"b1\"}'\n\
        read -r _; echo \"$0 by TOVE\" >&2; exit 1\n";
    let files: [(&str, &[u8]); 4] = [
        ("okafornneka_90417_1_NnekaBot.sh", signed.as_bytes()),
        ("lindqvisttove_90418_2_tove.sh", b"echo 'Tove Lindqvist'; . ./lindqvist"),
        ("quispe_7_3_quispe.pdf", b""),
        ("zed_8_4_bot.sh", BOT),
    ];
    lab.write("work.zip", zip_of(&files));
}

#[track_caller]
fn expect_no_secret(lab: &Lab, run: &str, printed: &str) {
    let is_public =
        |path: &std::path::Path| !path.iter().any(|part| PRIVATE.iter().any(|it| part == *it));
    let files = lab.snapshot(run).into_iter().filter(|(path, _)| is_public(path));
    let texts = files.map(|(path, bytes)| {
        let name = path.strip_prefix(lab.path("")).unwrap().display();
        format!("{name}\n{}", String::from_utf8_lossy(&bytes))
    });
    for text in texts.chain([printed.to_owned()]) {
        let found =
            text.lines().find(|line| SECRETS.iter().any(|it| line.to_lowercase().contains(it)));
        assert_eq!(found, None, "in {}", text.lines().next().unwrap());
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_run_shows_only_pseudonyms_and_keeps_them_when_it_goes_on() {
    let lab = Lab::new();
    download(&lab);
    let command = format!("work.zip random {QUICK} --rounds 1 --keep-going");
    let first = lab.ok(&format!("{command} --out run"));
    let key = lab.table("run/key.csv");
    let mut ids = column(&key, "id");
    ids.sort();
    assert_eq!(ids, ["7", "8", "90417", "90418"]);
    let mut playing = column(&key, "pseudonym");
    playing.remove(key.iter().position(|row| row["id"] == "7").unwrap());
    assert_eq!(lab.names("run"), [playing, vec!["random".to_owned()]].concat());

    lab.ok(&format!("{command} --out run --continue"));
    let resumed = lab.ok("resume run --rounds 2");
    expect_no_secret(
        &lab,
        "run",
        &[first.stdout, first.stderr, resumed.stdout, resumed.stderr].concat(),
    );
    let logs =
        String::from_utf8(lab.snapshot("run/private/logs").into_values().flatten().collect())
            .unwrap();
    expect_in(&logs, "Nneka Oka");

    lab.ok(&format!("{command} --out again"));
    assert_eq!(lab.read("again/key.csv"), lab.read("run/key.csv"));
    let elsewhere = Lab::new();
    download(&elsewhere);
    elsewhere.ok(&format!("{command} --out run"));
    assert_ne!(elsewhere.read("run/key.csv"), lab.read("run/key.csv"));

    // The key is needed only to play.
    std::fs::remove_file(lab.path("run/key.csv")).unwrap();
    lab.ok("report run");
    lab.run("resume run --rounds 3").refuses("the key to the pseudonyms");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_grading_names_students_only_in_the_key_and_the_import() {
    let lab = Lab::new();
    download(&lab);
    let command = format!("grade work.zip --goal random,0,5 --rounds 1 --zero-unplayed {QUICK}");
    let graded = lab.ok(&command);
    expect_no_secret(&lab, "marks", &(graded.stdout + &graded.stderr));
    assert_eq!(
        column(&lab.table("marks/marks.csv"), "student"),
        column(&lab.table("marks/key.csv"), "pseudonym")
    );
    expect_in(&lab.read("marks/canvas.csv"), "\nokafornneka,90417,,0\n");

    let before = lab.read("marks/marks.csv");
    Outcome::of(lab.command(&command).env("XDG_CACHE_HOME", lab.path("new-cache"))).exits(0);
    assert_eq!(lab.read("marks/marks.csv"), before);
    let again = lab.ok(&command.replace("--anonymize", ""));
    expect_no_secret(&lab, "marks", &(again.stdout + &again.stderr));
    expect_in(&lab.read("marks/private/marks.csv"), "quispe.pdf");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_league_stays_anonymous_from_night_to_night() {
    let lab = Lab::new();
    download(&lab);
    let first = lab.ok(&format!("league term work.zip random --rounds 2 {QUICK}"));
    let names = lab.names("term");
    lab.write("submissions/okafornneka_90417_9_NnekaBot-1.sh", BOT);
    let second = lab.ok("league term submissions --rounds 2");
    let key = lab.table("term/key.csv");
    let hers = &key.iter().find(|row| row["id"] == "90417").unwrap()["pseudonym"];
    assert_eq!(lab.names("term"), [names, vec![format!("{hers}#2")]].concat());
    let printed = [first.stdout, first.stderr, second.stdout, second.stderr].concat();
    expect_no_secret(&lab, "term", &printed);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn any_run_can_be_published_under_pseudonyms_afterwards() {
    let lab = Lab::new();
    download(&lab);
    let quick = QUICK.replace("--anonymize", "--rounds 2");
    for (command, run) in [
        ("work.zip random --keep-going --out plain", "plain"),
        ("work.zip random --keep-going --knockout --out cup", "cup"),
        ("league term work.zip random", "term"),
        ("grade work.zip --goal random,0,5", "marks"),
    ] {
        lab.ok(&format!("{command} {quick}"));
        let before = lab.read(&format!("{run}/standings.csv"));
        let printed = lab.ok(&format!("report {run} --anonymize --json"));
        expect_no_secret(&lab, &format!("{run}/public"), &(printed.stdout + &printed.stderr));
        assert!(
            !lab.read(&format!("{run}/public/report.html"))
                .contains(lab.path("").to_str().unwrap())
        );
        let scores = |folder: &str| {
            let title = if run == "cup" { "rank" } else { "score" };
            let mut scores = column(&lab.table(&format!("{run}/{folder}/standings.csv")), title);
            scores.sort();
            scores
        };
        assert_eq!(
            (scores("public"), lab.read(&format!("{run}/standings.csv"))),
            (scores("."), before)
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn a_published_page_does_not_give_the_order_of_the_real_names_away() {
    let lab = Lab::with_fixtures();
    let bots = Vec::from_iter(('a'..='h').map(|name| format!("'{name}=./misfit first'"))).join(" ");
    let terms = "--size 4 --rounds 2 --move-time 1min --seed 1";
    lab.ok(&format!("{bots} {terms} --out plain"));
    lab.ok(&format!("league ladder {bots} {terms}"));
    lab.ok(&format!("{bots} {terms} --swiss 2 --out cup"));
    for run in ["plain", "ladder", "cup"] {
        lab.ok(&format!("report {run} --anonymize"));
    }
    let embedded = |run: &str, key: &str| {
        let page = lab.read(&format!("{run}/public/report.html"));
        let start = page.find("{\"title\":").unwrap();
        let mut values =
            serde_json::Deserializer::from_str(&page[start..]).into_iter::<serde_json::Value>();
        values.next().unwrap().unwrap()[key].take()
    };
    let mut names = column(&lab.table("plain/key.csv"), "pseudonym");
    names.sort();
    assert_eq!(embedded("plain", "bots"), serde_json::json!(names));
    let games = embedded("plain", "games");
    assert_eq!(
        [&games[0]["black"], &games[0]["white"], &games[111]["black"]],
        [&names[0], &names[1], &names[7]]
    );
    assert_eq!(
        (embedded("ladder", "bots"), embedded("ladder", "games")),
        (().into(), serde_json::json!([]))
    );
    assert_eq!(
        (embedded("cup", "matches"), &*lab.lines("cup/public/standings.csv")[0]),
        (().into(), "rank,bot")
    );
    assert!(!lab.path("cup/public/matches.csv").exists());
    // Whoever has seen one run under the real names can match its pseudonyms.
    assert_ne!(lab.read("plain/key.csv"), lab.read("cup/key.csv"));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix")]
fn no_error_pairs_a_pseudonym_with_a_real_name() {
    let lab = Lab::new();
    let failure = |command: &str| {
        let said = Outcome::of(lab.command(command).env("TMPDIR", lab.path("")));
        assert_ne!(said.code, Some(0), "{command}");
        expect_no_secret(&lab, "nowhere", &format!("{}{}", said.stdout, said.stderr));
        said.stderr
    };
    let hidden_part =
        |said: String| lab.read(said.rsplit_once("full error in ").expect(&said).1.trim());
    lab.write("class/okafor.sh", BOT);
    lab.write("class/zed.sh", BOT);
    let run = format!("class random {QUICK} --out run --continue");
    lab.ok(&format!("{run} --rounds 1"));

    lab.write("class/okafor.sh", [BOT, b"\n# changed"].concat());
    for command in ["resume run --rounds 2", &format!("{run} --rounds 2")] {
        expect_in(&hidden_part(failure(command)), "okafor.sh");
    }
    std::fs::remove_file(lab.path("class/okafor.sh")).unwrap();
    expect_in(&failure("resume run --rounds 2"), "the cause is private");

    lab.write("class/lindqvist.sh", "echo 'Tove Lindqvist' >&2; exit 1");
    let said = failure(&format!("class random {QUICK}"));
    expect_in(&said, "the cause is private");
    expect_in(&said, "add --keep-going");
}
