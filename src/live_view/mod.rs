//! The live view: a web page that shows sessions at work. The page asks for each picture, so with no viewer nothing
//! runs, and a slow viewer only asks less often.

mod http;
mod links;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::{OnceCell, Semaphore};
use url::Url;

pub use http::{Address, is_asked_for, serve};
pub use links::Audience;

use crate::error::{Code, Context, Result};
use crate::session::lifecycle::State;
use crate::session::{Sessions, Viewer};
use crate::verbs::watch::{Poll, Press, WatchLink, Watched};
use crate::verbs::{Outcome, Request};
use links::Links;

const MOST_CONNECTIONS: usize = 32;

/// Runs a command on the machine that has its session.
pub trait Router: Send + Sync {
    fn run(&self, request: Request) -> BoxFuture<'_, Outcome>;
}

pub struct LiveView {
    sessions: Arc<Sessions>,
    links: Links,
    /// Nothing listens until the first link is made.
    loopback: OnceCell<Arc<Address>>,
}

impl LiveView {
    pub fn new(sessions: Arc<Sessions>) -> Arc<LiveView> {
        Arc::new(LiveView { sessions, links: Links::default(), loopback: OnceCell::new() })
    }

    pub fn link(&self, address: &Address, audience: Audience, lifetime: Duration) -> WatchLink {
        self.links.issue(&address.page, audience, lifetime)
    }

    pub async fn on_loopback(self: &Arc<Self>, router: Arc<dyn Router>) -> Result<Arc<Address>> {
        let listen = async || {
            let cannot = "cannot listen for the live view";
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.or_code(Code::Internal, cannot)?;
            let listen = listener.local_addr().or_code(Code::Internal, cannot)?;
            let base = Url::parse(&format!("http://{listen}")).or_code(Code::Internal, cannot)?;
            let address = Arc::new(Address::new(&base, listen));
            tokio::spawn(self.clone().accept(listener, address.clone(), router));
            Ok(address)
        };
        self.loopback.get_or_try_init(listen).await.cloned()
    }

    async fn accept(self: Arc<Self>, listener: TcpListener, address: Arc<Address>, router: Arc<dyn Router>) {
        let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        while let Ok(place) = room.clone().acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            };
            let (view, address, router) = (self.clone(), address.clone(), router.clone());
            tokio::spawn(async move {
                serve(&view, stream, &address, router).await;
                drop(place);
            });
        }
    }

    /// The reply's shape is `Overview` in `page.js`.
    async fn poll(&self, audience: Audience, poll: Poll, router: &dyn Router) -> Value {
        let Audience::Session(id) = audience else { return self.poll_as_person(poll).await };
        match router.run(Request::new(poll).in_session(Some(&id))).await.output::<Watched>() {
            Ok(session) => json!({"sessions": [session]}),
            Err(error) if matches!(error.code, Code::SessionEnded | Code::UnknownSession | Code::StoppedByPerson) => {
                json!({"ended": "The session has ended."})
            }
            Err(error) => json!({"trouble": error.message}),
        }
    }

    async fn poll_as_person(&self, poll: Poll) -> Value {
        if let Some(Press::StopAll) = poll.press {
            self.sessions.stop_all().await;
        }
        let active = self.sessions.list().into_iter().filter(|(_, state)| *state == State::Active);
        let active = Vec::from_iter(active.map(|(session, _)| session));
        let pressed = join_all(Vec::from_iter(active.iter().map(|it| poll.carry_out(it, Viewer::Person)))).await;
        let sessions = join_all(Vec::from_iter(active.iter().map(|it| poll.watch(it, Viewer::Person)))).await;
        json!({
            "sessions": sessions,
            "is_person": true,
            "stopped": self.sessions.hosts().iter().any(|host| host.settings().stopped),
            "trouble": pressed.into_iter().find_map(Result::err).map(|error| error.message),
        })
    }
}
