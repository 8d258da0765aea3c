//! `navigate`, `navigate-back`, `navigate-forward` and `reload`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::act::{Acted, Checks};
use super::arguments::Address;
use super::{Class, Row, Verb, row};
use crate::argument::needs;
use crate::bidi::browsing_context::Readiness;
use crate::error::{Code, Result};
use crate::page::navigation::{self, Move};
use crate::session::browser_ui::Credentials;
use crate::session::{EffectState, InputTab};

pub static VERBS: &[Row] = &[
    row::<Navigate>().open_to_servers().default_tool(),
    row::<Back>().open_to_servers(),
    row::<Forward>().open_to_servers(),
    row::<Reload>().open_to_servers(),
];

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Until {
    /// The page and its images, styles and frames
    #[default]
    Load,
    /// The page's own document
    Domcontentloaded,
}

impl From<Until> for Readiness {
    fn from(until: Until) -> Readiness {
        match until {
            Until::Load => Readiness::Complete,
            Until::Domcontentloaded => Readiness::Interactive,
        }
    }
}

/// Open a URL in the tab
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Navigate {
    /// A web address; a bare example.com will do
    url: Address,
    /// What to wait for
    #[arg(long, value_enum, default_value_t, value_name = "EVENT")]
    #[serde(default)]
    wait_until: Until,
    /// The user name for an HTTP sign-in (Basic or Digest); it goes only to the URL's origin, and only if asked for
    #[arg(long, value_name = "NAME")]
    #[schemars(skip)]
    user: Option<String>,
    /// Its password; in a flow, give a `secret`
    #[arg(long, allow_hyphen_values = true)]
    #[schemars(skip)]
    password: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Verb for Navigate {
    const NAME: &str = "navigate";
    const EXAMPLE: &str = "navigate example.com";
    const CLASS: Class = Class::Navigate;
    type On = InputTab;
    type Output = Acted;

    fn check(&self) -> Result<()> {
        let (user, password) = (("--user", self.user.is_some()), ("--password", self.password.is_some()));
        needs(user, &[password]).and(needs(password, &[user]))
    }

    async fn run(self, tab: InputTab) -> Result<Acted> {
        let url = self.url.parse()?;
        let credentials = self.user.zip(self.password).map(|(user, password)| Credentials { user, password });
        let offer = |tab: &InputTab| credentials.clone().map(|own| tab.offer_credentials(url.as_str(), own));
        let _offered = offer(&tab);
        let way = || Move::To(url.clone(), self.wait_until.into());
        match go(&tab, way(), &self.checks).await {
            Err(refusal) if refusal.code == Code::SignInWithheld && tab.effect().state() == EffectState::None => {
                let id = tab.turn().create_tab(true, true).await?;
                let tab = tab.turn().on(id).input_tab().await?;
                let _offered = offer(&tab);
                let arrived = go(&tab, way(), &Checks::default()).await?;
                let told = format!(
                    "the person chose to go without their sign-in, so the current tab is {id}, a signed-out one"
                );
                Ok(arrived.saying(told).with("tab_id", id).with("signed_out", true))
            }
            went => went,
        }
    }
}

/// Go one page back in the tab's history
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Back {
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Verb for Back {
    const NAME: &str = "navigate-back";
    const EXAMPLE: &str = "navigate-back";
    const CLASS: Class = Class::Navigate;
    type On = InputTab;
    type Output = Acted;

    async fn run(self, tab: InputTab) -> Result<Acted> {
        go(&tab, Move::Back, &self.checks).await
    }
}

/// Go one page forward in the tab's history
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Forward {
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Verb for Forward {
    const NAME: &str = "navigate-forward";
    const EXAMPLE: &str = "navigate-forward";
    const CLASS: Class = Class::Navigate;
    type On = InputTab;
    type Output = Acted;

    async fn run(self, tab: InputTab) -> Result<Acted> {
        go(&tab, Move::Forward, &self.checks).await
    }
}

/// Load the tab's page again
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Reload {
    /// What to wait for
    #[arg(long, value_enum, default_value_t, value_name = "EVENT")]
    #[serde(default)]
    wait_until: Until,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Verb for Reload {
    const NAME: &str = "reload";
    const EXAMPLE: &str = "reload";
    const CLASS: Class = Class::Navigate;
    type On = InputTab;
    type Output = Acted;

    async fn run(self, tab: InputTab) -> Result<Acted> {
        go(&tab, Move::Reload(self.wait_until.into()), &self.checks).await
    }
}

async fn go(tab: &InputTab, way: Move, checks: &Checks) -> Result<Acted> {
    let observer = match &way {
        Move::To(url, _) if url.fragment().is_none() => checks.require_to_leave(tab, url.to_string()).await?,
        Move::To(url, _) => checks.require(tab, url.to_string()).await?,
        _ => checks.require(tab, String::new()).await?,
    };
    let followed = navigation::go(tab, &way).await?;
    Ok(observer.conclude(Acted::new(""), followed).await)
}
