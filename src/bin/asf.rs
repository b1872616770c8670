//! The `asf` executable.

fn main() -> std::process::ExitCode {
    asf::main()
}
