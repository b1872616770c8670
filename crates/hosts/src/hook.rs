//! The hook process. It runs on every prompt, so it parses its own arguments, and exits 0 whatever happens.

use std::ffi::OsString;
use std::io::{Write, stdin, stdout};
use std::panic;
use std::process::ExitCode;

use crate::{Call, Event, Host, by_name, is_disabled};

/// Both are inside the timeouts that are installed with the hooks.
const DEADLINE_SECONDS: u32 = 2;
const START_DEADLINE_SECONDS: u32 = 55;

/// Runs the hook of the host that `args` name. A usage error would exit with 2, which blocks a prompt.
pub fn main(args: &[OsString]) -> ExitCode {
    match args {
        [name] => name.to_str().and_then(by_name).map_or(ExitCode::SUCCESS, run),
        _ => ExitCode::SUCCESS,
    }
}

pub fn run(host: &'static dyn Host) -> ExitCode {
    deadline::start(DEADLINE_SECONDS);
    panic::set_hook(Box::new(|_| {}));
    _ = panic::catch_unwind(panic::AssertUnwindSafe(|| answer(host)));
    ExitCode::SUCCESS
}

fn answer(host: &dyn Host) -> Option<()> {
    // Read even when turned off: a host may report a pipe that closes under it.
    let event = Event::read(stdin().lock()).filter(|_| !is_disabled())?;
    if event.is_start() {
        deadline::extend(START_DEADLINE_SECONDS);
    }
    let mut reply = serde_json::to_vec(&host.respond(&Call::new(host, &event)?)?).ok()?;
    reply.push(b'\n');
    stdout().write_all(&reply).ok()
}

#[cfg(unix)]
#[expect(unsafe_code)]
mod deadline {
    /// Besides the alarm: an index that was cut short while mapped, and an allocation that a damaged one asked for.
    const FATAL: [libc::c_int; 3] = [libc::SIGALRM, libc::SIGBUS, libc::SIGABRT];

    extern "C" fn leave(_: libc::c_int) {
        // SAFETY: `_exit` is async-signal-safe.
        unsafe { libc::_exit(0) }
    }

    pub fn start(seconds: u32) {
        for signal in FATAL {
            // SAFETY: the handler has the signature that `signal` expects, and only exits.
            unsafe { libc::signal(signal, leave as extern "C" fn(libc::c_int) as libc::sighandler_t) };
        }
        // SAFETY: ignoring a signal has no preconditions. A write past a limit on file size then only fails.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        extend(seconds);
    }

    pub fn extend(seconds: u32) {
        // SAFETY: `alarm` has no preconditions.
        unsafe { libc::alarm(seconds) };
    }
}

#[cfg(not(unix))]
mod deadline {
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::time::Duration;
    use std::{process, thread};

    static EXTENSION: AtomicU32 = AtomicU32::new(0);

    pub fn start(seconds: u32) {
        _ = thread::Builder::new().spawn(move || {
            thread::sleep(Duration::from_secs(seconds.into()));
            thread::sleep(Duration::from_secs(EXTENSION.load(Ordering::Relaxed).into()));
            process::exit(0)
        });
    }

    pub fn extend(seconds: u32) {
        EXTENSION.store(seconds, Ordering::Relaxed);
    }
}
