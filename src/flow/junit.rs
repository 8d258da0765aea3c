//! A run as JUnit XML: a suite for each browser, and a case for each step.

use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Lane, Run, Verdict};
use crate::util::printable;
use crate::verbs::Outcome;

type Xml = Writer<Vec<u8>>;

impl Run {
    pub fn to_junit(&self) -> io::Result<Vec<u8>> {
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let took = self.lanes.iter().map(Lane::took).max().unwrap_or_default();
        let attributes = self.summary(&self.name, &self.lanes, took);
        xml.create_element("testsuites")
            .with_attributes(borrowed(&attributes))
            .write_inner_content(|xml| self.lanes.iter().try_for_each(|lane| self.write_suite(xml, lane)))?;
        Ok([xml.into_inner(), b"\n".to_vec()].concat())
    }

    /// A browser that did not start counts as one more case, which is an error.
    fn summary(&self, name: &str, lanes: &[Lane], took: Duration) -> Vec<(&'static str, String)> {
        let verdicts = lanes.iter().flat_map(|lane| (0..self.flow.steps.len()).map(|n| Verdict::of(lane.steps.get(n))));
        let verdicts = Vec::from_iter(verdicts);
        let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count().to_string();
        let errors = lanes.iter().filter(|lane| lane.not_started.is_some()).count();
        vec![
            ("name", in_xml(name)),
            ("tests", (verdicts.len() + errors).to_string()),
            ("failures", count(Verdict::Failed)),
            ("errors", errors.to_string()),
            ("skipped", count(Verdict::Skipped)),
            ("time", seconds(took)),
        ]
    }

    fn write_suite(&self, xml: &mut Xml, lane: &Lane) -> io::Result<()> {
        let suite = format!("{} [{}]", self.name, lane.label);
        let case = |name: &str, took| [("classname", in_xml(&suite)), ("name", in_xml(name)), ("time", seconds(took))];
        let attributes = self.summary(&suite, std::slice::from_ref(lane), lane.took());
        let cases = |xml: &mut Xml| {
            if let Some(failure) = &lane.not_started {
                xml.create_element("testcase")
                    .with_attributes(borrowed(&case("session start", Duration::ZERO)))
                    .write_inner_content(|xml| write_failure(xml, "error", failure))?;
            }
            for (index, step) in self.flow.steps.iter().enumerate() {
                let played = lane.steps.get(index);
                let name = format!("line {}: {}", step.line, self.title_of(step));
                let attributes = case(&name, played.map_or(Duration::ZERO, |played| played.took));
                let element = xml.create_element("testcase").with_attributes(borrowed(&attributes));
                match played.map(|played| &played.outcome) {
                    Some(outcome) if outcome.is_ok() => element.write_empty(),
                    Some(failure) => element.write_inner_content(|xml| write_failure(xml, "failure", failure)),
                    None => element.write_inner_content(|xml| xml.create_element("skipped").write_empty().map(drop)),
                }?;
            }
            Ok(())
        };
        xml.create_element("testsuite").with_attributes(borrowed(&attributes)).write_inner_content(cases).map(drop)
    }
}

fn write_failure(xml: &mut Xml, tag: &str, failure: &Outcome) -> io::Result<()> {
    let field = |name| in_xml(failure.field(name).unwrap_or_default());
    xml.create_element(tag)
        .with_attributes(borrowed(&[("type", field("code")), ("message", field("message"))]))
        .write_text_content(BytesText::new(&in_xml(&failure.text)))
        .map(drop)
}

fn borrowed<'a>(attributes: &'a [(&'static str, String)]) -> impl Iterator<Item = (&'a str, &'a str)> {
    attributes.iter().map(|(name, value)| (*name, value.as_str()))
}

/// Without the characters that XML cannot hold in any form.
fn in_xml(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "")
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
