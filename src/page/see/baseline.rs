//! The last view of a tab, from which the next diff starts.

use std::sync::Arc;

use futures_util::FutureExt;

use super::observation::{Wanted, observe, take_outline};
use crate::error::Result;
use crate::page::refs;
use crate::session::Tab;
use crate::session::state::{Observation, PendingObservation};
use crate::snapshot::{DEFAULT_TOKENS, Line, Part, fence};
use crate::util::Locked;

fn replace(tab: &Tab, is_scoped: bool, view: PendingObservation) -> Option<PendingObservation> {
    let views = &tab.state().views;
    if is_scoped { &views.element_baseline } else { &views.page_baseline }.locked().replace(view)
}

/// Makes this the baseline. The future gives the one before, if that is a view of the same thing.
pub fn replace_with(tab: &Tab, now: &Arc<Observation>) -> impl Future<Output = Option<Arc<Observation>>> {
    let earlier = replace(tab, now.scope.is_some(), std::future::ready(Some(now.clone())).boxed().shared());
    async move { earlier?.await.filter(|earlier| earlier.document == now.document && earlier.scope == now.scope) }
}

/// Reads all of a page that was only glanced at, without holding up the reply, and makes that the baseline.
pub fn complete(tab: &Tab, glance: &Observation, wanted: Wanted) -> PendingObservation {
    let (page, document) = (tab.clone(), glance.document.clone());
    let reading = tokio::spawn(async move {
        let whole = take_outline(&page, None, Wanted { enough: None, ..wanted }).await.ok()?;
        (whole.document == document).then(|| Arc::new(whole))
    });
    let whole = reading.map(|read| read.ok().flatten()).boxed().shared();
    replace(tab, false, whole.clone());
    whole
}

/// Whether the last view had lines only because they open a hover menu. The next diff needs them too, or they would
/// seem to have gone.
pub fn marks_hover(tab: &Tab) -> bool {
    let is_hoverable = |line: &Line| {
        let opens_menu = line.details.may_hover || line.details.menu.is_some();
        opens_menu && (line.role == "hoverable" || line.has_state("hoverable"))
    };
    let earlier = tab.state().views.page_baseline.locked().clone().and_then(FutureExt::now_or_never).flatten();
    earlier.is_some_and(|earlier| earlier.outline.lines.iter().any(is_hoverable))
}

/// The page as it is now, for `start_from`. It is not shown to the agent.
pub async fn take_unshown(tab: &Tab) -> Result<Observation> {
    take_outline(tab, None, Wanted { hover: marks_hover(tab), ..Wanted::default() }).await
}

pub fn start_from(tab: &Tab, view: Observation) {
    replace(tab, false, std::future::ready(Some(Arc::new(view))).boxed().shared());
}

pub struct Changes {
    /// To add to a reply.
    pub text: String,
    /// Whether nothing differs but, perhaps, where the focus is.
    pub is_only_focus: bool,
}

/// What has changed since the baseline, or all of a page that has had none.
pub async fn changes(tab: &Tab) -> Result<Changes> {
    let now = Arc::new(observe(tab, None, Wanted { hover: marks_hover(tab), ..Wanted::default() }).await?);
    let earlier = replace_with(tab, &now).await;
    let is_only_focus = earlier.as_ref().is_some_and(|earlier| now.outline.differs_only_in_focus(&earlier.outline));
    let part = match earlier {
        Some(earlier) => now.outline.changes_since(&earlier.outline, false).part(0, DEFAULT_TOKENS),
        None => without_known_bars(tab, &now),
    };
    refs::note_shown(tab, part.refs);
    let text = match part.lines_left {
        _ if part.text.is_empty() => "Nothing has changed on the page.".to_owned(),
        0 => fence(&part.text),
        left => format!("{}\n{left} more lines were cut; `tabvalet snapshot` pages through them.", fence(&part.text)),
    };
    Ok(Changes { text, is_only_focus })
}

fn without_known_bars(tab: &Tab, page: &Observation) -> Part {
    let origin = page.page.url.parse::<url::Url>().ok().map(|url| url.origin());
    let mut last = tab.state().views.bars.locked();
    let known = last.take().filter(|(last, _)| Some(last) == origin.as_ref()).map(|(_, bars)| bars).unwrap_or_default();
    let part = known.fold(&page.outline).usable(false, false).part(0, DEFAULT_TOKENS);
    *last = origin.map(|origin| (origin, known.after_showing(&page.outline, &part.text)));
    part
}
