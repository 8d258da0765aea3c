//! Runs the cases of a `cases.json`, whose format CONTRIBUTING.md describes.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Desk, Reply, Session};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    id: String,
    why: String,
    steps: Vec<Step>,
    reports: Vec<String>,
    #[serde(default)]
    told: Vec<String>,
    #[serde(default)]
    untold: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    r#do: String,
    on: Option<String>,
    to: Option<String>,
    value: Option<String>,
    ms: Option<u32>,
    #[serde(default)]
    args: Vec<String>,
    ok: Option<bool>,
    code: Option<String>,
    effect_state: Option<String>,
    says: Option<String>,
    shows: Option<Value>,
}

impl Step {
    fn is_action(&self) -> bool {
        match self.r#do.as_str() {
            "extract" | "find" | "get-html" | "look" | "read" | "snapshot" | "wait" => false,
            "pause" => self.ms.is_some(),
            _ => true,
        }
    }
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

fn cases_in(folder: &Path) -> Vec<Case> {
    serde_json::from_slice(&std::fs::read(folder.join("cases.json")).unwrap()).unwrap()
}

fn has_case(folder: &Path, id: &str) -> bool {
    let mut entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    (folder.join("cases.json").exists() && cases_in(folder).iter().any(|case| case.id == id))
        || entries.any(|inner| inner.is_dir() && has_case(&inner, id))
}

/// Runs every case in `fixtures/FOLDER`, or those that `TABVALET_CASES` names, and fails with all that went wrong.
pub fn run_folder(desk: &Desk, session: &Session, folder: &str) {
    let mut cases = cases_in(&fixtures().join(folder));
    if let Ok(only) = std::env::var("TABVALET_CASES") {
        only.split(',').for_each(|id| assert!(has_case(&fixtures(), id), "TABVALET_CASES: there is no case {id:?}"));
        cases.retain(|case| only.split(',').any(|id| id == case.id));
    }
    run_all(desk, session, folder, &cases);
}

pub fn run_cases(desk: &Desk, session: &Session, folder: &str, ids: &[&str]) {
    let mut cases = cases_in(&fixtures().join(folder));
    cases.retain(|case| ids.contains(&case.id.as_str()));
    assert_eq!(cases.len(), ids.len(), "{folder} lacks one of {ids:?}");
    run_all(desk, session, folder, &cases);
}

fn run_all(desk: &Desk, session: &Session, folder: &str, cases: &[Case]) {
    let mut faults = Vec::new();
    for case in cases {
        if let Err(fault) = run_case(desk, session, folder, case) {
            faults.push(format!("{} ({})\n    {fault}", case.id, case.why));
            // Whatever the case left open must not fail the next one.
            while session.run(&["dialog", "accept"]).status == 0 {}
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn run_case(desk: &Desk, session: &Session, folder: &str, case: &Case) -> Result<(), String> {
    desk.server.take_reports();
    let opened = session.run(&["navigate", &desk.server.url(&format!("{folder}/{}.html", case.id))]);
    if opened.status != 0 || !opened.json["dialog"].is_null() {
        return Err(format!("opening it gave {}", opened.stdout));
    }
    let mut run = Run::new(session);
    for (index, step) in case.steps.iter().enumerate() {
        run.step(step).map_err(|fault| format!("step {} ({}): {fault}", index + 1, step.r#do))?;
    }
    let is_told = |text: &&String| run.transcript.contains(*text);
    if let Some(text) = case.told.iter().find(|text| !is_told(text)).or(case.untold.iter().find(is_told)) {
        return Err(format!("{text:?} is wrongly told or untold in\n{}", run.transcript));
    }
    // Reports are synchronous, so a page that answers has made those that it had begun.
    session.run(&["wait", "html", "--state", "attached"]);
    let reports = desk.server.take_reports();
    if reports == case.reports { Ok(()) } else { Err(format!("the page saw {reports:?}, and not {:?}", case.reports)) }
}

pub struct Run<'a> {
    session: &'a Session<'a>,
    mark: String,
    /// The ref that a refusal last offered in place of a changed one.
    heir: String,
    /// Every text in the replies so far.
    pub transcript: String,
}

impl<'a> Run<'a> {
    pub fn new(session: &'a Session<'a>) -> Run<'a> {
        Run { session, mark: String::new(), heir: String::new(), transcript: String::new() }
    }

    pub fn step(&mut self, step: &Step) -> Result<(), String> {
        let on = step.on.as_deref().unwrap_or_default();
        match step.r#do.as_str() {
            "mark" => self.target(on).map(|target| self.mark = target),
            "see" | "hide" => {
                let snapshot = self.snapshot();
                if snapshot.contains(on) == (step.r#do == "see") { Ok(()) } else { Err(snapshot) }
            }
            "look" => judge(step, &self.run(&["snapshot", "--max-tokens", "0"])),
            // The page's own timer, so that those which it set earlier have run however slow the machine is.
            "pause" => match step.ms {
                Some(ms) => {
                    judge(step, &self.run(&["evaluate", &format!("new Promise((go) => setTimeout(go, {ms}))")]))
                }
                None => judge(step, &self.run(&["wait", "--network-idle"])),
            },
            "dismiss" => judge(step, &self.session.run(&["dialog", "dismiss"])),
            verb => {
                let mut words = vec![verb.to_owned()];
                if step.on.is_some() && matches!(verb, "press" | "type") {
                    words.push("--ref".to_owned());
                }
                for name in step.on.iter().chain(&step.to) {
                    words.push(self.target(name)?);
                }
                words.extend(step.value.iter().flat_map(|value| ["--value".to_owned(), value.clone()]));
                words.extend(step.args.iter().cloned());
                let reply = self.run(&words.iter().map(String::as_str).collect::<Vec<_>>());
                if let Some(heir) = reply.json["ref"].as_str() {
                    self.heir = heir.to_owned();
                }
                judge(step, &reply)
            }
        }
    }

    fn run(&mut self, words: &[&str]) -> Reply {
        let reply = self.session.run(words);
        for (name, value) in reply.json.as_object().into_iter().flatten() {
            self.transcript += &format!("{name}: {}\n", value.as_str().map_or(value.to_string(), str::to_owned));
        }
        reply
    }

    fn snapshot(&self) -> String {
        self.session.text(&["snapshot", "--max-tokens", "0"])
    }

    fn target(&self, name: &str) -> Result<String, String> {
        match name {
            "@mark" => Ok(self.mark.clone()),
            "@heir" => Ok(self.heir.clone()),
            _ if name.starts_with('#') => Ok(name.to_owned()),
            _ => {
                let snapshot = self.snapshot();
                let sought = if name.contains('"') { name.to_owned() } else { format!("{name:?}") };
                let before_name = snapshot
                    .lines()
                    .find_map(|line| line.split_once(&sought).filter(|(before, _)| before.contains("@e")));
                let found =
                    before_name.and_then(|(before, _)| before.split_whitespace().rfind(|word| word.starts_with("@e")));
                found.map(str::to_owned).ok_or_else(|| format!("no ref for {name:?} in\n{snapshot}"))
            }
        }
    }
}

fn judge(step: &Step, reply: &Reply) -> Result<(), String> {
    let ok = step.ok.unwrap_or(true);
    let effect = reply.json["effect_state"].as_str();
    let fits = (reply.status == 0) == ok
        && reply.json["ok"] == ok
        && reply.json["code"].as_str() == step.code.as_deref()
        && effect == step.effect_state.as_deref().or(step.is_action().then_some("committed"))
        && (reply.status == 6) == (effect == Some("unknown"))
        && step.says.as_ref().is_none_or(|text| {
            ["message", "url"].iter().any(|field| reply.json[field].as_str().is_some_and(|said| said.contains(text)))
        })
        && step.shows.as_ref().is_none_or(|part| holds(&reply.json, part));
    if fits { Ok(()) } else { Err(format!("exit {}: {}{}", reply.status, reply.stdout.trim(), reply.stderr)) }
}

pub fn holds(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(name, field)| holds(&whole[name], field)),
        Value::Number(number) => whole.as_f64() == number.as_f64(),
        _ => whole == part,
    }
}
