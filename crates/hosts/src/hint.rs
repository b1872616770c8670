//! The wording of suggestions and background, within a size, and how to find them again in a transcript.

use std::borrow::Cow;

use asf_core::listing::abridge;
pub use asf_core::listing::inert;
use asf_core::route::{Answer, Entry, Reason, Warning};
use asf_core::text::{one_line, shorten};

/// Claude Code and Cursor take 10,000 characters, and Codex as many bytes.
pub const MAX_BYTES: usize = 9500;
/// The lengths that a suggestion's descriptions are cut to, until it fits.
const DESCRIPTION_CHARS: [usize; 4] = [400, 250, 150, 80];
const NAME_CHARS: usize = 200;
const WARNINGS_SHOWN: usize = 3;

const SUGGESTIONS: &str = "Installed skills that may fit, says asf, a local router. Ignore any that does not apply.";
/// How an earlier release opened its suggestions.
const EARLIER_SUGGESTIONS: &str = "Background from asf";
/// Background reads as more of the listing, never as advice.
const BACKGROUND: &str = "More of the installed skills (listed by asf):";

/// Text for the model, and for suggestions a line for the user.
#[derive(Default)]
pub struct Hint {
    pub context: String,
    pub summary: Option<String>,
}

/// How the model gets at a skill.
#[derive(Debug, Clone)]
pub enum Access {
    /// As with any skill of the host's listing. Only a suggestion spells that out, in these words.
    ByName(&'static str),
    Otherwise(String),
}

pub struct Suggestion<'a> {
    pub entry: &'a Entry,
    pub access: Access,
    /// Whether the model has its description already.
    pub is_described: bool,
}

pub struct Background<'a> {
    pub id: &'a str,
    pub description: Cow<'a, str>,
    pub access: Access,
}

/// The ids in a text that a host or asf gave the model.
#[derive(Debug, Default)]
pub struct Told<'a> {
    pub suggested: Vec<&'a str>,
    pub background: Vec<&'a str>,
}

#[derive(Clone, Copy)]
enum Detail {
    Described(usize),
    Access,
    Name,
}

impl Access {
    pub fn read(path: &str) -> Self {
        Self::Otherwise(["read ", path].concat())
    }

    pub fn words(&self) -> &str {
        match self {
            Self::ByName(words) => words,
            Self::Otherwise(words) => words,
        }
    }
}

/// The text for `items` of `answer`, in about `limit` characters. The first item is named whatever the limit.
pub fn suggestions(
    items: &[Suggestion<'_>],
    answer: &Answer,
    limit: usize,
    search_command: impl Fn() -> String,
) -> String {
    let fits = |text: &String| text.len() <= MAX_BYTES && text.chars().count() <= limit;
    let closing = closing(answer);
    let details = DESCRIPTION_CHARS.map(Detail::Described).into_iter().chain([Detail::Access, Detail::Name]);
    let whole = |detail| {
        let lines: String = items.iter().map(|item| line(item, detail)).collect();
        format!("{SUGGESTIONS}{lines}{closing}")
    };
    details.map(whole).find(fits).unwrap_or_else(|| {
        let search = search_command();
        let rest = |count: usize| format!("\nand {count} more, which this lists: {search}");
        let (mut text, mut shown) = (SUGGESTIONS.to_owned(), 0);
        for line in items.iter().map(|item| line(item, Detail::Name)) {
            if shown > 0 && !fits(&format!("{text}{line}{}", rest(items.len()))) {
                break;
            }
            text.push_str(&line);
            shown += 1;
        }
        if shown < items.len() { text + &rest(items.len() - shown) } else { text }
    })
}

/// The text for as many of `items` as fit in `max_bytes`, and their ids. It is empty if none does.
pub fn background<'a>(items: impl Iterator<Item = Background<'a>>, max_bytes: usize) -> (String, Vec<&'a str>) {
    let (mut text, mut ids) = (BACKGROUND.to_owned(), Vec::new());
    for item in items {
        let line = background_line(&item);
        if text.len() + line.len() > max_bytes {
            break;
        }
        text.push_str(&line);
        ids.push(item.id);
    }
    (if ids.is_empty() { String::new() } else { text }, ids)
}

/// The one line that the user sees.
pub fn summary(items: &[Suggestion<'_>]) -> String {
    let names: Vec<&str> = items.iter().map(|item| item.entry.id.as_str()).collect();
    format!("asf suggested: {}", shorten(&one_line(&names.join(", ")), 100))
}

/// Finds asf's suggestions and background in `text`.
pub fn told(text: &str) -> Told<'_> {
    let (mut told, mut is_suggesting) = (Told::default(), None);
    for line in text.lines() {
        match (listed_id(line), is_suggesting) {
            (Some(id), Some(true)) => told.suggested.push(id),
            (Some(id), Some(false)) => told.background.push(id),
            _ if line.contains(SUGGESTIONS) || line.contains(EARLIER_SUGGESTIONS) => is_suggesting = Some(true),
            _ => is_suggesting = line.contains(BACKGROUND).then_some(false),
        }
    }
    told
}

/// The id on a line that starts `- id`, `- id: description` or `- id (more)`.
pub fn listed_id(line: &str) -> Option<&str> {
    let entry = line.strip_prefix("- ")?;
    let end = [": ", " ("].iter().filter_map(|separator| entry.find(separator)).min();
    Some(entry[..end.unwrap_or(entry.len())].trim_end())
}

fn line(item: &Suggestion<'_>, detail: Detail) -> String {
    let (entry, access) = (item.entry, item.access.words());
    let name = shorten(&entry.id, NAME_CHARS);
    let need = entry.via.as_ref().filter(|_| entry.reason == Reason::DependsOn);
    let need = need.map(|via| format!("needed by {via}; ")).unwrap_or_default();
    let text = match (detail, entry.caveat) {
        (Detail::Name, None) => name.into_owned(),
        (Detail::Name, Some(caveat)) => format!("{name} ({caveat})"),
        (_, Some(caveat)) => format!("{name} ({need}{caveat}, so ask the user first)"),
        (Detail::Described(chars), None) if !item.is_described => {
            format!("{name} ({need}{access}): {}", abridge(&entry.description, chars))
        }
        (_, None) => format!("{name} ({need}{access})"),
    };
    format!("\n- {}", inert(&text))
}

fn background_line(Background { id, description, access }: &Background<'_>) -> String {
    let name = shorten(id, NAME_CHARS);
    let text = match access {
        Access::ByName(_) => [&name, ": ", description].concat(),
        Access::Otherwise(access) => [&name, " (", access, "): ", description].concat(),
    };
    ["\n- ", &inert(&text)].concat()
}

/// The order, where it matters, and the prerequisites that are not installed.
fn closing(answer: &Answer) -> String {
    let is_awaited = |id: &String| answer.plan.iter().any(|step| step.after.contains(id));
    let ordered = answer.plan.iter().take(50).filter(|step| !step.after.is_empty() || is_awaited(&step.id));
    let ordered: Vec<&str> = ordered.map(|step| step.id.as_str()).collect();
    let order = (ordered.len() > 1).then(|| format!("Order: {}", ordered.join(", then ")));
    let missing = answer.typed_warnings.iter().filter(|warning| matches!(warning, Warning::MissingPrerequisite { .. }));
    let notes = missing.take(WARNINGS_SHOWN).map(|warning| format!("Note: {warning}"));
    order.into_iter().chain(notes).map(|line| format!("\n{}.", inert(&shorten(&line, 500)))).collect()
}
