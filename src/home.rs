//! Where state lives, and the one way that it is written: private, whole or not at all, and synced.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Code, Context, Result};
use crate::util::plain_path;

/// `TABVALET_HOME`, by default `~/.tabvalet`.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    pub fn from_env() -> Result<Home> {
        let named = std::env::var_os("TABVALET_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = named.or_else(|| Some(dirs::home_dir()?.join(".tabvalet"))).ok_or_else(|| {
            Code::StorageFailed.because("this user has no home folder").with_hint("Set TABVALET_HOME to a folder.")
        })?;
        Ok(Home(plain_path(std::path::absolute(&path).or_code(Code::StorageFailed, path.display())?)))
    }

    pub fn at(path: impl Into<PathBuf>) -> Home {
        Home(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    /// A folder inside the home, made if need be.
    pub fn folder(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        make_folder(self.join(name))
    }

    /// Makes the home, and closes one that was there already to other users.
    pub fn prepare(&self) -> Result<()> {
        self.folder("")?;
        #[cfg(unix)]
        std::fs::set_permissions(&self.0, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .or_code(Code::StorageFailed, format_args!("cannot make {} private", self.0.display()))?;
        Ok(())
    }
}

/// Makes it for its owner alone, unless it is there.
pub fn make_folder(path: PathBuf) -> Result<PathBuf> {
    create_private_folder(&path).or_code(Code::StorageFailed, format_args!("cannot create {}", path.display()))?;
    Ok(path)
}

/// Downloaded, replaceable files.
pub fn cache_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("tabvalet"))
}

/// Replaces the file in one step, so that a crash or a full disk leaves the earlier contents whole.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        create_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
    };
    write().or_code(Code::StorageFailed, format_args!("cannot write {}", path.display()))
}

/// Options that create a file for its owner alone.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
