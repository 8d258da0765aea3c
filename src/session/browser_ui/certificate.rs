//! The browsers' names for a certificate that they do not trust.

use super::{Notice, NoticeKind, origin_of};

/// How the names of such errors start, in Chrome and in Firefox.
const PREFIXES: &[&str] = &["ERR_CERT", "ERR_SSL_PINNED", "SEC_ERROR_", "MOZILLA_PKIX_ERROR_", "SSL_ERROR_BAD_CERT"];

/// A part of a name, and what it means.
const CAUSES: &[(&[&str], &str)] = &[
    (
        &["SELF_SIGNED", "AUTHORITY_INVALID", "UNKNOWN_ISSUER", "UNTRUSTED"],
        "no authority that the browser knows has signed it",
    ),
    (&["DATE_INVALID", "EXPIRED", "NOT_YET_VALID"], "it has expired, or is not valid yet"),
    (&["COMMON_NAME_INVALID", "BAD_CERT_DOMAIN"], "it is for another name"),
    (&["REVOKED"], "it has been revoked"),
];

/// Nothing if the browser's error is about something else.
pub fn notice_of(address: &str, error: &str) -> Option<Notice> {
    let mut words = error.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let name = words.find(|word| PREFIXES.iter().any(|prefix| word.starts_with(prefix)))?;
    let known = CAUSES.iter().find(|(parts, _)| parts.iter().any(|part| name.contains(part)));
    let cause = known.map_or("the browser finds it invalid", |(_, cause)| cause);
    Some(NoticeKind::CertificateError.about(&origin_of(address)).with_detail(&format!("{cause} ({name})")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_certificates_fault_is_one_and_each_browser_gives_the_same_cause() {
        let cause = |error| super::notice_of("https://a.example/b", error).map(|notice| notice.detail);
        for error in [
            "net::ERR_CERT_DATE_INVALID",
            "NS_ERROR_GENERATE_FAILURE(NS_ERROR_MODULE_SECURITY, SEC_ERROR_EXPIRED_CERTIFICATE)",
        ] {
            assert!(cause(error).unwrap().starts_with("it has expired"), "{error}");
        }
        for error in ["net::ERR_SSL_PROTOCOL_ERROR", "net::ERR_CONNECTION_REFUSED", "SSL_ERROR_RX_RECORD_TOO_LONG"] {
            assert_eq!(cause(error), None, "{error}");
        }
    }
}
