//! Links `asf-hook` statically on glibc Linux, since the dynamic loader costs more than routing does.
//!
//! `-C target-feature=+crt-static` would say this plainly, but in a cargo config it also reaches
//! proc-macros and the bindings' shared libraries, which cannot be static, and `cargo install --git`
//! ignores that config. So that executable's link alone gets a search path in which each system library
//! is a linker script that names its static archive.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const ARCHIVES: &str =
    "GROUP(-l:libc.a -l:libm.a -l:libgcc.a -l:libgcc_eh.a -l:libpthread.a -l:libdl.a -l:librt.a -l:libutil.a)\n";
const LAYOUT: &str = "
/* The hook exits on a panic, so it never reads the tables for unwinding, which would be an eighth of it. */
SECTIONS { /DISCARD/ : { *(.eh_frame) *(.gcc_except_table*) } } INSERT AFTER .text;
/* The end of the code does not fill a huge page, and is slow to map. It gets the parsers, which no prompt runs. */
SECTIONS {
  .parsers : {
    *(.text.*serde_saphyr* .text.*granit_parser* .text.*jsonc_parser* .text.*pulldown_cmark*)
    *(.text.*toml_edit* .text.*toml_parser*)
    *libencoding_rs-*:(.rodata*)
  }
} INSERT AFTER .iplt;
";
const WITHOUT_PROC: &str = include_str!("src/bin/asf-hook/without_proc.rs");
const LIBRARIES: [&str; 7] = ["c", "m", "gcc_s", "pthread", "dl", "rt", "util"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=ASF_LINK_DYNAMIC");
    let var = |name| env::var(name).unwrap_or_default();
    let applies = var("PROFILE") == "release"
        && var("CARGO_FEATURE_CLI") == "1"
        && var("TARGET") == var("HOST")
        && var("TARGET").ends_with("linux-gnu")
        && !var("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && var("ASF_LINK_DYNAMIC").is_empty();
    if !applies {
        return Ok(());
    }
    let out = PathBuf::from(var("OUT_DIR"));
    let scripts = out.join("static");
    fs::create_dir_all(&scripts)?;
    for library in LIBRARIES {
        fs::write(scripts.join(format!("lib{library}.so")), ARCHIVES)?;
    }
    let layout = scripts.join("layout.ld");
    fs::write(&layout, LAYOUT)?;
    // Relocating a position-independent executable touches pages that a prompt has no other use for.
    let linking = ["-static".to_owned(), "-no-pie".to_owned(), format!("-L{}", scripts.display())];
    // Not every linker can fold identical functions, follow that layout, and keep constants in one segment with the
    // code. Only a segment that spans a huge page can be mapped with one.
    let shrinking = ["-Wl,--icf=all,--no-eh-frame-hdr,--no-rosegment".to_owned(), format!("-T{}", layout.display())];
    let wrapping = ["-Wl,--wrap=_dl_get_origin,--wrap=pthread_getattr_np".to_owned()];
    let compact = [&linking[..], &shrinking, &wrapping].concat();
    for args in [&compact[..], &linking] {
        if works(args, &out)? {
            args.iter().for_each(|arg| println!("cargo::rustc-link-arg-bin=asf-hook={arg}"));
            return Ok(());
        }
    }
    println!("cargo::warning=linking asf-hook dynamically, which slows it; install your system's static glibc");
    Ok(())
}

/// Links and runs a program that starts a thread, as indexing does. Some systems have no static glibc.
fn works(args: &[String], out: &Path) -> io::Result<bool> {
    let (source, probe) = (out.join("probe.rs"), out.join("probe"));
    fs::write(&source, [WITHOUT_PROC, "fn main() { std::thread::spawn(|| ()).join().unwrap() }"].concat())?;
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.arg(&source).arg("-o").arg(&probe).args(args.iter().map(|arg| format!("-Clink-arg={arg}")));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(probe)))
}
