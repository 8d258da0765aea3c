//! A run as a table by step and browser, for the terminal.

use super::{Lane, Run, Verdict};
use crate::error::Code;
use crate::util::{one_line, printable};

const STEP_WIDTH: usize = 60;

impl Run {
    pub fn to_table(&self) -> String {
        let row = |line: String, step: String, cell: &dyn Fn(&Lane) -> String, remark: &str| {
            Vec::from_iter([line, step].into_iter().chain(self.lanes.iter().map(cell)).chain([remark.to_owned()]))
        };
        let mut rows = vec![row("line".to_owned(), "step".to_owned(), &|lane| lane.label.clone(), "")];
        for (index, step) in self.flow.steps.iter().enumerate() {
            let title = one_line(&printable(&self.title_of(step)), STEP_WIDTH);
            let remark = if self.differences_at(index).is_empty() { "" } else { "snapshots differ" };
            rows.push(row(step.line.to_string(), title, &|lane| cell(lane, index), remark));
        }
        rows.push(row(String::new(), String::new(), &|lane| self.total_of(lane), ""));
        aligned(&rows)
    }

    fn total_of(&self, lane: &Lane) -> String {
        let passed = lane.steps.iter().filter(|played| played.outcome.is_ok()).count();
        match lane.not_started {
            Some(_) => "NOT STARTED".to_owned(),
            None => format!("{passed} of {} passed", self.flow.steps.len()),
        }
    }
}

fn cell(lane: &Lane, step: usize) -> String {
    match lane.steps.get(step) {
        None => Verdict::Skipped.name().to_owned(),
        Some(played) if played.outcome.is_ok() => format!("ok {} ms", played.took.as_millis()),
        Some(played) => format!("FAILED {}", played.outcome.code().map_or("", Code::name)),
    }
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows[0].len()).map(width_of));
    let line = |row: &Vec<String>| {
        let padded: String = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect();
        padded.trim_end().to_owned()
    };
    Vec::from_iter(rows.iter().map(line)).join("\n")
}
