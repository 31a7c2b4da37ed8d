//! Takes students' names and ids out of what their programs and compilers write.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use deunicode::deunicode;

use crate::bots::submission::Student;

/// The same for everybody. A pseudonym here would show whose name a common word is.
const BLANK: &str = "[name]";
/// Shorter numbers turn up everywhere, and blanking them would show the id.
const SHORTEST_ID: usize = 4;
/// Of the bot's own author's name. Other people's must be longer, or little text would be left.
const SHORTEST_PART: usize = 3;
/// A file may be called so, but nobody is.
const IMPERSONAL: [&str; 10] = [
    "bot",
    "main",
    "move",
    "othello",
    "player",
    "and",
    "anon",
    "participant",
    "submission",
    "random",
];

#[derive(Clone, Debug, Default)]
pub struct Censor {
    /// In lower case.
    words: Arc<HashSet<String>>,
    /// Names that were run together, whose beginnings and ends are blanked too.
    joined_names: Vec<String>,
}

impl Censor {
    pub(super) fn new<'a>(students: impl Iterator<Item = &'a Student>) -> Censor {
        let mut words = HashSet::new();
        for Student { name, id, email } in students {
            let mailbox = email.split('@').next().unwrap_or_default();
            // Source code and file names often do without accents.
            let spelt_out = name.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue");
            for text in [name, &deunicode(name), &deunicode(&spelt_out), id, mailbox] {
                let parts: Vec<String> =
                    words_in(text).map(|word| text[word].to_lowercase()).collect();
                words.extend([parts.concat(), parts.iter().rev().cloned().collect()]);
                words.extend(parts);
            }
            // A partner may be thanked by half of a name that Canvas has run together.
            if !id.is_empty() && name.chars().all(char::is_lowercase) {
                let halves = name.char_indices().flat_map(|(at, _)| [&name[..at], &name[at..]]);
                words.extend(halves.filter(|it| it.len() > SHORTEST_PART).map(str::to_owned));
            }
        }
        words.retain(|word: &String| match word.starts_with(char::is_numeric) {
            true => word.len() >= SHORTEST_ID,
            false => word.len() > 1 && !IMPERSONAL.contains(&word.as_str()),
        });
        Censor { words: Arc::new(words), joined_names: Vec::new() }
    }

    /// Canvas calls Ann Lee `leeann`, and her program may call her either.
    pub(super) fn with_parts_of<'a>(&self, names: impl Iterator<Item = &'a str>) -> Censor {
        Censor { words: self.words.clone(), joined_names: names.map(str::to_lowercase).collect() }
    }

    pub fn text(&self, text: &str) -> String {
        let words: Vec<Range<usize>> = words_in(text).collect();
        let lower: Vec<String> =
            words.iter().map(|word| text[word.clone()].to_lowercase()).collect();
        let mut is_name: Vec<bool> = lower.iter().map(|word| self.is_name(word)).collect();
        for (place, pair) in lower.windows(2).enumerate() {
            let orders = [format!("{}{}", pair[0], pair[1]), format!("{}{}", pair[1], pair[0])];
            if orders
                .iter()
                .any(|joined| joined.contains(char::is_alphabetic) && self.words.contains(joined))
            {
                is_name[place..place + 2].fill(true);
            }
        }
        let mut censored = String::with_capacity(text.len());
        let mut copied = 0;
        for (word, _) in words.into_iter().zip(is_name).filter(|(_, is_name)| *is_name) {
            censored.extend([&text[copied..word.start], BLANK]);
            copied = word.end;
        }
        censored + &text[copied..]
    }

    fn is_name(&self, word: &str) -> bool {
        let is_part = |name: &String| name.starts_with(word) || name.ends_with(word);
        self.words.contains(word)
            || (word.len() >= SHORTEST_PART && self.joined_names.iter().any(is_part))
    }

    pub fn edit(&self, text: &mut String) {
        *text = self.text(text);
    }

    /// Bytes that are not UTF-8 stay as they are.
    pub fn bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let chunks = bytes.utf8_chunks();
        chunks
            .flat_map(|chunk| [self.text(chunk.valid()).as_bytes(), chunk.invalid()].concat())
            .collect()
    }
}

/// Runs of letters and runs of digits. A capital after a small letter begins a word, and in
/// scripts that are written without spaces each character is one.
fn words_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_ideograph = |c: char| ('\u{3040}'..='\u{9fff}').contains(&c);
    let continues = move |last: char, next: char| {
        next.is_alphanumeric()
            && last.is_numeric() == next.is_numeric()
            && !(last.is_lowercase() && next.is_uppercase())
            && !is_ideograph(last)
            && !is_ideograph(next)
    };
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, mut last) = chars.find(|(_, c)| c.is_alphanumeric())?;
        while let Some((_, next)) = chars.next_if(|&(_, next)| continues(last, next)) {
            last = next;
        }
        Some(start..chars.peek().map_or(text.len(), |&(end, _)| end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_go_however_they_are_written_and_other_words_stay() {
        let student = |name: &str, id: &str| Student {
            name: name.into(),
            id: id.into(),
            email: "al77@x.org".into(),
        };
        let class = [
            student("Ann Lee", "20391"),
            student("diazcy", "12"),
            student("李雷", ""),
            student("bot", ""),
            student("Zoë Müller", ""),
        ];
        let censor = Censor::new(class.iter());
        for (written, shown) in [
            (
                "File \"/c/Ann Lee_20391/bot.py\", line 12",
                "File \"/c/[name] [name]_[name]/bot.py\", line 12",
            ),
            ("AnnsBot, LeeBot and leeann cannot flee", "AnnsBot, [name]Bot and [name] cannot flee"),
            ("by Cy Diaz <al77@x.org>", "by [name] [name] <[name][name]@x.org>"),
            ("ZoeMueller.py by Muller", "[name][name].py by [name]"),
            ("我是李雷", "我是[name][name]"),
        ] {
            assert_eq!(censor.text(written), shown);
        }
        assert_eq!(censor.text("dia_bot.py by Diaz"), "dia_bot.py by [name]");
        let own = censor.with_parts_of(["diazcy"].into_iter());
        assert_eq!(own.bytes(b"dia_bot.py\xff ann"), b"[name]_bot.py\xff [name]");
    }
}
