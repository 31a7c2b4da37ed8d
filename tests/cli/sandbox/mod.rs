//! Each claim about `--sandbox`, tried on files and listeners that the test makes.
//! Every probe is also run without the flag, to show that it can succeed.
#![cfg(target_os = "linux")]

mod home;
mod limits;

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

use crate::lab::{Lab, Outcome, PROJECT, REFEREE, expect_in, is_root};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum User {
    Root,
    Ordinary,
}

impl User {
    /// Only root can be both.
    fn all() -> impl Iterator<Item = User> {
        [User::Ordinary].into_iter().chain(is_root().then_some(User::Root))
    }

    /// Runs a script with the lab as its home, and only the system's programs and the lab's `bin`.
    fn shell(self, lab: &Lab, script: &str) -> Outcome {
        let mut words = vec!["-i", "sh", "-c"];
        if self == User::Ordinary && is_root() {
            lab.shell(&format!("mkdir -p bin && cp -u {REFEREE} bin && chown -R 65534:65534 ."))
                .exits(0);
            words.splice(1..1, ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]);
        } else if !lab.path("bin/referee").exists() {
            lab.link(REFEREE, "bin/referee");
        }
        let script =
            format!("export HOME=$PWD PATH=$PWD/bin:/usr/local/bin:/usr/bin:/bin; {script}");
        Outcome::of(lab.program("env").args(words).arg(script))
    }
}

/// A Python bot that first tries each statement, and logs whether it worked.
fn prober(lab: &Lab, probes: &[(&str, String)]) -> String {
    let attempt = |(name, statement): &(&str, String)| {
        format!(
            "try:\n    {statement}\n    print('{name}: yes', file=sys.stderr)\nexcept Exception:\n    print('{name}: no', file=sys.stderr)\n"
        )
    };
    let attempts: String = probes.iter().map(attempt).collect();
    format!(
        "import os, socket, sys\n{attempts}{}",
        lab.read(&format!("{PROJECT}/bots/random_bot.py"))
    )
}

fn read(lab: &Lab, name: &str) -> String {
    format!("assert open({:?}).read()", lab.path(name))
}

#[test]
fn without_a_working_bubblewrap_the_run_is_refused() {
    let lab = Lab::with_fixtures();
    let run = || {
        Outcome::of(lab.command("'./misfit fair' random --sandbox").env("PATH", lab.path("bin")))
    };
    run().refuses("bwrap is not on PATH");
    let fail_with = |message: &str| {
        lab.write("bin/bwrap", format!("#!/bin/sh\necho 'bwrap: {message}' >&2; exit 1"));
        lab.make_executable("bin/bwrap");
        run().refuses(message)
    };
    assert!(!fail_with("no namespaces").stderr.contains("AppArmor"));
    for message in [
        "loopback: Failed RTM_NEWADDR: Operation not permitted",
        "setting up uid map: Permission denied",
    ] {
        fail_with(message).notes("sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict");
    }
    assert!(!lab.path("pids").exists() && !lab.path("results").exists());
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_bot_reaches_nothing_outside() {
    let lab = Lab::with_fixtures();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _unix = UnixListener::bind(lab.path("socket")).unwrap();
    let bystander =
        crate::lab::Running(Some(lab.program("./misfit").arg("sleeper").spawn().unwrap()));
    lab.write("secret.txt", "marks");
    lab.copy_bot("random_bot.py", "class/bo.py");
    lab.copy_bot("random_bot.py", "class/cy/main.py");
    lab.write("class/ann/book.txt", "own");
    let [tcp_port, udp_port] = [tcp.local_addr(), udp.local_addr()].map(|at| at.unwrap().port());
    let forbidden = [
        ("user file", read(&lab, "secret.txt")),
        ("loose bot", read(&lab, "class/bo.py")),
        ("folder bot", read(&lab, "class/cy/main.py")),
        ("run folder", format!("assert os.listdir({:?})", lab.path("runs"))),
        ("environment", "os.environ['TOKEN']".to_owned()),
        ("tcp", format!("socket.create_connection(('127.0.0.1', {tcp_port}))")),
        ("unix socket", format!("socket.socket(socket.AF_UNIX).connect({:?})", lab.path("socket"))),
        ("signal", format!("os.kill({}, 0)", bystander.id())),
    ];
    let datagram = (
        "udp",
        format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))"),
    );
    lab.write(
        "class/ann/main.py",
        prober(
            &lab,
            &[&forbidden[..], &[datagram, ("own file", read(&lab, "class/ann/book.txt"))]].concat(),
        ),
    );
    udp.set_nonblocking(true).unwrap();

    for (flag, answer) in [("", "no"), ("--no-sandbox", "yes")] {
        let run = format!("runs/{answer}");
        Outcome::of(
            lab.command(&format!("class --size 4 --rounds 1 --seed 1 --out {run} {flag}"))
                .env("TOKEN", "x"),
        )
        .exits(0);
        lab.expect_no_forfeit(&run, 6);
        let log = lab.read(&format!("{run}/logs/ann.log"));
        forbidden.iter().for_each(|(name, _)| expect_in(&log, &format!("\n{name}: {answer}\n")));
        expect_in(&log, "own file: yes");
        assert_eq!(udp.recv(&mut [0]).is_ok(), !flag.is_empty());
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn only_a_bounded_scratch_is_writable_and_sandbox_read_hides_bots_and_the_run() {
    let lab = Lab::new();
    lab.write("weights.txt", "shared");
    lab.copy_bot("random_bot.py", "bo.py");
    let fill = |file: &str, megabytes: u32| {
        format!(
            "f = open('{file}', 'wb', 0); [f.write(bytes(1 << 20)) for _ in range({megabytes})]"
        )
    };
    let probes = [
        ("yes shared", read(&lab, "weights.txt")),
        ("no other bot", read(&lab, "bo.py")),
        ("no run", read(&lab, "run/run.json")),
        ("yes write copy", format!("open({:?}, 'a').write('x')", lab.path("weights.txt"))),
        ("no write root", fill("/a", 1)),
        ("no write dev", fill("/dev/a", 1)),
        ("yes scratch", fill("/tmp/a", 1)),
        ("no large scratch", fill("/tmp/a", 70)),
        ("no large shared memory", fill("/dev/shm/a", 70)),
    ];
    lab.write("ann.py", prober(&lab, &probes));
    lab.ok("ann.py bo.py --sandbox --sandbox-read . --size 4 --rounds 1 --seed 1 -j 1 --out run");
    assert_eq!(lab.read("weights.txt"), "shared");
    for (name, _) in probes {
        expect_in(
            &lab.read("run/logs/ann.log"),
            &format!("{name}: {}", name.split(' ').next().unwrap()),
        );
    }
}

#[test]
#[ignore = "needs bubblewrap, Python and util-linux's script"]
fn a_bot_cannot_reach_the_terminal() {
    let lab = Lab::new();
    lab.write(
        "ann.py",
        prober(&lab, &[("terminal", "os.open('/dev/tty', os.O_WRONLY)".to_owned())]),
    );
    for (flag, answer) in [("--sandbox", "no"), ("", "yes")] {
        lab.shell(&format!("script -qec 'referee ann.py random --size 4 --rounds 1 --seed 1 --out {answer} {flag}' /dev/null")).exits(0);
        expect_in(&lab.read(&format!("{answer}/logs/ann.log")), &format!("terminal: {answer}"));
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_bot_gets_no_file_that_the_referee_was_handed() {
    let lab = Lab::new();
    lab.write("ann.py", prober(&lab, &[("handed", "os.write(7, b'x')".to_owned())]));
    for (flag, answer) in [("--sandbox", "no"), ("", "yes")] {
        let run = format!("referee ann.py random --size 4 --rounds 1 --out {answer} {flag}");
        lab.shell(&format!("{run} 7>handed")).exits(0);
        expect_in(&lab.read(&format!("{answer}/logs/ann.log")), &format!("handed: {answer}"));
    }
}

#[test]
#[ignore = "needs bubblewrap and a C compiler"]
fn builds_are_confined_and_a_submission_cannot_widen_its_view() {
    let lab = Lab::new();
    lab.write("secret.h", "");
    lab.copy_bot("starter.sh", "secret.sh");
    lab.write(
        "class/include.c",
        format!(
            "#include {:?}\n{}",
            lab.path("secret.h"),
            lab.read(&format!("{PROJECT}/bots/starter.c"))
        ),
    );
    lab.write(
        "class/build/bot.toml",
        format!("command = 'sh made.sh'\nbuild = ['cp', {:?}, 'made.sh']", lab.path("secret.sh")),
    );
    lab.write("class/argument/bot.toml", format!("command = ['sh', {:?}]", lab.path("secret.sh")));
    lab.write("class/link/notes.txt", "");
    lab.write("class/honest/bot.toml", "command = 'sh made.sh'\nbuild = 'cp play.sh made.sh'");
    lab.copy_bot("starter.sh", "class/honest/play.sh");
    for link in ["class/link/main.sh", "class/loose.sh"] {
        lab.link(lab.path("secret.sh"), link);
    }
    let before = lab.snapshot("class");
    let said = lab.ok("class random --size 4 --rounds 1 --seed 1 --keep-going --sandbox --out run");
    said.notes("Skipped class/loose.sh: links are not followed").notes("4 bots could not start");
    assert_eq!(lab.endings("run").iter().filter(|ending| *ending == "finished").count(), 2);
    assert_eq!(lab.snapshot("class"), before);
    lab.ok("class --size 4 --rounds 1 --seed 1 --no-sandbox --out bare");
    lab.expect_no_forfeit("bare", 30);
}

#[test]
#[ignore = "needs bubblewrap, Python with venv, Node.js, a C compiler, a JDK and util-linux's setpriv"]
fn every_kind_of_bot_plays_sandboxed_for_an_ordinary_user_too() {
    let lab = Lab::new();
    lab.shell(&format!("mkdir class; cp {PROJECT}/bots/starter.* {PROJECT}/bots/*_bot.py class"))
        .exits(0);
    lab.ok("class --sandbox --size 6 --rounds 1 --seed 1 --move-time 10s --out run");
    lab.expect_no_forfeit("run", 72);

    // A home of its own, with a virtualenv in it that the Python bot needs.
    lab.shell("mkdir home; cp class/starter.js class/starter.c class/starter.java home").exits(0);
    lab.write("home/starter.py", format!("import only_here\n{}", lab.read("class/starter.py")));
    let script = "python3 -m venv --without-pip env && touch $(echo env/lib/*/site-packages)/only_here.py && \
                  VIRTUAL_ENV=$PWD/env referee starter.* --sandbox --size 6 --rounds 1 --seed 1 --move-time 10s --out run";
    User::Ordinary.shell(&lab, &format!("cd home && {script}")).exits(0);
    lab.expect_no_forfeit("home/run", 12);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_change_to_the_sources_of_a_sandboxed_build_is_noticed() {
    let lab = Lab::new();
    lab.copy_bot("starter.sh", "engine/source.sh");
    lab.write(
        "referee.toml",
        "[[bot]]\ndir = 'engine'\nbuild = 'cp source.sh made.sh'\ncommand = 'made.sh'",
    );
    lab.ok("--sandbox --size 4 --rounds 1 --seed 1 --out run");
    lab.write("engine/source.sh", lab.read("engine/source.sh") + "# better\n");
    lab.run("resume run --rounds 2").refuses("source.sh (used by made)");
}
