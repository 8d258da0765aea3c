//! Marks text as the page's, and so as not to be obeyed.

use crate::util::{printable, random_id};

/// The mark is drawn after the text is known, so the page cannot close the fence itself.
pub fn fence(text: &str) -> String {
    let mark = random_id(10);
    format!("<untrusted-page-{mark}>\n{}\n</untrusted-page-{mark}>", printable(text))
}
