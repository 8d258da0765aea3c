//! The daemon's local address, open to its own user only: a Unix socket, or a named pipe on Windows.

use tokio::io::{AsyncRead, AsyncWrite};

pub use system::{Listener, connect};

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

pub type Stream = Box<dyn Duplex>;

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::fs::PermissionsExt;
    use std::path::PathBuf;

    use tempfile::TempDir;
    use tokio::net::{UnixListener, UnixStream};

    use super::Stream;
    use crate::home::Home;

    const NAME: &str = "daemon.sock";
    /// What `sockaddr_un` holds on every Unix.
    const MAX_PATH_BYTES: usize = 100;

    pub struct Listener(UnixListener, PathBuf);

    impl Listener {
        /// Call it only while holding the daemon's lock: it replaces the socket that is there.
        pub fn bind(home: &Home) -> io::Result<Listener> {
            let path = home.join(NAME);
            let _ = std::fs::remove_file(&path);
            let (short, _link) = short_path(home)?;
            let listener = UnixListener::bind(short)?;
            std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600))?;
            Ok(Listener(listener, path))
        }

        pub async fn accept(&mut self) -> io::Result<Stream> {
            same_user(self.0.accept().await?.0)
        }
    }

    impl Drop for Listener {
        fn drop(&mut self) {
            let _ = std::fs::remove_file(&self.1);
        }
    }

    pub async fn connect(home: &Home) -> io::Result<Stream> {
        let (short, _link) = short_path(home)?;
        same_user(UnixStream::connect(short).await?)
    }

    fn same_user(stream: UnixStream) -> io::Result<Stream> {
        match stream.peer_cred()?.uid() == rustix::process::geteuid().as_raw() {
            true => Ok(Box::new(stream)),
            false => Err(io::Error::new(io::ErrorKind::PermissionDenied, "the other end belongs to another user")),
        }
    }

    /// A home whose path is too long for a socket's address is reached through a link that lasts for the call.
    fn short_path(home: &Home) -> io::Result<(PathBuf, Option<TempDir>)> {
        if home.join(NAME).as_os_str().len() <= MAX_PATH_BYTES {
            return Ok((home.join(NAME), None));
        }
        let folder = tempfile::tempdir_in("/tmp").or_else(|_| tempfile::tempdir())?;
        std::os::unix::fs::symlink(home.path(), folder.path().join("h"))?;
        Ok((folder.path().join("h").join(NAME), Some(folder)))
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::time::Duration;

    use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeServer, ServerOptions};

    use super::Stream;
    use crate::home::{Home, write_atomically};
    use crate::util::random_id;

    /// Holds the pipe's name, which is random so that another user cannot take it first.
    const NAME_FILE: &str = "daemon.pipe";
    const ERROR_PIPE_BUSY: i32 = 231;

    /// By default only a pipe's creator and administrators may write to it, and remote clients are refused.
    pub struct Listener(NamedPipeServer, String);

    impl Listener {
        pub fn bind(home: &Home) -> io::Result<Listener> {
            let name = format!(r"\\.\pipe\tabvalet-{}", random_id(24));
            let server = ServerOptions::new().first_pipe_instance(true).create(&name)?;
            write_atomically(&home.join(NAME_FILE), name.as_bytes()).map_err(io::Error::other)?;
            Ok(Listener(server, name))
        }

        pub async fn accept(&mut self) -> io::Result<Stream> {
            self.0.connect().await?;
            Ok(Box::new(std::mem::replace(&mut self.0, ServerOptions::new().create(&self.1)?)))
        }
    }

    pub async fn connect(home: &Home) -> io::Result<Stream> {
        let name = std::fs::read_to_string(home.join(NAME_FILE))?;
        loop {
            match ClientOptions::new().open(&name) {
                Err(busy) if busy.raw_os_error() == Some(ERROR_PIPE_BUSY) => {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
                opened => return Ok(Box::new(opened?)),
            }
        }
    }
}
