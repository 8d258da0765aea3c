//! Gives controls with the same role and name the nearby text that tells them apart.

use std::collections::HashMap;
use std::ops::Range;

use super::{Line, end_of};
use crate::util::one_line;

const LONGEST_CONTEXT: usize = 32;
/// How many lines on each side of a control are searched for its context.
const REACH: usize = 60;
const MOST_CANDIDATES: usize = 8;
/// In a table with more rows than this, repeating each row's text on its controls costs more than it helps.
const LONG_TABLE: usize = 50;

pub(super) fn tell_apart(lines: &mut [Line]) {
    for group in groups(lines) {
        let candidates: Vec<_> = (0..group.len()).map(|place| candidates(lines, &group, place)).collect();
        let contexts = choose(&candidates);
        let counts = count(contexts.iter().map(String::as_str));
        let mut seen: HashMap<&str, usize> = HashMap::new();
        for (&index, context) in group.iter().zip(&contexts) {
            let place = seen.entry(context).or_default();
            *place += 1;
            let twins = counts[context.as_str()];
            let container = lines[..index].iter().rev().take(REACH).find(|line| line.depth < lines[index].depth);
            let in_row = container.is_some_and(|container| container.role == "row");
            lines[index].context_is_in_row = in_row && twins == 1 && group.len() > LONG_TABLE;
            lines[index].ordinal = (twins > 1).then_some((*place, twins));
            lines[index].context = Some(context.clone()).filter(|context| !context.is_empty());
        }
    }
}

/// The indexes of each set of look-alikes. Links that all lead to one place need no telling apart.
fn groups(lines: &[Line]) -> Vec<Vec<usize>> {
    let mut groups: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, line) in lines.iter().enumerate() {
        if line.reference.is_some() && line.role != "frame" {
            groups.entry((&line.role, &line.name, &line.details.hint, line.behind_modal)).or_default().push(index);
        }
    }
    let destination = |&index: &usize| lines[index].details.to;
    let differ = |group: &Vec<usize>| {
        let first = destination(&group[0]);
        group.len() > 1 && (first.is_none() || group.iter().any(|index| destination(index) != first))
    };
    groups.into_values().filter(differ).collect()
}

/// Texts that might name a look-alike, best first: those of its own box, or else those that lead up to it.
fn candidates(lines: &[Line], group: &[usize], place: usize) -> Vec<String> {
    let (index, last) = (group[place], place.checked_sub(1).map(|last| group[last]));
    let shared_level = |from: usize, to: usize| lines[from + 1..=to].iter().map(|line| line.fork).min();
    let with_next = group.get(place + 1).and_then(|&next| shared_level(index, next));
    let shared = last.and_then(|last| shared_level(last, index)).max(with_next).unwrap_or(0);

    // The largest element around it that holds none of the others is one level below the one that they share.
    let own = box_around(lines, index, shared + 1);
    let in_box = || lines[own.clone()].iter().filter(|line| line.name != lines[index].name);
    let is_text = |line: &Line| line.reference.is_none() || line.role == "link";
    let texts = texts_of(
        (in_box().filter(|line| line.is_heading()))
            .chain(in_box().filter(|line| !line.is_heading() && is_text(line)))
            .chain(in_box().filter(|line| !is_text(line))),
    );
    if !texts.is_empty() {
        return texts;
    }
    let first = box_around(lines, index, shared).start.max(last.map_or(0, |last| last + 1)).min(own.start);
    // What lies in an earlier row or item names that one.
    let is_entry = |line: &Line| matches!(line.role.as_str(), "article" | "listitem" | "row");
    let last_entry = (first..own.start).rfind(|&at| is_entry(&lines[at]) && end_of(lines, at) <= own.start);
    let last_box = last.map(|last| box_around(lines, last, shared_level(last, index).unwrap_or(0) + 1).end);
    let first = first.max(last_entry.map_or(0, |at| end_of(lines, at))).max(last_box.unwrap_or(0)).min(own.start);
    if lines[index].role != "link" && labels_follow(lines, group) {
        let end = group.get(place + 1).copied().unwrap_or(lines.len());
        return texts_of(lines[own.end.min(end)..end].iter().take(1).filter(|line| line.is_text()));
    }
    let leading = || lines[first..own.start].iter().rev();
    let container = lines[..own.start].iter().rev().take(REACH).find(|line| line.depth < lines[own.start].depth);
    texts_of(
        (leading().find(|line| line.is_heading()).into_iter())
            .chain(leading().find(|line| line.is_text()))
            .chain(container),
    )
}

/// Whether look-alikes that have no boxes of their own each come before their text, as checkboxes do.
fn labels_follow(lines: &[Line], group: &[usize]) -> bool {
    let (first, last) = (group[0], group[group.len() - 1]);
    let level = lines[first + 1].fork;
    let is_label = |line: &Line| line.is_text() && line.depth == lines[first].depth;
    let has_label_before = first > 0 && is_label(&lines[first - 1]) && lines[first].fork >= level;
    !has_label_before && lines.get(last + 1).is_some_and(|after| is_label(after) && after.fork >= level)
}

/// The lines of the element around a line that is at this level of the DOM.
fn box_around(lines: &[Line], index: usize, level: usize) -> Range<usize> {
    let inside = |line: &&Line| line.fork >= level;
    let above = lines[..=index].iter().rev().take(REACH.min(index)).take_while(inside);
    let below = lines[index + 1..].iter().take(REACH).take_while(inside);
    index - above.count()..index + 1 + below.count()
}

fn texts_of<'a>(lines: impl Iterator<Item = &'a Line>) -> Vec<String> {
    let cells =
        lines.filter(|line| line.role != "options" && !line.has_state("unseen")).flat_map(|line| line.name.split('|'));
    let telling = cells.filter(|text| text.chars().any(char::is_alphanumeric)).take(MOST_CANDIDATES);
    let mut texts: Vec<_> = telling.map(|text| one_line(text, LONGEST_CONTEXT)).collect();
    // A bare number tells rows apart, but says little.
    texts.sort_by_key(|text| !text.chars().any(char::is_alphabetic));
    texts
}

/// For each look-alike, its first candidate that no other has; failing that, its first two together.
fn choose(candidates: &[Vec<String>]) -> Vec<String> {
    let owners = count(candidates.iter().flat_map(|own| distinct(own)));
    let choose_one = |own: &Vec<String>| {
        let unique = own.iter().find(|text| owners[text.as_str()] == 1).cloned();
        let common_to_all = |text: &&str| owners[text] == candidates.len();
        unique.unwrap_or_else(|| {
            distinct(own).filter(|text| !common_to_all(text)).take(2).collect::<Vec<_>>().join(" | ")
        })
    };
    candidates.iter().map(choose_one).collect()
}

fn distinct(texts: &[String]) -> impl Iterator<Item = &str> {
    texts.iter().enumerate().filter(|(index, text)| !texts[..*index].contains(text)).map(|(_, text)| text.as_str())
}

fn count<'a>(texts: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts
}
