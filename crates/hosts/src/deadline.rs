//! Ends the hook process quietly, with exit code 0, when it runs out of time or cannot go on.

pub use platform::{extend, start};

#[cfg(unix)]
#[expect(unsafe_code)]
mod platform {
    use std::{mem, ptr};

    /// Besides the alarm: an index that was cut short while mapped, an allocation that a damaged one asked for, and a
    /// stack overflow.
    const FATAL: [libc::c_int; 4] = [libc::SIGALRM, libc::SIGBUS, libc::SIGABRT, libc::SIGSEGV];
    /// After an overflow, the handler needs a stack of its own.
    static mut HANDLER_STACK: [u8; HANDLER_STACK_BYTES] = [0; _];
    const HANDLER_STACK_BYTES: usize = 64 << 10;
    /// A write to a closed pipe, or past a limit on file size, then only fails.
    const IGNORED: [libc::c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];

    extern "C" fn leave(_: libc::c_int) {
        // SAFETY: `_exit` is async-signal-safe.
        unsafe { libc::_exit(0) }
    }

    pub fn start(seconds: u32) {
        let stack = libc::stack_t { ss_sp: (&raw mut HANDLER_STACK).cast(), ss_size: HANDLER_STACK_BYTES, ss_flags: 0 };
        // SAFETY: nothing else uses that stack, and zeros are a valid action. The handler has the signature that
        // `sigaction` expects, and only exits.
        unsafe {
            libc::sigaltstack(&stack, ptr::null_mut());
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = leave as extern "C" fn(libc::c_int) as libc::sighandler_t;
            action.sa_flags = libc::SA_ONSTACK;
            for signal in FATAL {
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
        for signal in IGNORED {
            // SAFETY: ignoring a signal has no preconditions.
            unsafe { libc::signal(signal, libc::SIG_IGN) };
        }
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
