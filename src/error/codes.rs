//! The one table of error codes, with each one's exit status and next step.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[repr(u8)]
pub enum Exit {
    Done = 0,
    /// The caller's error, or a refusal.
    Refused = 1,
    /// The daemon or the browser cannot be reached.
    Unreachable = 2,
    /// The browser or a page script failed.
    Failed = 3,
    TimedOut = 4,
    VersionSkew = 5,
    /// Wins over the others: the action may or may not have happened.
    EffectUnknown = 6,
}

macro_rules! codes {
    ($($variant:ident $name:literal $exit:ident $hint:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Code { $($variant),* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name),* }
            }

            pub fn exit(self) -> Exit {
                match self { $(Code::$variant => Exit::$exit),* }
            }

            pub fn hint(self) -> &'static str {
                match self { $(Code::$variant => $hint),* }
            }
        }
    };
}

impl Code {
    pub fn named(name: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.name() == name)
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Code {
    /// A code that is not known here comes from a later version.
    fn deserialize<D: Deserializer<'de>>(name: D) -> Result<Code, D::Error> {
        Ok(Code::named(&String::deserialize(name)?).unwrap_or(Code::VersionSkew))
    }
}

codes! {
    // What the caller wrote
    InvalidArgument "invalid_argument" Refused "See the command's --help.";
    InvalidUrl "invalid_url" Refused "Give a web address, such as https://example.com or example.com.";
    InvalidSelector "invalid_selector" Refused "Give a ref (@e4), a CSS selector, or a locator: role=button[name=\"Save\"], label=Email, text=Sign in.";
    InvalidKey "invalid_key" Refused "Name a key such as Enter, Tab, ArrowDown or a, with modifiers as in Control+a.";
    InvalidFlow "invalid_flow" Refused "Correct that line; no step has run.";
    LimitExceeded "limit_exceeded" Refused "Send less at a time; docs/limits.md lists the limits.";
    Unsupported "unsupported" Refused "This browser cannot do that; reach the goal another way, or use the other browser.";

    // Files
    FileExists "file_exists" Refused "Choose another path, or pass --overwrite.";
    FileNotFound "file_not_found" Refused "Check the path; a relative one starts from the working folder.";
    FileError "file_error" Refused "Check that the folder exists, may be used and has room.";
    PathNotAllowed "path_not_allowed" Refused "Use a file in the working or temporary folder, or ask the person to allow its folder in the extension.";
    StorageFailed "storage_failed" Unreachable "Check that TABVALET_HOME is a folder of yours with free space; what was stored earlier is unchanged.";

    // The daemon
    DaemonUnreachable "daemon_unreachable" Unreachable "Run `tabvalet daemon start`; `tabvalet logs` shows why it stopped.";
    DaemonRunning "daemon_running" Refused "Use the running daemon, or end it first with `tabvalet daemon stop`.";
    VersionSkew "version_skew" VersionSkew "Finish the running sessions, then run `tabvalet daemon stop`; the next command starts the new daemon.";
    Internal "internal" Failed "This is a fault in tabvalet. Please report it with the output of `tabvalet logs`.";

    // Reaching a browser
    NoBrowser "no_browser" Unreachable "Open Chrome and turn on the switch at chrome://inspect/#remote-debugging, or pass --launch for a separate browser.";
    AmbiguousBrowser "ambiguous_browser" Refused "Choose one with --browser ID; `tabvalet browsers` lists them.";
    AmbiguousProfile "ambiguous_profile" Refused "Choose one with --chrome-profile NAME. Each is another identity, so ask the person unless they have said which.";
    NoSuchProfile "no_such_profile" Refused "Choose an open one from `tabvalet browsers`, or ask the person to open that profile.";
    ProfileNotActive "profile_not_active" Refused "Ask the person to click into a window of that profile, then run the command again.";
    ProtectionsOff "protections_off" Refused "Ask the person to quit Firefox from its menu, and to start it with `tabvalet start-firefox`.";
    DebuggingOff "debugging_off" Unreachable "Ask the person to turn on the switch at chrome://inspect/#remote-debugging; no restart is needed.";
    ProfileUnreadable "profile_unreadable" Unreachable "Start the daemon as the browser's user, outside any sandbox.";
    StalePortFile "stale_port_file" Unreachable "Start that browser again with remote debugging on; `tabvalet doctor` shows how.";
    ApprovalRefused "approval_refused" Refused "The person said no. Start a session again only if they ask for it, and have them click Allow.";
    ApprovalTimedOut "approval_timed_out" TimedOut "Ask the person to click Allow in Chrome's \"Allow remote debugging?\" dialog, then start the session again.";
    FirefoxSessionBusy "firefox_session_busy" Unreachable "Close the other automation tool, or restart Firefox. Started by `tabvalet start-firefox`, it is no longer blocked by a killed client.";
    MapperMissing "mapper_missing" Unreachable "Install npm; or use a release archive, which has the mapper; or set TABVALET_MAPPER to mapperTab.js from the npm package chromium-bidi.";
    MapperCorrupt "mapper_corrupt" Unreachable "Remove that file or unset TABVALET_MAPPER, and the pinned version is fetched.";
    LaunchFailed "launch_failed" Unreachable "Check that the browser is on PATH and starts by itself; `tabvalet doctor` shows what was found.";
    BrowserGone "browser_gone" Unreachable "When the browser is open again, start a new session.";
    BrowserError "browser_error" Failed "Take a snapshot to see where the page stands; --trace FILE records the exchange.";
    ProtocolError "protocol_error" Failed "The browser sent something unexpected. Update it, and report the fault with a --trace FILE.";

    // Sessions
    SessionRequired "session_required" Refused "Pass --session ID (-s) or set TABVALET_SESSION; `tabvalet session start` prints an id.";
    UnknownSession "unknown_session" Refused "Use the whole id that `tabvalet session start` printed, or start a new session.";
    SessionEnded "session_ended" Refused "Start a new session with `tabvalet session start`.";
    SessionNotActive "session_not_active" Refused "A session that is starting or cleaning up accepts only `tabvalet session stop`.";
    StopIncomplete "stop_incomplete" Failed "The session is still listed; run `tabvalet session stop` again.";
    InvalidToken "invalid_token" Refused "A token is <expiry in Unix ms>:<UUID>, and expires within ten minutes.";
    TokenNotPrepared "token_not_prepared" Refused "Run `tabvalet session request TOKEN --prepare` first.";
    TokenExpired "token_expired" Refused "Make a new token and prepare it.";
    TokenCancelled "token_cancelled" Refused "Cancelling is final; make a new token and prepare it.";
    TokenConflict "token_conflict" Refused "Repeat the first start's parameters, or make a new token.";
    TokenNotStarted "token_not_started" Refused "Claim a token once `tabvalet session start --request-id TOKEN` has succeeded.";

    // Operations
    Timeout "timeout" TimedOut "Take a snapshot to see where the page stands, or allow more time with --timeout.";
    Pending "pending" TimedOut "The request is still up. Take up the wait with `tabvalet receipt OP --wait`.";
    Cancelled "cancelled" Refused "Run the command again if it is still wanted.";
    EffectUnknown "effect_unknown" EffectUnknown "It may have happened. Do not repeat it: check the page with `tabvalet snapshot` before acting again.";
    UnknownOperation "unknown_operation" Refused "Pass the op_id of an earlier reply, with the same --session.";
    OpIdReused "op_id_reused" Refused "Give each different action its own --op-id.";

    // Tabs and pages
    NoSuchTab "no_such_tab" Refused "`tabvalet tab list` shows this session's tabs.";
    TabNotOwned "tab_not_owned" Refused "Use a tab from `tabvalet tab list`, or ask for one of the person's with `tabvalet tab borrow ID --reason …`.";
    TabClosed "tab_closed" Refused "`tabvalet tab list` shows the tabs that remain.";
    TabCrashed "tab_crashed" Failed "What was entered in it is lost. Try `tabvalet reload`, or open it anew with `tabvalet tab create URL`.";
    LastTab "last_tab" Refused "End the session with `tabvalet session stop`, or create another tab first.";
    FrameGone "frame_gone" Refused "The page changed meanwhile; take a new snapshot.";
    UrlNotAllowed "url_not_allowed" Refused "Agents reach web pages only (http and https).";
    NavigationFailed "navigation_failed" Failed "Check the address and that its server is up.";
    NoHistory "no_history" Refused "Use `tabvalet navigate URL` instead.";
    ScriptError "script_error" Failed "Correct the script; what it did before it threw has happened.";
    DialogOpen "dialog_open" Refused "Answer it with `tabvalet dialog accept` or `tabvalet dialog dismiss`.";
    NoDialog "no_dialog" Refused "Nothing waits for an answer; take a snapshot to see the page.";

    // Targets and input
    StaleRef "stale_ref" Refused "Take a new snapshot and use its refs.";
    TargetChanged "target_changed" Refused "Nothing was sent. Look at the page again, and ask anew if the action is still right.";
    UnknownRef "unknown_ref" Refused "Use a ref from a snapshot of this session and tab.";
    TargetNotFound "target_not_found" Refused "Take a snapshot, or search with `tabvalet find TEXT`.";
    TargetAmbiguous "target_ambiguous" Refused "Use the ref of the one that you mean.";
    TargetHidden "target_hidden" Refused "Open whatever reveals it first, then take a new snapshot.";
    TargetDisabled "target_disabled" Refused "Do what enables it first, such as filling the required fields.";
    TargetCovered "target_covered" Refused "Close or answer what covers it, then try again.";
    TargetReadonly "target_readonly" Refused "The page does not let this field be edited.";
    InputHeld "input_held" Refused "Release it first, with `tabvalet mouse up` or `tabvalet key up`.";
    FocusLost "focus_lost" Refused "The page moved the focus elsewhere; take a snapshot to see why.";
    ValueNotAccepted "value_not_accepted" Refused "Give a value that fits the field.";
    FillValueMismatch "fill_value_mismatch" Refused "The field now holds something else; look at it before going on.";
    ValueLost "value_lost" Refused "Nothing was sent. Enter the value again, or repeat this command to go on with what the page holds.";
    PassageNotUnique "passage_not_unique" Refused "Give a passage that occurs exactly once; `tabvalet read` shows the text.";
    NoSuchOption "no_such_option" Refused "Choose one of the listed options, by value or label.";
    TargetMoving "target_moving" Refused "Wait until the page has come to rest, then try again.";
    WrongTarget "wrong_target" Refused "Take a snapshot, and use the verb that suits this kind of element.";
    InputInterrupted "input_interrupted" Failed "Part of the input arrived. Do not repeat it: check the page with `tabvalet snapshot` first.";
    StateMismatch "state_mismatch" Refused "The page got the input but did not keep the change; take a snapshot to see why.";
    DropRefused "drop_refused" Refused "Choose a destination that accepts what is dragged.";
    ExpectationFailed "expectation_failed" Refused "The page is not as you expected; take a snapshot and decide afresh.";
    NoFilePicker "no_file_picker" Refused "Give the file input itself, or pass --mode drop for a drop zone.";
    NoDownload "no_download" TimedOut "Take a snapshot to see what the click did; --timeout allows a slow server more time.";
    DownloadFailed "download_failed" Failed "The browser gave up on the file; check the page, then download it again.";

    // Reading a page
    StaleCursor "stale_cursor" Refused "Take a new snapshot, and use the cursor that it prints.";
    NothingToExtract "nothing_to_extract" Refused "Give a table, or the container of the repeated items, as the target. Use `read` for text, code or a terminal, and `screenshot` for a canvas.";
    NoSuchRequest "no_such_request" Refused "List the recorded requests with `tabvalet network`.";
    NotRecorded "not_recorded" Refused "Console and network are recorded only in tabs that the session opened; open the page with `tabvalet tab create`.";
    EncoderMissing "encoder_missing" Refused "Install ffmpeg with libvpx. If the daemon's PATH lacks it, run `tabvalet daemon stop`; the next command starts one with yours.";
    NoSuchTool "no_such_tool" Refused "`tabvalet tools list` shows the tools that the page offers now.";
    ToolFailed "tool_failed" Failed "The tool ran, and may have done a part of its work. Check the page before you call it again.";
    CaptureFailed "capture_failed" Failed "Try a smaller part of the page: the viewport or one element.";

    // Consent and shared control
    ConsentDenied "consent_denied" Refused "The person said no. Do not ask again or work around it; tell them what you needed.";
    ConsentTimedOut "consent_timed_out" TimedOut "Nobody answered. Tell the person what you need before asking again.";
    CannotAsk "cannot_ask" Refused "The tabvalet extension is not running in this browser; `tabvalet doctor` says how to load it.";
    ConsentPending "consent_pending" Refused "This session already has a question before the person; wait for it with `tabvalet receipt OP --wait`.";
    HelpCancelled "help_cancelled" Refused "The person declined. Do not ask again for the same step; tell them what you needed.";
    HelpTimedOut "help_timed_out" TimedOut "Nobody answered. Tell the person what you need before asking again.";
    HelpDisabled "help_disabled" Refused "The person allows no requests for help; tell them which step needs them.";
    TabInUse "tab_in_use" Refused "Another session holds or has asked for this tab; try again once it is back.";
    TabNotBorrowed "tab_not_borrowed" Refused "Only a borrowed tab can be returned; close your own with `tabvalet tab close`.";
    TabBorrowed "tab_borrowed" Refused "A borrowed tab is the person's; give it back with `tabvalet tab return`.";
    TabNotIdentified "tab_not_identified" Failed "The tab kept changing while it was being identified; ask again.";
    ReturnFailed "return_failed" Failed "The session stays open; run `tabvalet tab return` or `tabvalet session stop` again.";
    SessionPaused "session_paused" Refused "The person paused this session; `tabvalet cooperate wait` returns when they resume it.";
    StoppedByPerson "stopped_by_person" Refused "The person pressed Stop all; only they can resume, in the extension's popup.";
    PersonHasControl "person_has_control" Refused "The person is using this tab; run `tabvalet cooperate wait`, then `tabvalet cooperate sync`.";
    StaleObservation "stale_observation" Refused "Look again with `tabvalet snapshot` or `tabvalet cooperate sync`, then decide afresh.";
    OriginDenied "origin_denied" Refused "The person said no to that site. Do not work around it; tell them what you needed. Only they can lift it, in the extension.";
    SiteNotLent "site_not_lent" Refused "Ask the person with `tabvalet site borrow SITE --reason …`.";
    SignInWithheld "sign_in_withheld" Refused "Open the page with `tabvalet tab create URL --signed-out`.";
    TooManyQuestions "too_many_questions" Refused "Tell the person what you need. They can allow questions again in the extension's popup.";

    // The browser's own prompts and viewers
    AuthRequired "auth_required" Refused "Let the person answer, with `tabvalet request-help --prompt …`. A flow can give `navigate` a --user and a --password.";
    CertificateError "certificate_error" Refused "Only the person can pass it, in their browser: `tabvalet request-help`. For a test server, start with --launch --accept-insecure-certs.";
    PersonRequired "person_required" Refused "Hand the step over with `tabvalet request-help --prompt …`, or go on without it.";
    PdfUnreadable "pdf_unreadable" Refused "`tabvalet pdf` saves the file as it is, and `tabvalet screenshot` shows what the browser makes of it.";

    // Other machines
    GridUnreachable "grid_unreachable" Unreachable "Check the URL, and that the server is up and can be reached from here.";
    GridRefused "grid_refused" Refused "Check the URL, and that the server has a browser that fits --browser and --capabilities.";
    GatewayNotRunning "gateway_not_running" Refused "Start it with `tabvalet gateway start --listen ADDR --public-url URL`.";
    GatewayFailed "gateway_failed" Refused "Check that the address is this machine's and free, and that the certificate and key belong together.";
    GatewayUnreachable "gateway_unreachable" Unreachable "Check that the gateway runs, and that its --public-url can be reached from this machine.";
    InvalidLink "invalid_link" Refused "Copy the whole link that `tabvalet gateway pair` printed on the server.";
    LinkUsed "link_used" Refused "Make a new link with `tabvalet gateway pair`. If someone else used this one, find them in `tabvalet gateway devices`.";
    LinkExpired "link_expired" Refused "Make a new link with `tabvalet gateway pair` on the server.";
    UntrustedServer "untrusted_server" Refused "Nothing was sent. Make a new link; if that fails too, something between the machines answers in the server's place.";
    NotPaired "not_paired" Refused "`tabvalet gateway devices` lists a server's devices, and `tabvalet status` the servers of this machine.";
    DeviceOffline "device_offline" Unreachable "It reconnects by itself once it is awake and online; `tabvalet browsers` shows when.";
    DeviceRevoked "device_revoked" Refused "To work there again, give the person a new link from `tabvalet gateway pair`.";
    ConnectionLost "connection_lost" Unreachable "The device reconnects by itself; run the command again then.";
    LocalOnly "local_only" Refused "Only the person can do that, on their own machine.";

    // The person's rules
    SiteNotAllowed "site_not_allowed" Refused "The site policy forbids it. Only the person can widen it, in the extension's options.";
    VerbDisabled "verb_disabled" Refused "The person switched this verb off; reach the goal another way, or ask them.";
    ReadOnly "read_only" Refused "Only looking is allowed here; ask the person to act, or to allow more.";
    NoSuchAudit "no_such_audit" Refused "`tabvalet audit list` shows the sessions that have one.";
    LaunchNotAllowed "launch_not_allowed" Refused "The person set launching a second browser to Never; work in their running browser.";
}
