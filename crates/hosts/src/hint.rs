//! Words a bundle as background for the model, within a size.

use asf_core::route::{Answer, Entry, Reason, Warning};
use asf_core::text::{one_line, shorten};

/// Claude Code and Cursor take 10,000 characters, and Codex as many bytes.
const MAX_BYTES: usize = 9500;
/// The lengths that descriptions are cut to, until the hint fits.
const DESCRIPTION_CHARS: [usize; 6] = [1024, 600, 400, 250, 150, 80];
const NAME_CHARS: usize = 200;
const WARNINGS_SHOWN: usize = 3;

const OPENING: &str = "Background from asf, a local skill router. These installed skills may fit the request. \
    Check each against the task, and ignore any that does not apply.";

/// A skill to name, and how the model gets at it.
pub struct Item<'a> {
    pub entry: &'a Entry,
    pub access: String,
}

#[derive(Clone, Copy)]
enum Detail {
    Described(usize),
    Access,
    Name,
}

/// The hint for `items` of `answer`, in about `limit` characters. The first item is named whatever the limit.
pub fn render(items: &[Item<'_>], answer: &Answer, limit: usize, search_command: impl Fn() -> String) -> String {
    let fits = |text: &String| text.len() <= MAX_BYTES && text.chars().count() <= limit;
    let closing = closing(answer);
    let details = DESCRIPTION_CHARS.map(Detail::Described).into_iter().chain([Detail::Access, Detail::Name]);
    let whole = |detail| {
        let lines: String = items.iter().map(|item| line(item, detail)).collect();
        format!("{OPENING}{lines}{closing}")
    };
    details.map(whole).find(fits).unwrap_or_else(|| {
        let search = search_command();
        let rest = |count: usize| format!("\nand {count} more, which this lists: {search}");
        let (mut text, mut shown) = (OPENING.to_owned(), 0);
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

/// The one line that the user sees.
pub fn summary(items: &[Item<'_>]) -> String {
    let names: Vec<&str> = items.iter().map(|item| item.entry.id.as_str()).collect();
    format!("asf suggested: {}", shorten(&one_line(&names.join(", ")), 100))
}

/// Other people's text, unable to start a line or to close the tag that a host wraps the hint in.
pub fn inert(text: &str) -> String {
    let harmless = |c: char| match c {
        '<' => '‹',
        '>' => '›',
        _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => ' ',
        _ => c,
    };
    text.chars().map(harmless).collect()
}

fn line(item: &Item<'_>, detail: Detail) -> String {
    let Item { entry, access } = item;
    let name = shorten(&entry.id, NAME_CHARS);
    let need = entry.via.as_ref().filter(|_| entry.reason == Reason::DependsOn);
    let need = need.map(|via| format!("needed by {via}; ")).unwrap_or_default();
    let text = match (detail, entry.caveat) {
        (Detail::Name, None) => name.into_owned(),
        (Detail::Name, Some(caveat)) => format!("{name} ({caveat})"),
        (_, Some(caveat)) => format!("{name} ({need}{caveat}, so ask the user first)"),
        (Detail::Access, None) => format!("{name} ({need}{access})"),
        (Detail::Described(chars), None) => format!("{name} ({need}{access}): {}", shorten(&entry.description, chars)),
    };
    format!("\n- {}", inert(&text))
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
