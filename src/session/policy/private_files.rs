//! Files that are not uploaded without the person's Allow: hidden ones, and keys.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use crate::error::{Code, Error, Result};
use crate::extension::{Answer, Question};
use crate::session::Turn;
use crate::util::printable;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(5 * 60);
/// The window has room for this many paths, and the person must see every one that they allow.
const MOST_ASKED_AT_ONCE: usize = 4;

/// Folders that hold credentials. Working inside one does not make its files ordinary.
const CREDENTIAL_FOLDERS: &[&str] =
    &[".aws", ".azure", ".config", ".docker", ".git", ".gnupg", ".kube", ".password-store", ".ssh"];
const KEY_EXTENSIONS: &[&str] = &["env", "jks", "kdbx", "key", "keystore", "p12", "p8", "pfx", "ppk"];
const SSH_KEYS: &[&str] = &["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
/// How a private key is announced in PEM, OpenPGP and PuTTY files, also inside JSON.
const KEY_MARKS: &[&str] = &["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PuTTY-User-Key-File-"];
const BYTES_SEARCHED: u64 = 64 << 10;

/// Returns only on Allow, which holds for this one upload of these files to `site`.
pub async fn ask_about_upload(turn: &Turn, files: &[String], site: &str) -> Result<()> {
    let listed = printable(&files.join(", ")).replace(['\n', '\t'], " ");
    let denied = &turn.session.consent.denied_private_upload;
    if denied.load(Ordering::Relaxed) {
        return Err(Code::ConsentDenied.because("the person has denied this session a hidden file or a key"));
    }
    if files.len() > MOST_ASKED_AT_ONCE {
        return Err(
            Code::LimitExceeded.because(format!("upload at most {MOST_ASKED_AT_ONCE} hidden files or keys at once"))
        );
    }
    let question = Question::Confirm {
        title: "Let this agent upload a private file?".to_owned(),
        subject: site.to_owned(),
        detail: format!("Hidden files and keys often hold secrets. This site would get: {listed}"),
    };
    let notice = format!("The browser asks whether {listed} may be uploaded.");
    let reply = turn.call.await_person(notice, turn.session.ask(&question, ANSWER_TIMEOUT)).await;
    let unasked =
        |error: Error| error.code.because(format!("{listed} needs the person's Allow, but {}", error.message));
    match reply.map_err(unasked)?.answer {
        Answer::Yes => Ok(()),
        Answer::TimedOut => Err(Code::ConsentTimedOut.because(format!("no one allowed the upload of {listed}"))),
        _ => {
            denied.store(true, Ordering::Relaxed);
            Err(Code::ConsentDenied.because(format!("the person denied the upload of {listed}")))
        }
    }
}

/// Whether the file, or a folder that it is in below one of the `allowed`, is hidden.
pub fn is_hidden(path: &Path, allowed: &[PathBuf]) -> bool {
    let roots = allowed.iter().flat_map(|folder| [folder.clone()].into_iter().chain(dunce::canonicalize(folder)));
    let below = roots.filter_map(|root| path.strip_prefix(root).ok()).min_by_key(|rest| rest.iter().count());
    below.unwrap_or(path).iter().any(|name| name != ".." && name.as_encoded_bytes().starts_with(b"."))
        || path.iter().any(|name| CREDENTIAL_FOLDERS.iter().any(|folder| name == *folder))
}

/// By its name, or by how it starts.
pub fn is_key(file: &Path) -> bool {
    let mut start = Vec::new();
    let _ = std::fs::File::open(file).and_then(|file| file.take(BYTES_SEARCHED).read_to_end(&mut start));
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_presentation = extension == "key" && start.starts_with(b"PK\x03\x04");
    let text = String::from_utf8_lossy(&start);
    (KEY_EXTENSIONS.contains(&extension) && !is_presentation)
        || SSH_KEYS.contains(&name.as_str())
        || KEY_MARKS.iter().any(|mark| text.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_working_folder_may_itself_be_in_a_hidden_one() {
        let hidden = |path: &str, folder: &str| is_hidden(Path::new(path), &[folder.into()]);
        assert!(hidden("/w/.env", "/w") && hidden("/w/.cache/a.txt", "/w") && hidden("/w/.git/config", "/w/.git"));
        assert!(!hidden("/w/a.b/c.txt", "/w") && !hidden("/h/.agent/work/a.txt", "/h/.agent/work"));
    }

    #[test]
    fn a_key_is_known_by_its_name_or_its_contents() {
        let folder = tempfile::tempdir().unwrap();
        for (name, contents, expected) in [
            ("id_rsa", "", true),
            ("Client.P12", "", true),
            ("prod.env", "", true),
            ("account.json", r#"{"private_key": "-----BEGIN PRIVATE KEY-----\n"}"#, true),
            ("id_rsa.pub", "ssh-rsa AAAA", false),
            ("site.pem", "-----BEGIN CERTIFICATE-----", false),
            ("talk.key", "PK\x03\x04", false),
            ("key", "", false),
        ] {
            std::fs::write(folder.path().join(name), contents).unwrap();
            assert_eq!(is_key(&folder.path().join(name)), expected, "{name}");
        }
    }
}
