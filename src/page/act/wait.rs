//! Waiting for something to be so. It is looked at again whenever the tab or a page reports a change.

use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};
use ts_rs::TS;

use super::aftermath::shown_url;
use crate::bidi::{ContextId, Event};
use crate::error::{Code, Result};
use crate::page::script::{self, Identity, ReadingFunction, function};
use crate::page::target::{Target, resolve};
use crate::page::{Handle, Node};
use crate::session::{Tab, TabEvent, policy};
use crate::util::{Locked, unix_ms};

/// Some changes raise no event, such as a script setting a property or a style rule.
const UNANNOUNCED_CHANGE: Duration = Duration::from_millis(500);
/// A page that never stops changing is looked at no more often than this.
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);
/// A request that has run this long is a stream or a long poll, which would keep the network from ever being quiet.
const STANDING_REQUEST: Duration = Duration::from_secs(15);
/// A frame that is this slow to answer is left out of one look.
const FRAME_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    clap::ValueEnum,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    Visible,
    /// Not visible, or not there
    Hidden,
    Attached,
    Detached,
    Enabled,
    Disabled,
    Checked,
    Unchecked,
    Focused,
}

#[derive(Deserialize, TS)]
pub(super) struct ElementStates {
    pub target: String,
    /// True, false or "mixed"; null for what cannot be checked.
    #[ts(type = "boolean | 'mixed' | null")]
    pub checked: Value,
    pub radio: bool,
    visible: bool,
    enabled: bool,
    focused: bool,
}

#[derive(Serialize, TS)]
struct ReadStates<'a> {
    handle: &'a Handle,
}
function!(ReadStates<'_>, reads "elementStates" => ElementStates);

impl ElementStates {
    pub async fn of(tab: &Tab, node: &Node) -> Result<ElementStates> {
        script::read(tab, &node.frame, &ReadStates { handle: &node.handle }).await
    }

    fn is(&self, state: State) -> bool {
        match state {
            State::Visible => self.visible,
            State::Hidden => !self.visible,
            State::Attached => true,
            State::Detached => false,
            State::Enabled => self.enabled,
            State::Disabled => !self.enabled,
            State::Checked => self.checked == true,
            State::Unchecked => self.checked == false,
            State::Focused => self.focused,
        }
    }
}

pub async fn for_state(tab: &Tab, target: &Target, state: State) -> Result<()> {
    until(tab, || is_in_state(tab, target, state)).await
}

pub async fn is_in_state(tab: &Tab, target: &Target, state: State) -> Result<bool> {
    let absence_will_do = matches!(state, State::Hidden | State::Detached);
    match async { ElementStates::of(tab, &resolve(tab, target).await?).await }.await {
        Ok(states) => Ok(states.is(state)),
        Err(error) if error.code == Code::StaleRef && target.is_ref() && !absence_will_do => Err(error),
        Err(error) if error.code == Code::StaleRef => Ok(absence_will_do && target.is_ref()),
        Err(error) if error.code == Code::TargetNotFound => Ok(absence_will_do),
        // Of several rows or spinners, some are still there.
        Err(error) if error.code == Code::TargetAmbiguous && (absence_will_do || state == State::Attached) => {
            Ok(!absence_will_do)
        }
        Err(error) => Err(error),
    }
}

#[derive(Serialize, TS)]
struct ShowsText<'a> {
    text: &'a str,
}
function!(ShowsText<'_>, reads "showsText" => bool);

/// Waits until some frame shows the text or, without `shown`, none does.
pub async fn for_text(tab: &Tab, text: &str, shown: bool) -> Result<()> {
    until(tab, || shows_text(tab, text, shown)).await
}

pub async fn shows_text(tab: &Tab, text: &str, shown: bool) -> Result<bool> {
    let answers = ask_frames(tab, &ShowsText { text }).await?;
    Ok(if shown { answers.contains(&Some(true)) } else { answers.iter().all(|answer| *answer == Some(false)) })
}

/// `pattern` is a part of the URL or, with a `*` for any characters, the whole of it.
pub async fn for_url(tab: &Tab, pattern: &str) -> Result<()> {
    let mut events = tab.events();
    while !url_matches(pattern, &tab.url()) {
        events.recv().await.ok_or_else(|| Code::TabClosed.because("the tab was closed"))?;
    }
    Ok(())
}

pub fn url_matches(pattern: &str, url: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return url.contains(pattern) };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = url.strip_prefix(start).and_then(|url| url.strip_suffix(end));
    between
        .and_then(|between| middle.split('*').try_fold(between, |left, part| Some(left.split_once(part)?.1)))
        .is_some()
}

/// Waits until no request is in flight, and none has started or ended for this long.
pub async fn for_network_idle(tab: &Tab, quiet: Duration) -> Result<()> {
    let mut events = tab.events();
    loop {
        let traffic = async {
            while let Some(event) = events.recv().await {
                if let TabEvent::Bidi(event) = event
                    && matches!(
                        &*event,
                        Event::BeforeRequestSent(_) | Event::ResponseCompleted(_) | Event::FetchError(_)
                    )
                {
                    return Ok(());
                }
            }
            Err(Code::TabClosed.because("the tab was closed"))
        };
        match timeout(quiet, traffic).await {
            Ok(traffic) => traffic?,
            Err(_) if requests_in_flight(tab, STANDING_REQUEST) => {}
            Err(_) => return Ok(()),
        }
    }
}

/// A borrowed tab's requests are not recorded, so there only their starts and ends count.
fn requests_in_flight(tab: &Tab, younger_than: Duration) -> bool {
    let since = unix_ms() - younger_than.as_millis() as u64;
    let requests = tab.recorder().requests(0).map(|recorded| recorded.entries).unwrap_or_default();
    requests.iter().any(|request| request.entry.duration_ms.is_none() && request.entry.time_ms > since)
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct Arrival {
    age_ms: f64,
    loaded: bool,
    #[serde(flatten)]
    identity: Identity,
}

#[derive(Serialize, TS)]
struct ReadArrival;
function!(ReadArrival, reads "arrival" => Arrival);

/// Waits until the tab has loaded another page than the one on which its last action began.
pub async fn for_navigation(tab: &Tab) -> Result<Identity> {
    let departure = &tab.state().input.last_action_start;
    let (url, began) = departure.locked().clone().unwrap_or_else(|| (tab.url(), Instant::now()));
    let look = || script::read(tab, tab.context(), &ReadArrival);
    until(tab, || async {
        let elapsed_ms = began.elapsed().as_secs_f64() * 1000.0;
        let Arrival { age_ms, loaded, identity } = look().await?;
        // Firefox may pass through a blank document on its way to the next page.
        let passing = identity.url == "about:blank" && tab.url() != identity.url;
        Ok(loaded && !passing && (age_ms < elapsed_ms || identity.url != url))
    })
    .await?;
    departure.locked().take();
    let Identity { url, title } = look().await?.identity;
    tab.permit_reading(tab.context()).await?;
    Ok(Identity { url: shown_url(&url), title })
}

/// Waits for the load event of the page that the tab has now.
pub async fn for_load(tab: &Tab) -> Result<()> {
    until(tab, || async { Ok(script::read(tab, tab.context(), &ReadArrival).await?.loaded) }).await
}

/// Has the page send one message when it next changes.
#[derive(Serialize, TS)]
pub(super) struct ReportNextChange;
function!(ReportNextChange, reads "reportNextChange" => ());

/// Waits until the check holds, which is made again whenever the tab may have changed.
pub async fn until<F: Future<Output = Result<bool>>>(tab: &Tab, mut holds: impl FnMut() -> F) -> Result<()> {
    let mut events = tab.events();
    let mut watching = false;
    loop {
        match holds().await {
            Ok(true) => return Ok(()),
            Err(error) if error.code != Code::FrameGone => return Err(error),
            _ => {}
        }
        // A change just before the watch began would be missed, so the first watch is followed by a look.
        if std::mem::replace(&mut watching, true) {
            let _ = timeout(UNANNOUNCED_CHANGE, events.recv()).await;
            sleep(BETWEEN_LOOKS).await;
        }
        while events.try_recv().is_ok() {}
        ask_frames(tab, &ReportNextChange).await?;
    }
}

/// Each frame's answer, or nothing from one that is busy, being replaced or not to be read.
pub(super) async fn ask_frames<F: ReadingFunction>(tab: &Tab, function: &F) -> Result<Vec<Option<F::Reply>>> {
    let frames: Vec<ContextId> = tab.frames().into_iter().map(|(frame, _)| frame).collect();
    let answers = join_all(frames.iter().map(|frame| timeout(FRAME_TIMEOUT, script::read(tab, frame, function)))).await;
    let sorted = answers.into_iter().map(|answer| match answer {
        Ok(Err(error)) if policy::is_refusal(&error) => Ok(None),
        Ok(Err(error)) if !matches!(error.code, Code::FrameGone | Code::BrowserError) => Err(error),
        answer => Ok(answer.ok().and_then(Result::ok)),
    });
    sorted.collect()
}

#[cfg(test)]
mod tests {
    use super::url_matches;

    #[test]
    fn a_pattern_is_a_part_of_the_url_or_with_stars_all_of_it() {
        let url = "https://shop.example/orders/17?paid";
        for pattern in ["/orders/", "*", "https://*/orders/*", "*paid", "**/17?*", url] {
            assert!(url_matches(pattern, url), "{pattern}");
        }
        for pattern in ["/Orders/", "*/orders", "orders*", "*17*orders*", "https://shop.example/orders/17?paid*paid"] {
            assert!(!url_matches(pattern, url), "{pattern}");
        }
    }
}
