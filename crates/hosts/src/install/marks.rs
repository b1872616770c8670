//! Marks asf's part of a list in a settings file, so that it is recognised wherever the file is copied.
//!
//! The marks are two more strings in the list. Comments would not do, since hosts drop them when they rewrite a list.
//! A host adds the user's next entry at the end, which is after the marks.

use foldhash::HashSet;

use crate::store::stable_hash;

/// It sorts after [`END`], so sorting the list shows as damage.
const START: &str = "asf: start of the names that asf hid, until `asf uninstall`";
const END: &str = "asf: end of the names that asf hid";

/// Whose entry of a list this is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Owner {
    User,
    Asf,
    Mark,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Marks {
    Absent,
    Paired,
    /// One is missing, or they are out of order.
    Damaged,
}

impl Marks {
    pub fn of(list: &[impl AsRef<str>]) -> Self {
        let are_starts: Vec<bool> =
            list.iter().map(AsRef::as_ref).filter(|entry| is_mark(entry)).map(|mark| mark != END).collect();
        if are_starts.is_empty() {
            Self::Absent
        } else if are_starts.chunks(2).all(|pair| pair == [true, false]) {
            Self::Paired
        } else {
            Self::Damaged
        }
    }
}

/// What an install record says that asf added to a list.
#[derive(Clone, Copy)]
pub enum Recorded<'a> {
    /// Between marks. Without a record this is empty.
    Marked(&'a [String]),
    /// By a release that wrote no marks.
    Unmarked(&'a [String]),
}

/// `names` between marks.
pub fn marked(names: &[String]) -> Vec<String> {
    [&[start_mark(names)], names, &[END.to_owned()]].concat()
}

/// The owner of each entry of `list`.
pub fn owners(list: &[impl AsRef<str>], recorded: Recorded<'_>) -> Vec<Owner> {
    let (Recorded::Marked(names) | Recorded::Unmarked(names)) = recorded;
    let is_recorded: HashSet<&str> = names.iter().map(String::as_str).collect();
    let (marks, entries) = (Marks::of(list), list.iter().map(AsRef::as_ref));
    let trusts_record = match (marks, recorded) {
        (Marks::Paired, _) => false,
        // The user has deleted either the marks alone, or asf's part and then added some of the same names.
        (Marks::Absent, Recorded::Marked(_)) => is_recorded.is_subset(&entries.clone().collect()),
        _ => true,
    };
    let own_start = start_mark(names);
    let mut start = None;
    let owner = |entry| {
        if is_mark(entry) {
            start = Some(entry).filter(|&mark| mark != END && marks == Marks::Paired);
            return Owner::Mark;
        }
        let is_asfs = match start {
            // The record also tells a name that the user typed between the marks.
            Some(start) => start != own_start || is_recorded.contains(entry),
            None => trusts_record && is_recorded.contains(entry),
        };
        if is_asfs { Owner::Asf } else { Owner::User }
    };
    entries.map(owner).collect()
}

/// The hash shows whether a record is about these very marks, or they came from another machine.
fn start_mark(names: &[String]) -> String {
    format!("{START} ({})", &stable_hash(names.join("\n"))[8..])
}

fn is_mark(entry: &str) -> bool {
    entry == END || entry.starts_with(START)
}
