//! One row of `games.csv`, written and read. Reading checks each cell against the others,
//! so that a sheet with one column sorted or edited gives a message, not wrong figures.

use super::cells;
use super::manifest::Manifest;
use crate::base::text::{printable, shortened};
use crate::game::record::{Effort, Ending, Outcome, Record};
use crate::othello::{ByColor, Color, Game, Size};
use crate::results::schedule::{Fixture, Schedule};

pub const HEADER: &str = "game,round,black,white,result,winner,ending,black_discs,white_discs,opening,moves,\
                          black_moves,white_moves,black_ms,white_ms,black_max_ms,white_max_ms,detail";
pub const COLUMNS: usize = 18;

pub struct RowFormat {
    schedule: Schedule,
    size: Size,
    names: Vec<String>,
    quoted_names: Vec<Vec<u8>>,
}

impl RowFormat {
    pub fn new(manifest: &Manifest) -> RowFormat {
        let names: Vec<String> = manifest.bots.iter().map(|bot| cells::text(&bot.name)).collect();
        let quoted_names = names.iter().map(|name| quoted(name)).collect();
        RowFormat {
            schedule: manifest.schedule(),
            size: manifest.settings.conditions.size,
            names,
            quoted_names,
        }
    }

    pub fn write(&self, record: &Record, out: &mut Vec<u8>) {
        let Fixture { round, bots, .. } = self.schedule.fixture(record.number);
        let name = |color: Color| &self.quoted_names[bots[color]][..];
        let mut number = itoa::Buffer::new();
        let mut cell = |bytes: &[u8]| {
            out.extend_from_slice(bytes);
            out.push(b',');
        };
        cell(number.format(record.number).as_bytes());
        cell(number.format(round).as_bytes());
        Color::BOTH.into_iter().for_each(|color| cell(name(color)));
        cell(record.outcome.name().as_bytes());
        cell(record.outcome.winner().map_or(b"", name));
        cell(record.ending.name().as_bytes());
        Color::BOTH
            .into_iter()
            .for_each(|color| cell(number.format(record.game.position().count(color)).as_bytes()));
        record
            .game
            .transcript()
            .with_ascii(|moves| [&moves[..2 * record.opening_plies], moves].map(&mut cell));
        let ByColor { black, white } = record.effort;
        [black.moves, white.moves]
            .into_iter()
            .for_each(|moves| cell(number.format(moves).as_bytes()));
        for micros in
            [black.total_micros, white.total_micros, black.longest_micros, white.longest_micros]
        {
            out.extend_from_slice(number.format(micros / 1000).as_bytes());
            let digit = |place: u64| b'0' + (micros / place % 10) as u8;
            out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1), b',']);
        }
        if !record.detail.is_empty() {
            out.extend(quoted(&cells::text(&record.detail)));
        }
        out.push(b'\n');
    }

    /// `cells` are in the header's order.
    pub fn read(&self, cells: [&[u8]; COLUMNS], delimiter: u8) -> Result<Record, String> {
        let [number, round, black, white, result, winner, ending, rest @ ..] =
            std::array::from_fn::<_, COLUMNS, _>(|column| Cell {
                column,
                bytes: cells[column].trim_ascii(),
            });
        let [black_discs, white_discs, opening, moves, efforts @ .., detail] = rest;
        let [black_moves, white_moves, black_ms, white_ms, black_max_ms, white_max_ms] = efforts;

        let number = Some(number.whole()?)
            .filter(|&game| self.schedule.contains(game))
            .ok_or_else(|| number.is("not a game of this run"))?;
        let fixture = self.schedule.fixture(number);
        round.must_be(fixture.round, "its game number")?;
        self.check_name(black, fixture.bots.black)?;
        self.check_name(white, fixture.bots.white)?;

        let game = Game::from_transcript(self.size, moves.text()?)
            .map_err(|error| format!("in `moves`, {error}"))?;
        let opening_plies = opening.bytes.len() / 2;
        if !game.transcript().with_ascii(|all| {
            all.get(..2 * opening_plies)
                .is_some_and(|start| start.eq_ignore_ascii_case(opening.bytes))
        }) {
            return Err(opening.is("not how `moves` begins"));
        }
        black_discs.must_be(game.position().count(Color::Black).into(), "`moves`")?;
        white_discs.must_be(game.position().count(Color::White).into(), "`moves`")?;
        let (outcome, ending) = (
            result.one_of(Outcome::ALL, Outcome::name)?,
            ending.one_of(Ending::ALL, Ending::name)?,
        );
        let is_consistent = match (ending, game.to_move()) {
            (Ending::Finished, None) => outcome == Outcome::on_the_board(&game),
            (Ending::Finished, Some(_)) | (_, None) => false,
            (Ending::NoStart, _) => outcome != Outcome::Draw,
            (_, Some(mover)) => outcome == Outcome::Win(!mover),
        };
        if !is_consistent {
            return Err(result.is("not what `moves` and `ending` give"));
        }
        let named = ByColor { black, white };
        let is_winner_right = match outcome.winner() {
            None => winner.bytes.is_empty(),
            Some(color) if winner.bytes == named[color].bytes => true,
            Some(color) => {
                ![b"", named[!color].bytes].contains(&winner.bytes)
                    && self.could_name(winner, fixture.bots[color])
            }
        };
        if !is_winner_right {
            return Err(winner.is("not what `result` gives"));
        }

        let effort = |moves: Cell, total: Cell, longest: Cell| {
            let count = Some(moves.whole()?).filter(|&count| count <= game.moves().len() as u64);
            let moves = count.ok_or_else(|| moves.is("more than `moves` holds"))?;
            Ok::<_, String>(Effort {
                moves,
                total_micros: total.micros(delimiter)?,
                longest_micros: longest.micros(delimiter)?,
            })
        };
        let effort = ByColor {
            black: effort(black_moves, black_ms, black_max_ms)?,
            white: effort(white_moves, white_ms, white_max_ms)?,
        };
        let detail = printable(&String::from_utf8_lossy(detail.bytes));
        Ok(Record { number, game, opening_plies, outcome, ending, effort, detail })
    }

    fn check_name(&self, cell: Cell, bot: usize) -> Result<(), String> {
        if self.could_name(cell, bot) {
            return Ok(());
        }
        Err(cell.is(&format!("not {}, whom its game number gives", self.names[bot])))
    }

    /// Spreadsheets turn `007` into `7`, `1-2` into a date and `true` into `WAHR`, and garble
    /// accents. Unless a name is a plain word, only another bot's name is surely wrong.
    fn could_name(&self, cell: Cell, bot: usize) -> bool {
        let name = self.names[bot].as_bytes().trim_ascii();
        let is_plain = || {
            name.iter().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(byte))
                && !["true", "false"].iter().any(|word| name.eq_ignore_ascii_case(word.as_bytes()))
        };
        let is_other = || {
            cell.bytes.iter().any(u8::is_ascii_alphabetic)
                && self.names.iter().any(|other| other.as_bytes() == cell.bytes)
        };
        cell.bytes == name || !(is_plain() || is_other())
    }
}

/// The quick way through the numbers as the referee writes them.
fn plain_digits(bytes: &[u8]) -> Option<u64> {
    let is_plain = (1..=12).contains(&bytes.len()) && bytes.iter().all(u8::is_ascii_digit);
    is_plain.then(|| bytes.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0')))
}

fn quoted(text: &str) -> Vec<u8> {
    if text.contains([',', '"']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text.into()
    }
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    column: usize,
    bytes: &'a [u8],
}

impl<'a> Cell<'a> {
    fn is(self, problem: &str) -> String {
        let column = HEADER.split(',').nth(self.column).unwrap_or_default();
        format!(
            "`{column}` is \"{}\", which is {problem}",
            shortened(&String::from_utf8_lossy(self.bytes), 40)
        )
    }

    fn text(self) -> Result<&'a str, String> {
        str::from_utf8(self.bytes).map_err(|_| self.is("not plain text"))
    }

    fn whole(self) -> Result<u64, String> {
        if let Some(number) = plain_digits(self.bytes) {
            return Ok(number);
        }
        // Not three zeros, which could be thousands.
        let text = self.text()?;
        let digits = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros));
        digits.unwrap_or(text).parse().map_err(|_| self.is("not a plain whole number"))
    }

    fn must_be(self, expected: u64, source: &str) -> Result<(), String> {
        if self.whole()? == expected {
            Ok(())
        } else {
            Err(self.is(&format!("not the {expected} that follows from {source}")))
        }
    }

    fn one_of<T: Copy, const N: usize>(
        self,
        all: [T; N],
        name: fn(T) -> &'static str,
    ) -> Result<T, String> {
        let found =
            all.into_iter().find(|&value| self.bytes.eq_ignore_ascii_case(name(value).as_bytes()));
        found.ok_or_else(|| self.is(&format!("none of {}", all.map(name).join(", "))))
    }

    /// Reads milliseconds. Sheets that separate cells with semicolons use a decimal comma.
    fn micros(self, delimiter: u8) -> Result<u64, String> {
        if let Some((whole, [b'.', fraction @ ..])) = self.bytes.split_last_chunk::<4>()
            && let (Some(whole), Some(fraction)) = (plain_digits(whole), plain_digits(fraction))
        {
            return Ok(1000 * whole + fraction);
        }
        let text = self.text()?;
        let ms = match text.split_once(',') {
            None => text.parse::<f64>(),
            Some((whole, rest))
                if delimiter != b';' && rest.len() == 3 && whole.len() <= 3 && whole != "0" =>
            {
                return Err(self.is("ambiguous: its comma could mark thousands or decimals"));
            }
            Some((whole, fraction)) => format!("{whole}.{fraction}").parse(),
        };
        let ms = ms
            .ok()
            .filter(|ms| (0.0..1e12).contains(ms))
            .ok_or_else(|| self.is("not a plain number of milliseconds"))?;
        Ok((ms * 1e3 + 0.5) as u64)
    }
}
