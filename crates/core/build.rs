//! Compiles the background word counts into an fst, so that no process parses them at run time.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const COUNTS: &str = "data/word-counts.tsv";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    println!("cargo::rerun-if-changed={COUNTS}");
    let mut map = fst::MapBuilder::memory();
    for line in fs::read_to_string(COUNTS)?.lines().filter(|line| !line.starts_with('#')) {
        let [term, summaries, texts] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("{COUNTS}: expected three columns in {line:?}").into());
        };
        map.insert(term, u64::from(summaries.parse::<u16>()?) << 16 | u64::from(texts.parse::<u16>()?))?;
    }
    fs::write(out.join("word-counts.fst"), map.into_inner()?)?;
    Ok(())
}
