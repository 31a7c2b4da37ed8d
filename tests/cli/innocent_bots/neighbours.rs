//! Other bots take no CPU on its turn, and it is charged only for its own memory.
#![cfg(any(target_os = "linux", windows))]

use crate::lab::Lab;

#[test]
fn bots_that_burn_cpu_out_of_turn_are_paused_while_it_thinks() {
    let lab = Lab::with_fixtures();
    // The watcher answers only once both its opponent and the bot between games are stopped.
    let bots =
        "'./misfit watcher spinners' a='./misfit spinner spinners' b='./misfit spinner spinners'";
    lab.ok(&format!(
        "{bots} --gauntlet --size 4 --rounds 2 --seed 1 -j 1 --move-time 20s --out run"
    ));
    lab.expect_no_forfeit("run", 8);
    assert_eq!(lab.lines("spinners").len(), 2);
}

#[test]
fn a_process_that_left_its_bots_group_is_paused_and_continued_on_every_move() {
    let lab = Lab::with_fixtures();
    let bots = "'./misfit watcher escapees' './misfit wrapper'";
    lab.ok(&format!("{bots} --size 6 --rounds 1 --seed 1 -j 1 --move-time 20s --out run"));
    lab.expect_no_forfeit("run", 2);
    assert_eq!(lab.lines("escapees").len(), 1);
}

#[test]
fn workers_started_in_mid_game_are_paused_before_it_is_asked() {
    let lab = Lab::with_fixtures();
    let bots = "'./misfit inspector escapees' './misfit hirer'";
    lab.ok(&format!("{bots} --size 4 --rounds 1 --seed 1 -j 1 --move-time 1min --out run"));
    lab.expect_no_forfeit("run", 2);
    // Only its first answer shows that it takes time to think.
    let inspections = &lab.lines("inspections")[1..];
    assert!(inspections.len() > 4 && lab.lines("escapees").len() > 4);
    assert!(inspections.iter().all(|were_paused| were_paused == "true"), "{inspections:?}");
}

#[test]
#[cfg(unix)]
fn memory_that_its_processes_share_counts_once() {
    let lab = Lab::with_fixtures();
    // Five processes share 40 MiB.
    let run = "'./misfit family' random --size 4 --rounds 1 --seed 1 -j 1 --move-time 1min";
    lab.ok(&format!("{run} --memory 80MiB --out run"));
    lab.expect_no_forfeit("run", 2);
    // The excess is seen as the bot starts, which refuses the run, or else in its first game.
    lab.run(&format!("{run} --memory 30MiB")).notes("over the --memory limit");
}

#[test]
#[cfg(target_os = "linux")]
fn it_is_said_once_when_pinning_holds_its_busy_threads_to_one_core() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let warnings = |bot: &str, jobs: usize| {
        let run = format!(
            "'./misfit {bot} 20' random --rounds {jobs} --size 6 --move-time 1min -j {jobs}"
        );
        let said = Lab::with_fixtures().ok(&run).stderr;
        said.lines().filter(|line| line.contains("threads busy")).map(str::to_owned).collect()
    };
    let pinned: Vec<String> = warnings("team", cores);
    // With a single core there is nothing to advise.
    assert_eq!(pinned.len(), usize::from(cores > 1), "{pinned:?}");
    assert!(pinned.iter().all(|line| line.ends_with(&format!("-j {}.", cores / 2))), "{pinned:?}");
    assert_eq!(warnings("ponder", cores), [""; 0]);
    assert_eq!(warnings("team", 1), [""; 0]);
}
