//! `asf-hook HOST` is `asf hook HOST` in a small executable that starts faster.

// Rust's own start reads /proc/self/maps to report stack overflows, which takes a twentieth of the hook's time.
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod without_proc;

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
