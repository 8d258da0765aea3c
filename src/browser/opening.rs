//! Opening blank windows and tabs, under the right identity and without taking the focus.

use std::path::Path;

use super::{Browser, Engine};
use crate::bidi::browsing_context::{Create, CreateType};
use crate::bidi::user_context::{CreateUserContext, DownloadBehavior, RemoveUserContext, SetDownloadBehavior};
use crate::bidi::{ContextId, UserContext};
use crate::error::{Code, Error, Result};

impl Browser {
    /// Whether a new window is private when the one that the person used last is.
    pub fn may_open_private_windows(&self) -> bool {
        matches!(self.engine, Engine::Firefox(_))
    }

    /// Whether a new window takes the focus from another application, also one that is opened in the background.
    pub fn new_windows_take_focus(&self) -> bool {
        matches!(self.engine, Engine::Firefox(_))
    }

    /// Whether the tabs of a user context are in private windows, where the extension cannot see them.
    pub fn hides_user_contexts(&self) -> bool {
        matches!(self.engine, Engine::Chrome(_))
    }

    /// Opens a window in a user context, or else in the person's profile.
    ///
    /// Chrome fails with `profile_not_active` while the person is using another of its profiles.
    pub async fn open_window(&self, user_context: Option<UserContext>) -> Result<ContextId> {
        let _one_at_a_time = match &self.engine {
            Engine::Firefox(firefox) => Some(firefox.opening_window.lock().await),
            _ => None,
        };
        // Unless it is named, Chrome takes whichever profile was used last.
        let pin = self.pin().filter(|_| user_context.is_none());
        let user_context = user_context.or_else(|| pin?.context.clone());
        let create = Create { r#type: CreateType::Window, reference_context: None, user_context, background: true };
        match (self.client.send(&create).await, pin) {
            (Err(error), Some(pin)) if names_no_user_context(&error) => Err(pin.profile.not_active()),
            (Err(error), _) if error.message.ends_with("navigation canceled") => Err(crashed_as_it_opened()),
            (created, _) => Ok(created?.context),
        }
    }

    /// Opens a tab in the same way, in the window of `neighbour` where the browser allows it.
    pub async fn open_tab(&self, neighbour: &ContextId, user_context: Option<UserContext>) -> Result<ContextId> {
        // Chrome ignores the reference, and takes the user context's last window. In the profile, that is the person's.
        if matches!(self.engine, Engine::Chrome(_)) && user_context.is_none() {
            return self.open_window(None).await;
        }
        // The user context is always named, or the tab would inherit its neighbour's.
        let (reference_context, user_context) = (Some(neighbour.clone()), Some(user_context.unwrap_or_default()));
        let create = Create { r#type: CreateType::Tab, reference_context, user_context, background: true };
        Ok(self.client.send(&create).await?.context)
    }

    pub async fn create_user_context(&self, accept_insecure_certs: bool) -> Result<UserContext> {
        Ok(self.client.send(&CreateUserContext { accept_insecure_certs }).await?.user_context)
    }

    pub async fn send_downloads_to(&self, destination_folder: &Path, user_context: &UserContext) -> Result<()> {
        let download_behavior = DownloadBehavior::Allowed { destination_folder };
        self.client.send(&SetDownloadBehavior { download_behavior, user_contexts: [user_context] }).await.map(drop)
    }

    /// One that is gone already is no error.
    pub async fn remove_user_context(&self, user_context: &UserContext) -> Result<()> {
        match self.client.send(&RemoveUserContext { user_context }).await {
            Err(error) if !names_no_user_context(&error) => Err(error),
            _ => Ok(()),
        }
    }
}

pub fn crashed_as_it_opened() -> Error {
    Code::TabCrashed.because("the new tab crashed or was closed as it opened").with_hint("Run the command again.")
}

fn names_no_user_context(error: &Error) -> bool {
    error.details.get("bidi_error").is_some_and(|code| code == "no such user context")
}
