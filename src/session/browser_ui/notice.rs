//! What came up outside the page, as a reply tells it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    /// The permission, address, origin or file that it concerns.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub about: String,
    /// A sign-in's realm, a certificate's fault, or where a file is.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    Print,
    Permission,
    Passkey,
    ApplicationLink,
    /// One that reached the browser, because nothing could stop it.
    ApplicationPrompt,
    AuthRequired,
    CertificateError,
    Download,
    SaveDialog,
    Captcha,
}

impl NoticeKind {
    pub fn about(self, about: &str) -> Notice {
        Notice { kind: self, about: crate::util::one_line(about, 2000), detail: String::new() }
    }
}

impl Notice {
    pub fn with_detail(self, detail: &str) -> Notice {
        Notice { detail: crate::util::one_line(detail, 300), ..self }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Notice { kind, about, detail } = self;
        let choice = "`request-help` lets the person answer, and `dialog dismiss` declines";
        match kind {
            NoticeKind::Print => {
                f.write_str("the page asked to print; no dialog opened, and `pdf` saves what it would print")
            }
            NoticeKind::Permission => write!(f, "the page asks for the person's {about}; {choice}"),
            NoticeKind::Passkey => write!(f, "the page asks for a passkey; {choice}"),
            NoticeKind::ApplicationLink => write!(f, "a link to another application was not opened: {about:?}"),
            NoticeKind::ApplicationPrompt => {
                write!(
                    f,
                    "the page sent the browser to another application, which it may ask the person about: {about:?}"
                )
            }
            NoticeKind::AuthRequired => {
                write!(
                    f,
                    "{about} asks for a user name and password (realm {detail:?}); `request-help` lets the person answer"
                )
            }
            NoticeKind::CertificateError => {
                write!(f, "the certificate of {about} is not trusted: {detail}; only the person can pass it")
            }
            NoticeKind::Download if detail.is_empty() => write!(f, "the person's browser downloaded {about:?}"),
            NoticeKind::Download => write!(f, "the browser downloaded {about:?}, which is at {detail:?}"),
            NoticeKind::SaveDialog => write!(f, "the browser is asking the person where to save {about:?}"),
            NoticeKind::Captcha => f.write_str(
                "the page shows a CAPTCHA or a bot check; only the person may answer it, through `request-help`",
            ),
        }
    }
}
