//! The flow format, which `batch` and `run` read and `record` writes: command lines, with variables.

mod check;
mod playback;
#[cfg(test)]
mod tests;
mod variables;
mod words;

use std::collections::HashSet;
use std::path::Path;

pub use playback::Playback;
pub use variables::{Given, Variables};
pub use words::quote;
use words::{Line, Word};

use crate::error::{Code, Error, Result};
use crate::verbs::{GROUPS, Row};

pub const VERSION: u32 = 1;
/// The variable that names the browser in which the flow is running.
const BROWSER: &str = "BROWSER";
const MAX_STEPS: usize = 1000;

/// A flow whose every step is known to be a well-formed command.
#[derive(Debug)]
pub struct Flow {
    pub steps: Vec<Step>,
    variables: Variables,
}

#[derive(Debug)]
pub struct Step {
    pub line: usize,
    /// As written, so with the names of its variables and not their values.
    pub source: String,
    pub verb: &'static str,
    words: Vec<Word>,
    keeps: Vec<Keep>,
}

/// `keep NAME FIELD`: a variable that takes its value from the step's reply.
#[derive(Debug)]
struct Keep {
    name: String,
    field: String,
}

/// What is wrong with a line.
#[derive(Debug)]
struct Fault {
    line: usize,
    cause: String,
}

impl Fault {
    fn at(line: usize, cause: impl Into<String>) -> Fault {
        Fault { line, cause: cause.into() }
    }

    fn in_file(self, name: &str) -> Error {
        let Fault { line, cause } = self;
        Code::InvalidFlow.because(format!("{name}, line {line}: {cause}")).with_detail("line", line)
    }
}

impl Flow {
    /// `name` is what an error calls the text.
    pub fn parse(name: &str, bytes: &[u8], given: Variables) -> Result<Flow> {
        let lines = words::decode(bytes).and_then(|text| words::lines(&text)).map_err(|fault| fault.in_file(name))?;
        let mut parser = Parser { flow: Flow { steps: Vec::new(), variables: given }, ..Parser::default() };
        for (index, line) in lines.into_iter().enumerate() {
            let number = line.number;
            let read = parser.read(line, index == 0);
            read.map_err(|cause| Fault::at(number, parser.flow.variables.mask(&cause)).in_file(name))?;
        }
        if let Some(unused) = parser.flow.variables.named_by_flag().find(|name| !parser.mentioned.contains(*name)) {
            return Err(Code::InvalidArgument.because(format!("--var {unused}: {name} has no such variable")));
        }
        if parser.flow.steps.is_empty() {
            let hint = "Write one command a line, such as `navigate example.com`.";
            return Err(Code::InvalidFlow.because(format!("{name} has no steps")).with_hint(hint));
        }
        Ok(parser.flow)
    }

    /// The text without the values of the flow's secrets.
    pub fn mask(&self, text: &str) -> String {
        self.variables.mask(text)
    }
}

/// What an error calls a file.
pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

struct Parser {
    flow: Flow,
    /// The variables that have a value only once the flow is running.
    late: HashSet<String>,
    declared: HashSet<String>,
    mentioned: HashSet<String>,
}

impl Default for Parser {
    fn default() -> Parser {
        let flow = Flow { steps: Vec::new(), variables: Variables::default() };
        let (declared, mentioned) = Default::default();
        Parser { flow, late: HashSet::from([BROWSER.to_owned()]), declared, mentioned }
    }
}

impl Parser {
    fn read(&mut self, mut line: Line, is_first: bool) -> Result<(), String> {
        if line.words.len() > 1 && keyword(&line.words[0]).as_deref() == Some("tabvalet") {
            line.words.remove(0);
        }
        let arguments = &line.words[1..];
        match keyword(&line.words[0]).as_deref() {
            Some("flow") if is_first => check_version(arguments),
            Some("flow") => Err("the version comes before everything else".to_owned()),
            Some("var") => self.declare(arguments, false),
            Some("secret") => self.declare(arguments, true),
            Some("keep") => self.keep(arguments),
            Some(_) => self.add_step(line),
            None => Err("a line starts with a verb, not with a variable".to_owned()),
        }
    }

    fn declare(&mut self, arguments: &[Word], is_secret: bool) -> Result<(), String> {
        let (name, default) = variables::declaration(arguments)?;
        if self.late.contains(&name) || !self.declared.insert(name.clone()) {
            return Err(format!("{name} is a variable already"));
        }
        self.mentioned.insert(name.clone());
        if let Some(late) = default.iter().flat_map(Word::variables).find(|name| self.late.contains(*name)) {
            return Err(format!("{late} has no value until the flow runs, so only a step can use it"));
        }
        self.note_uses(default.as_slice())?;
        self.flow.variables.declare(&name, default.as_ref(), is_secret)
    }

    fn keep(&mut self, arguments: &[Word]) -> Result<(), String> {
        let [Some(name), Some(field)] = &Vec::from_iter(arguments.iter().map(Word::literal))[..] else {
            return Err("write `keep NAME FIELD`, as in `keep TAB opened_tabs.0.tab_id`".to_owned());
        };
        variables::check_name(name)?;
        if name == BROWSER || self.declared.contains(name) {
            return Err(format!("{name} is a variable already"));
        }
        let step = self.flow.steps.last_mut().ok_or("`keep` follows the step whose reply it reads")?;
        step.keeps.push(Keep { name: name.clone(), field: field.clone() });
        self.late.insert(name.clone());
        Ok(())
    }

    fn add_step(&mut self, Line { number, source, mut words }: Line) -> Result<(), String> {
        if self.flow.steps.len() == MAX_STEPS {
            return Err(format!("a flow has at most {MAX_STEPS} steps"));
        }
        let is_group = GROUPS.iter().any(|(group, _)| keyword(&words[0]).as_deref() == Some(group));
        for word in words.iter_mut().take(if is_group { 2 } else { 1 }) {
            *word = Word::of(&keyword(word).ok_or("a verb cannot come from a variable")?);
        }
        self.note_uses(&words)?;
        let verb = self.check(&words)?.name;
        self.flow.steps.push(Step { line: number, source, verb, words, keeps: Vec::new() });
        Ok(())
    }

    fn check(&self, words: &[Word]) -> Result<&'static Row, String> {
        let value_of = |name: &str| match self.late.contains(name) {
            true => check::STAND_IN,
            false => self.flow.variables.value_of(name),
        };
        let is_final = !words.iter().flat_map(Word::variables).any(|name| self.late.contains(name));
        check::step(&Vec::from_iter(words.iter().map(|word| word.expand(value_of))), is_final)
    }

    fn note_uses(&mut self, words: &[Word]) -> Result<(), String> {
        for name in words.iter().flat_map(Word::variables) {
            if !self.late.contains(name) && !self.flow.variables.has(name) {
                return Err(format!(
                    "${name} has no value; declare it above with `var {name}=…`, pass --var {name}=…, or write \\$ for a dollar sign"
                ));
            }
            self.mentioned.insert(name.to_owned());
        }
        Ok(())
    }
}

fn keyword(word: &Word) -> Option<String> {
    word.literal().map(|text| text.to_lowercase())
}

fn check_version(arguments: &[Word]) -> Result<(), String> {
    match arguments.iter().map(|word| word.literal()?.parse().ok()).collect::<Vec<Option<u32>>>()[..] {
        [Some(VERSION)] => Ok(()),
        [Some(other)] => Err(format!("this is a flow of version {other}, and this tabvalet reads version {VERSION}")),
        _ => Err(format!("write the version as `flow {VERSION}`")),
    }
}
