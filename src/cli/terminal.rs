//! Outcomes on standard output, and everything else on standard error.

use std::io::Write;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};

use crate::caller::Progress;
use crate::util::{is_unprintable, printable};
use crate::verbs::Outcome;

pub struct Terminal {
    json: bool,
    quiet: bool,
    bar: Option<ProgressBar>,
    output_failed: bool,
}

impl Terminal {
    pub fn new(json: bool, quiet: bool) -> Terminal {
        Terminal { json, quiet, bar: None, output_failed: false }
    }

    pub fn show(&mut self, progress: Progress) {
        match progress {
            _ if self.quiet => {}
            Progress::Notice(notice) => drop(writeln!(std::io::stderr(), "{}", printable(&notice))),
            // The bar hides itself where standard error is not a terminal.
            Progress::Step { what, done, total } => {
                let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%");
                let new_bar = || ProgressBar::no_length().with_style(style.unwrap_or(ProgressStyle::default_bar()));
                let bar = self.bar.get_or_insert_with(new_bar);
                bar.set_message(printable(&what));
                bar.set_length(total);
                bar.set_position(done);
            }
        }
    }

    pub fn finish(&mut self, outcome: &Outcome) -> ExitCode {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
        let written = match (self.json, outcome.is_ok()) {
            (true, _) => writeln!(std::io::stdout(), "{}", json_line(outcome)),
            (false, true) => match outcome.to_text() {
                text if text.is_empty() => Ok(()),
                text => writeln!(std::io::stdout(), "{text}"),
            },
            (false, false) => writeln!(std::io::stderr(), "{}", outcome.to_text()),
        };
        self.output_failed = written.is_err();
        ExitCode::from(outcome.exit() as u8)
    }

    pub fn is_being_read(&self) -> bool {
        !self.output_failed
    }
}

/// JSON escapes only the first 32 control characters; a terminal obeys more.
fn json_line(outcome: &Outcome) -> String {
    let line = serde_json::to_string(&outcome.to_json()).unwrap_or_default();
    if !line.contains(is_unprintable) {
        return line;
    }
    line.chars().map(|c| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}
