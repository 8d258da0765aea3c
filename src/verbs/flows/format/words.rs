//! A flow's text as lines of words, quoted as in a shell.

use std::iter::Peekable;
use std::str::Chars;

use super::Fault;
use crate::caller::text;

/// What a word processor makes of quotes.
const CURLY_QUOTES: [char; 6] = ['“', '”', '„', '‘', '’', '«'];

#[derive(Debug, Clone, PartialEq)]
enum Part {
    Text(String),
    Variable(String),
}

/// One argument. It stays one, whatever its variables hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word(Vec<Part>);

/// A statement, which may span several lines of the text.
pub struct Line {
    pub number: usize,
    /// As written, without its comment.
    pub source: String,
    pub words: Vec<Word>,
}

impl Word {
    pub fn of(text: &str) -> Word {
        Word(vec![Part::Text(text.to_owned())])
    }

    /// Its text, if it has no variable in it.
    pub fn literal(&self) -> Option<String> {
        self.variables().next().is_none().then(|| self.expand(|_| ""))
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Part::Variable(name) => Some(name.as_str()),
            Part::Text(_) => None,
        })
    }

    pub fn expand<'v>(&'v self, value_of: impl Fn(&str) -> &'v str) -> String {
        let text_of = |part: &'v Part| match part {
            Part::Text(text) => text.as_str(),
            Part::Variable(name) => value_of(name),
        };
        self.0.iter().map(text_of).collect()
    }

    /// The two sides of `NAME=VALUE`.
    pub fn split_assignment(&self) -> Option<(String, Word)> {
        let (Part::Text(first), rest) = self.0.split_first()? else { return None };
        let (name, value) = first.split_once('=')?;
        Some((name.to_owned(), Word([&[Part::Text(value.to_owned())], rest].concat())))
    }

    fn push(&mut self, character: char) {
        match self.0.last_mut() {
            Some(Part::Text(text)) => text.push(character),
            _ => self.0.push(Part::Text(character.into())),
        }
    }
}

pub fn decode(bytes: &[u8]) -> Result<String, Fault> {
    text::decode(bytes).map_err(|line| Fault::at(line, text::NOT_TEXT))
}

/// The statements of a text, without blank lines and comments.
pub fn lines(text: &str) -> Result<Vec<Line>, Fault> {
    let mut lines = Vec::new();
    let mut numbered = text.lines().zip(1..);
    while let Some((first, number)) = numbered.next() {
        let mut source = first.trim_matches(is_blank).to_owned();
        if source.starts_with('#') {
            continue;
        }
        let words = loop {
            let (words, length) = split(&source).map_err(|cause| Fault::at(number, cause))?;
            source.truncate(length);
            let Some(start) = source.strip_suffix('\\').filter(|start| start.ends_with(is_blank)) else { break words };
            let (next, _) = numbered.next().ok_or_else(|| Fault::at(number, "no line follows the final \\"))?;
            source = format!("{start}{}", next.trim_matches(is_blank));
        };
        if !words.is_empty() {
            lines.push(Line { number, source, words });
        }
    }
    Ok(lines)
}

/// The byte order mark counts, since it stays inside files that were joined.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// The words, and the length of the line up to the end of the last.
fn split(line: &str) -> Result<(Vec<Word>, usize), String> {
    let (mut words, mut rest) = (Vec::new(), line);
    loop {
        let next = rest.trim_start_matches(is_blank);
        // `#save` is a selector.
        let is_comment = next.strip_prefix('#').is_some_and(|after| after.is_empty() || after.starts_with(is_blank));
        if next.is_empty() || is_comment {
            return Ok((words, line.len() - rest.len()));
        }
        let mut reader = Reader { rest: next.chars().peekable(), taken: 0, word: Word::default() };
        reader.read_word()?;
        rest = &next[reader.taken..];
        words.push(reader.word);
    }
}

struct Reader<'a> {
    rest: Peekable<Chars<'a>>,
    /// In bytes.
    taken: usize,
    word: Word,
}

impl Reader<'_> {
    fn take_if(&mut self, is_wanted: impl Fn(char) -> bool) -> Option<char> {
        self.rest.next_if(|&next| is_wanted(next)).inspect(|taken| self.taken += taken.len_utf8())
    }

    /// The next character inside quotes, or nothing at the closing one.
    fn take_until(&mut self, quote: char) -> Result<Option<char>, String> {
        let unclosed = || format!("a {quote} is not closed; write \\{quote} for the character itself");
        Ok(Some(self.take_if(|_| true).ok_or_else(unclosed)?).filter(|&taken| taken != quote))
    }

    fn read_word(&mut self) -> Result<(), String> {
        let mut may_open_quote = true;
        while let Some(character) = self.take_if(|next| !is_blank(next)) {
            match character {
                '\'' => {
                    while let Some(quoted) = self.take_until('\'')? {
                        self.word.push(quoted);
                    }
                }
                '"' => self.read_double_quoted()?,
                '$' if self.take_if(|next| next == '\'').is_some() => self.read_escapes()?,
                '$' => self.read_variable()?,
                '\\' => self.read_escaped(" '\"$\\#"),
                curly if may_open_quote && CURLY_QUOTES.contains(&curly) => {
                    return Err(format!("{curly} is a typographic quote; write a straight one (\" or ')"));
                }
                plain => self.word.push(plain),
            }
            may_open_quote = character == '=';
        }
        Ok(())
    }

    fn read_double_quoted(&mut self) -> Result<(), String> {
        while let Some(character) = self.take_until('"')? {
            match character {
                '$' => self.read_variable()?,
                '\\' => self.read_escaped("\"$\\"),
                plain => self.word.push(plain),
            }
        }
        Ok(())
    }

    /// Before any other character the backslash stays, as in a Windows path.
    fn read_escaped(&mut self, escapable: &str) {
        let escaped = self.take_if(|next| escapable.contains(next));
        self.word.push(escaped.unwrap_or('\\'));
    }

    /// Inside `$'…'`.
    fn read_escapes(&mut self) -> Result<(), String> {
        while let Some(character) = self.take_until('\'')? {
            let meant = match (character, self.take_if(|_| character == '\\')) {
                (_, Some('n')) => '\n',
                (_, Some('r')) => '\r',
                (_, Some('t')) => '\t',
                (_, Some(itself @ ('\\' | '\'' | '"'))) | (itself, None) => itself,
                (_, Some(other)) => return Err(format!("\\{other} is not one of \\n, \\r, \\t, \\' and \\\\")),
            };
            self.word.push(meant);
        }
        Ok(())
    }

    /// After a `$`. One that no name follows, as in a price, is itself.
    fn read_variable(&mut self) -> Result<(), String> {
        let braced = self.take_if(|next| next == '{').is_some();
        let mut name = String::from_iter(self.take_if(|next| next.is_ascii_alphabetic() || next == '_'));
        while let Some(next) = self.take_if(|next| !name.is_empty() && (next.is_ascii_alphanumeric() || next == '_')) {
            name.push(next);
        }
        if braced && (name.is_empty() || self.take_if(|next| next == '}').is_none()) {
            return Err("a variable is written ${NAME}; write \\$ for a dollar sign".to_owned());
        }
        match name.is_empty() {
            true => self.word.push('$'),
            false => self.word.0.push(Part::Variable(name)),
        }
        Ok(())
    }
}

/// The text as one word that reads back as itself, in a flow or in a shell.
pub fn quote(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.,/:@=%".contains(c)) {
        text.to_owned()
    } else if !text.contains(['\'', '\n', '\r', '\t']) {
        format!("'{text}'")
    } else {
        let escapes = [("\\", r"\\"), ("'", r"\'"), ("\n", r"\n"), ("\r", r"\r"), ("\t", r"\t")];
        format!("$'{}'", escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn words_of(text: &str) -> Vec<String> {
        lines(text).unwrap()[0].words.iter().map(|word| word.expand(|_| "two words")).collect()
    }

    #[test]
    fn words_are_split_as_a_shell_would() {
        let cases: [(&str, &[&str]); 8] = [
            (r#"click role=button[name="Sign in"]"#, &["click", "role=button[name=Sign in]"]),
            ("click #save # it's the one", &["click", "#save"]),
            (r#"a $X "${X}!" '$X' \$X $5 ''"#, &["a", "two words", "two words!", "$X", "$X", "$5", ""]),
            (r"a C:\new\a.txt two\ words", &["a", r"C:\new\a.txt", "two words"]),
            (r"a $'one\ntwo\'s'", &["a", "one\ntwo's"]),
            ("a \\\n   b \\\n c", &["a", "b", "c"]),
            ("\ta\u{a0}b  ", &["a", "b"]),
            ("a text=Don’t '“so”'", &["a", "text=Don’t", "“so”"]),
        ];
        for (text, expected) in cases {
            assert_eq!(words_of(text), expected, "{text}");
        }
    }

    proptest! {
        #[test]
        fn a_quoted_text_reads_back_as_itself(text in r#"[a-c '"$#\\\n\r\t{}=“é]*"#) {
            prop_assert_eq!(words_of(&format!("a {} b", quote(&text))), ["a", &text, "b"]);
        }

        #[test]
        fn any_text_is_split_or_refused(text in r#"[a-c '"$#\\\n{}=“é]*"#) {
            let number = lines(&text).map_or_else(|fault| fault.line, |lines| lines.last().map_or(0, |line| line.number));
            prop_assert!(number <= text.lines().count());
        }
    }
}
