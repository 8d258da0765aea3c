//! Which of this machine's files a page may be given.

use std::path::{Path, PathBuf};

use super::private_files::{is_hidden, is_key};
use crate::browser::discover;
use crate::caller::Copies;
use crate::error::{Code, Result};
use crate::home::Home;
use crate::session::{Host, Turn};

pub struct Upload {
    /// The file's real path. Give the browser this, not the one that the caller named.
    pub path: PathBuf,
    /// What the person is told that it is, if it needs their Allow.
    pub private: Option<String>,
}

/// A file that the caller named, if the person's rules let it be uploaded.
pub async fn permit_upload(turn: &Turn, named: &Path) -> Result<Upload> {
    let (caller, host) = (&turn.call.caller, &turn.session.host);
    let usual = vec![caller.environment.working_folder.clone(), caller.environment.temporary_folder.clone()];
    let upload = |path: PathBuf, source: &Path, allowed: &[PathBuf]| {
        let private = (is_hidden(source, allowed) || is_key(&path)).then(|| source.display().to_string());
        Upload { path, private }
    };
    if !caller.principal.is_local() {
        let folder = Home::from_env()?.folder(Copies::FOLDER)?;
        let copy = turn.session.upload_copies.fetch(caller, named, &folder).await;
        turn.call.start_clock();
        return Ok(upload(copy?, &caller.absolute(named), &usual));
    }
    let mut allowed = host.settings().upload_folders.clone();
    if allowed.is_empty() {
        allowed = usual;
    }
    let real = check_upload(&caller.absolute(named), &allowed, &protected_folders(host)?)?;
    Ok(upload(real.clone(), &real, &allowed))
}

/// Where the person's cookies and tabvalet's secrets are.
pub(super) fn protected_folders(host: &Host) -> Result<Vec<PathBuf>> {
    let profiles = discover().into_iter().chain([host.browser.profile.clone()]).map(|profile| profile.folder);
    Ok(profiles.chain([Home::from_env()?.path().to_owned()]).collect())
}

pub(super) fn is_in_any(real: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| dunce::canonicalize(folder).is_ok_and(|folder| real.starts_with(folder)))
}

pub fn check_upload(named: &Path, allowed: &[PathBuf], protected: &[PathBuf]) -> Result<PathBuf> {
    let shown = named.display();
    let real = dunce::canonicalize(named).map_err(|error| Code::FileNotFound.because(format!("{shown}: {error}")))?;
    if is_in_any(&real, protected) {
        return Err(Code::PathNotAllowed
            .because(format!("{shown} is in a browser profile or in tabvalet's home"))
            .with_hint("Those files are never uploaded."));
    }
    if !is_in_any(&real, allowed) {
        return Err(Code::PathNotAllowed.because(format!("{shown} is outside the folders that uploads may come from")));
    }
    if !real.is_file() {
        return Err(Code::FileError.because(format!("{shown} is not a regular file")).with_hint("Name each file."));
    }
    Ok(real)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn links_and_dots_lead_nowhere_new() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().canonicalize().unwrap().join(name);
        for file in ["work/a.txt", "work/profile/Cookies", "work-old/b.txt"] {
            std::fs::create_dir_all(at(file).parent().unwrap()).unwrap();
            std::fs::write(at(file), "").unwrap();
        }
        for (link, target) in [("work/out", "work-old"), ("work/in", "work/profile/Cookies"), ("work/b", "work/a.txt")]
        {
            std::os::unix::fs::symlink(at(target), at(link)).unwrap();
        }
        let check = |name| check_upload(&at(name), &[at("work")], &[at("work/profile")]).map_err(|error| error.code);
        assert_eq!(check("work/b"), Ok(at("work/a.txt")));
        for name in ["work-old/b.txt", "work/../work-old/b.txt", "work/out/b.txt", "work/in", "work/profile/Cookies"] {
            assert_eq!(check(name), Err(Code::PathNotAllowed), "{name}");
        }
        assert_eq!(check("work/missing"), Err(Code::FileNotFound));
        assert_eq!(check("work"), Err(Code::FileError));
    }
}
