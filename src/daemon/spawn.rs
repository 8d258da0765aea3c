//! Getting a daemon to talk to: starting one on first use, and replacing one of another version.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::time::Instant;

use crate::error::{Code, Context, Result};
use crate::home::Home;
use crate::ipc::{Client, Hello};
use crate::util::one_line;

const START_TIMEOUT: Duration = Duration::from_secs(70);

/// A connection to a daemon that speaks this protocol. With `may_start`, one is started if need be.
pub async fn reach(home: &Home, may_start: bool) -> Result<Client> {
    let this = Hello::of_this_process();
    let mut client = Client::connect(home).await?;
    if may_start && let Some(older) = client.take_if(|client| is_older(&client.daemon, &this)) {
        older.retire().await;
        client = Client::connect(home).await?;
    }
    let client = match client {
        Some(client) => client,
        None if may_start => start(home).await?,
        None => {
            return Err(Code::DaemonUnreachable
                .because(format!("no daemon serves {}, and TABVALET_AUTO_START=0", home.path().display()))
                .with_hint("Run `tabvalet daemon start` outside the sandbox, with the same TABVALET_HOME."));
        }
    };
    let Hello { protocol, version, pid } = &client.daemon;
    if *protocol != this.protocol {
        return Err(Code::VersionSkew
            .because(format!("the daemon is version {version}, and this command {} cannot talk to it", this.version))
            .with_hint(format!(
                "When its sessions are done, end process {pid}; the next command starts a new daemon."
            )));
    }
    Ok(client)
}

fn is_older(daemon: &Hello, this: &Hello) -> bool {
    let version = |hello: &Hello| semver::Version::parse(&hello.version).ok();
    (daemon.protocol, version(daemon)) < (this.protocol, version(this))
}

async fn start(home: &Home) -> Result<Client> {
    home.prepare()?;
    let cannot = "cannot start the daemon";
    // A file, because a pipe would be held open by the daemon.
    let mut complaints = tempfile::tempfile_in(home.path()).or_code(Code::StorageFailed, cannot)?;
    let mut command = Command::new(std::env::current_exe().or_code(Code::DaemonUnreachable, cannot)?);
    command.args(["daemon", "start", "--detached"]).env("TABVALET_HOME", home.path()).env_remove("TABVALET_SESSION");
    if let Some(mapper) = std::env::var_os("TABVALET_MAPPER").and_then(|path| std::path::absolute(path).ok()) {
        command.env("TABVALET_MAPPER", mapper);
    }
    // Otherwise glibc keeps the memory of one large reply for good.
    command.env("MALLOC_MMAP_THRESHOLD_", "262144").env("MALLOC_TRIM_THRESHOLD_", "262144");
    command.current_dir(home.path()).stdin(Stdio::null()).stdout(Stdio::null());
    command.stderr(complaints.try_clone().or_code(Code::StorageFailed, cannot)?);
    #[cfg(windows)]
    {
        const DETACHED_PROCESS_IN_NEW_GROUP: u32 = 0x0000_0208;
        std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_PROCESS_IN_NEW_GROUP);
    }
    let mut child = command.spawn().or_code(Code::DaemonUnreachable, cannot)?;

    let deadline = Instant::now() + START_TIMEOUT;
    loop {
        // If two commands start a daemon at once, the loser exits only after the winner answers.
        let given_up = !matches!(child.try_wait(), Ok(None)) || Instant::now() > deadline;
        if let Some(client) = Client::connect(home).await? {
            if client.daemon.pid != child.id() {
                // A loser that is slow to start would take the winner's place after a `daemon stop`.
                let _ = child.kill().and_then(|()| child.wait());
            }
            return Ok(client);
        }
        if given_up {
            let mut said = String::new();
            let _ = complaints.rewind().and_then(|()| complaints.read_to_string(&mut said));
            return Err(Code::DaemonUnreachable.because(format!("the daemon did not start: {}", one_line(&said, 300))));
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// Windows gives a child every handle that can be inherited. A daemon, a janitor or a browser would hold the caller's
/// pipes open, and `$(tabvalet session start)` would never return.
pub fn keep_standard_handles() {
    #[cfg(windows)]
    {
        use std::io::{stderr, stdin, stdout};
        use std::os::windows::io::AsRawHandle;

        use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

        for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
            // SAFETY: it takes no pointer to memory, and only fails for a handle that is not open.
            #[expect(unsafe_code)]
            let _ = unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
        }
    }
}

/// Cuts a new daemon loose from the command that started it. Call it first, while there is one thread and no file open.
pub fn detach() {
    #[cfg(unix)]
    {
        let _ = rustix::process::setsid();
        // A harness waits for its pipes to close, and may have passed on more of them than the standard three.
        let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let open: Vec<i32> = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        for inherited in open.into_iter().filter(|&fd| fd > 2 && std::fs::metadata(format!("/dev/fd/{fd}")).is_ok()) {
            // SAFETY: the descriptor is open, and nothing in this process owns it: it was inherited.
            #[expect(unsafe_code)]
            drop(unsafe { <std::os::fd::OwnedFd as std::os::fd::FromRawFd>::from_raw_fd(inherited) });
        }
    }
}
