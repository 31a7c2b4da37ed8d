//! `referee check`.

use referee::protocol::Request;

use crate::lab::Lab;

#[test]
fn a_sound_bot_is_put_through_every_situation_and_passes() {
    for size in [4, 6, 8] {
        let lab = Lab::with_fixtures();
        lab.ok(&format!("check './misfit spy heard' --size {size}"))
            .prints("start-up: ")
            .prints("several games in one process")
            .prints("time a move: ")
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
