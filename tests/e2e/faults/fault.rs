//! What goes wrong.

use std::net::{Shutdown, TcpStream};
use std::thread::sleep;

use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, Signal, kill_process, pidfd_getfd, pidfd_open};

use super::Plan;
use super::errand::Command;
use crate::consent::person::Person;
use crate::support::{Browser, Desk, Process};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    KillCommand,
    StallCommand,
    KillDaemon,
    StallDaemon,
    KillRenderer,
    StallRenderer,
    KillExtension,
    StallExtension,
    CutConnection,
    /// The browser's main process, which serves it, stands still.
    StallConnection,
}

use Fault::*;

pub const FAULTS: [Fault; 10] = [
    KillCommand,
    StallCommand,
    KillDaemon,
    StallDaemon,
    KillRenderer,
    StallRenderer,
    KillExtension,
    StallExtension,
    CutConnection,
    StallConnection,
];

impl Fault {
    /// One of Chrome's renderers runs the mapper.
    pub fn may_end_connection(self) -> bool {
        matches!(self, KillDaemon | CutConnection | KillRenderer)
    }

    pub fn strike(self, person: &Person, plan: &Plan, daemon: u64, command: &Command) {
        // The process may have ended by itself a moment ago.
        let send = |signal, pid: u32| _ = kill_process(Pid::from_raw(pid as i32).unwrap(), signal);
        let stall = |pids: &[u32]| {
            pids.iter().for_each(|&pid| send(Signal::STOP, pid));
            sleep(plan.stall);
            pids.iter().for_each(|&pid| send(Signal::CONT, pid));
        };
        let renderer = || {
            let all = person.processes(Process::Renderer);
            Vec::from_iter(all.get(plan.victim % all.len().max(1)).copied())
        };
        match self {
            KillCommand => command.lock().unwrap().iter().for_each(|&pid| send(Signal::KILL, pid)),
            StallCommand => stall(command.lock().unwrap().as_slice()),
            KillDaemon => person.kill_daemon_with_pid(daemon),
            StallDaemon => stall(&[daemon as u32]),
            KillRenderer => renderer().into_iter().for_each(|pid| send(Signal::KILL, pid)),
            StallRenderer => stall(&renderer()),
            KillExtension => person.kill_extension(),
            StallExtension => stall(&person.processes(Process::Extension)),
            CutConnection => cut_connection(&person.desk),
            StallConnection => stall(&[person.browser_pid]),
        }
    }
}

/// Shuts the browser's end of the daemon's socket.
fn cut_connection(desk: &Desk) {
    let port = match desk.browser {
        Browser::Chrome => {
            let file = std::fs::read_to_string(desk.profile().join("DevToolsActivePort")).unwrap();
            file.lines().next().unwrap().parse().ok()
        }
        Browser::Firefox => url::Url::parse(&desk.bidi_endpoint()).unwrap().port(),
    };
    let browser = pidfd_open(Pid::from_raw(desk.browser_pid as i32).unwrap(), PidfdFlags::empty()).unwrap();
    let open = std::fs::read_dir(format!("/proc/{}/fd", desk.browser_pid)).unwrap().flatten();
    let sockets = open
        .filter(|file| file.path().read_link().is_ok_and(|link| link.to_string_lossy().starts_with("socket:")))
        .filter_map(|file| {
            pidfd_getfd(&browser, file.file_name().to_str()?.parse().ok()?, PidfdGetfdFlags::empty()).ok()
        })
        .map(TcpStream::from)
        .filter(|socket| socket.local_addr().is_ok_and(|own| Some(own.port()) == port) && socket.peer_addr().is_ok());
    let cut = sockets.filter(|socket| socket.shutdown(Shutdown::Both).is_ok()).count();
    assert_ne!(cut, 0, "the browser has no connection");
}
