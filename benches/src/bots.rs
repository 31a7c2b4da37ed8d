//! Implements the benchmarks' native (compiled) bots. Some answer instantly, to time the referee
//! and the other game runner that it is compared with. The rest keep the CPU busy.

use std::hint::black_box;
use std::io::{self, BufRead, Write};

use anyhow::{Context, Result, anyhow, bail};
use memchr::memmem;
use rust_reversi_core::board::{Board, Turn};

/// Runs the bot that `arguments` name, on stdin and stdout.
pub fn serve(arguments: &[String]) -> Result<()> {
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["instant"] => answer_requests(|| Ok(())),
        ["batch"] => answer_batches(),
        ["thinker", steps] => {
            let steps = steps.parse()?;
            answer_requests(|| {
                think(steps);
                Ok(())
            })
        }
        ["searcher", ref weights @ ..] => crate::tuning::serve(weights),
        ["spinner"] => {
            std::thread::spawn(|| think(u64::MAX));
            answer_requests(|| Ok(()))
        }
        #[cfg(unix)]
        ["hirer"] => {
            let mut workers = Vec::new();
            answer_requests(|| replace_workers(&mut workers))
        }
        #[cfg(unix)]
        ["worker"] => {
            // SAFETY: `setsid` takes no arguments, and touches none of this process's memory.
            unsafe { libc::setsid() };
            println!();
            think(u64::MAX);
            Ok(())
        }
        ["peer", color] => {
            answer_the_peer(if color == "BLACK" { Turn::Black } else { Turn::White })
        }
        _ => bail!("no such bot"),
    }
}

/// Runs a bot that accepts batches, and plays the first legal move of each request.
fn answer_batches() -> Result<()> {
    let key = memmem::Finder::new(br#""legal_moves":["#);
    for line in io::BufReader::with_capacity(1 << 16, io::stdin()).split(b'\n') {
        let line = line?;
        let first_move = |place: usize| &line[place + key.needle().len()..][..4];
        let replies = key.find_iter(&line).map(|it| [b"{\"move\":", first_move(it), b"}"].concat());
        io::stdout()
            .write_all(&[b"[", &Vec::from_iter(replies).join(&b',')[..], b"]\n"].concat())?;
    }
    Ok(())
}

/// Does a fixed amount of computation, which takes longer if the CPU core is shared with another
/// process.
pub fn think(steps: u64) {
    (0..steps).fold(1u64, |state, step| black_box(state.wrapping_mul(31) ^ step));
}

/// Kills the bot's worker processes if it has any, and otherwise starts three. Each worker runs a
/// busy loop in a Unix session of its own. Workers exist only after every second move, so that the
/// referee cannot learn to expect them.
#[cfg(unix)]
fn replace_workers(workers: &mut Vec<std::process::Child>) -> Result<()> {
    use std::io::Read;
    use std::process::{Command, Stdio};
    let wanted = if workers.is_empty() { 3 } else { 0 };
    for mut worker in workers.drain(..) {
        worker.kill()?;
        worker.wait()?;
    }
    for _ in 0..wanted {
        let mut command = Command::new(std::env::current_exe()?);
        let mut worker = command.args(["bot", "worker"]).stdout(Stdio::piped()).spawn()?;
        worker.stdout.as_mut().context("no pipe")?.read_exact(&mut [0])?;
        workers.push(worker);
    }
    Ok(())
}

/// Answers each request with a legal move that the request's seed picks, after calling
/// `before_answering`. The JSON is searched and not parsed, for speed.
fn answer_requests(mut before_answering: impl FnMut() -> Result<()>) -> Result<()> {
    let mut input = io::stdin().lock();
    let mut output = io::stdout().lock();
    let mut line = Vec::new();
    let [moves_key, seed_key] = ["\"legal_moves\":[", "\"seed\":"].map(memmem::Finder::new);
    while input.read_until(b'\n', &mut line)? > 0 {
        let after = |key: &memmem::Finder| {
            key.find(&line)
                .map(|start| &line[start + key.needle().len()..])
                .context("not a request")
        };
        let moves = after(&moves_key)?;
        let digits = after(&seed_key)?.iter().take_while(|byte| byte.is_ascii_digit());
        let seed = digits.fold(0, |seed, digit| 10 * seed + usize::from(digit - b'0'));
        // Each move in the list `legal_moves` takes five bytes, as in `"d3",`.
        let chosen =
            5 * (seed % (memchr::memchr(b']', moves).context("not a request")?.div_ceil(5)));
        let mut reply = *b"{\"move\":\"..\"}\n";
        reply[9..11].copy_from_slice(&moves[chosen + 1..chosen + 3]);
        before_answering()?;
        output.write_all(&reply)?;
        line.clear();
    }
    Ok(())
}

/// Plays random moves for the side `turn`, in the protocol of `LocalArena`, the game runner that
/// the referee is compared with.
fn answer_the_peer(turn: Turn) -> Result<()> {
    let mut board = Board::new();
    let mut output = io::stdout().lock();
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
