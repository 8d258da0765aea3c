//! Keys, and the focus that decides where they go.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::delivery::{FirstEvent, Guard, GuardId, GuardOptions, Guarded, Progress, Verdict};
use super::route::{Nothing, Route, Sighting};
use super::{Actor, Chord, Filled, Subject};
use crate::bidi::trace;
use crate::error::{Code, Error, Result};
use crate::page::Handle;
use crate::page::script::{self, function};

/// Keys are sent in runs, so that a long text can be cancelled and a guard never lapses.
const KEYS_IN_A_RUN: usize = 40;

/// What a guard does about the focus.
#[derive(Debug, Clone, Copy, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(super) enum Focus {
    /// Puts it in the element.
    Take,
    /// Requires that it is still in the element.
    Keep,
    /// Lets the keys go wherever it is.
    Follow,
}

#[derive(Deserialize, TS)]
pub(super) struct Struck {
    /// How many keys went down on the target.
    arrived: usize,
}

#[derive(Serialize, TS)]
struct DescribeElement<'a> {
    handle: &'a Handle,
}
function!(DescribeElement<'_>, reads "describeElement" => Sighting<Nothing>);

#[derive(Serialize, TS)]
struct AimForKeys<'a> {
    handle: &'a Handle,
}
function!(AimForKeys<'_>, acts "aimForKeys" => Sighting<Nothing>);

#[derive(Serialize, TS)]
struct GuardKeys {
    #[serde(flatten)]
    guarded: Guarded,
    focus: Focus,
    /// Their names, joined by U+001F. As a list, typed text would escape the masking of traces.
    keys: String,
    /// Whether they are to enter text.
    types: bool,
}
function!(GuardKeys, acts "guardKeys" => GuardId<Struck>);

#[derive(Serialize, TS)]
struct GuardFocus {
    #[serde(flatten)]
    guarded: Guarded,
    wanted: bool,
}
function!(GuardFocus, acts "guardFocus" => GuardId<()>);

#[derive(Serialize, TS)]
struct ReadTyped<'a> {
    handle: &'a Handle,
    /// What the field must hold now, if that is known.
    typed: Option<&'a str>,
    /// Whether the keys included Enter.
    sent: bool,
}
function!(ReadTyped<'_>, reads "readTyped" => Option<Filled>);

impl Actor {
    /// Returns what got the key.
    pub async fn press_key(&self, subject: &Subject, chord: &Chord) -> Result<String> {
        let chord = &self.with_held_shift(chord);
        self.retry(subject, || async {
            let (route, Sighting { target, .. }, focus) = self.aim_keys(subject).await?;
            self.strike(&route, &target, focus, std::slice::from_ref(chord), false).await?.outcome()?;
            Ok(target)
        })
        .await
    }

    /// Returns what got the first key, and the value that it holds afterwards if it is a field.
    pub async fn type_text(&self, subject: &Subject, text: &str) -> Result<(String, Option<Filled>)> {
        trace::conceal(text);
        let chords = Chord::typing(text)?;
        self.retry(subject, || async {
            let (mut route, Sighting { target, secret, .. }, mut focus) = self.aim_keys(subject).await?;
            if secret {
                self.tab.recorder().note_secret(text);
            }
            let field = route.node.clone();
            for (index, run) in chords.chunks(KEYS_IN_A_RUN).enumerate() {
                let typed = index * KEYS_IN_A_RUN;
                self.tab.control().permit_acting().map_err(|error| after_keys(error, typed, chords.len()))?;
                if index > 0 && matches!(subject, Subject::Focused) {
                    route = self.route_to(subject).await?;
                }
                let struck = self.strike(&route, &target, focus, run, true).await;
                let verdict = struck.map_err(|error| after_keys(error, typed, chords.len()))?;
                self.finish_run(verdict, typed, chords.len())?;
                if let Focus::Take = focus {
                    focus = Focus::Keep;
                }
            }
            // Keys that follow the focus may be spread over many fields, and Enter or Tab may empty one.
            let typed = Some(text).filter(|text| !matches!(focus, Focus::Follow) && !text.contains(['\n', '\t']));
            let read_typed = ReadTyped { handle: &field.handle, typed, sent: text.contains('\n') };
            match script::read(&self.tab, &field.frame, &read_typed).await {
                Err(error) if matches!(error.code, Code::DialogOpen | Code::StaleRef | Code::FrameGone) => {
                    Ok((target, None))
                }
                value => Ok((target, value?)),
            }
        })
        .await
    }

    fn finish_run(&self, verdict: Verdict<Struck>, typed: usize, total: usize) -> Result<()> {
        // The guard knows which keys arrived, and has stopped the others.
        if let (Some(stopped), Some(Struck { arrived })) = (&verdict.stopped, &verdict.outcome)
            && verdict.progress != Progress::None
        {
            self.tab.effect().committed();
            return Err(after_keys(stopped.clone(), typed + arrived, total));
        }
        match verdict.cut_off.clone().filter(|_| verdict.arrived() && verdict.progress == Progress::Begun) {
            Some(mut cause) => {
                cause.message.insert_str(0, "typing was cut short: ");
                Err(cause)
            }
            None => verdict.outcome().map(drop).map_err(|error| after_keys(error, typed, total)),
        }
    }

    pub(super) async fn describe(&self, route: &Route) -> Result<Sighting<Nothing>> {
        script::read(&self.tab, &route.node.frame, &DescribeElement { handle: &route.node.handle }).await
    }

    pub(super) async fn aim_keys(&self, subject: &Subject) -> Result<(Route, Sighting<Nothing>, Focus)> {
        let route = self.route_to(subject).await?;
        let handle = &route.node.handle;
        if let Subject::Focused = subject {
            let sighting = self.describe(&route).await?;
            return Ok((route, sighting, Focus::Follow));
        }
        let sighting = self.sight(&route, &AimForKeys { handle }).await?;
        Ok((route, sighting, Focus::Take))
    }

    async fn strike(
        &self,
        route: &Route,
        target: &str,
        focus: Focus,
        chords: &[Chord],
        types: bool,
    ) -> Result<Verdict<Struck>> {
        let guard = self.guard_keys(route, target, focus, chords, types).await?;
        Ok(guard.deliver(self.devices.strike(&route.node.frame, chords)).await)
    }

    /// Gives the element the focus, or takes it away. Returns what the element is.
    pub async fn set_focus(&self, subject: &Subject, wanted: bool) -> Result<String> {
        self.retry(subject, || async {
            let (route, Sighting { target, .. }, _) = self.aim_keys(subject).await?;
            let mut options = GuardOptions::new(&target);
            options.first_event = wanted.then_some(FirstEvent::KeyDown);
            let guard = self.arm_guard(&route, options, |guarded| GuardFocus { guarded, wanted }).await?;
            guard.stand_in().await.outcome()?;
            Ok(target)
        })
        .await
    }

    pub(super) async fn guard_keys(
        &self,
        route: &Route,
        target: &str,
        focus: Focus,
        chords: &[Chord],
        types: bool,
    ) -> Result<Guard<'_, Struck>> {
        let keys = Vec::from_iter(chords.iter().flat_map(Chord::names)).join("\u{1f}");
        trace::conceal(&keys);
        let options = GuardOptions::new(target).starting_with(FirstEvent::KeyDown);
        self.arm_guard(route, options, |guarded| GuardKeys { guarded, focus, keys, types }).await
    }
}

fn after_keys(mut error: Error, typed: usize, total: usize) -> Error {
    if typed > 0 {
        error.message += &format!(", after {typed} of {total} keys");
    }
    error
}
