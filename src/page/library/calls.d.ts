// Generated from each `function!` in src/ by `UPDATE_CALLS=1 cargo test --lib declarations`.

import type { WithRemote } from './core.js';

type Returned<Reply> = Reply | WithRemote<Reply> | (null extends Reply ? void : never);
type Implementation<Args, Reply> = (args: Args, ...nodes: any[]) => Returned<Reply> | Promise<Returned<Reply>>;

export interface Reads {
  arrival: Implementation<ReadArrival, Arrival>;
  awaitFirstPaint: Implementation<AwaitFirstPaint, null>;
  awaitInputDelay: Implementation<AwaitInputDelay, null>;
  awaitLoad: Implementation<AwaitLoad, null>;
  awaitTransitions: Implementation<AwaitTransitions, boolean>;
  bringIntoPicture: Implementation<BringIntoPicture, null>;
  comparePoint: Implementation<ComparePoint, Comparison>;
  contradiction: Implementation<Contradiction, string | null>;
  describeElement: Implementation<DescribeElement, Sighting<Nothing>>;
  discoverClosedRoots: Implementation<DiscoverClosedRoots, Pass<null>>;
  dragEnd: Implementation<DragEnd, Point>;
  dragResult: Implementation<DragResult, Dragged | null>;
  elementAtPoint: Implementation<ElementAtPoint, Hit>;
  elementInFocus: Implementation<ElementInFocus, Hit>;
  elementStates: Implementation<ReadStates, ElementStates>;
  environment: Implementation<ReadEnvironment, Environment>;
  extract: Implementation<Extract, Pass<Extraction | null>>;
  fetchFile: Implementation<FetchFile, string>;
  hasRival: Implementation<HasRival, boolean>;
  hasScriptToRun: Implementation<HasScriptToRun, boolean>;
  hasSetOut: Implementation<HasSetOut, boolean>;
  hideFramesForPrint: Implementation<HideFramesForPrint, null>;
  hidePointerMark: Implementation<HidePointerMark, null>;
  highlight: Implementation<Highlight, null>;
  hoverTrigger: Implementation<HoverTrigger, Handle | null>;
  html: Implementation<Html, Pass<string | null>>;
  identify: Implementation<Identify, Identity>;
  identifyWhenParsed: Implementation<IdentifyWhenParsed, Identity>;
  layout: Implementation<MeasureLayout, Pass<Measured>>;
  linger: Implementation<Linger, null>;
  listSecrets: Implementation<ListSecrets, Pass<Array<string>>>;
  listTools: Implementation<ListTools, Array<SiteTool>>;
  loadScreenAt: Implementation<LoadScreenAt, Screen>;
  locate: Implementation<Locate, Pass<Matches>>;
  markdown: Implementation<Markdown, Pass<Written>>;
  maskForPrint: Implementation<MaskForPrint, Pass<null>>;
  meetsCriteria: Implementation<MeetsCriteria, boolean>;
  noteProposed: Implementation<NoteProposed, Proposed>;
  noteScroll: Implementation<NoteScroll, Pass<null>>;
  openedByFocus: Implementation<OpenedByFocus, string | null>;
  outline: Implementation<TakeOutline, Pass<Outlined>>;
  pointerHasArrived: Implementation<PointerHasArrived, boolean>;
  readTyped: Implementation<ReadTyped, Filled | null>;
  rememberLayout: Implementation<RememberLayout, null>;
  renamedByAction: Implementation<RenamedByAction, Described | null>;
  reportNextChange: Implementation<ReportNextChange, null>;
  requireAsProposed: Implementation<RequireAsProposed, Described>;
  requireChecked: Implementation<RequireChecked, null>;
  requireEntriesKept: Implementation<RequireEntriesKept, null>;
  requireExpectation: Implementation<RequireExpectation, null>;
  requireMeaning: Implementation<RequireMeaning, null>;
  restoreScroll: Implementation<RestoreScroll, null>;
  scrollThrough: Implementation<ScrollThrough, null>;
  scrollerSize: Implementation<ScrollerSize, number>;
  select: Implementation<Select, Matches>;
  showing: Implementation<WhatIsShown, Showing>;
  showsText: Implementation<ShowsText, boolean>;
  startRecording: Implementation<StartRecording, null>;
  stillFor: Implementation<StillFor, number>;
  stopRecording: Implementation<StopRecording, null>;
  stopScrollingThrough: Implementation<StopScrollingThrough, null>;
  takePicks: Implementation<TakePicks, Array<Pick>>;
  textOfFile: Implementation<TextOfFile, string | null>;
  toolResult: Implementation<AwaitToolResult, ToolResult>;
  unmaskAfterPrint: Implementation<UnmaskAfterPrint, null>;
  verdict: Implementation<EndGuard, Report>;
}

export interface Acts {
  aim: Implementation<AimAt, Sighting<Nothing>>;
  aimForFill: Implementation<AimForFill, Sighting<Field>>;
  aimForKeys: Implementation<AimForKeys, Sighting<Nothing>>;
  aimForSelect: Implementation<AimForSelect, Sighting<List>>;
  aimThrough: Implementation<AimThrough, Through>;
  boundsThrough: Implementation<BoundsThrough, Area>;
  endPlayedDrag: Implementation<EndPlayedDrag, null>;
  fence: Implementation<Fence, null>;
  guardButtonDown: Implementation<GuardButtonDown, GuardId<null>>;
  guardButtonUp: Implementation<GuardButtonUp, GuardId<null>>;
  guardClick: Implementation<GuardClick, GuardId<Pressed>>;
  guardFill: Implementation<GuardFill, GuardId<Filled>>;
  guardFocus: Implementation<GuardFocus, GuardId<null>>;
  guardGesture: Implementation<GuardGesture, GuardId<Unread>>;
  guardHeldMove: Implementation<GuardHeldMove, GuardId<null>>;
  guardHover: Implementation<GuardHover, GuardId<null>>;
  guardKeys: Implementation<GuardKeys, GuardId<Struck>>;
  guardKeysUp: Implementation<GuardKeysUp, GuardId<null>>;
  guardPickUp: Implementation<GuardPickUp, GuardId<Cargo>>;
  guardPlayedDrop: Implementation<GuardPlayedDrop, GuardId<boolean>>;
  guardRelease: Implementation<GuardRelease, GuardId<null>>;
  guardSelect: Implementation<GuardSelect, GuardId<Array<string>>>;
  guardSelection: Implementation<GuardSelection, GuardId<null>>;
  guardUpload: Implementation<GuardUpload, GuardId<number>>;
  guardWheel: Implementation<GuardWheel, GuardId<Turned>>;
  liftFence: Implementation<LiftFence, Refusal | null>;
  offerClipboard: Implementation<OfferClipboard, null>;
  resumeRoutine: Implementation<ResumeRoutine, RoutineStep>;
  shownBounds: Implementation<ShownBounds, InView>;
  stageBytes: Implementation<StageBytes, null>;
  stageFiles: Implementation<StageFiles, null>;
  standIn: Implementation<StandIn, Progress>;
  startTool: Implementation<StartTool, null>;
  uploadWay: Implementation<UploadWay, Way>;
}

export interface Upkeep {
  catchClicks: Implementation<CatchClicks, null>;
  confirmCopy: Implementation<ConfirmCopy, null>;
  hasUnsentEdits: Implementation<HasUnsentEdits, boolean>;
  leave: Implementation<Leave, null>;
  muteActivations: Implementation<MuteActivations, null>;
  retitle: Implementation<Retitle, string>;
  settleHeldCall: Implementation<SettleHeldCall, null>;
}

export type AimAt = { handle: Handle, use: Use, offset: Point | null, };

export type AimForFill = { handle: Handle, value: string,
/**
 * The value for a field that holds one line.
 */
onlyLine: string | null, place: Place, };

export type AimForKeys = { handle: Handle, };

export type AimForSelect = { handle: Handle, values: Array<string>, };

/**
 * Maps points of a frame to the document around it.
 */
export type AimThrough = { target: string, points: Array<Point | null>, ignoreCovers: boolean, mayScroll: boolean, };

/**
 * A rectangle in CSS pixels.
 */
export type Area = { x: number, y: number, width: number, height: number, };

export type Arrival = { ageMs: number, loaded: boolean, url: string, title: string, };

export type AwaitFirstPaint = null;

export type AwaitInputDelay = null;

export type AwaitLoad = null;

export type AwaitToolResult = null;

/**
 * Returns whether there were any to wait for.
 */
export type AwaitTransitions = null;

/**
 * Maps an area of a frame to the document around it.
 */
export type BoundsThrough = { bounds: Area, mayScroll: boolean, };

export type BringIntoPicture = Handle;

export type Button = "left" | "middle" | "right";

/**
 * What an HTML drag carries.
 */
export type Cargo = {
/**
 * Each media type with its text.
 */
data: Array<[string, string]>, effectAllowed: string, };

export type CatchClicks = {
/**
 * What was picked for another command is forgotten.
 */
op: string,
/**
 * 0 ends it.
 */
for_ms: number, };

export type ComparePoint = {
/**
 * What lies under the point now.
 */
element: Handle, x: number, y: number, };

export type Comparison = "same" | "changed" | "unseen";

/**
 * The page holds its replies back until then, so that the action which copied can say so.
 */
export type ConfirmCopy = { id: number, };

/**
 * Returns what the element has instead, unless it has the trait.
 */
export type Contradiction = { handle: Handle, wanted: Trait, };

/**
 * `--completion-criteria`
 */
export type Criteria = { all: Array<Criterion>, any: Array<Criterion>, stable_for_ms: number | null, };

export type Criterion = { url_contains: string | null, selector_exists: string | null, selector_missing: string | null, text_exists: string | null, text_missing: string | null, };

export type DescribeElement = { handle: Handle, };

/**
 * An element as it is now, for a reply that is about to show it.
 */
export type Described = { handle: Handle, version: number, text: string, };

export type DiscoverClosedRoots = null;

export type DragEnd = { handle: Handle, offset: Point | null, };

export type DragResult = null;

/**
 * What a drag did to the page.
 */
export type Dragged = { "result": "moved", by: Point, } | { "result": "redrawn" } | { "result": "page_changed" } | { "result": "canvas" } | { "result": "nothing" };

export type ElementAtPoint = {
/**
 * The middle of the viewport, if there is none.
 */
point: Point | null,
/**
 * Whether the point is measured from the top of the document, and not of the viewport.
 */
ofDocument: boolean, };

export type ElementInFocus = null;

export type ElementStates = { target: string,
/**
 * True, false or "mixed"; null for what cannot be checked.
 */
checked: boolean | 'mixed' | null, radio: boolean, visible: boolean, enabled: boolean, focused: boolean, };

export type EndGuard = { guard: string, };

export type EndPlayedDrag = { cargo: Cargo, dropped: boolean, };

export type Environment = { viewport: Size, pixel_ratio: number, touch: boolean, user_agent: string, locale: string, timezone: string, offline: boolean, color_scheme: string, reduced_motion: boolean, };

export type ExpectedField = "text" | "value" | "checked" | "attribute" | "exists";

export type Extract = { scope: Handle | null, undrawn: boolean, };

export type Extraction = {
/**
 * `table` or `items`.
 */
kind: string, headers: Array<string>, rows: Array<Array<string>>,
/**
 * How many rows a grid says it has, when it renders only some.
 */
declared_rows?: number, };

/**
 * Stops input that is meant for another frame, should it come to this one.
 */
export type Fence = { stops: FirstEvent, target: string, yieldsFocus: boolean, };

export type FetchFile = { url: string,
/**
 * How the response's type must start.
 */
media_type: string, };

export type Field = { kind: FieldKind, oneLine: boolean, };

export type FieldKind = "typed" | "picked" | "routine";

export type FileKind = "pdf" | "json" | "xml" | "text" | "picture" | "media";

/**
 * What a field holds after it was filled.
 */
export type Filled = {
/**
 * Masked if it is a secret, and shortened if it is long.
 */
value: string,
/**
 * The page changed how it is written, and not what it says.
 */
reformatted?: boolean,
/**
 * The editor draws only a part of its text, and only that was compared.
 */
partial?: boolean,
/**
 * Why the form would not accept it.
 */
invalid?: string | null,
/**
 * For a combobox: whether an option with that label was picked.
 */
chosen?: boolean | null,
/**
 * Why the result could not be read back.
 */
unconfirmed?: string | null, };

/**
 * The event with which a piece of input starts.
 */
export type FirstEvent = "pointerdown" | "pointerup" | "keydown" | "beforeinput" | "wheel" | "drop";

/**
 * What a guard does about the focus.
 */
export type Focus = "take" | "keep" | "follow";

export type Gesture = { "kind": "click", count: number, offset: Point | null, } | { "kind": "keys", keys: Array<string>, harmless: boolean, } | { "kind": "text", text: string, } | { "kind": "script" };

export type GestureFailure = { code: string, message: string, details: Record<string, unknown>,
/**
 * Whether some of the input reached the page.
 */
delivered: boolean, };

export type GuardButtonDown = { point: Point, handle: Handle, conditions: Array<Precondition>, };

export type GuardButtonUp = Guarded;

export type GuardClick = { point: Point, button: Button, count: number,
/**
 * The page has had the press already, and then moved the element from under the pointer.
 */
resumed: boolean, handle: Handle, conditions: Array<Precondition>, };

export type GuardFill = { value: string, handle: Handle, conditions: Array<Precondition>, };

export type GuardFocus = { wanted: boolean, handle: Handle, conditions: Array<Precondition>, };

export type GuardGesture = {
/**
 * The names of the keys, in the order in which they go down.
 */
keys: Array<string>, handle: Handle, conditions: Array<Precondition>, };

export type GuardHeldMove = { point: Point,
/**
 * Whether the browser can finish an HTML drag that the move starts.
 */
drops: boolean, handle: Handle, conditions: Array<Precondition>, };

export type GuardHover = { point: Point, handle: Handle, conditions: Array<Precondition>, };

/**
 * Names a guard that is armed in the page, and that will read back a `T`.
 */
export type GuardId<T> = string & { outcome?: T | null | void };

export type GuardKeys = { focus: Focus,
/**
 * Their names, joined by U+001F. As a list, typed text would escape the masking of traces.
 */
keys: string,
/**
 * Whether they are to enter text.
 */
types: boolean, handle: Handle, conditions: Array<Precondition>, };

export type GuardKeysUp = { count: number, handle: Handle, conditions: Array<Precondition>, };

export type GuardPickUp = { point: Point,
/**
 * Whether an HTML drag is to be cancelled, and played by script instead.
 */
replays: boolean, handle: Handle, conditions: Array<Precondition>, };

/**
 * Reads back whether the element took the drop.
 */
export type GuardPlayedDrop = { point: Point, cargo: Cargo | null, handle: Handle, conditions: Array<Precondition>, };

export type GuardRelease = { html: boolean,
/**
 * The button has to be pressed again in this frame, which the page must not see.
 */
relayed: boolean, handle: Handle, conditions: Array<Precondition>, };

export type GuardSelect = { values: Array<string>, handle: Handle, conditions: Array<Precondition>, };

export type GuardSelection = { passage: string,
/**
 * Which occurrence, from 1. Without it there must be just one.
 */
nth: number | null, handle: Handle, conditions: Array<Precondition>, };

/**
 * Reads back how many files the input took.
 */
export type GuardUpload = { count: number, handle: Handle, conditions: Array<Precondition>, };

export type GuardWheel = { point: Point, handle: Handle, conditions: Array<Precondition>, };

/**
 * The arguments that every function which arms a guard takes.
 */
export type Guarded = { handle: Handle, conditions: Array<Precondition>, };

/**
 * An element, as the page library names it.
 */
export type Handle = { document: string, id: number, };

/**
 * Whether the locator also matches something in this document.
 */
export type HasRival = Locator;

export type HasScriptToRun = null;

/**
 * Whether the page has begun to navigate or to close.
 */
export type HasSetOut = {
/**
 * How far to look back.
 */
ms: number, };

export type HasUnsentEdits = null;

export type HideFramesForPrint = {
/**
 * Among the frames that `MaskForPrint` listed.
 */
indexes: Array<number>, };

export type HidePointerMark = null;

export type Highlight = { elements: Array<Handle>, for_ms: number,
/**
 * Whether to scroll to the first of them.
 */
reveal: boolean, };

/**
 * An element of the document. Without a handle it is a frame, whose window comes with the reply.
 */
export type Hit = { handle?: Handle | null, offset?: Point | null, point?: Point | null, };

/**
 * Returns what to hover over so that a hidden element shows, if anything suggests that hovering does that.
 */
export type HoverTrigger = { handle: Handle, };

export type Html = { scope: Handle | null, };

export type Identify = null;

export type IdentifyWhenParsed = null;

export type Identity = { url: string, title: string, };

export type InView = { target: string, bounds: Area, };

/**
 * A line as the page library reports it: depth, fork, role, name, element id (0 for none) and details.
 */
export type Item = [number, number, string, string, number, (ItemDetails)?];

export type ItemDetails = { value?: string, states?: Array<string>, url?: string,
/**
 * The same for a document's links that lead to the same place.
 */
to?: number,
/**
 * A hint at the purpose of a control without a name.
 */
hint?: string,
/**
 * The entries that hovering shows.
 */
menu?: string, may_hover?: boolean, on_screen?: boolean,
/**
 * Whether this is a dialog, menu or the like that nothing covers.
 */
on_top?: boolean, frame?: number,
/**
 * Which of the page library's readings of the element this line shows.
 */
version?: number,
/**
 * About how many lines it stands in for, in an outline that passed over them.
 */
unread?: number, };

/**
 * Takes the library out of its document.
 */
export type Leave = null;

/**
 * Returns why the fence stopped input, if it did.
 */
export type LiftFence = null;

/**
 * Waits by the page's own clock, so that the timers which it has set run first however busy it is.
 */
export type Linger = { ms: number, };

export type List = { list: Handle,
/**
 * Whether it is a `<select>`. For any other list, a routine has been prepared.
 */
native: boolean, };

export type ListSecrets = null;

export type ListTools = null;

export type LoadScreenAt = number;

export type Locate = Locator;

export type Locator = { "by": "role", role: string, name: Sought | null, } | { "by": "label", sought: Sought, } | { "by": "text", sought: Sought, };

export type Markdown = { scope: Handle | null, undrawn: boolean, };

export type MaskForPrint = { for_ms: number, };

/**
 * One document's best matches.
 */
export type Matches = {
/**
 * Less is better.
 */
rank?: number, count: number, candidates: Array<Described>, };

export type MeasureLayout = { target: Handle | null, controls: boolean, };

/**
 * One document's part, in the coordinates of its own viewport.
 */
export type Measured = { viewport: Area, page: Area, pixel_ratio: number, frames: Array<Placement>, secrets: Array<Area>, controls: Array<[number, Area]>, target: Area | null, };

export type MeetsCriteria = Criteria;

export type MuteActivations = null;

export type NoteProposed = { handle: Handle, op: string, };

export type NoteScroll = { target: Handle | null, };

export type Nothing = unknown;

export type OfferClipboard = {
/**
 * A text for each media type.
 */
clipboard: { [key in string]: string },
/**
 * Whether the action is a script, which presses nothing.
 */
script: boolean, };

export type Omitted = { partial: Array<PartlyDrawn>,
/**
 * How many texts were left out because no person can see them.
 */
concealed: number,
/**
 * How many terminals or editors paint their text on a canvas.
 */
canvas_texts: number,
/**
 * How many tools the page offers through WebMCP.
 */
site_tools: number, };

export type OpenedByFocus = null;

export type Outlined = { title: string, url: string, items: Array<Item>, };

/**
 * A list, a grid or an editor that keeps only the rows near the view in the page.
 */
export type PartlyDrawn = { kind: string, drawn: number,
/**
 * As it declares, or estimated from its height.
 */
total: number,
/**
 * Whether it was scrolled through. `drawn` is then how many rows that reached.
 */
scrolled?: boolean,
/**
 * Whether it also draws only some of its columns.
 */
lacks_columns?: boolean, };

/**
 * What a survey's function returns for one document.
 */
export type Pass<T> = { found: T, document: string, frames: number, omitted: Omitted, };

export type Pick = {
/**
 * In Unix milliseconds.
 */
at: number, element: Described, };

/**
 * Which part of a field's text the value replaces.
 */
export type Place = { "kind": "whole" } | { "kind": "caret" } | { "kind": "end" } | { "kind": "passage", "text": string };

/**
 * Where a viewport lies.
 */
export type Placement = { area: Area, scale: number, };

/**
 * In CSS pixels.
 */
export type Point = { x: number, y: number, };

export type PointerHasArrived = null;

/**
 * What a guard checks as the first event arrives.
 */
export type Precondition = { "field": "meaning" } & Shown | { "field": "entries" } | Probe;

export type Pressed = {
/**
 * The press arrived, the release was stopped elsewhere, and the element is still there.
 */
resumable: boolean,
/**
 * The page acted on the press or the release, and no click followed.
 */
onPress: boolean, };

/**
 * A condition whose target has been found, for the page library.
 */
export type Probe = { handle: Handle,
/**
 * A ref, a CSS selector or a locator.
 */
target: string, field: ExpectedField,
/**
 * The attribute's name, for the field `attribute`.
 */
attribute?: string | null,
/**
 * A boolean for `checked` and `exists`, otherwise a string; null for an attribute that is absent.
 */
equals: string | boolean | null, };

/**
 * How much of the input was seen to reach its target.
 */
export type Progress = "none" | "begun" | "done";

export type Proposed = { text: string, secret: boolean, };

export type ReadArrival = null;

export type ReadEnvironment = null;

export type ReadStates = { handle: Handle, };

export type ReadTyped = { handle: Handle,
/**
 * What the field must hold now, if that is known.
 */
typed: string | null,
/**
 * Whether the keys included Enter.
 */
sent: boolean, };

/**
 * What each row is read as.
 */
export type Reading = "text" | "markdown" | "data";

/**
 * The page library's reason not to go on.
 */
export type Refusal = { code: string, message: string, details: Record<string, unknown>, };

export type RememberLayout = {
/**
 * A page with more elements is left out.
 */
most: number | null, };

export type RenamedByAction = Shown;

export type Report = { progress: Progress, outcome: unknown, stopped: Refusal | null, fault: Refusal | null, leaving: boolean, picker: boolean, };

/**
 * Has the page send one message when it next changes.
 */
export type ReportNextChange = null;

export type RequireAsProposed = { handle: Handle, op: string, };

export type RequireChecked = { handle: Handle, wanted: boolean, };

export type RequireEntriesKept = null;

export type RequireExpectation = Probe;

export type RequireMeaning = Shown;

export type RestoreScroll = null;

/**
 * Runs the routine until it needs the next gesture.
 */
export type ResumeRoutine = { remainingMs: number,
/**
 * Why the last gesture failed, if it did.
 */
failure: GestureFailure | null, };

/**
 * Sets the document's title, and returns the one before.
 */
export type Retitle = { title: string,
/**
 * Leaves any other title alone.
 */
only_if: string | null, };

/**
 * It is empty if a dialog, a new page or a redrawing came before the result could be read.
 */
export type RoutineOutcome = { filled?: Filled | null, selected?: Selected | null, };

export type RoutineStep = { "kind": "gesture", gesture: Gesture, handle: Handle, finishing: boolean, } | { "kind": "done", outcome: RoutineOutcome, };

/**
 * One screenful of what scrolls: the page, or the pane of a page that keeps its content in one.
 */
export type Screen = {
/**
 * How far it really scrolled.
 */
top: number, height: number, total_height: number,
/**
 * In the viewport.
 */
pane?: Area,
/**
 * Whether the browser drew it. If not, the page has not heard that it came into view.
 */
drawn: boolean, };

/**
 * Collects the rows of the document's virtual lists, and puts the lists back. The page keeps the rows.
 */
export type ScrollThrough = { scope: Handle | null, reading: Reading, for_ms: number, };

/**
 * Returns the shorter side of what the wheel would scroll at this point.
 */
export type ScrollerSize = { point: Point, };

/**
 * Matches a CSS selector.
 */
export type Select = string;

/**
 * What a list holds after a choice.
 */
export type Selected = { labels: Array<string>,
/**
 * Why they could not be read back, and are only those that were clicked.
 */
unconfirmed: string | null, };

export type SettleHeldCall = { id: number,
/**
 * Absent for a call that stays held: the library then only learns that the daemon has heard of it.
 */
proceed: boolean | null, };

export type Showing = { file: ShownFile | null,
/**
 * The addresses of the frames that can be seen.
 */
frames: Array<string>, has_challenge: boolean, };

/**
 * A ref's element, and the version of its meaning that the agent was shown.
 */
export type Shown = { handle: Handle, version: number, };

export type ShownBounds = { handle: Handle, mayScroll: boolean, };

export type ShownFile = { kind: FileKind, media_type: string, document: string,
/**
 * A picture's, in pixels.
 */
size: [number, number], };

export type ShowsText = { text: string, };

/**
 * The points at which the page library found the element open to input.
 */
export type Sighting<T> = { target: string,
/**
 * Whether it is a field whose value must not be shown.
 */
secret: boolean, points: Array<Point | null>, } & T;

/**
 * All of it is the page's text.
 */
export type SiteTool = { name: string, title: string, description: string,
/**
 * A JSON Schema; empty if the tool takes no input.
 */
schema: string, read_only: boolean, };

export type Size = { width: number, height: number, };

export type Sought = { text: string,
/**
 * Whether a match of only a part is ruled out.
 */
whole: boolean, };

/**
 * Appends to one of the staged files.
 */
export type StageBytes = { index: number, base64: string, };

export type StageFiles = Array<StagedFile>;

export type StagedFile = { name: string, type: string, };

/**
 * Does by script what the guard was armed for.
 */
export type StandIn = { guard: string, };

export type StartRecording = null;

export type StartTool = { op: string, name: string,
/**
 * A JSON object.
 */
input: string, };

/**
 * The milliseconds since the document last changed or moved.
 */
export type StillFor = null;

export type StopRecording = null;

/**
 * Ends the scrolling if it is still under way, and drops the rows.
 */
export type StopScrollingThrough = null;

export type Struck = {
/**
 * How many keys went down on the target.
 */
arrived: number, };

export type TakeOutline = { scope: Handle | null,
/**
 * Where each link leads.
 */
urls: boolean,
/**
 * Marks on what opens a menu on hover.
 */
hover: boolean,
/**
 * A large page may be skipped from this many characters past the screen.
 */
enough: number | null,
/**
 * Does not measure what is on screen, which only a reply that will be cut needs.
 */
skip_positions: boolean,
/**
 * The rows that virtual lists do not draw, which takes scrolling through them.
 */
undrawn: boolean, };

export type TakePicks = string;

export type TextOfFile = null;

export type Through = { points: Array<Point | null>, sameOrigin: boolean, };

export type ToolResult = { failed: boolean, text: string, };

export type Trait = { "of": "text", "is": { text: string, shown: boolean, } } | { "of": "exact_text", "is": string } | { "of": "value", "is": string } | { "of": "attribute", "is": { name: string, value: string, } };

export type Turned = {
/**
 * Absent where the page drew other content, so that there is no distance to measure.
 */
scrolled: Point | null, };

export type UnmaskAfterPrint = null;

/**
 * What a gesture's guard reads back is of no use: the routine looks for itself.
 */
export type Unread = unknown;

export type UploadMode = "input" | "picker" | "drop";

/**
 * Finds how the element takes files, if need be by dragging one over it. A file input comes with the reply.
 */
export type UploadWay = { handle: Handle, mode: UploadMode | null, };

export type Use = "press" | "point" | "release";

export type Way = { target: string, mode: UploadMode, };

export type WhatIsShown = null;

export type Written = { markdown: string, url: string, title: string, };
