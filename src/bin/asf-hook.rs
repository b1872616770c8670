//! `asf-hook HOST` is `asf hook HOST` in a small executable that starts faster.

fn main() -> std::process::ExitCode {
    asf_hosts::hook::main(&std::env::args_os().skip(1).collect::<Vec<_>>())
}
