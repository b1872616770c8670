//! Ends the hook process quietly, with exit code 0, when it runs out of time or cannot go on.

pub use platform::{extend, start};

#[cfg(unix)]
#[expect(unsafe_code)]
mod platform {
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
mod platform {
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
