//! `run`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use futures_util::future::join_all;

use super::{Terminal, interruption, own_files};
use crate::browser::Grid;
use crate::caller::{Caller, Destination};
use crate::daemon::Dialer;
use crate::error::{Code, Context, Result};
use crate::flow::{Driver, Run, Seat};
use crate::session::lifecycle::Start;
use crate::session::policy::{Domain, Policy};
use crate::util::{Locked, random_id};
use crate::verbs::flows::format::{Flow, Given, name_of};
use crate::verbs::{Options, Outcome};

/// Only these variables of the environment reach a flow, which may be a stranger's.
const VARIABLE_PREFIX: &str = "TABVALET_VAR_";

/// Run a flow in one or more browsers side by side, and report how each step went
///
/// Each browser gets a session of its own, unless --session names one. --timeout is for each step that sets none.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabvalet run checkout.flow --browser chrome,firefox --report report.html")]
pub struct RunFlow {
    /// The flow file, or - for standard input
    flow: PathBuf,
    #[command(flatten)]
    browsers: Browsers,
    #[command(flatten)]
    variables: Given,
    /// Write the HTML report here [default: a new file in the temporary folder]
    #[arg(long, visible_alias = "html", value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write JUnit XML here [default: a new file in the temporary folder]
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Take no screenshots or snapshots, which is faster
    #[arg(long)]
    no_capture: bool,
    /// Record a video in each browser, shown in the report and saved beside it; it needs ffmpeg
    #[arg(long)]
    video: bool,
}

// Passed on to `session start`. A flag that is repeated gives one value to each browser, in order.
#[derive(Default, PartialEq, clap::Args)]
struct Browsers {
    /// Which browsers: chrome, firefox or ids from `tabvalet browsers`
    #[arg(long, value_name = "chrome|firefox|ID,…", value_delimiter = ',')]
    browser: Vec<String>,
    /// The user-data directory of a running browser; once for each browser
    #[arg(long, value_name = "DIR", conflicts_with_all = ["launch", "webdriver", "endpoint"])]
    profile: Vec<String>,
    /// Which of Chrome's profiles, if several are open
    #[arg(long, value_name = "NAME", conflicts_with_all = ["launch", "webdriver", "endpoint"])]
    chrome_profile: Option<String>,
    /// Use none of the person's sign-ins
    #[arg(long)]
    signed_out: bool,
    /// Start separate browsers, on profiles of their own
    #[arg(long, conflicts_with_all = ["webdriver", "endpoint"])]
    launch: bool,
    /// Without windows, for browsers that are launched or on a WebDriver server
    #[arg(long)]
    headless: bool,
    /// Let separate browsers open sites whose certificates they do not trust
    #[arg(long)]
    accept_insecure_certs: bool,
    /// Get the browsers from this WebDriver server; once for all, or once for each
    #[arg(long, value_name = "URL", conflicts_with = "endpoint")]
    webdriver: Vec<String>,
    /// Use the browser behind this WebDriver BiDi socket; once for each browser
    #[arg(long, value_name = "URL")]
    endpoint: Vec<String>,
    /// Further WebDriver capabilities, as a JSON object; once for all, or once for each
    #[arg(long, value_name = "JSON")]
    capabilities: Vec<String>,
    /// Reach only these domains and their subdomains
    #[arg(long, value_name = "DOMAIN", value_delimiter = ',')]
    allow_domain: Vec<Domain>,
    /// Never reach these domains or their subdomains
    #[arg(long, value_name = "DOMAIN", value_delimiter = ',')]
    deny_domain: Vec<Domain>,
}

impl Browsers {
    fn seats(&self, session: Option<&str>) -> Result<Vec<Seat>> {
        if let Some(session) = session {
            let conflict = || Code::InvalidArgument.because("--session has its browser already, so choose no other");
            return (*self == Browsers::default())
                .then(|| vec![Seat::Existing(session.to_owned())])
                .ok_or_else(conflict);
        }
        let by_browser = [
            ("profile", &self.profile),
            ("webdriver", &self.webdriver),
            ("endpoint", &self.endpoint),
            ("capabilities", &self.capabilities),
        ];
        let names =
            Vec::from_iter(self.browser.iter().map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()));
        let count = if names.is_empty() {
            by_browser.iter().map(|(_, values)| values.len()).fold(1, usize::max)
        } else {
            names.len()
        };
        if let Some((flag, values)) = by_browser.iter().find(|(_, values)| ![0, 1, count].contains(&values.len())) {
            return Err(
                Code::InvalidArgument.because(format!("--{flag} is given {} times for {count} browsers", values.len()))
            );
        }
        let policy = Policy {
            allowed_domains: self.allow_domain.clone(),
            denied_domains: self.deny_domain.clone(),
            signed_out: self.signed_out,
            ..Policy::default()
        };
        let seat = |index: usize| {
            let [profile, webdriver, endpoint, capabilities] =
                by_browser.map(|(_, values)| values.get(index).or(values.first()).cloned());
            let browser = names.get(index).cloned();
            let may_be_chrome = browser.as_ref().is_none_or(|name| name.starts_with("chrome"));
            Seat::New(Box::new(Start {
                browser,
                profile: profile.map(PathBuf::from),
                chrome_profile: self.chrome_profile.clone().filter(|_| may_be_chrome),
                launch: self.launch,
                headless: self.headless,
                accept_insecure_certs: self.accept_insecure_certs,
                name: Some("tabvalet run".to_owned()),
                grid: Grid { webdriver, endpoint, capabilities },
                policy: policy.clone(),
                ..Start::default()
            }))
        };
        Ok((0..count).map(seat).collect())
    }
}

impl RunFlow {
    pub async fn run(self, options: &Options) -> Result<Outcome> {
        let seats = self.browsers.seats(options.session.as_deref())?;
        let files = own_files(options);
        let name = name_of(&self.flow);
        let variables = self.variables.gather(inherited_variables(), async |path| files.read(path).await).await?;
        let flow = Flow::parse(&name, &files.read(&self.flow).await?, variables)?;
        let fresh = files.environment.temporary_folder.join(format!("tabvalet-run-{}", random_id(8)));
        let reserve = async |path: Option<PathBuf>, extension| {
            let path = path.unwrap_or_else(|| fresh.with_extension(extension));
            if files.absolute(&path) == files.absolute(&self.flow) {
                return Err(Code::InvalidArgument.because(format!("a report would replace the flow {name}")));
            }
            files.destination(&path).await
        };
        let destinations = [reserve(self.report, "html").await?, reserve(self.junit, "xml").await?];

        let terminal = Mutex::new(Terminal::new(options.json, options.quiet));
        let driver = Driver {
            dialer: Dialer::from_env()?,
            flow: &flow,
            options,
            captures: !self.no_capture,
            records_video: self.video,
            observer: &|progress| terminal.locked().show(progress),
            cancel: interruption(),
        };
        let lanes = join_all(seats.iter().map(|seat| driver.drive(seat))).await;
        // Takes its progress bar with it.
        drop(terminal);
        report(&Run::new(name.clone(), flow, lanes), destinations, &files, options.json).await
    }
}

/// The table goes to standard output also when the run has failed.
async fn report(run: &Run, [html, junit]: [Destination; 2], files: &Caller, as_json: bool) -> Result<Outcome> {
    let print = |text: &str| {
        if !as_json {
            let _ = writeln!(std::io::stdout(), "{text}");
        }
    };
    print(&run.to_table());
    let mut outcome = run.outcome();
    let xml = run.to_junit().or_code(Code::Internal, "the JUnit report")?;
    let report = html.save(run.to_html().as_bytes()).await?;
    for (field, path) in [("report", &report), ("junit", &junit.save(&xml).await?)] {
        print(&format!("{field}: {}", path.display()));
        outcome.fields.insert(field.to_owned(), path.to_string_lossy().into());
    }
    for (index, lane) in run.lanes.iter().enumerate() {
        let Some(video) = &lane.video else { continue };
        let path = files.destination(&report.with_extension(format!("{}.webm", lane.label))).await?.save(video).await?;
        print(&format!("video: {}", path.display()));
        outcome.fields["browsers"][index]["video"] = path.to_string_lossy().into();
    }
    Ok(outcome)
}

fn inherited_variables() -> BTreeMap<String, String> {
    let variables = std::env::vars_os().filter_map(|(name, value)| {
        Some((name.to_str()?.strip_prefix(VARIABLE_PREFIX)?.to_owned(), value.into_string().ok()?))
    });
    variables.collect()
}
