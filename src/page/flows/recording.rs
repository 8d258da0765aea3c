//! Records the interactions in a tab, across its navigations and frames.

use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::bidi::{ContextId, Event};
use crate::page::script::{self, ReadingFunction, function};
use crate::page::see::survey::{self, Pass};
use crate::page::target::Locator;
use crate::session::{Tab, TabEvent, TabEvents, TabId};
use crate::util::unix_ms;

/// A frame that is busy, or held up by a dialog, must not hold up the recording.
const FRAME_TIMEOUT: Duration = Duration::from_secs(5);

/// Something that was done in a tab, or that followed from it.
#[derive(Debug, Deserialize)]
#[serde(tag = "does", rename_all = "snake_case")]
pub enum Interaction {
    Click {
        subject: Subject,
        button: String,
        modifiers: Vec<String>,
        at: Option<String>,
    },
    /// The last two clicks were a double click.
    Double,
    Hover {
        subject: Subject,
    },
    Drag {
        subject: Subject,
        from: String,
        onto: Subject,
        to: String,
    },
    Check {
        subject: Subject,
        checked: bool,
    },
    /// Without a value if it is a secret.
    Fill {
        subject: Subject,
        value: Option<String>,
    },
    Select {
        subject: Subject,
        values: Option<Vec<String>>,
    },
    Upload {
        subject: Subject,
        files: Vec<String>,
    },
    Press {
        subject: Option<Subject>,
        key: String,
    },
    Traverse {
        back: bool,
    },
    /// The page itself is going elsewhere.
    Leave,
    Unrecordable {
        what: String,
    },
    #[serde(skip)]
    NavigationStart {
        url: String,
    },
    #[serde(skip)]
    NavigationCommit {
        url: String,
    },
    #[serde(skip)]
    Answer {
        accepted: bool,
        text: Option<String>,
        question: String,
    },
    #[serde(skip)]
    Open(TabId),
    #[serde(skip)]
    Download,
}

/// Messages of several frames and the browser's events overtake one another, so only this gives their order.
#[derive(Debug, Deserialize)]
pub struct Timed {
    /// In Unix milliseconds.
    pub when: u64,
    #[serde(flatten)]
    pub interaction: Interaction,
}

/// An element, as it was when something was done to it.
#[derive(Debug, Deserialize)]
pub struct Subject {
    /// The same for as long as the element lives.
    pub key: String,
    pub name: String,
    /// Best first, and never empty.
    targets: Vec<Candidate>,
    pub unique: bool,
}

#[derive(Debug, Deserialize)]
struct Candidate {
    target: String,
    locator: Option<Locator>,
}

impl Subject {
    pub fn target(&self) -> &str {
        self.targets.first().map_or("", |best| &best.target)
    }
}

impl Interaction {
    pub fn subject(&mut self) -> Option<&mut Subject> {
        match self {
            Interaction::Click { subject, .. }
            | Interaction::Hover { subject }
            | Interaction::Drag { subject, .. }
            | Interaction::Check { subject, .. }
            | Interaction::Fill { subject, .. }
            | Interaction::Select { subject, .. }
            | Interaction::Upload { subject, .. } => Some(subject),
            Interaction::Press { subject, .. } => subject.as_mut(),
            _ => None,
        }
    }
}

#[derive(Serialize, TS)]
struct StartRecording;
function!(StartRecording, reads "startRecording" => ());

#[derive(Serialize, TS)]
struct StopRecording;
function!(StopRecording, reads "stopRecording" => ());

#[derive(Serialize, TS)]
struct DiscoverClosedRoots;
function!(DiscoverClosedRoots, reads "discoverClosedRoots" => Pass<()>);

/// Whether the locator also matches something in this document.
#[derive(Serialize, TS)]
struct HasRival<'a>(&'a Locator);
function!(HasRival<'_>, reads "hasRival" => bool);

/// A tab whose documents report what is done in them.
pub struct Listener {
    pub tab: Tab,
    events: TabEvents,
    /// The text of the dialog that is open.
    question: String,
    stopped: CancellationToken,
}

impl Listener {
    pub async fn start(tab: Tab) -> Listener {
        let listener =
            Listener { events: tab.events(), tab, question: String::new(), stopped: CancellationToken::new() };
        listener.tab.control().set_recorded(true);
        listener.call_all_frames(&StartRecording).await;
        discover_closed_roots(&listener.tab).await;
        listener
    }

    /// The next event, until the tab is no longer held. Waiting for it may be given up without loss.
    pub async fn next_event(&mut self) -> Option<TabEvent> {
        self.events.recv().await
    }

    /// Ends the recording in the tab, and gives the interactions that were still on their way.
    pub async fn stop(&mut self) -> Vec<Timed> {
        self.stopped.cancel();
        self.tab.control().set_recorded(false);
        let (mut pending_frames, mut interactions) = (self.call_all_frames(&StopRecording).await, Vec::new());
        let deadline = Instant::now() + FRAME_TIMEOUT;
        while pending_frames > 0 || !self.events.is_empty() {
            let Ok(Some(event)) = timeout_at(deadline, self.events.recv()).await else { break };
            match event {
                TabEvent::Message { message, .. } if message.kind == "recorded" => {
                    pending_frames = pending_frames.saturating_sub(1)
                }
                event => interactions.extend(self.interactions_of(event).await),
            }
        }
        interactions
    }

    /// Nothing is recorded while the person has been asked for help, nor from a site that the session may not read.
    pub async fn interactions_of(&mut self, event: TabEvent) -> Vec<Timed> {
        let now = |interaction| Timed { when: unix_ms(), interaction };
        let interactions = match event {
            TabEvent::Popup(id) => vec![now(Interaction::Open(id))],
            TabEvent::Bidi(event) => Vec::from_iter(self.follow(&event).map(now)),
            TabEvent::Message { frame, message } if message.kind == "interactions" => {
                let mut interactions = Vec::<Timed>::deserialize(&message.data).unwrap_or_default();
                for Timed { interaction, .. } in &mut interactions {
                    if let Some(subject) = interaction.subject() {
                        self.drop_ambiguous_targets(subject, &frame).await;
                    }
                }
                interactions
            }
            TabEvent::Message { .. } => Vec::new(),
        };
        let is_readable = self.tab.permit_reading(self.tab.context()).await.is_ok();
        if is_readable && !self.tab.control().is_handed_over() { interactions } else { Vec::new() }
    }

    fn follow(&mut self, event: &Event) -> Option<Interaction> {
        let is_top = event.context() == Some(self.tab.context());
        match event {
            Event::ContextCreated(info) => self.arm(&info.context, false),
            Event::NavigationCommitted(info) | Event::DomContentLoaded(info) => self.arm(&info.context, false),
            Event::Load(info) => self.arm(&info.context, is_top),
            Event::UserPromptOpened(prompt) => self.question.clone_from(&prompt.message),
            _ => {}
        }
        match event {
            Event::NavigationStarted(info) if is_top => Some(Interaction::NavigationStart { url: info.url.clone() }),
            Event::NavigationCommitted(info) if is_top => Some(Interaction::NavigationCommit { url: info.url.clone() }),
            Event::DownloadWillBegin(_) => Some(Interaction::Download),
            Event::UserPromptClosed(closed) => {
                let question = std::mem::take(&mut self.question);
                Some(Interaction::Answer { accepted: closed.accepted, text: closed.user_text.clone(), question })
            }
            _ => None,
        }
    }

    fn arm(&self, frame: &ContextId, is_whole: bool) {
        let (tab, frame) = (self.tab.clone(), frame.clone());
        tokio::spawn(self.stopped.clone().run_until_cancelled_owned(async move {
            ask(&tab, &frame, &StartRecording).await;
            if is_whole {
                discover_closed_roots(&tab).await;
            }
        }));
    }

    /// A locator searches every frame, but each document has checked only that it is unique there.
    async fn drop_ambiguous_targets(&self, subject: &mut Subject, own_frame: &ContextId) {
        let others = Vec::from_iter(self.tab.frames().into_iter().map(|(frame, _)| frame).filter(|f| f != own_frame));
        for (index, Candidate { locator, .. }) in subject.targets.iter().enumerate() {
            let rival = locator.as_ref().map(HasRival);
            let asked = rival.iter().flat_map(|rival| others.iter().map(move |frame| ask(&self.tab, frame, rival)));
            let answers = Vec::from_iter(asked);
            if !join_all(answers).await.contains(&Some(true)) {
                subject.targets.drain(..index);
                return;
            }
        }
        subject.unique = false;
    }

    /// Returns how many answered.
    async fn call_all_frames(&self, function: &impl ReadingFunction) -> usize {
        let frames = self.tab.frames();
        let asked = Vec::from_iter(frames.iter().map(|(frame, _)| ask(&self.tab, frame, function)));
        join_all(asked).await.into_iter().flatten().count()
    }
}

async fn discover_closed_roots(tab: &Tab) {
    let _ = timeout(FRAME_TIMEOUT, survey::whole_page(tab, &DiscoverClosedRoots)).await;
}

async fn ask<F: ReadingFunction>(tab: &Tab, frame: &ContextId, function: &F) -> Option<F::Reply> {
    timeout(FRAME_TIMEOUT, script::read(tab, frame, function)).await.ok()?.ok()
}
