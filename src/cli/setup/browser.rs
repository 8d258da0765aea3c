//! Walks the person to a browser that can be connected to.

use std::time::Duration;

use tokio::time::Instant;

use super::Conversation;
use crate::browser::{Profile, Reach, Warning, choose, discover, start_firefox};
use crate::error::{Code, Result};

const LOOK_EVERY: Duration = Duration::from_millis(300);

pub async fn get_ready(wanted: Option<&str>, patience: Duration, talk: &mut Conversation) -> Result<Profile> {
    let (deadline, mut last_step) = (Instant::now() + patience, String::new());
    let mut has_looked = false;
    loop {
        let mut found = Vec::from_iter(discover().into_iter().map(|profile| (profile.reach(), profile)));
        found.retain(|(_, profile)| profile.is_called(wanted));
        // Nothing is known of a browser that has closed, whatever file it left.
        found.sort_by_key(|&(reach, _)| reach.min(Reach::StalePortFile));
        if !std::mem::replace(&mut has_looked, true) {
            found.iter().for_each(|(reach, profile)| introduce(profile, *reach, talk));
        }
        let Some((reach, profile)) = found.into_iter().next() else { return choose(Vec::new(), wanted) };
        let is_safe = profile.require_protections();
        let step = match (reach, profile.step_to_ready(reach)) {
            (Reach::Ready, _) if is_safe.is_ok() => return Ok(profile),
            (Reach::Unreadable, _) => return Err(profile.unreachable(reach)),
            (_, None) => return start(wanted.is_some_and(|id| id == profile.id()).then_some(profile), talk).await,
            (_, Some(step)) => step,
        };
        if Instant::now() >= deadline {
            let trouble = is_safe.err().unwrap_or_else(|| profile.unreachable(reach));
            return Err(trouble.with_hint(format!("{step} Then run `tabvalet setup` again.")));
        }
        if step != last_step {
            talk.say(format!("{step} Waiting…"));
            last_step = step;
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

fn introduce(profile: &Profile, reach: Reach, talk: &mut Conversation) {
    talk.say(format!("Found {} as {} ({}).", profile.product, profile.id(), profile.folder.display()));
    for Warning { message, remedy, .. } in profile.warnings(reach) {
        talk.say(format!("  {message}. {remedy}"));
    }
}

/// Without a profile, the one that Firefox would start with.
async fn start(profile: Option<Profile>, talk: &mut Conversation) -> Result<Profile> {
    let offer = "Start Firefox with remote debugging? Until it quits, every program on this machine can control it.";
    if !talk.agrees(offer) {
        let hint = "Run `tabvalet start-firefox`, then `tabvalet setup` again.";
        return Err(Code::NoBrowser.because("Firefox is not running").with_hint(hint));
    }
    let started = start_firefox(profile.as_ref().map(|profile| profile.folder.as_path())).await?;
    talk.say("Firefox is running. Next time, start it with `tabvalet start-firefox`.".into());
    Ok(started.profile)
}
