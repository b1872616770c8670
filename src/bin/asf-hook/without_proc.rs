//! Stands in for two functions of glibc that read /proc. Each gives the answer that it would give without /proc.
//!
//! build.rs has the static link call these, and first tries them in a small program.

#![expect(unsafe_code)]

use std::ffi::{c_int, c_void};

const ENOENT: c_int = 2;

/// glibc starts by reading /proc/self/exe, in case `dlopen` should meet `$ORIGIN`. That takes 3% of the hook's time.
#[unsafe(export_name = "__wrap__dl_get_origin")]
extern "C" fn unknown_origin() -> isize {
    -1
}

/// `std` asks where a thread's stack is only to report an overflow, which the hook does not do. glibc's answer would
/// bring in all of `scanf`.
#[unsafe(export_name = "__wrap_pthread_getattr_np")]
extern "C" fn unknown_stack(_thread: usize, _attributes: *mut c_void) -> c_int {
    ENOENT
}
