//! Compiles the word lists into tables, so that no process parses them at run time, and stamps the indexer.

use std::collections::BTreeMap;
use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/text"]
#[expect(dead_code, reason = "the library uses the rest")]
mod text {
    pub mod phrase_table;
    mod stop_words;
    pub mod technology_names;
    pub mod terms;
    pub mod word_table;
    mod words;
}

use text::phrase_table;
use text::technology_names::{TECHNOLOGIES, TOOLS};
use text::terms::term_of;
use text::word_table::{Key, WordTable, encode};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const COUNTS: &str = "data/word-counts.tsv";
const EVERYDAY: &str = "data/everyday-words.tsv";
/// Everything that decides which index a file gives.
const INDEXER: [&str; 5] = [COUNTS, "src/catalog", "src/index", "src/text", "src/tuning.rs"];
const SITUATIONS: &str = "data/situations.txt";
/// Each kind of cue, and its name in `situation::CueKind`.
const CUE_KINDS: [(&str, &str); 5] =
    [("says", "Says"), ("hints", "Hints"), ("pasted", "Pasted"), ("runs", "Runs"), ("files", "Files")];
/// In the order of `text::language::STEMMERS`.
const LANGUAGES: [&str; 8] = ["de", "es", "fr", "it", "nl", "pt", "ru", "sv"];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    println!("cargo::rerun-if-changed=data");
    write_situations(&out)?;
    for (name, words) in [
        ("word-counts", word_counts()?),
        ("everyday-words", everyday_words()?),
        ("function-words", function_words()),
        ("technologies", technologies()),
    ] {
        fs::write(out.join(name), table(words.iter().map(|(word, &value)| (Key::of(word), value)).collect()))?;
    }

    let mut hasher = DefaultHasher::new();
    for path in INDEXER {
        println!("cargo::rerun-if-changed={path}");
        hash_files(path.as_ref(), &mut hasher)?;
    }
    fs::write(out.join("indexer-stamp.rs"), format!("{}", hasher.finish() as u32))?;
    Ok(())
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> Result<()> {
    if path.is_file() {
        hasher.write(&fs::read(path)?);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash_files(entry, hasher))
}

/// A weight can be negative, so the value holds its bits.
fn everyday_words() -> Result<BTreeMap<String, u32>> {
    let entry = |line: &str| {
        let (word, weight) = line.split_once('\t').ok_or_else(|| format!("{EVERYDAY}: no weight in {line:?}"))?;
        Ok((word.to_owned(), weight.parse::<i16>()?.cast_unsigned().into()))
    };
    fs::read_to_string(EVERYDAY)?.lines().filter(|line| !line.starts_with('#')).map(entry).collect()
}

/// A term's two counts, in 16 bits each.
fn word_counts() -> Result<BTreeMap<String, u32>> {
    let entry = |line: &str| {
        let [term, summaries, texts] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("{COUNTS}: expected three columns in {line:?}").into());
        };
        Ok((term.to_owned(), u32::from(summaries.parse::<u16>()?) << 16 | u32::from(texts.parse::<u16>()?)))
    };
    fs::read_to_string(COUNTS)?.lines().filter(|line| !line.starts_with('#')).map(entry).collect()
}

/// For each word, a bit for each language in which it is a function word.
fn function_words() -> BTreeMap<String, u32> {
    let mut words = BTreeMap::new();
    for (bit, language) in LANGUAGES.into_iter().enumerate() {
        for &word in stop_words::get(language) {
            *words.entry(word.to_owned()).or_default() |= 1 << bit;
        }
    }
    words
}

/// Each name of a technology or of one of its tools, with that technology's row.
fn technologies() -> BTreeMap<String, u32> {
    let mut rows = BTreeMap::new();
    for ((names, ..), row) in TECHNOLOGIES.iter().zip(0..) {
        rows.extend(names.iter().map(|&name| (name.to_owned(), row)));
    }
    for &(technology, tools) in TOOLS {
        let row = rows[technology];
        rows.extend(tools.iter().map(|&tool| (tool.to_owned(), row)));
    }
    rows
}

/// Writes the three files that `situation` reads.
fn write_situations(out: &Path) -> Result<()> {
    let (mut meanings, mut cues, mut offset) = (String::new(), BTreeMap::<String, Vec<String>>::new(), 0);
    for line in fs::read_to_string(SITUATIONS)?.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let Some(indented) = line.strip_prefix("  ") else {
            offset = meanings.len();
            meanings += &meaning_lines(line);
            continue;
        };
        let problem = |what: &str| format!("{SITUATIONS}: {what} in {line:?}");
        let (kind, phrases) = indented.split_once(": ").ok_or_else(|| problem("no kind of cue"))?;
        let (_, name) = CUE_KINDS.iter().find(|(known, _)| *known == kind).ok_or_else(|| problem("an unknown kind"))?;
        for phrase in phrases.split(", ").flat_map(alternatives) {
            cues.entry(key(kind, &phrase)).or_default().insert(0, format!("(Situation({offset}), CueKind::{name})"));
        }
    }
    let (mut uses, mut values, mut entries) = (Vec::new(), BTreeMap::new(), Vec::new());
    for (cue, own) in &cues {
        let value = *values.entry(own).or_insert_with(|| {
            uses.extend_from_slice(own);
            ((uses.len() - own.len()) << 16 | uses.len()) as u32
        });
        entries.extend(phrase_table::entries(Key::of(""), cue, value));
    }
    fs::write(out.join("meanings.txt"), meanings)?;
    fs::write(out.join("cue-uses.rs"), format!("&[{}]", uses.join(",")))?;
    Ok(fs::write(out.join("cues"), table(entries))?)
}

/// A word table, checked to give every entry back. Of two words with one fingerprint, it would lose one.
fn table(entries: Vec<(Key, u32)>) -> Vec<u8> {
    let bytes = encode(entries.clone());
    for (key, value) in entries.into_iter().filter(|&(_, value)| value != phrase_table::OPENING) {
        assert_eq!(WordTable::new(&bytes).get(key), Some(value), "{key:?} has the hash of another word");
    }
    bytes
}

/// A line for each meaning, and then an empty one. A line has `!` for a primary meaning or else `?`, its text, a tab
/// and its term.
fn meaning_lines(situation: &str) -> String {
    let (primary, related) = situation.split_once("; ").unwrap_or((situation, ""));
    let lines = |mark: char, list: &str| -> String {
        list.split_terminator(", ").map(|text| format!("{mark}{text}\t{}\n", term_of(text))).collect()
    };
    lines('!', primary) + &lines('?', related) + "\n"
}

/// `a (b|c)` is `a b` and `a c`.
fn alternatives(phrase: &str) -> Vec<String> {
    let group = phrase.split_once('(').and_then(|(before, rest)| Some((before, rest.split_once(')')?)));
    let Some((before, (choices, after))) = group else { return vec![phrase.to_owned()] };
    choices.split('|').flat_map(|choice| alternatives(&[before, choice, after].concat())).collect()
}

/// A phrase ends with a space, like every word of the text that it is matched against. Chinese, Japanese and Korean
/// phrases do not, since a word there runs on into the next one or into its particles.
fn key(kind: &str, phrase: &str) -> String {
    match kind {
        "runs" => format!("${phrase}"),
        "files" => format!("@{phrase}"),
        _ if phrase.ends_with(|c| c >= '\u{3040}') => phrase.to_owned(),
        _ => format!("{phrase} "),
    }
}
