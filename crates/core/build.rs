//! Compiles the background word counts into an fst, so that no process parses them at run time, and stamps the indexer.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const COUNTS: &str = "data/word-counts.tsv";
/// Everything that decides which index a file gives.
const INDEXER: [&str; 5] = ["data", "src/catalog", "src/index", "src/text", "src/tuning.rs"];
const EVERYDAY: &str = "data/everyday-words.tsv";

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
    fs::write(out.join("everyday-words.fst"), everyday_words()?)?;

    let mut hasher = DefaultHasher::new();
    for path in INDEXER {
        println!("cargo::rerun-if-changed={path}");
        hash_files(path.as_ref(), &mut hasher)?;
    }
    fs::write(out.join("indexer-stamp.rs"), format!("{}", hasher.finish() as u32))?;
    Ok(())
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        hasher.write(&fs::read(path)?);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash_files(entry, hasher))
}

/// A weight can be negative, so the value holds its bits.
fn everyday_words() -> Result<Vec<u8>, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={EVERYDAY}");
    let mut map = fst::MapBuilder::memory();
    for line in fs::read_to_string(EVERYDAY)?.lines().filter(|line| !line.starts_with('#')) {
        let (word, weight) = line.split_once('\t').ok_or_else(|| format!("{EVERYDAY}: no weight in {line:?}"))?;
        map.insert(word, weight.parse::<i16>()?.cast_unsigned().into())?;
    }
    Ok(map.into_inner()?)
}
