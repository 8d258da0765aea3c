//! Writes interactions down as a flow: one step for what took many keys, and variables for what must not be stored.

use std::collections::HashMap;
use std::fmt;

use url::{Position, Url};

use super::format::{VERSION, quote};
use crate::page::flows::recording::{Interaction, Subject, Timed};
use crate::secrets::{is_secret_field, mask_url};
use crate::session::TabId;
use crate::util::{one_line, printable};

/// A navigation that starts this soon after a step followed from it, though the page did not say so.
const CONSEQUENCE_MS: u64 = 2000;

#[derive(Default)]
pub struct Transcript {
    /// Each variable's name, and its line.
    variables: Vec<(String, String)>,
    /// The variable that stands for each secret field.
    secrets: HashMap<String, String>,
    base: Option<String>,
    steps: Vec<Written>,
    tabs: HashMap<TabId, Journey>,
    last_input_ms: u64,
}

struct Written {
    tab: TabId,
    verb: &'static str,
    /// The key of the element.
    on: Option<String>,
    /// Quoted; the target comes first, if there is one.
    arguments: Vec<String>,
    remark: Option<&'static str>,
    /// The variables for the tabs that it opened.
    opens: Vec<String>,
}

/// Where a tab is, and how it is getting elsewhere.
#[derive(Default)]
struct Journey {
    /// Absent for the tab in which the recording began.
    variable: Option<String>,
    url: String,
    set_out_for: Option<String>,
    is_consequence: bool,
}

impl Transcript {
    pub fn begin(tab: TabId, url: &str) -> Transcript {
        let mut transcript = Transcript::default();
        transcript.tabs.insert(tab, Journey { url: url.to_owned(), ..Journey::default() });
        transcript.navigate(tab, url);
        transcript
    }

    pub fn step_count(&self) -> usize {
        self.steps.iter().filter(|step| step.verb != "#").count()
    }

    pub fn secret_names(&self) -> Vec<String> {
        self.variables.iter().filter(|(_, line)| line.starts_with("secret")).map(|(name, _)| name.clone()).collect()
    }

    pub fn write(&mut self, tab: TabId, Timed { when, mut interaction }: Timed) {
        if interaction.subject().is_some()
            || matches!(interaction, Interaction::Press { .. } | Interaction::Answer { .. })
        {
            self.last_input_ms = when;
        }
        match interaction {
            Interaction::Click { subject, button, modifiers, at } => {
                let button = (button != "left").then(|| format!("--button {}", quote(&button)));
                let modifiers = (!modifiers.is_empty()).then(|| format!("--modifiers {}", quote(&modifiers.join(","))));
                let at = at.map(|at| format!("--at {}", quote(&at)));
                self.act(tab, "click", &subject, [button, modifiers, at].into_iter().flatten());
            }
            Interaction::Double => self.double_last_click(),
            Interaction::Hover { subject } => self.act(tab, "hover", &subject, []),
            Interaction::Drag { subject, from, onto, to } => {
                let offsets = format!("--from-offset={} --to-offset={}", quote(&from), quote(&to));
                self.act(tab, "drag", &subject, [quote(onto.target()), offsets]);
            }
            Interaction::Check { subject, checked } => {
                self.act(tab, if checked { "check" } else { "uncheck" }, &subject, [])
            }
            Interaction::Fill { subject, value } => {
                self.set_value(tab, "fill", &subject, value.map(|value| vec![value]))
            }
            Interaction::Select { subject, values } => self.set_value(tab, "select", &subject, values),
            Interaction::Upload { subject, files } => self.upload(tab, &subject, &files),
            Interaction::Press { subject: Some(subject), key } => {
                self.drop_last_tab_key();
                self.act(tab, "press", &subject, []);
                self.amend_last(|step| step.arguments = vec![quote(&key), format!("--target {}", step.arguments[0])]);
            }
            Interaction::Press { subject: None, key } => self.add(tab, "press", [quote(&key)]),
            Interaction::Answer { accepted: false, .. } => self.add(tab, "dialog dismiss", []),
            Interaction::Answer { text, question, .. } => {
                let text = text.filter(|text| !text.is_empty()).map(|text| match is_secret_field(&question) {
                    true => self.secret(&question, "answer"),
                    false => quote(&text),
                });
                self.add(tab, "dialog accept", text.map(|text| format!("--text {text}")));
            }
            Interaction::Traverse { back } => {
                self.add(tab, if back { "navigate-back" } else { "navigate-forward" }, [])
            }
            Interaction::Leave => self.journey(tab).is_consequence = true,
            Interaction::NavigationStart { url } => {
                let follows_input = when < self.last_input_ms + CONSEQUENCE_MS;
                let journey = self.journey(tab);
                (journey.set_out_for, journey.is_consequence) = (Some(url), journey.is_consequence || follows_input);
            }
            Interaction::NavigationCommit { url } => self.arrive(tab, url),
            Interaction::Open(popup) => {
                let variable = format!("TAB_{}", self.tabs.len() + 1);
                self.amend_last(|step| step.opens.push(variable.clone()));
                self.tabs.insert(popup, Journey { variable: Some(variable), ..Journey::default() });
            }
            Interaction::Download => self.amend_last(|step| {
                if step.verb == "click" && step.arguments.len() == 1 {
                    step.verb = "download";
                    step.arguments.push("--out downloads/$BROWSER/ --overwrite".to_owned());
                }
            }),
            Interaction::Unrecordable { what } => {
                self.steps.pop_if(|last| last.verb == "#");
                self.add(tab, "#", [format!("Not recorded: {}", one_line(&printable(&what), 200))]);
            }
        }
    }

    fn journey(&mut self, tab: TabId) -> &mut Journey {
        self.tabs.entry(tab).or_default()
    }

    fn add(&mut self, tab: TabId, verb: &'static str, arguments: impl IntoIterator<Item = String>) {
        let arguments = Vec::from_iter(arguments);
        self.steps.push(Written { tab, verb, on: None, arguments, remark: None, opens: Vec::new() });
    }

    fn act(&mut self, tab: TabId, verb: &'static str, subject: &Subject, flags: impl IntoIterator<Item = String>) {
        self.add(tab, verb, std::iter::once(quote(subject.target())).chain(flags));
        let remark = (!subject.unique).then_some("no target was found that matches this element alone");
        self.amend_last(|step| (step.on, step.remark) = (Some(subject.key.clone()), remark));
    }

    fn amend_last(&mut self, amend: impl FnMut(&mut Written)) {
        self.steps.last_mut().into_iter().for_each(amend);
    }

    /// The next step takes the focus where it needs it.
    fn drop_last_tab_key(&mut self) {
        self.steps.pop_if(|last| last.verb == "press" && ["Tab", "Shift+Tab"].contains(&last.arguments[0].as_str()));
    }

    fn double_last_click(&mut self) {
        if let [.., first, second] = &self.steps[..]
            && (first.verb, second.verb, &first.on) == ("click", "click", &second.on)
        {
            self.steps.pop();
            self.amend_last(|click| click.arguments.push("--count 2".to_owned()));
        }
    }

    /// Stands in for the clicks and the earlier values that led up to it.
    fn set_value(&mut self, tab: TabId, verb: &'static str, subject: &Subject, values: Option<Vec<String>>) {
        self.drop_last_tab_key();
        let led_up =
            |last: &mut Written| last.on.as_ref() == Some(&subject.key) && [verb, "click"].contains(&last.verb);
        while self.steps.pop_if(led_up).is_some() {}
        let values = match values {
            Some(values) => values.iter().map(|value| quote(value)).collect(),
            None => vec![self.secret(subject.target(), &subject.name)],
        };
        self.act(tab, verb, subject, values.iter().map(|value| format!("--value {value}")));
    }

    /// The click that opened the picker becomes the upload, since the input itself may be hidden or gone.
    fn upload(&mut self, tab: TabId, subject: &Subject, files: &[String]) {
        let mut flag = |file: &String| format!("--file {}", self.declare("var", "file", Some(file)));
        let flags = Vec::from_iter(files.iter().map(&mut flag));
        match self.steps.last_mut().filter(|last| last.verb == "click" && last.arguments.len() == 1) {
            _ if flags.is_empty() => {}
            Some(click) => {
                click.verb = "upload";
                click.arguments.extend(flags);
            }
            None => self.act(tab, "upload", subject, flags),
        }
    }

    fn arrive(&mut self, tab: TabId, url: String) {
        let journey = self.journey(tab);
        let left = std::mem::replace(&mut journey.url, url.clone());
        let asked_for = journey.set_out_for.take().unwrap_or_else(|| url.clone());
        let is_first_page_of_popup = journey.variable.is_some() && !left.starts_with("http");
        if !(std::mem::take(&mut journey.is_consequence) || is_first_page_of_popup) {
            return if asked_for == left { self.add(tab, "reload", []) } else { self.navigate(tab, &asked_for) };
        }
        let Some(pattern) = pattern_of(&url) else { return };
        let was_redirected = self.steps.pop_if(|last| last.tab == tab && last.verb.starts_with("wait")).is_some();
        match !was_redirected && pattern_of(&left).as_ref() == Some(&pattern) {
            true => self.add(tab, "wait-for-navigation", []),
            false => self.add(tab, "wait", [format!("--url {}", quote(&pattern))]),
        }
    }

    fn navigate(&mut self, tab: TabId, address: &str) {
        let Some(url) = Url::parse(address).ok().filter(|url| url.scheme().starts_with("http")) else { return };
        let origin = url.origin().ascii_serialization();
        let written = if mask_url(address) != address {
            self.secret(address, "url")
        } else {
            if self.base.is_none() {
                self.declare("var", "base", Some(&origin));
            }
            match *self.base.get_or_insert_with(|| origin.clone()) == origin {
                true => format!("${{BASE}}{}", quote(&url[Position::BeforePath..])),
                false => quote(address),
            }
        };
        self.add(tab, "navigate", [written]);
    }

    /// The variable for the secret that belongs in this place.
    fn secret(&mut self, place: &str, called: &str) -> String {
        if !self.secrets.contains_key(place) {
            let variable = self.declare("secret", called, None);
            self.secrets.insert(place.to_owned(), variable);
        }
        self.secrets[place].clone()
    }

    /// Makes a variable with a name that is still free, and returns how a step writes it.
    fn declare(&mut self, keyword: &str, called: &str, default: Option<&str>) -> String {
        let words = called.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let words = words.skip_while(|word| word.starts_with(|c: char| c.is_ascii_digit())).take(4);
        let stem = Some(Vec::from_iter(words).join("_").to_ascii_uppercase());
        let is_reserved = |stem: &str| keyword == "secret" && ["BASE", "BROWSER", "TAB"].contains(&stem);
        let stem = stem.filter(|stem| !stem.is_empty() && !is_reserved(stem)).unwrap_or_else(|| "SECRET".to_owned());
        let mut name = stem.clone();
        for number in 2.. {
            if self.variables.iter().all(|(taken, _)| *taken != name) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        let default = default.map(|value| format!("={}", quote(value))).unwrap_or_default();
        self.variables.push((name.clone(), format!("{keyword} {name}{default}")));
        format!("${{{name}}}")
    }
}

/// What the address of the same page has on another day and another server: its path, less anything numbered.
fn pattern_of(address: &str) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| url.scheme().starts_with("http"))?;
    let is_id = |part: &str| part.contains(|c: char| c.is_ascii_digit()) && !part.contains('.');
    let parts = url.path().split('/').map(|part| if is_id(part) { "*" } else { part });
    let path = Vec::from_iter(parts).join("/");
    Some(if path.contains('*') { format!("*{}*", path.trim_end_matches('*')) } else { path })
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "flow {VERSION}")?;
        self.variables.iter().try_for_each(|(_, line)| writeln!(f, "{line}"))?;
        writeln!(f)?;
        for Written { tab, verb, arguments, remark, opens, .. } in &self.steps {
            f.write_str(verb)?;
            arguments.iter().try_for_each(|argument| write!(f, " {argument}"))?;
            let variable = self.tabs.get(tab).and_then(|journey| journey.variable.as_ref());
            variable.into_iter().try_for_each(|variable| write!(f, " --tab-id ${{{variable}}}"))?;
            remark.iter().try_for_each(|remark| write!(f, " # {remark}"))?;
            writeln!(f)?;
            opens.iter().enumerate().try_for_each(|(n, tab)| writeln!(f, "keep {tab} opened_tabs.{n}.tab_id"))?;
        }
        Ok(())
    }
}
