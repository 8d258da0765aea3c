//! Browsers that someone else runs: on a WebDriver server, or behind a bare BiDi socket. One session uses each.

mod webdriver;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value, json};
use url::Url;

use super::chrome::{Commands, Recipient};
use super::{Browser, Engine, Kind, Profile, capabilities, discover, firefox};
use crate::bidi::session::{Capabilities, CapabilitiesRequest, End, New};
use crate::bidi::{Client, Plain};
use crate::error::{Code, Context, Error, Result};
use crate::net;
use crate::util::random_id;

const SOCKET_TIMEOUT: Duration = Duration::from_secs(45);
const MAX_FRAME_BYTES: usize = 256 << 20;

#[derive(
    Debug, Clone, Default, PartialEq, Eq, clap::Args, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
pub struct Grid {
    /// Get a browser from this WebDriver server: Selenium Grid, chromedriver or geckodriver
    #[arg(long, value_name = "URL")]
    pub webdriver: Option<String>,
    /// Use the browser behind this WebDriver BiDi socket, as in ws://host:9222/session
    #[arg(long, value_name = "URL")]
    pub endpoint: Option<String>,
    /// Further WebDriver capabilities to ask for, as a JSON object
    #[arg(long, value_name = "JSON")]
    #[schemars(extend("contentMediaType" = "application/json"))]
    pub capabilities: Option<String>,
}

/// The session on the grid, which is ended on disconnecting if it was opened here.
pub(super) enum Seat {
    WebDriver(webdriver::Session),
    /// A BiDi session that was opened here.
    Opened,
    /// A BiDi session of someone else's.
    Joined,
}

impl Grid {
    pub fn is_named(&self) -> bool {
        self.webdriver.is_some() || self.endpoint.is_some()
    }

    /// Without a `browser`, the server chooses.
    pub async fn open(&self, browser: Option<&str>, headless: bool) -> Result<Browser> {
        let kind = browser.map(|name| clap::ValueEnum::from_str(name, true)).transpose();
        let kind = kind.map_err(|_| Code::InvalidArgument.because("on a grid, --browser is chrome or firefox"))?;
        let wanted = self.wanted(kind, headless)?;
        let (url, client, seat, granted) = match &self.webdriver {
            Some(text) => {
                let url = parse_url(text, "--webdriver", ["http", "https"])?;
                let (session, granted) = webdriver::Session::open(&url, wanted).await?;
                let mut connected = Err(Code::GridUnreachable.because("it named no socket"));
                for socket in session.socket_urls(&granted)? {
                    if connected.is_err() {
                        connected = connect(&socket).await;
                    }
                }
                let client = connected?;
                session.keep_alive(client.clone());
                (url, client, Seat::WebDriver(session), granted)
            }
            None => {
                let url = parse_url(self.endpoint.as_deref().unwrap_or_default(), "--endpoint", ["ws", "wss"])?;
                let client = connect(&url).await?;
                let (seat, granted) = enter_session(&client, &url, wanted).await?;
                (url, client, seat, granted)
            }
        };
        let is_chrome = Commands::on_grid(&client).send(Recipient::Browser, "Browser.getVersion", json!({})).await;
        let found = if is_chrome.is_ok() { Kind::Chrome } else { Kind::Firefox };
        let instance = random_id(10);
        let profile = Profile::new(found, PathBuf::from(format!("{}#{instance}", net::address_of(&url))));
        let refusal = match kind {
            _ if is_a_persons(&granted) => Some(belongs_to_the_person()),
            Some(kind) if kind != found => Some(Code::GridRefused.because(format!("it offers {found}, not {kind}"))),
            _ => None,
        };
        let version = granted.browser_version;
        let browser = Browser { profile, version, instance, client, engine: Engine::Grid(seat) };
        let Some(refusal) = refusal else { return Ok(browser) };
        browser.disconnect().await;
        Err(refusal)
    }

    fn wanted(&self, kind: Option<Kind>, headless: bool) -> Result<Value> {
        let further: Map<String, Value> = serde_json::from_str(self.capabilities.as_deref().unwrap_or("{}"))
            .or_code(Code::InvalidArgument, "--capabilities is not a JSON object")?;
        if further.values().any(|options| options.get("debuggerAddress").is_some()) {
            return Err(belongs_to_the_person());
        }
        let mut wanted = capabilities();
        if let Some(kind) = kind.filter(|_| self.webdriver.is_some()) {
            wanted["browserName"] = kind.to_string().into();
        }
        further.into_iter().for_each(|(name, value)| wanted[name] = value);
        if headless {
            let name =
                match kind.ok_or_else(|| Code::InvalidArgument.because("on a grid, --headless needs --browser"))? {
                    Kind::Chrome => "goog:chromeOptions",
                    Kind::Firefox => "moz:firefoxOptions",
                };
            let mut options = wanted[name].as_object().cloned().unwrap_or_default();
            let given = options.get("args").and_then(Value::as_array).cloned().unwrap_or_default();
            options.insert("args".to_owned(), given.into_iter().chain(["--headless".into()]).collect());
            wanted[name] = options.into();
        }
        Ok(wanted)
    }
}

impl Browser {
    /// Chromedriver's own mapper never delivers what a sandboxed preload script says on its channel.
    pub fn hears_preloaded_sandboxes(&self) -> bool {
        !(self.is_on_grid() && self.kind() == Kind::Chrome)
    }
}

impl Seat {
    pub(super) async fn give_back(&self, client: &Client) {
        match self {
            Seat::WebDriver(session) => session.delete().await,
            Seat::Opened => drop(tokio::time::timeout(super::GOODBYE_TIMEOUT, client.send(&End {})).await),
            Seat::Joined => {}
        }
    }
}

/// The error does not quote the text, which may hold a password.
fn parse_url(text: &str, flag: &str, schemes: [&str; 2]) -> Result<Url> {
    Url::parse(text.trim()).ok().filter(|url| schemes.contains(&url.scheme())).ok_or_else(|| {
        Code::InvalidUrl
            .because(format!("{flag} takes a URL that starts with {}:// or {}://", schemes[0], schemes[1]))
            .with_hint("Write --webdriver http://host:4444, or --endpoint ws://host:9222/session.")
    })
}

async fn connect(url: &Url) -> Result<Client> {
    let is_its_port =
        |profile: &Profile| firefox::endpoint(&profile.folder).is_ok_and(|at| Some(at.port()) == url.port());
    if net::is_loopback(url) && discover().iter().any(is_its_port) {
        return Err(belongs_to_the_person());
    }
    let doing = format!("cannot open the BiDi socket at {}", net::address_of(url));
    let dialled = tokio::time::timeout(SOCKET_TIMEOUT, net::dial(url, None, MAX_FRAME_BYTES)).await;
    Ok(Client::new(dialled.or_code(Code::GridUnreachable, &doing)?.or_code(Code::GridUnreachable, &doing)?, Plain))
}

/// A socket's path is `/session`, where a session has to be opened, or goes on with the id of one that is open.
async fn enter_session(client: &Client, url: &Url, always_match: Value) -> Result<(Seat, Capabilities)> {
    if url.path().trim_end_matches('/').contains("/session/") {
        let unknown = Capabilities { browser_version: String::new(), web_socket_url: None, extensions: Map::new() };
        return Ok((Seat::Joined, unknown));
    }
    let created = client.send(&New { capabilities: CapabilitiesRequest { always_match } }).await;
    Ok((Seat::Opened, created.map_err(|error| Code::GridRefused.because(error.message))?.capabilities))
}

/// A grid's browser has no extension to give the person's rules, so their own must not pass for one.
fn is_a_persons(granted: &Capabilities) -> bool {
    let named = |name: &str| granted.extensions.get(name);
    let folder = named("moz:profile").or_else(|| named("chrome")?.get("userDataDir")).and_then(Value::as_str);
    let folder = folder.and_then(|folder| dunce::canonicalize(Path::new(folder)).ok());
    discover().iter().any(|profile| Some(&profile.folder) == folder.as_ref())
}

fn belongs_to_the_person() -> Error {
    Code::GridRefused
        .because("a browser that a person uses cannot stand in for a grid's")
        .with_hint("Start the session with --browser or --profile instead, so that their rules apply.")
}
