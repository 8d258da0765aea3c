//! Marks text as the page's, and so as not to be obeyed.

use crate::util::printable;

/// The mark is drawn after the text is known and does not occur in it, so the page cannot close the fence itself.
pub fn fence(text: &str) -> String {
    let text = printable(text);
    // Digits cost a third of the tokens that letters do.
    let digits = || format!("{:06}", getrandom::u32().expect("the system has a source of randomness") % 1_000_000);
    let mut mark = digits();
    while text.contains(&mark) {
        mark += &digits();
    }
    format!("<untrusted-page-{mark}>\n{text}\n</untrusted-page-{mark}>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_lists_every_short_mark_cannot_close_the_fence() {
        let fenced = fence(&String::from_iter((0..1_000_000).map(|mark| format!("-{mark:06}>"))));
        let mark = fenced.lines().next().unwrap().strip_prefix("<untrusted-page").unwrap();
        assert_eq!(fenced.matches(mark).count(), 2);
    }
}
