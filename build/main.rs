//! The build script.

mod static_link;
mod word_counts;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    word_counts::compile(&out)?;
    Ok(static_link::configure(&out)?)
}
