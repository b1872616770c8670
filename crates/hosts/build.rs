//! Finds the templates. A packaged crate holds a copy in `hooks`; in a clone that is a link, which Git on Windows
//! checks out as a text file.

fn main() {
    let package = std::path::PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    let templates = package.join(if package.join("hooks").is_dir() { "hooks" } else { "../../hooks" });
    println!("cargo::rustc-env=ASF_TEMPLATES={}", templates.display());
    println!("cargo::rerun-if-changed=build.rs");
}
