//! `asf hook`. It runs on every prompt, so it starts before clap, and exits 0 whatever happens.

use std::io::{Write, stdin, stdout};
use std::process::ExitCode;
use std::{env, panic};

use crate::host::{self, Call, Event, Host, is_disabled};

/// Both are inside the timeouts that are installed with the hooks.
const DEADLINE_SECONDS: u32 = 2;
const START_DEADLINE_SECONDS: u32 = 55;

/// Runs the hook if the command line asks for it. A usage error would exit with 2, which blocks a prompt.
pub fn intercept() -> Option<ExitCode> {
    let mut args = env::args_os().skip(1);
    args.next().filter(|command| command == "hook")?;
    let args: Vec<_> = args.collect();
    match &args[..] {
        [.., last] if last == "--help" || last == "-h" => None,
        [name] => Some(name.to_str().and_then(host::by_name).map_or(ExitCode::SUCCESS, run)),
        _ => Some(ExitCode::SUCCESS),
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
