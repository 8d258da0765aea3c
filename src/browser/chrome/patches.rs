//! What is changed in the mapper as it is loaded. Its text is pinned by a checksum, and a test finds each place in it.

use crate::bidi::script::SANDBOX;

/// Each text of the mapper's, and what takes its place. In that, `$0` stands for the text itself.
pub const PATCHES: &[(&str, &str)] = &[
    // It exchanges text with Chrome. `scope.js` must read each message too, so the two exchange objects instead.
    (".sendMessage(JSON.stringify(cdpMessage))", ".sendMessage(cdpMessage)"),
    ("const message = JSON.parse(json);", "const message = json;"),
    // It listens for a preload script's channel in the page's own realm only, so a sandboxed script is never heard.
    ("this.#defaultRealmDeferred.resolve(realm);", "$0 } if (sandbox === '$SANDBOX') {"),
    // Before all input it asks the page which system this is, which costs a round trip.
    (
        "await ActionDispatcher.isMacOS(context).catch(() => false)",
        if cfg!(target_os = "macos") { "true" } else { "false" },
    ),
    // It announces a popup once its page answers, and sends nothing until then: a held first request would stop it.
    (
        "eventManager.registerPromiseEvent(context.targetUnblockedOrThrow().then(",
        "eventManager.registerPromiseEvent((originalOpener && !parentId ? Promise.resolve() : context.targetUnblockedOrThrow()).then(",
    ),
    // It does not say that a request is an `XMLHttpRequest`, so a failed one would pass for a missing picture.
    (
        "if (this.#request?.info?.type === 'Fetch') {",
        "if (this.#request?.info?.type === 'XHR') return 'xmlhttprequest'; $0",
    ),
    // It keeps a realm that is announced after its frame has gone, and from then on fails every call in every tab.
    ("!auxData || auxData.frameId !== this.id", "$0 || !this.#browsingContextStorage.hasContext(this.id)"),
    // It keeps every navigation for as long as the tab lives.
    (
        "navigation.frameNavigated();",
        "$0 const all = this.#loaderIdToNavigationsMap; for (const old of [...all.keys()].slice(0, -16)) all.delete(old);",
    ),
    // A late event of a request that has ended makes it an empty record, which nothing ever removes.
    (
        "this.#requests.set(request.id, request);",
        "$0 setTimeout((id) => this.#requests.get(id)?.url === 'UNKNOWN' && this.#requests.delete(id), 30_000, request.id);",
    ),
];

pub(super) fn apply(mapper: String) -> String {
    let patch = |mapper: String, (text, patch): &(&str, &str)| {
        mapper.replace(text, &patch.replace("$0", text).replace("$SANDBOX", SANDBOX))
    };
    PATCHES.iter().fold(mapper, patch)
}
