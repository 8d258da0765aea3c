//! Taking a tab to another page.

use url::Url;

use crate::bidi::browsing_context::{Navigate, Readiness};
use crate::error::{Code, Result};
use crate::session::{InputTab, policy};

/// Returns the URL that the tab has reached.
pub async fn navigate(tab: &InputTab, url: &Url) -> Result<String> {
    policy::permit_destination(tab.turn(), url).await?;
    let navigate = Navigate { context: tab.context().clone(), url: url.to_string(), wait: Readiness::Complete };
    tab.effect().dispatching();
    match tab.call().within("the page to load", tab.act(&navigate)).await {
        Ok(navigated) => {
            tab.effect().committed();
            Ok(navigated.url)
        }
        Err(error) if error.code == Code::BrowserError => Err(Code::NavigationFailed.because(error.message)),
        Err(error) => Err(error),
    }
}
