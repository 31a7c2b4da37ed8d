//! The sandbox is a normal place to run: a bot can write, has a user, and finds its packages.

use super::{User, prober, read};
use crate::lab::{Lab, Outcome, column, expect_in};

const RUN: &str = "referee class random --size 4 --rounds 2 --seed 1 --restart --move-time 20s";

/// Checks that each probe has worked in every process if its name begins with `yes`, and otherwise in none.
fn expect_answers(log: &str, probes: &[(&str, String)]) {
    for (name, _) in probes {
        let (wanted, unwanted) =
            if name.starts_with("yes") { ("yes", "no") } else { ("no", "yes") };
        expect_in(log, &format!("{name}: {wanted}"));
        assert!(!log.contains(&format!("{name}: {unwanted}")), "{name}\n{log}");
    }
}

/// Statements that work only in a fresh, writable copy of a folder with a `log.txt`, and a fresh home.
fn writes() -> Vec<(&'static str, String)> {
    let probes = [
        ("yes fresh", "assert open('log.txt').read() == 'old' and not os.path.exists('new')"),
        ("yes append", "open(os.path.join(os.path.dirname(__file__), 'log.txt'), 'a').write('x')"),
        ("yes create", "os.mkdir('new'); os.rename('log.txt', 'new/log.txt')"),
        ("yes home", "open(os.path.expanduser('~/.cache'), 'x')"),
    ];
    probes.map(|(name, statement)| (name, statement.to_owned())).into()
}

#[test]
#[ignore = "needs bubblewrap, Python and util-linux's setpriv"]
fn each_process_writes_to_its_own_copy_and_has_a_user_and_the_users_packages() {
    for user in User::all() {
        let lab = Lab::new();
        lab.write(".local/share/secret.txt", "marks");
        lab.write("class/ann/log.txt", "old");
        let more = [
            (
                "yes user",
                "import getpass, grp, pwd; me = pwd.getpwuid(os.getuid()); \
              assert (me.pw_name, me.pw_dir) == (getpass.getuser(), os.environ['HOME']); \
              grp.getgrgid(os.getgid())"
                    .to_owned(),
            ),
            ("yes cores", "assert open('/sys/devices/system/cpu/possible').read()".to_owned()),
            ("yes package", "import installed_for_the_user".to_owned()),
            ("no other file at home", read(&lab, ".local/share/secret.txt")),
        ];
        let probes = [writes(), more.into()].concat();
        lab.write("class/ann/main.py", prober(&lab, &probes));
        let before = lab.snapshot("class");
        let install = "site=$(python3 -m site --user-site); mkdir -p $site; touch $site/installed_for_the_user.py";
        user.shell(&lab, &format!("{install}; {RUN} --out run")).exits(0);
        lab.expect_no_forfeit("run", 4);
        expect_answers(&lab.read("run/logs/ann.log"), &probes);
        assert_eq!(lab.snapshot("class"), before);
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn the_limit_counts_only_what_a_bot_adds_and_what_is_too_large_to_copy_can_be_read() {
    let lab = Lab::new();
    lab.write("secret.txt", "marks");
    lab.write("class/ann/log.txt", "old");
    lab.write("class/ann/weights.bin", vec![1; 70 << 20]);
    std::fs::File::create(lab.path("class/ann/book.bin")).unwrap().set_len(200 << 20).unwrap();
    lab.link(lab.path("secret.txt"), "class/ann/link.txt");
    let more = [
        ("yes large file", "open('weights.bin', 'r+b', 0).write(b'x')"),
        ("yes largest file", "assert open('book.bin', 'rb').read(1)"),
        ("no write to largest file", "open('book.bin', 'r+b')"),
        ("no link", "open('link.txt')"),
        ("yes addition", "f = open('a', 'wb', 0); [f.write(bytes(1 << 20)) for _ in range(60)]"),
        ("no large addition", "[f.write(bytes(1 << 20)) for _ in range(10)]"),
    ];
    let probes = [writes(), more.map(|(name, it)| (name, it.to_owned())).into()].concat();
    lab.write("class/ann/main.py", prober(&lab, &probes));
    lab.ok("class random --size 4 --rounds 1 --seed 1 -j 1 --startup-time 60s --out run");
    expect_answers(&lab.read("run/logs/ann.log"), &probes);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_bot_that_is_named_by_itself_gets_a_copy_of_only_its_own_files() {
    let lab = Lab::new();
    lab.write("log.txt", "old");
    lab.write("secret.txt", "marks");
    let probes = [writes(), vec![("no neighbour", read(&lab, "secret.txt"))]].concat();
    lab.write("ann.py", prober(&lab, &probes));
    lab.ok("'ann.py log.txt' random --sandbox --size 4 --rounds 1 --restart --out run");
    expect_answers(&lab.read("run/logs/ann.log"), &probes);
    assert_eq!(lab.read("log.txt"), "old");
}

#[test]
#[ignore = "needs root, Python and util-linux's setpriv"]
fn under_an_autograders_user_each_process_writes_to_its_own_copy_too() {
    let lab = Lab::new();
    lab.write("work/log.txt", "old");
    lab.write("work/main.py", prober(&lab, &writes()));
    let grade = "referee grade work --gradescope results.json --bot-user 65534 --goal random,0,7 \
                 --size 4 --rounds 2 --restart --move-time 20s --out marks";
    lab.shell("chmod 711 .").exits(0);
    User::Root.shell(&lab, grade).exits(0);
    expect_answers(&lab.read("marks/logs/work.log"), &writes());
    assert_eq!(column(&lab.table("marks/marks.csv"), "points"), ["7"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn pythons_hash_seed_is_fixed_unless_the_user_sets_one_and_a_stored_run_keeps_its_own() {
    let lab = Lab::new();
    let report = "print('seed', os.environ.get('PYTHONHASHSEED'), file=sys.stderr)";
    lab.write("ann.py", prober(&lab, &[("reported", report.to_owned())]));
    let seed_in = |run: &str, arguments: &str, users_seed: &str| {
        let _ = std::fs::remove_file(lab.path(&format!("{run}/logs/ann.log")));
        Outcome::of(lab.command(arguments).env("PYTHONHASHSEED", users_seed)).exits(0);
        let log = lab.lines(&format!("{run}/logs/ann.log"));
        log.iter().find_map(|line| line.strip_prefix("seed ")).unwrap().to_owned()
    };
    let play = |more: &str| format!("ann.py random --size 4 --seed 1 --move-time 20s {more}");
    assert_eq!(seed_in("a", &play("--rounds 1 --out a"), ""), "0");
    assert_eq!(seed_in("b", &play("--rounds 1 --out b --sandbox"), ""), "0");
    assert_eq!(seed_in("c", &play("--rounds 1 --out c --sandbox"), "7"), "7");
    assert_eq!(seed_in("c", "resume c --rounds 2", ""), "7");
    assert_eq!(seed_in("c", &play("--rounds 3 --out c --sandbox --continue"), "8"), "7");

    // A run of an earlier release has no such setting.
    lab.write("b/run.json", lab.read("b/run.json").replace("\"python_hash_seed\": \"0\",", ""));
    assert_eq!(seed_in("b", &play("--rounds 2 --out b --sandbox --continue"), ""), "None");

    lab.write("referee.toml", "[[bot]]\ncommand = 'ann.py'\nenv = { PYTHONHASHSEED = '5' }");
    assert_eq!(seed_in("d", "ann random --size 4 --rounds 1 --out d", "7"), "5");
}
