//! A PDF's text, read in a process of its own, so that no file can hang, crash or bloat the daemon.

use std::io::{Read, Write};
use std::process::Stdio;
use std::time::Duration;

use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;

use crate::error::{Code, Context, Error, Result};

/// The only argument of that process.
pub const READER_FLAG: &str = "--read-pdf";
const MOST_PAGES: usize = 1000;
const MOST_TEXT_BYTES: usize = 16 << 20;
const LONGEST_READING: Duration = Duration::from_secs(20);

/// The text of each page; nothing for a page that could not be read.
pub type Pages = Vec<Option<String>>;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Unreadable {
    Damaged,
    Encrypted,
    TooManyPages(usize),
    TooMuchText,
}

impl From<Unreadable> for Error {
    fn from(why: Unreadable) -> Error {
        let (code, cause) = match why {
            Unreadable::Damaged => (Code::PdfUnreadable, "the PDF is damaged, or needs too much memory".to_owned()),
            Unreadable::Encrypted => (Code::PdfUnreadable, "the PDF is encrypted, and needs a password".to_owned()),
            Unreadable::TooManyPages(count) => {
                (Code::LimitExceeded, format!("the PDF has {count} pages, and at most {MOST_PAGES} are read"))
            }
            Unreadable::TooMuchText => {
                (Code::LimitExceeded, format!("the PDF has over {} MiB of text", MOST_TEXT_BYTES >> 20))
            }
        };
        code.because(cause).with_hint(Code::PdfUnreadable.hint())
    }
}

pub async fn text_of(file: &[u8]) -> Result<Pages> {
    let cannot = "cannot start the PDF reader";
    let mut command = tokio::process::Command::new(std::env::current_exe().or_code(Code::Internal, cannot)?);
    command.arg(READER_FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let mut reader = command.spawn().or_code(Code::Internal, cannot)?;
    let reading = async {
        reader.stdin.take()?.write_all(file).await.ok()?;
        let output = reader.wait_with_output().await.ok()?.stdout;
        // The library may print remarks before it.
        serde_json::from_slice::<Result<Pages, Unreadable>>(output.rsplit(|&byte| byte == b'\n').next()?).ok()
    };
    let too_slow = |_| {
        let cause = format!("the PDF was not read within {} s", LONGEST_READING.as_secs());
        Code::LimitExceeded.because(cause).with_hint(Code::PdfUnreadable.hint())
    };
    let read = tokio::time::timeout(LONGEST_READING, reading).await.map_err(too_slow)?;
    Ok(read.unwrap_or(Err(Unreadable::Damaged))?)
}

/// The reader's whole life: the file comes on standard input, and its pages go to standard output.
pub fn serve_as_reader() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        let limit = |amount| Rlimit { current: Some(amount), maximum: Some(amount) };
        // Not every system enforces these; the daemon's own timeout holds everywhere.
        let _ = setrlimit(Resource::As, limit(1 << 30));
        let _ = setrlimit(Resource::Cpu, limit(LONGEST_READING.as_secs() + 5));
        let _ = setrlimit(Resource::Core, limit(0));
    }
    let mut file = Vec::new();
    std::io::stdin().read_to_end(&mut file)?;
    let pages = serde_json::to_string(&read_pages(&file))?;
    write!(std::io::stdout(), "\n{pages}")
}

fn read_pages(file: &[u8]) -> Result<Pages, Unreadable> {
    // Loading opens a file that is encrypted with an empty password, as one that only forbids copying is.
    let document = Document::load_mem(file).map_err(|error| match error {
        pdf_extract::Error::Decryption(_) | pdf_extract::Error::InvalidPassword => Unreadable::Encrypted,
        _ => Unreadable::Damaged,
    })?;
    let numbers = Vec::from_iter(document.get_pages().into_keys());
    match numbers.len() {
        _ if document.is_encrypted() => return Err(Unreadable::Encrypted),
        0 => return Err(Unreadable::Damaged),
        count if count > MOST_PAGES => return Err(Unreadable::TooManyPages(count)),
        _ => {}
    }
    let read = |number| {
        let mut text = String::new();
        output_doc_page(&document, &mut PlainTextOutput::new(&mut text), number).ok()?;
        Some(Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty())).join("\n"))
    };
    // The library panics on much that it does not support.
    let guarded = |number| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(number))).ok().flatten();
    let pages = Vec::from_iter(numbers.into_iter().map(guarded));
    match pages.iter().flatten().map(String::len).sum::<usize>() {
        bytes if bytes > MOST_TEXT_BYTES => Err(Unreadable::TooMuchText),
        _ if pages.iter().all(Option::is_none) => Err(Unreadable::Damaged),
        _ => Ok(pages),
    }
}
