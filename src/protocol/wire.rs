//! Writes and parses the protocol's JSON lines by hand. A single request and a usual reply need no
//! memory allocation. This code runs for every move, and using serde with [`super::Request`] would
//! cost a third of the referee's speed. A test checks that both ways give the same text.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::Duration;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::ClockReading;
use super::search_stats::replace_invalid_stats_with_null;
use crate::othello::{Color, Game, Position, Size, Square};

/// Everything that a player needs to make one move: the game, its time limits and its seed.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    /// The game's number in the run.
    pub game_number: u64,
    pub game: &'a Game,
    /// The time that the player can safely spend on this move, which is sent as `time_ms`.
    pub time_budget: Duration,
    /// The time limit for this move. The player forfeits if it exceeds the limit by more than the
    /// grace period that `--time-margin` sets.
    pub time_limit: Duration,
    /// The time by which the player has overrun its game clock on earlier moves. An overrun of up
    /// to `--time-margin` does not lose the game, so the margin that is left for this move is
    /// smaller by this amount.
    pub clock_deficit: Duration,
    pub clock: Option<ClockReading>,
    pub seed: u32,
}

/// Appends the JSON request for `turn` to `out`, with a line break at the end.
#[inline(always)]
pub fn write_request(out: &mut Vec<u8>, turn: &Turn) {
    let position = turn.game.position();
    append_number(out, b"{\"protocol\":1,\"game\":", turn.game_number);
    append_number(out, b",\"size\":", position.size().into());
    append_number(out, b",\"player\":", position.turn() as u64 + 1);
    out.extend_from_slice(b",\"board\":[");
    write_board_rows(out, position);
    out.extend_from_slice(b"],\"legal_moves\":[");
    for square in position.legal_moves() {
        let [letter, digit] = square.ascii_name();
        out.extend_from_slice(&[b'"', letter, digit, b'"', b',']);
    }
    out.pop();
    out.extend_from_slice(b"],\"history\":\"");
    let (history, length) = turn.game.transcript().ascii_buffer();
    append_first_bytes(out, &history, length);
    append_number(out, b"\",\"time_ms\":", turn.time_budget.as_millis() as u64);
    if let Some(clock) = turn.clock {
        append_number(out, b",\"clock\":{\"left_ms\":", clock.left_ms);
        append_number(out, b",\"increment_ms\":", clock.increment_ms);
        append_number(out, b",\"opponent_ms\":", clock.opponent_ms);
        out.push(b'}');
    } else {
        out.extend_from_slice(b",\"clock\":null");
    }
    append_number(out, b",\"seed\":", turn.seed.into());
    out.extend_from_slice(b"}\n");
}

/// Appends the requests for `turns` to `out`, as one line that holds a JSON array.
pub fn write_request_batch(out: &mut Vec<u8>, turns: &[Turn]) {
    out.push(b'[');
    for turn in turns {
        write_request(out, turn);
        out.pop();
        out.push(b',');
    }
    out.pop();
    out.extend_from_slice(b"]\n");
}

/// Returns the text of each item, if `line` is a JSON array.
pub fn split_json_array(line: &[u8]) -> Option<Vec<&[u8]>> {
    let text = str::from_utf8(line).ok()?.trim_start_matches('\u{feff}');
    let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
    Some(items.into_iter().map(|item| item.get().as_bytes()).collect())
}

/// Strips the brackets from `[reply]`, which is how a bot that takes batches of requests answers a
/// batch of one. The reply is not parsed here, because it may hold a value such as `NaN` that is
/// not valid JSON.
pub fn unwrap_single_item_json_array(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    line.strip_prefix(b"[")?.strip_suffix(b"]")
}

/// Appends the text `before` to `out`, and then `value` in decimal. A plain loop is faster here
/// than a library, whose code and table of digits have left the CPU's caches while the bot ran.
#[inline(always)]
fn append_number(out: &mut Vec<u8>, before: &[u8], mut value: u64) {
    out.extend_from_slice(before);
    let mut digits = [0; 20];
    let length = value.max(1).ilog10() as usize + 1;
    for digit in digits[..length].iter_mut().rev() {
        *digit = b'0' + (value % 10) as u8;
        value /= 10;
    }
    append_first_bytes(out, &digits, length);
}

/// Appends the first `length` of `bytes` to `out`. It copies the whole array and then truncates,
/// because a copy of a fixed size needs no call to `memcpy`, and such a call is slow just after a
/// context switch.
#[inline(always)]
fn append_first_bytes<const N: usize>(out: &mut Vec<u8>, bytes: &[u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(bytes);
    out.truncate(end);
}

/// Appends the board's rows to `out`, as JSON arrays of 0, 1 and 2 with commas between them.
#[inline(always)]
fn write_board_rows(out: &mut Vec<u8>, position: &Position) {
    let width = usize::from(position.size().width());
    let [black, white] = Color::BOTH.map(|color| position.discs(color).bits().to_le_bytes());
    for row in 0..width {
        let empty = u128::from_le_bytes(*b"0,0,0,0,0,0,0,0,");
        let cells = (empty
            + spread_bits_to_16_bit_lanes(black[row])
            + 2 * spread_bits_to_16_bit_lanes(white[row]))
        .to_le_bytes();
        out.push(b'[');
        append_first_bytes(out, &cells, 2 * width - 1);
        out.extend_from_slice(b"],");
    }
    out.pop();
}

/// Moves bit `i` of `bits` to bit `16 * i` of the result, so that each bit lines up with one digit
/// of the text `0,0,0,...`.
fn spread_bits_to_16_bit_lanes(bits: u8) -> u128 {
    let four = |bits: u8| (u64::from(bits) * 0x2000_4000_8001) & 0x0001_0001_0001_0001;
    u128::from(four(bits & 15)) | u128::from(four(bits >> 4)) << 64
}

/// Parses the position and the seed from a request line, which is all that most built-in bots need.
/// Returns `None` if the line is not a request.
pub fn read_request(line: &[u8]) -> Option<(Position, u32)> {
    static JSON_KEY_FINDERS: LazyLock<[Finder; 4]> =
        LazyLock::new(|| ["\"size\"", "\"player\"", "\"board\"", "\"seed\""].map(Finder::new));
    const DISC_COLOR_BY_JSON_VALUE: [Option<Color>; 3] =
        [None, Some(Color::Black), Some(Color::White)];
    let [size, player, board, seed] =
        JSON_KEY_FINDERS.each_ref().map(|key| text_after_key(line, key));
    let size = Size::try_from(parse_leading_integer(size?)?).ok()?;
    let turn =
        (*DISC_COLOR_BY_JSON_VALUE.get(usize::try_from(parse_leading_integer(player?)?).ok()?)?)?;
    let cells = board?
        .iter()
        .filter_map(|byte| DISC_COLOR_BY_JSON_VALUE.get(usize::from(byte.wrapping_sub(b'0'))));
    Some((
        Position::from_cells(size, turn, cells.copied()),
        parse_leading_integer(seed?)?.try_into().ok()?,
    ))
}

/// Returns the text that follows the JSON key `key` and its colon in `line`.
fn text_after_key<'a>(line: &'a [u8], key: &Finder) -> Option<&'a [u8]> {
    let rest = &line[key.find(line)? + key.needle().len()..];
    Some(rest.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start())
}

fn parse_leading_integer(text: &[u8]) -> Option<u64> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(&text[..digits]).ok()?.parse().ok()
}

/// Returns the reply `{"move":"d3"}` for `square`, with a line break at the end.
pub fn format_reply_line(square: Square) -> [u8; 14] {
    let mut line = *b"{\"move\":\"..\"}\n";
    line[9..11].copy_from_slice(&square.ascii_name());
    line
}

/// Quickly parses a reply that is exactly `{"move":"d3"}` or `{"move": "d3"}`, as nearly every bot
/// writes it. Returns `None` for any other line.
#[inline]
pub fn read_reply_fast(line: &[u8]) -> Option<Square> {
    match line.strip_prefix(b"{\"move\":")? {
        [b' ', b'"', square @ .., b'"', b'}'] | [b'"', square @ .., b'"', b'}'] => {
            Square::from_ascii(square)
        }
        _ => None,
    }
}

/// Returns the string under the key `move`, or `None` unless `line` is a JSON object with such a
/// string.
pub fn read_reply(line: &[u8]) -> Option<Cow<'_, str>> {
    #[derive(Deserialize)]
    struct ReplyWithMove<'a> {
        #[serde(borrow)]
        r#move: Cow<'a, str>,
    }

    let text = str::from_utf8(line).ok()?.trim_start_matches('\u{feff}').trim_ascii();
    // Anything but a JSON object is rejected here, because serde would otherwise accept an array
    // such as `["d3"]` as a valid reply.
    if !text.starts_with('{') {
        return None;
    }
    if let Ok(object) = serde_json::from_str::<ReplyWithMove>(text) {
        return Some(object.r#move);
    }
    let mended = replace_invalid_stats_with_null(text);
    Some(serde_json::from_str::<ReplyWithMove>(&mended).ok()?.r#move.into_owned().into())
}

#[cfg(test)]
mod tests {
    use crate::protocol::search_stats::ReportedSearchStats;
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::{random_game, seeded_proptest_config};
    use crate::protocol::{Reply, Request};

    fn turn(game: &Game, clock: Option<ClockReading>) -> Turn<'_> {
        let (time_limit, clock_deficit) = (Duration::from_secs(1), Duration::ZERO);
        Turn {
            game_number: 7,
            game,
            time_budget: time_limit,
            time_limit,
            clock_deficit,
            clock,
            seed: 90210,
        }
    }

    fn request_text(game: &Game, clock: Option<ClockReading>) -> String {
        let mut line = Vec::new();
        write_request(&mut line, &turn(game, clock));
        String::from_utf8(line).unwrap()
    }

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let near_powers = (0..20).flat_map(|power| [10_u64.pow(power) - 1, 10_u64.pow(power)]);
        for value in (0..10_000).chain(near_powers).chain([u64::MAX]) {
            let mut out = Vec::new();
            append_number(&mut out, b"=", value);
            assert_eq!(out, format!("={value}").into_bytes());
        }
    }

    #[test]
    fn a_request_is_compact_with_its_keys_in_order() {
        let expected = concat!(
            r#"{"protocol":1,"game":7,"size":4,"player":1,"board":[[0,0,0,0],[0,2,1,0],[0,1,2,0],[0,0,0,0]],"#,
            r#""legal_moves":["b1","a2","d3","c4"],"history":"","time_ms":1000,"clock":null,"seed":90210}"#,
            "\n"
        );
        assert_eq!(request_text(&Game::new(Size::Four), None), expected);
    }

    #[test]
    fn a_reply_is_an_object_with_a_string_move() {
        for line in [
            r#"{"move":"b1"}"#,
            r#"{"move": "b1"}"#,
            r#"{"move":"b1","x":"y"}"#,
            " { \"x\": [1], \"move\" : \"b1\" }\r",
            r#"{"move":"\u00621"}"#,
        ] {
            assert_eq!(read_reply(line.as_bytes()).as_deref(), Some("b1"), "{line}");
        }
        let bad: [&[u8]; 7] = [
            b"b1",
            b"\"b1\"",
            b"[\"b1\"]",
            b"{\"move\":1}",
            b"{}",
            b"{\"move\":\"b1\"}x",
            b"{\"move\":\"b1\",\"x\":\"\xff\"}",
        ];
        assert_eq!(bad.map(read_reply), [const { None }; 7]);
        let square = "h8".parse().unwrap();
        assert_eq!(
            serde_json::from_slice::<Reply>(&format_reply_line(square)).unwrap(),
            Reply::new(square)
        );
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(500))]

        #[test]
        fn the_fast_lines_agree_with_the_public_types(size in prop::sample::select(&Size::ALL[..]), seed: u64, empties in 1..60u8, timed: bool) {
            let game = random_game(size, seed, empties);
            prop_assume!(game.to_move().is_some());
            let line = request_text(&game, timed.then_some(ClockReading { left_ms: seed, increment_ms: 2, opponent_ms: 3 }));
            let request: Request = serde_json::from_str(&line).unwrap();
            prop_assert_eq!(&(serde_json::to_string(&request).unwrap() + "\n"), &line);
            prop_assert_eq!(Game::from_transcript(size, &request.history).unwrap(), game);
            prop_assert_eq!(request.position(), *game.position());
            let spaced = serde_json::to_vec_pretty(&request).unwrap();
            for text in [line.as_bytes(), &spaced] {
                prop_assert_eq!(read_request(text), Some((*game.position(), 90210)));
            }
        }

        #[test]
        fn a_batch_holds_the_requests_that_would_be_sent_alone(seeds in prop::collection::vec(any::<u64>(), 1..5)) {
            let games = Vec::from_iter(seeds.iter().map(|&seed| random_game(Size::Six, seed, 20)));
            prop_assume!(games.iter().all(|game| game.to_move().is_some()));
            let mut line = Vec::new();
            write_request_batch(&mut line, &Vec::from_iter(games.iter().map(|game| turn(game, None))));
            let items = split_json_array(&line).unwrap().into_iter();
            let items = Vec::from_iter(items.map(|item| String::from_utf8_lossy(item) + "\n"));
            prop_assert_eq!(items, Vec::from_iter(games.iter().map(|game| request_text(game, None))));
        }

        #[test]
        fn the_quick_reading_of_a_reply_agrees_with_the_full_one(line in r#"\{"move": ?"([a-iA-I][0-9]|[a-h1-8"\\ ]{0,4})" ?\}"#) {
            let full = read_reply(line.as_bytes()).and_then(|name| name.parse::<Square>().ok());
            let quick = read_reply_fast(line.as_bytes());
            prop_assert!(quick.is_none() || quick == full);
            let is_spelt_as_usual = line.len() <= 14 && !line.contains("\" }");
            prop_assert!(quick == full || !is_spelt_as_usual);
        }

        #[test]
        fn no_line_panics(line in r#"("size":|"player":|"board":|"seed":|"move":|"eval":|[0-9]{1,22}|[{}\[\]", ]|\PC){0,20}"#) {
            prop_assert!(read_request(line.as_bytes()).is_none() || line.contains("board"));
            prop_assert!(split_json_array(line.as_bytes()).is_none() || unwrap_single_item_json_array(line.as_bytes()).is_some());
            prop_assert!(read_reply(line.as_bytes()).is_none() || line.contains("move"));
            prop_assert!(ReportedSearchStats::from_reply(line.as_bytes()).eval.is_none() || line.contains("eval"));
        }
    }
}
