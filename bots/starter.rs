//! An Othello bot. Edit `choose_move`; the rest talks to the referee.

#[allow(dead_code)] // This starter does not look at everything yet.
struct Request {
    /// Your colour.
    player: u8,
    /// `board[row][column]`: 0 empty, 1 black, 2 white.
    board: Vec<Vec<u8>>,
    /// Each is (row, column) from 0; "d3" is (2, 3).
    legal_moves: Vec<(usize, usize)>,
    /// What you can spend on this move.
    time_ms: usize,
    /// Draw any randomness from this, so that games can be repeated.
    seed: usize,
}

/// Returns one of the legal moves. To debug, use `eprintln!`.
fn choose_move(request: &Request) -> (usize, usize) {
    request.legal_moves[request.seed % request.legal_moves.len()]
}

fn parse(line: &str) -> Option<Request> {
    let after = |key: &str| Some(line.split_once(&format!("\"{key}\":"))?.1);
    let number = |key: &str| after(key)?.split([',', '}']).next()?.parse::<usize>().ok();
    let row = |text: &str| text.bytes().filter(u8::is_ascii_digit).map(|b| b - b'0').collect();
    let square = |name: &[u8]| (usize::from(name[1] - b'1'), usize::from(name[0] - b'a'));
    let names = after("legal_moves")?.split_once(']')?.0.split('"').skip(1).step_by(2);
    Some(Request {
        player: number("player")? as u8,
        board: after("board")?.split(']').take(number("size")?).map(row).collect(),
        legal_moves: names.map(|name| square(name.as_bytes())).collect(),
        time_ms: number("time_ms")?,
        seed: number("seed")?,
    })
}

fn main() {
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let (row, column) = choose_move(&parse(&line).expect("a request for a move"));
        println!(r#"{{"move":"{}{}"}}"#, char::from(b'a' + column as u8), row + 1);
    }
}
