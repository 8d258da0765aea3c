//! Which of Chrome's profiles are open, and which was used last. BiDi knows only one, and CDP acts on the last.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::bidi::UserContext;
use crate::browser::chrome::profiles::Saved;
use crate::browser::chrome::{Chrome, Commands, Pin, Recipient};
use crate::browser::{Browser, ChromeProfile, Engine, Profile};
use crate::error::{Code, Context, Result};

const LOOK_AGAIN: Duration = Duration::from_millis(25);
const MOST_LOOKS: usize = 600;

/// Chrome's profiles at one moment, by their browser contexts.
pub struct ProfilesInUse {
    last_used: Option<UserContext>,
    /// Those with a tab. A profile's private windows count as one more.
    open: HashSet<UserContext>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BrowserContexts {
    default_browser_context_id: Option<UserContext>,
    /// Those that were created over CDP.
    browser_context_ids: Vec<UserContext>,
}

impl ProfilesInUse {
    async fn ask(cdp: Commands<'_>) -> Result<ProfilesInUse> {
        let contexts = browser_contexts(cdp).await?;
        let pages = cdp.send(Recipient::Browser, "Target.getTargets", json!({"filter": [{"type": "page"}]})).await?;
        let pages = pages["targetInfos"].as_array().into_iter().flatten();
        let open = pages.filter_map(|page| UserContext::deserialize(&page["browserContextId"]).ok());
        let open = open.filter(|context| !contexts.browser_context_ids.contains(context)).collect();
        Ok(ProfilesInUse { last_used: contexts.default_browser_context_id, open })
    }

    pub fn are_several(&self) -> bool {
        self.open.iter().chain(&self.last_used).collect::<HashSet<_>>().len() > 1
    }

    /// The profile that was used last may have none: its last has just closed, or it has only private ones.
    pub fn has_no_window(&self, browser: &Browser) -> bool {
        browser.pin().and_then(|pin| pin.context.as_ref()).is_some_and(|context| !self.open.contains(context))
    }

    pub fn is_last_used(&self, browser: &Browser) -> bool {
        browser.pin().is_some_and(|pin| pin.context == self.last_used)
    }

    /// False also for a profile that has been closed and opened again, which gives it a new browser context.
    pub fn includes(&self, browser: &Browser) -> bool {
        let context = browser.pin().and_then(|pin| pin.context.as_ref());
        self.is_last_used(browser) || context.is_some_and(|context| self.open.contains(context))
    }
}

/// The profile that was used last, and whether Chrome has others.
pub(in crate::browser) async fn pin_last_used(cdp: Commands<'_>, user_data: &Path) -> Result<(Pin, bool)> {
    let (in_use, saved) = (ProfilesInUse::ask(cdp).await?, Saved::read(user_data));
    let has_others = in_use.are_several() || saved.all.len() > 1;
    let directory = match saved.all.first() {
        _ if has_others => read_directory(cdp, in_use.last_used.as_ref()).await?,
        Some(only) => only.directory.clone(),
        None => "Default".to_owned(),
    };
    Ok((Pin { profile: saved.in_directory(&directory), context: in_use.last_used }, has_others))
}

/// Nothing but `chrome://version` tells which directory a browser context has. It is opened out of sight.
async fn read_directory(cdp: Commands<'_>, context: Option<&UserContext>) -> Result<String> {
    let mut hidden = json!({"url": "chrome://version", "hidden": true, "background": true});
    context.into_iter().for_each(|context| hidden["browserContextId"] = json!(context));
    let target = cdp.send(Recipient::Browser, "Target.createTarget", hidden).await?["targetId"].take();
    let read = async {
        let attach = json!({"targetId": target, "flatten": true});
        let session: String = cdp.get(Recipient::Browser, "Target.attachToTarget", attach, "sessionId").await?;
        let evaluate = json!({"expression": "document.getElementById('profile_path')?.textContent"});
        for _ in 0..MOST_LOOKS {
            // It fails, or finds a placeholder, until the page has loaded.
            let shown = cdp.send(Recipient::Session(&session), "Runtime.evaluate", evaluate.clone()).await;
            let shown = shown.unwrap_or_default();
            let path = shown["result"]["value"].as_str().map(Path::new).filter(|path| path.is_absolute());
            if let Some(directory) = path.and_then(Path::file_name) {
                return Ok(directory.to_string_lossy().into_owned());
            }
            tokio::time::sleep(LOOK_AGAIN).await;
        }
        Err(Code::BrowserError
            .because("the browser has several profiles, and does not say which is in use")
            .with_hint("Check that chrome://version opens in it, or pass --launch for a separate browser."))
    };
    let directory = read.await;
    cdp.send(Recipient::Browser, "Target.closeTarget", json!({"targetId": target})).await?;
    directory
}

async fn browser_contexts(cdp: Commands<'_>) -> Result<BrowserContexts> {
    let reply = cdp.send(Recipient::Browser, "Target.getBrowserContexts", json!({})).await?;
    serde_json::from_value(reply).or_code(Code::ProtocolError, "Chrome's browser contexts")
}

impl Profile {
    /// The open profiles in a Chrome's user-data directory, as far as it has saved them.
    pub fn open_chrome_profiles(&self) -> Vec<ChromeProfile> {
        Saved::read(&self.folder).open
    }
}

impl Browser {
    fn as_chrome(&self) -> Option<&Chrome> {
        if let Engine::Chrome(chrome) = &self.engine { Some(chrome) } else { None }
    }

    pub(in crate::browser) fn pin(&self) -> Option<&Pin> {
        self.as_chrome().map(|chrome| &chrome.pin)
    }

    /// The one profile in which this opens tabs, if it is a Chrome. The person may have renamed it since it was found.
    pub fn chrome_profile(&self) -> Option<ChromeProfile> {
        self.pin().map(|pin| Saved::read(&self.profile.folder).in_directory(&pin.profile.directory))
    }

    pub fn has_other_profiles(&self) -> bool {
        self.as_chrome().is_some_and(|chrome| chrome.has_other_profiles.load(Ordering::Relaxed))
    }

    /// Nothing for a browser that has one profile to a process.
    pub async fn profiles_in_use(&self) -> Result<Option<ProfilesInUse>> {
        let Some(chrome) = self.as_chrome() else { return Ok(None) };
        let in_use = ProfilesInUse::ask(self.cdp()).await?;
        chrome.has_other_profiles.fetch_or(in_use.are_several(), Ordering::Relaxed);
        Ok(Some(in_use))
    }

    /// The same connection, pinned to the profile that the person used last.
    pub async fn in_last_used_profile(&self) -> Result<Browser> {
        let chrome = self.as_chrome().ok_or_else(|| Code::Internal.because("only Chrome has several profiles"))?;
        let (pin, _) = pin_last_used(self.cdp(), &self.profile.folder).await?;
        Ok(Browser {
            profile: self.profile.clone(),
            version: self.version.clone(),
            instance: self.instance.clone(),
            client: self.client.clone(),
            engine: Engine::Chrome(Chrome { pin, ..chrome.clone() }),
        })
    }

    /// Fails with `profile_not_active` if the person has used another profile since this one.
    ///
    /// Whatever CDP does to the browser as a whole, such as installing an extension, it does to that other profile.
    pub async fn require_active_profile(&self) -> Result<()> {
        let Some(chrome) = self.as_chrome().filter(|_| self.has_other_profiles()) else {
            return Ok(());
        };
        let last_used = browser_contexts(self.cdp()).await?.default_browser_context_id;
        if last_used == chrome.pin.context { Ok(()) } else { Err(chrome.pin.profile.not_active()) }
    }
}
