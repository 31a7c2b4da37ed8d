//! Reads one cell of `games.csv` or `moves.csv`, and says what is wrong with it.

use crate::base::saved_table::with_point;
use crate::base::text::shortened;

#[derive(Clone, Copy)]
pub struct SavedCell<'a> {
    /// The file's first line, as the referee writes it.
    pub header: &'static str,
    pub column: usize,
    pub bytes: &'a [u8],
}

impl<'a> SavedCell<'a> {
    pub fn is(self, problem: &str) -> String {
        format!(
            "`{}` is \"{}\", which is {problem}",
            self.header.split(',').nth(self.column).unwrap_or_default(),
            shortened(&String::from_utf8_lossy(self.bytes), 40)
        )
    }

    pub fn text(self) -> Result<&'a str, String> {
        str::from_utf8(self.bytes).map_err(|_| self.is("not plain text"))
    }

    pub fn whole(self) -> Result<u64, String> {
        if let Some(number) = plain_digits(self.bytes) {
            return Ok(number);
        }
        // Not three zeros, which could be thousands.
        let text = self.text()?;
        let digits = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros));
        digits.unwrap_or(text).parse().map_err(|_| self.is("not a plain whole number"))
    }

    pub fn must_be(self, expected: u64, source: &str) -> Result<(), String> {
        if self.whole()? == expected {
            Ok(())
        } else {
            Err(self.is(&format!("not the {expected} that follows from {source}")))
        }
    }

    pub fn one_of<T: Copy, const N: usize>(
        self,
        all: [T; N],
        name: fn(T) -> &'static str,
    ) -> Result<T, String> {
        let found =
            all.into_iter().find(|&value| self.bytes.eq_ignore_ascii_case(name(value).as_bytes()));
        found.ok_or_else(|| self.is(&format!("none of {}", all.map(name).join(", "))))
    }

    pub fn decimal(self, delimiter: u8) -> Result<f64, String> {
        let number = with_point(self.text()?, delimiter).map_err(|problem| self.is(problem))?;
        number.parse().map_err(|_| self.is("not a plain number"))
    }

    pub fn unless_empty(self) -> Option<Self> {
        Some(self).filter(|cell| !cell.bytes.is_empty())
    }

    /// Reads milliseconds.
    pub fn micros(self, delimiter: u8) -> Result<u64, String> {
        if let Some((whole, [b'.', fraction @ ..])) = self.bytes.split_last_chunk::<4>()
            && let (Some(whole), Some(fraction)) = (plain_digits(whole), plain_digits(fraction))
        {
            return Ok(1000 * whole + fraction);
        }
        let ms = Some(self.decimal(delimiter)?)
            .filter(|ms| (0.0..1e12).contains(ms))
            .ok_or_else(|| self.is("not a plain number of milliseconds"))?;
        Ok((ms * 1e3 + 0.5) as u64)
    }
}

/// The quick way through the numbers as the referee writes them.
fn plain_digits(bytes: &[u8]) -> Option<u64> {
    let is_plain = (1..=12).contains(&bytes.len()) && bytes.iter().all(u8::is_ascii_digit);
    is_plain.then(|| bytes.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0')))
}
