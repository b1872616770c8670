//! `asf-hook HOST` is `asf hook HOST` in a small executable that starts faster.

// Rust's own start reads /proc/self/maps to report stack overflows, which takes a twentieth of the hook's time.
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

use std::process::ExitCode;

fn main() -> ExitCode {
    asf_hosts::hook::main(&std::env::args_os().skip(1).collect::<Vec<_>>())
}

/// glibc gives `std` the arguments by itself.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
#[unsafe(export_name = "main")]
extern "C" fn start() -> std::ffi::c_int {
    (main() != ExitCode::SUCCESS).into()
}

/// A static glibc starts by reading /proc/self/exe, in case `dlopen` should meet `$ORIGIN` in a path. build.rs has it
/// call this instead, which says that the origin is unknown, as it is without /proc.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
#[unsafe(export_name = "__wrap__dl_get_origin")]
extern "C" fn unknown_origin() -> isize {
    -1
}
