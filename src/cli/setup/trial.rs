//! The last step of `setup`: a real session clicks a button, and the page's server has to hear of it.

use std::convert::Infallible;

use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request as HttpRequest, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::Conversation;
use crate::browser::Profile;
use crate::caller::Progress;
use crate::daemon::Dialer;
use crate::error::{Code, Context, Result};
use crate::verbs::sessions::NewSession;
use crate::verbs::status::{Running, Status};
use crate::verbs::{self, Outcome, Request};

const PAGE: &str = "<title>tabvalet</title><form method=post><button>Try</button></form>";
const ANSWER: &str = "<title>tabvalet</title>It works.";

pub async fn run(
    dialer: &Dialer,
    profile: &Profile,
    chrome_profile: Option<&str>,
    talk: &mut Conversation,
) -> Result<()> {
    let url = serve().await?;
    let folder = profile.folder.to_string_lossy();
    let mut start = vec!["session", "start", "--profile", &folder, "--name", "tabvalet setup"];
    start.extend(chrome_profile.into_iter().flat_map(|name| ["--chrome-profile", name]));
    let NewSession { session_id: id, browser_version, .. } = send(dialer, &start, talk).await?.output()?;
    let steps = ["batch", &format!("navigate {url}"), "click text=Try", "wait --text 'It works'", "-s", &id];
    let tried = send(dialer, &steps, talk).await;
    let status = dialer.ask(Status {}).await.output::<Running>();
    tried.and(send(dialer, &["session", "stop", &id], talk).await)?;
    talk.say(format!(
        "{} {browser_version} opened a page in an Agent Window, and a click reached it.",
        profile.product
    ));
    let own = status?.connected.browsers.into_iter().find(|browser| browser.id == profile.id());
    match own.and_then(|browser| browser.extension_trouble) {
        Some(steps) => Err(Code::CannotAsk.because("the browser has not taken the extension").with_hint(steps)),
        None => Ok(()),
    }
}

async fn send(dialer: &Dialer, words: &[&str], talk: &mut Conversation) -> Result<Outcome> {
    let words = Vec::from_iter(words.iter().map(|&word| word.to_owned()));
    let matches = verbs::command(Some(&words)).try_get_matches_from(&words).map_err(|error| verbs::refusal(&error))?;
    let mut relay = |progress| {
        if let Progress::Notice(notice) = progress {
            talk.say(notice);
        }
    };
    let outcome = dialer.run_to_end(&Request::from_matches(&matches)?, &mut relay, &CancellationToken::new()).await;
    outcome.output::<serde::de::IgnoredAny>().map(|_| outcome)
}

/// Returns the page's address.
async fn serve() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await.or_code(Code::Internal, "cannot serve a page")?;
    let address = listener.local_addr().or_code(Code::Internal, "cannot serve a page")?;
    let answer = |request: HttpRequest<_>| async move {
        let mut page = Response::new(if request.method() == Method::POST { ANSWER } else { PAGE }.to_owned());
        page.headers_mut().insert(CONTENT_TYPE, hyper::header::HeaderValue::from_static("text/html"));
        Ok::<_, Infallible>(page)
    };
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(answer)));
        }
    });
    Ok(format!("http://{address}/"))
}
