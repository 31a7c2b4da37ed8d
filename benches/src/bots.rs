//! The native bots: instant ones for the referee and its peer, and ones that load the CPU.

use std::hint::black_box;
use std::io::{self, BufRead, Write};

use anyhow::{Context, Result, anyhow, bail};
use memchr::memmem;
use rust_reversi_core::board::{Board, Turn};

pub fn serve(arguments: &[String]) -> Result<()> {
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["instant"] => answer_requests(0),
        ["thinker", steps] => answer_requests(steps.parse()?),
        ["searcher", ref weights @ ..] => crate::tuning::serve(weights),
        ["spinner"] => {
            std::thread::spawn(|| think(u64::MAX));
            answer_requests(0)
        }
        ["peer", color] => {
            answer_the_peer(if color == "BLACK" { Turn::Black } else { Turn::White })
        }
        _ => bail!("no such bot"),
    }
}

/// A fixed amount of work, which takes longer on a shared core.
pub fn think(steps: u64) {
    (0..steps).fold(1u64, |state, step| black_box(state.wrapping_mul(31) ^ step));
}

fn answer_requests(steps: u64) -> Result<()> {
    let (mut input, mut output, mut line) = (io::stdin().lock(), io::stdout().lock(), Vec::new());
    let [moves_key, seed_key] = ["\"legal_moves\":[", "\"seed\":"].map(memmem::Finder::new);
    while input.read_until(b'\n', &mut line)? > 0 {
        let after = |key: &memmem::Finder| {
            key.find(&line)
                .map(|start| &line[start + key.needle().len()..])
                .context("not a request")
        };
        let (moves, digits) =
            (after(&moves_key)?, after(&seed_key)?.iter().take_while(|byte| byte.is_ascii_digit()));
        let seed = digits.fold(0, |seed, digit| 10 * seed + usize::from(digit - b'0'));
        // Each move takes five bytes: `"d3",`.
        let chosen =
            5 * (seed % (memchr::memchr(b']', moves).context("not a request")?.div_ceil(5)));
        let mut reply = *b"{\"move\":\"..\"}\n";
        reply[9..11].copy_from_slice(&moves[chosen + 1..chosen + 3]);
        think(steps);
        output.write_all(&reply)?;
        line.clear();
    }
    Ok(())
}

fn answer_the_peer(turn: Turn) -> Result<()> {
    let (mut board, mut output) = (Board::new(), io::stdout().lock());
    for line in io::stdin().lines() {
        let reply = match line?.as_str() {
            "ping" => "pong".to_owned(),
            squares => {
                let square =
                    board.set_board_str(squares, turn).and_then(|()| board.get_random_move());
                square.map_err(|error| anyhow!("{error:?}"))?.to_string()
            }
        };
        output.write_all((reply + "\n").as_bytes())?;
    }
    Ok(())
}
