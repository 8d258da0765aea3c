//! Hands out a long text in parts that fit a budget of tokens, beginning with what is on screen.

use std::fmt::Write;

use super::parents;
use super::tidy::lines_of;

/// Costs are counted in sevenths of a token: such text has about 3.5 ASCII characters to a token, and other scripts one.
const TOKEN: usize = 7;
const ASCII_COST: usize = 2;
const GAP_COST: usize = 8 * TOKEN;
/// Deeper lines are not indented further, and farther ancestors are not repeated.
const DEEPEST: usize = 10;

#[derive(Debug, Default)]
pub(super) struct Row {
    pub depth: usize,
    pub text: String,
    pub on_screen: bool,
    /// As `Line::shown_ref` gives it.
    pub reference: Option<(u64, u32)>,
    /// About how many rows it stands in for; 0 for one that is itself.
    pub unread: usize,
}

#[derive(Debug)]
pub struct Listing {
    rows: Vec<Row>,
    parents: Vec<Option<usize>>,
    /// The rows in the order in which they are handed out.
    order: Vec<usize>,
}

#[derive(Debug)]
pub struct Part {
    pub text: String,
    /// The refs that it shows, as `Line::shown_ref` gives them.
    pub refs: Vec<(u64, u32)>,
    /// Where the next part starts, unless this is the last.
    pub next: Option<usize>,
    pub lines_left: usize,
    pub tokens_left: usize,
    /// Whether it runs into a place that was passed over, and so cannot be shown.
    pub reaches_unread: bool,
}

impl Listing {
    pub(super) fn new(rows: Vec<Row>) -> Self {
        Self { parents: parents(rows.iter().map(|row| row.depth)), order: reading_order(&rows), rows }
    }

    /// Plain text, handed out from its top.
    pub fn of_text(text: &str) -> Self {
        Self::new(lines_of(text).map(|line| Row { text: line.to_owned(), ..Row::default() }).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn whole(&self) -> String {
        self.write(&vec![true; self.rows.len()])
    }

    /// The part that starts at `from`, in page order and under its ancestors. A budget of 0 has no limit.
    pub fn part(&self, from: usize, max_tokens: usize) -> Part {
        let budget = if max_tokens == 0 { usize::MAX } else { max_tokens.saturating_mul(TOKEN) };
        let waiting = self.order.get(from..).unwrap_or_default();
        let cost_of = |rows: &[usize]| rows.iter().map(|&index| self.rows[index].cost()).sum::<usize>();
        let is_unread = |&index: &usize| self.rows[index].unread > 0;
        if from == 0 && (max_tokens == 0 || cost_of(waiting) <= budget) {
            let reaches_unread = waiting.iter().any(is_unread);
            let refs = self.rows.iter().filter_map(|row| row.reference).collect();
            return Part { text: self.whole(), refs, next: None, lines_left: 0, tokens_left: 0, reaches_unread };
        }
        let mut shown = vec![false; self.rows.len()];
        let (mut spent, mut taken) = (GAP_COST, 0);
        for &index in waiting {
            let lineage = std::iter::successors(Some(index), |&inner| self.parents[inner]).take(DEEPEST);
            let new: Vec<_> = lineage.take_while(|&row| !shown[row]).collect();
            let gaps = new.iter().filter(|&&row| row > 0 && !shown[row - 1] && !new.contains(&(row - 1))).count();
            spent += cost_of(&new) + gaps * GAP_COST;
            if spent > budget && taken > 0 && !new.is_empty() {
                break;
            }
            new.iter().for_each(|&row| shown[row] = true);
            taken += 1;
        }
        let left = &waiting[taken..];
        let unread: usize = left.iter().map(|&index| self.rows[index].unread).sum();
        let usual_cost = if unread == 0 { 0 } else { cost_of(waiting) / waiting.len() };
        Part {
            text: self.write(&shown),
            refs: self.rows.iter().zip(&shown).filter_map(|(row, &shown)| row.reference.filter(|_| shown)).collect(),
            next: (!left.is_empty()).then_some(from + taken),
            lines_left: left.len() + unread,
            tokens_left: (cost_of(left) + unread * usual_cost).div_ceil(TOKEN),
            reaches_unread: waiting[..taken].iter().any(is_unread),
        }
    }

    /// How many of the first `count` rows that this hands out are also the first that the other does.
    pub fn common_start(&self, other: &Listing, count: usize) -> usize {
        let pairs = self.order.iter().zip(&other.order).map(|(&own, &others)| (&self.rows[own], &other.rows[others]));
        pairs
            .take(count)
            .take_while(|(a, b)| a.number() == b.number() && (a.reference.is_some() || a.text == b.text))
            .count()
    }

    fn write(&self, shown: &[bool]) -> String {
        let mut text = String::new();
        let mut at = 0;
        for run in shown.chunk_by(|a, b| a == b) {
            let rows = &self.rows[at..at + run.len()];
            let unread: usize = rows.iter().map(|row| row.unread).sum();
            at += run.len();
            for row in if run[0] { rows } else { &rows[..1] } {
                text.extend(std::iter::repeat_n(' ', row.depth.min(DEEPEST)));
                let written = match (run[0], unread) {
                    (true, _) => writeln!(text, "{}", row.text),
                    (false, 0) => writeln!(text, "… {} lines", run.len()),
                    (false, _) => writeln!(text, "… about {} lines", run.len() + unread),
                };
                written.expect("writing to a string cannot fail");
            }
        }
        text.pop();
        text
    }
}

impl Row {
    fn number(&self) -> Option<u64> {
        self.reference.map(|(number, _)| number)
    }

    fn cost(&self) -> usize {
        (self.depth.min(DEEPEST) + 1) * ASCII_COST + self.text.chars().map(cost_of_char).sum::<usize>()
    }
}

fn cost_of_char(c: char) -> usize {
    if c.is_ascii() { ASCII_COST } else { TOKEN }
}

/// So many characters fill the budget, even after what is said twice has been dropped from them.
pub fn characters_to_fill(max_tokens: usize) -> usize {
    max_tokens.saturating_mul(TOKEN) / ASCII_COST / 4 * 5
}

/// As much of the text's beginning as fits the budget. A budget of 0 has no limit.
pub fn cut_to_tokens(text: &str, max_tokens: usize) -> &str {
    let mut spent = 0;
    let over = text.char_indices().find(|&(_, c)| {
        spent += cost_of_char(c);
        max_tokens > 0 && spent > max_tokens.saturating_mul(TOKEN)
    });
    &text[..over.map_or(text.len(), |(end, _)| end)]
}

/// What is on screen; then onwards from its largest stretch, which is the content and not a side bar; then the top.
fn reading_order(rows: &[Row]) -> Vec<usize> {
    let indexes: Vec<_> = (0..rows.len()).collect();
    let stretches = indexes.chunk_by(|&a, &b| rows[a].on_screen == rows[b].on_screen);
    let largest = stretches
        .filter(|stretch| rows[stretch[0]].on_screen)
        .max_by_key(|stretch| stretch.iter().map(|&index| rows[index].text.len()).sum::<usize>());
    let start = largest.map_or(0, |stretch| stretch[0]);
    let mut order = indexes;
    order.sort_by_key(|&index| (!rows[index].on_screen, !rows[index].on_screen && index < start));
    order
}
