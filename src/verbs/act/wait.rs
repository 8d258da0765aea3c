//! `wait`, `wait-for-navigation` and `wait-ms`.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::argument::{Time, at_least_one, needs};
use crate::error::{Code, Result};
use crate::page::act::wait::{self, State};
use crate::page::target::Target;
use crate::session::Tab;
use crate::util::one_line;
use crate::verbs::{Class, Daemon, Verb};

const NETWORK_QUIET: Duration = Duration::from_millis(500);

/// Wait for an element's state, a text, a URL or a quiet network; given several, for each in turn
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Wait {
    /// A ref (@e4), a CSS selector or a locator
    target: Option<Target>,
    /// The state that the target is to be in [default: visible]
    #[arg(long, value_enum)]
    state: Option<State>,
    /// Text that some frame is to show
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Wait for the text to go instead
    #[arg(long)]
    #[serde(default)]
    gone: bool,
    /// A part of the URL or, with * for any characters, the whole of it
    #[arg(long, value_name = "PATTERN")]
    url: Option<String>,
    /// No request for half a second
    #[arg(long)]
    #[serde(default)]
    network_idle: bool,
}

#[derive(Serialize)]
pub struct Waited {
    waited_ms: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
}

impl Waited {
    fn since(began: Instant) -> Waited {
        Waited { waited_ms: began.elapsed().as_millis(), url: None, title: None }
    }
}

impl fmt::Display for Waited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "waited {} ms", self.waited_ms)?;
        self.url.iter().try_for_each(|url| write!(f, "; now at {url}"))?;
        self.title.iter().try_for_each(|title| write!(f, " {title:?}"))
    }
}

impl Verb for Wait {
    const NAME: &str = "wait";
    const EXAMPLE: &str = "wait --text 'Order placed'";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Waited;

    fn check(&self) -> Result<()> {
        let (target, text) = (("TARGET", self.target.is_some()), ("--text", self.text.is_some()));
        at_least_one(&[target, text, ("--url", self.url.is_some()), ("--network-idle", self.network_idle)])?;
        needs(("--state", self.state.is_some()), &[target])?;
        needs(("--gone", self.gone), &[text])
    }

    async fn run(self, tab: Tab) -> Result<Waited> {
        let (call, began) = (tab.call(), Instant::now());
        if self.text.as_ref().is_some_and(|text| text.trim().is_empty()) {
            return Err(Code::InvalidArgument.because("--text is empty"));
        }
        if let Some(pattern) = &self.url {
            let waited = call.within(&format!("the URL {pattern:?}"), wait::for_url(&tab, pattern)).await;
            waited.map_err(|error| error.with_detail("url", tab.url()))?;
        }
        if let Some(target) = &self.target {
            let state = self.state.unwrap_or_default();
            let what = format!("{target} to be {}", format!("{state:?}").to_lowercase());
            call.within(&what, wait::for_state(&tab, target, state)).await?;
        }
        if let Some(text) = &self.text {
            let what = format!("the text {text:?}{}", if self.gone { " to go" } else { "" });
            call.within(&what, wait::for_text(&tab, text, !self.gone)).await?;
        }
        if self.network_idle {
            call.within("the network to fall quiet", wait::for_network_idle(&tab, NETWORK_QUIET)).await?;
        }
        Ok(Waited { url: self.url.map(|_| tab.url()), ..Waited::since(began) })
    }
}

/// Wait until the tab has loaded another page than the one on which the last action began
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct WaitForNavigation {}

impl Verb for WaitForNavigation {
    const NAME: &str = "wait-for-navigation";
    const EXAMPLE: &str = "wait-for-navigation --timeout 1m";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Waited;

    async fn run(self, tab: Tab) -> Result<Waited> {
        let began = Instant::now();
        let page = tab.call().within("another page", wait::for_navigation(&tab)).await?;
        Ok(Waited { url: Some(page.url), title: Some(one_line(&page.title, 200)), ..Waited::since(began) })
    }
}

/// Wait for a fixed time; `wait` for a condition is faster and surer
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct WaitMs {
    /// Milliseconds, or a time such as 2s
    time: Time,
}

impl Verb for WaitMs {
    const NAME: &str = "wait-ms";
    const EXAMPLE: &str = "wait-ms 500";
    const CLASS: Class = Class::Read;
    const TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
    type On = Daemon;
    type Output = Waited;

    async fn run(self, daemon: Daemon) -> Result<Waited> {
        let began = Instant::now();
        daemon.call.waiting_for("the time to pass");
        tokio::time::sleep(self.time.get()).await;
        Ok(Waited::since(began))
    }
}
