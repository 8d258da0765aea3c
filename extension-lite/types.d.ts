// What crosses the link to the daemon. `src/extension/messages.rs` is the other side.

/** Where a tab sat before it was lent. */
interface Seat {
  tab: number;
  window: number;
  index: number;
  /** The tabs to its left and to its right, nearest first. */
  left: number[];
  right: number[];
  pinned: boolean;
  group: { id: number; title: string; color: `${chrome.tabGroups.Color}`; collapsed: boolean } | null;
}

interface Loan {
  seat: Seat;
  /** The Agent Window, or null if the tab stays where it is. */
  moved_to: number | null;
  until_ms: number;
}

type Returned = 'to_seat' | 'to_other_window' | 'in_place' | 'closed';

interface HeldTab {
  tab: number;
  since_ms: number;
  loan: { until_ms: number; read_only: boolean } | null;
  /** It is the session's own, and the person has not worked in it. */
  is_disposable: boolean;
}

interface Asker {
  /** The public prefix of the session's id. */
  session: string;
  /** What the agent calls itself. Nothing vouches for it. */
  name: string | null;
}

interface SessionView extends Asker {
  since_ms: number;
  paused: boolean;
  /** Why the session could not be stopped, if it could not. */
  trouble: string | null;
  window: number | null;
  tabs: HeldTab[];
  sites: { site: string; access: 'full' | 'confirm' | 'look' }[];
}

interface Activity {
  at_ms: number;
  session: string;
  verb: string;
  outcome: string;
}

/** A server whose agents may work in this browser. */
interface ServerView {
  id: string;
  address: string;
  connected: boolean;
}

interface TabRequest {
  /** What a Deny keeps every agent off. */
  sites: string[];
  reason: string;
  lease_ms: number;
  read_only: boolean;
}

type Question = { asker: Asker; until_ms: number } & (
  | ({ kind: 'borrow'; tab: number; renewal: boolean } & TabRequest)
  | ({ kind: 'pick'; tabs: number[] } & TabRequest)
  | { kind: 'sign_in'; sites: string[]; reason: string; from: string }
  | { kind: 'help'; tab?: number; url: string; prompt: string; scripted: boolean; pointing: boolean }
  | { kind: 'action'; addresses: string[]; verb: string; target: string; input: string; words: string; picture: string }
  | { kind: 'confirm'; title: string; subject: string; detail: string }
);

type LoanQuestion = Extract<Question, { sites: string[] }>;

/** An answer about a sign-in, other than a plain Deny. */
type Choice = 'session' | 'always' | 'look' | 'confirm' | 'signed_out' | 'never';

interface Decision {
  answer: 'yes' | 'no' | 'disabled' | 'muted' | 'tab_changed' | 'withdrawn';
  choice?: Choice;
  /** The tab that the person picked. */
  tab?: number;
  read_only?: boolean;
  in_place?: boolean;
  note?: string;
}

/** How a capture of the person's page stands. A `part` has the next bytes of the PNG. */
type CaptureStage =
  | { stage: 'scrolling'; done: number; total: number }
  | { stage: 'part'; base64: string }
  | { stage: 'done'; width: number; height: number; is_cut: boolean }
  | { stage: 'failed'; why: string };

/** What the popup shows. */
interface Overview {
  linked: boolean;
  sessions: SessionView[];
  /** The sessions that have a question on screen, each with that window. */
  asking: { session: string; window: number }[];
  servers: ServerView[];
  activity: Activity[];
}
