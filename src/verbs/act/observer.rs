//! `--observe`: what changed between the moment before an action and the moment when the page has come to rest.

use super::Acted;
use crate::error::Result;
use crate::page::act::{Followed, LONGEST_SETTLING, Settled, Settling};
use crate::page::see::Observation;
use crate::page::see::baseline::{self, Changes};
use crate::session::InputTab;

/// Does nothing for an action without `--observe`.
pub struct Observer {
    tab: InputTab,
    /// Absent while a dialog keeps the page from being read. The view from before that dialog then stands.
    before: Option<Observation>,
    settling: Option<Settling>,
}

impl Observer {
    /// Call just before the action.
    pub async fn begin(tab: &InputTab, observe: bool) -> Observer {
        let mut observer = Observer { tab: tab.clone(), before: None, settling: None };
        if observe {
            observer.before = baseline::take_unshown(tab).await.ok();
            // Reading the page is not the action's time.
            tab.call().start_clock();
            observer.settling = Some(Settling::begin(tab).await);
        }
        observer
    }

    /// For an action that replaces the page, which is then not worth reading first.
    pub async fn begin_leaving(tab: &InputTab, observe: bool) -> Observer {
        let settling = if observe { Some(Settling::begin(tab).await) } else { None };
        Observer { tab: tab.clone(), before: None, settling }
    }

    pub async fn conclude(self, acted: Acted, followed: Followed) -> Acted {
        self.before.into_iter().for_each(|before| baseline::start_from(&self.tab, before));
        let observation = match self.settling {
            Some(_) if followed.loading => Some("not observed: the next page has not come yet".to_owned()),
            Some(settling) if followed.dialog.is_none() && !followed.tab_closed => {
                // The action has happened, whether or not the page can be read now.
                let looked = look(&self.tab, settling.finish().await, &followed).await;
                Some(looked.unwrap_or_else(|error| format!("not observed: {error}")))
            }
            _ => None,
        };
        acted.followed_by(followed, observation)
    }
}

async fn look(tab: &InputTab, Settled { requests, is_busy }: Settled, followed: &Followed) -> Result<String> {
    let Changes { mut text, is_only_focus } = baseline::changes(tab).await?;
    if is_busy {
        let bound = humantime::format_duration(LONGEST_SETTLING);
        text += &format!("\nThe page was still at work after {bound}; `wait` for what you expect.");
    } else if is_only_focus && requests > 0 {
        text += &format!("\nThe page sent {requests} request{}.", if requests == 1 { "" } else { "s" });
    } else if is_only_focus
        && followed.to_string().is_empty()
        && !tab.meanwhile().has_news()
        && !tab.browser_ui().has_news()
    {
        text += "\nNothing followed: no request, no message, and no change but where the focus is.";
    }
    Ok(text)
}
