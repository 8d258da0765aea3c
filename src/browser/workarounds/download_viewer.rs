//! Firefox shows a PDF that it has saved in a new tab, and opens that tab in the window that the person used last.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::time::{sleep, timeout};
use url::Url;

use crate::bidi::browsing_context::{Close, GetTree, Info};
use crate::bidi::{Client, ContextId, Event};
use crate::browser::{Browser, Kind};

/// How long after a download its viewer may open, and how long that may take to get its address.
const OPENS_WITHIN: Duration = Duration::from_secs(3);
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);

impl Browser {
    /// Call it as the download ends. Only a tab that opens afterwards is closed: an older one is the person's.
    pub fn close_viewer_of(&self, saved: PathBuf) {
        if self.kind() != Kind::Firefox {
            return;
        }
        let client = self.client.clone();
        let listening = self.client.listen(move |event, _| match &**event {
            Event::ContextCreated(tab) if tab.parent.is_none() => {
                tokio::spawn(timeout(
                    OPENS_WITHIN,
                    close_if_viewer(client.clone(), tab.context.clone(), saved.clone()),
                ));
            }
            _ => {}
        });
        tokio::spawn(async move {
            sleep(OPENS_WITHIN).await;
            drop(listening);
        });
    }

    /// Call it once the file has been taken away, since no viewer opens after that.
    pub async fn await_viewer_closed(&self, opener: &ContextId, saved: &Path) {
        let may_be_viewer = |tab: &Info| {
            tab.original_opener.as_ref() == Some(opener) && (tab.url == "about:blank" || shows(tab, saved))
        };
        let closed = async {
            while self.kind() == Kind::Firefox && tabs_of(&self.client, None).await.iter().any(may_be_viewer) {
                sleep(BETWEEN_LOOKS).await;
            }
        };
        let _ = timeout(OPENS_WITHIN, closed).await;
    }
}

async fn close_if_viewer(client: Client, context: ContextId, saved: PathBuf) {
    while let Some(tab) = tabs_of(&client, Some(context.clone())).await.pop() {
        if shows(&tab, &saved) {
            return client.send_and_forget(&Close { context });
        }
        if tab.url != "about:blank" {
            return;
        }
        sleep(BETWEEN_LOOKS).await;
    }
}

async fn tabs_of(client: &Client, root: Option<ContextId>) -> Vec<Info> {
    client.send(&GetTree::tabs(root)).await.map(|tree| tree.contexts).unwrap_or_default()
}

fn shows(tab: &Info, file: &Path) -> bool {
    Url::parse(&tab.url).is_ok_and(|url| url.scheme() == "file" && url.to_file_path().is_ok_and(|path| path == file))
}
