//! A run as one HTML file that needs nothing else: each step's screenshots side by side, and how the snapshots differ.

use std::fmt::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::differences::Difference;
use super::{Lane, Run, Verdict};
use crate::util::printable;

/// The report quotes web pages, so it is allowed no script and no request.
const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'">"#;

impl Run {
    pub fn to_html(&self) -> String {
        let mut html = String::new();
        self.write_report(&mut html).expect("writing to a string cannot fail");
        html
    }

    fn write_report(&self, html: &mut String) -> fmt::Result {
        let name = escaped(&self.name);
        let verdict = if self.lanes.iter().any(|lane| lane.failure().is_some()) { "failed" } else { "passed" };
        writeln!(html, "{HEAD}\n<title>{name}: {verdict}</title>\n<style>\n{}</style>", include_str!("report.css"))?;
        writeln!(html, r#"<h1>{name} <span class="{verdict}">{verdict}</span></h1>"#)?;
        for trouble in self.lanes.iter().filter_map(|lane| self.trouble_in(lane)) {
            writeln!(html, r#"<p class="trouble">{}</p>"#, escaped(&trouble.message))?;
        }
        self.write_overview(html)?;
        self.write_videos(html)?;
        let reached = self.lanes.iter().map(|lane| lane.steps.len()).max().unwrap_or(0);
        (0..reached).try_for_each(|index| self.write_step(html, index))
    }

    fn write_overview(&self, html: &mut String) -> fmt::Result {
        html.push_str("<table>\n<tr><th>Line<th>Step");
        for Lane { label, version, .. } in &self.lanes {
            write!(html, "<th>{} <small>{}</small>", escaped(label), escaped(version))?;
        }
        html.push_str("<th>Snapshots\n");
        for (index, step) in self.flow.steps.iter().enumerate() {
            let (line, title) = (step.line, escaped(&self.title_of(step)));
            write!(html, r##"<tr><td>{line}<td><a href="#line-{line}"><code>{title}</code></a>"##)?;
            self.lanes.iter().try_for_each(|lane| write!(html, "<td>{}", badge(lane, index)))?;
            writeln!(html, "<td>{}", self.likeness_at(index))?;
        }
        html.write_str("</table>\n")
    }

    fn write_videos(&self, html: &mut String) -> fmt::Result {
        if self.lanes.iter().all(|lane| lane.video.is_none()) {
            return Ok(());
        }
        html.push_str(r#"<section><h2>Video</h2><div class="lanes">"#);
        for (label, video) in self.lanes.iter().filter_map(|lane| Some((escaped(&lane.label), lane.video.as_ref()?))) {
            write!(html, "<figure><figcaption><b>{label}</b></figcaption>")?;
            writeln!(
                html,
                r#"<video controls src="data:video/webm;base64,{}"></video></figure>"#,
                BASE64_STANDARD.encode(video)
            )?;
        }
        html.write_str("</div></section>\n")
    }

    fn likeness_at(&self, step: usize) -> &'static str {
        let seen = self.lanes.iter().filter_map(|lane| lane.steps.get(step)?.outline.as_ref());
        match (seen.count(), self.differences_at(step).is_empty()) {
            (0 | 1, _) => "",
            (_, true) => "the same",
            (_, false) => r#"<span class="differ">differ</span>"#,
        }
    }

    fn write_step(&self, html: &mut String, index: usize) -> fmt::Result {
        let step = &self.flow.steps[index];
        let (line, title) = (step.line, escaped(&self.title_of(step)));
        writeln!(html, r#"<section id="line-{line}"><h2><small>{line}</small> <code>{title}</code></h2>"#)?;
        html.push_str(r#"<div class="lanes">"#);
        self.lanes.iter().try_for_each(|lane| write_figure(html, lane, index))?;
        html.push_str("</div>\n");
        self.differences_at(index).iter().try_for_each(|difference| write_difference(html, difference))?;
        html.write_str("</section>\n")
    }
}

fn write_figure(html: &mut String, lane: &Lane, step: usize) -> fmt::Result {
    let label = escaped(&lane.label);
    write!(html, "<figure><figcaption><b>{label}</b> {}</figcaption>", badge(lane, step))?;
    if let Some(played) = lane.steps.get(step) {
        match played.picture.as_ref().map(|png| BASE64_STANDARD.encode(png)) {
            Some(png) => write!(html, r#"<img alt="The page in {label}" src="data:image/png;base64,{png}">"#)?,
            None => html.push_str(r#"<p class="absent">No screenshot could be taken, as when a dialog is open.</p>"#),
        }
        write!(html, "<pre>{}</pre>", escaped(&played.outcome.to_text()))?;
        if let Some(outline) = &played.outline {
            write!(html, "<details><summary>Snapshot</summary><pre>{}</pre></details>", escaped(outline))?;
        }
    }
    html.write_str("</figure>\n")
}

fn write_difference(html: &mut String, Difference { labels, lines }: &Difference) -> fmt::Result {
    let [first, other] = labels.map(escaped);
    write!(html, r#"<h3>Snapshots: <del>only in {first}</del> <ins>only in {other}</ins></h3><pre class="diff">"#)?;
    for (index, line) in lines.lines().enumerate() {
        match line.chars().next() {
            Some('@') if index == 0 => {}
            Some('@') => html.push_str("<span>⋯</span>"),
            Some('-') => write!(html, "<del>{}</del>", escaped(line))?,
            Some('+') => write!(html, "<ins>{}</ins>", escaped(line))?,
            _ => write!(html, "<span>{}</span>", escaped(line))?,
        }
    }
    html.write_str("</pre>\n")
}

fn badge(lane: &Lane, step: usize) -> String {
    let played = lane.steps.get(step);
    let verdict = Verdict::of(played).name();
    let took = played.map(|played| format!(" <small>{} ms</small>", played.took.as_millis())).unwrap_or_default();
    format!(r#"<span class="{verdict}">{verdict}</span>{took}"#)
}

fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).into_owned()
}
