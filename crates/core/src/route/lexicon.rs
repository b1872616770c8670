//! General knowledge of how people word a request.

use crate::text::{background, terms_of};

/// Everyday verbs and nouns that mean the same to a tool, as the analyzer stems them.
const SYNONYMS: &[&[&str]] = &[
    &["creat", "make", "generat", "build"],
    &["delet", "remov", "eras"],
    &["find", "search", "lookup", "locat"],
    &["get", "fetch", "retriev"],
    &["show", "display", "view", "list"],
    &["updat", "modifi", "chang", "edit"],
    &["save", "write", "store"],
    &["buy", "purchas"],
    &["run", "execut"],
    &["start", "launch", "begin"],
    &["stop", "cancel"],
    &["calcul", "comput"],
    &["check", "verifi", "valid"],
    &["convert", "transform"],
    &["combin", "merg"],
    &["imag", "pictur", "photo"],
    &["folder", "directori"],
    &["login", "signin"],
];

pub fn synonyms(term: &str) -> impl Iterator<Item = &'static str> {
    SYNONYMS.iter().find(|group| group.contains(&term)).into_iter().flat_map(|group| group.iter().copied())
}

/// Whether a lower-case word, with the text after it, is just a way to ask for anything at all.
pub fn is_asking(word: &str, after: &str) -> bool {
    match word {
        "help" | "tell" | "know" | "give" | "provide" | "use" | "using" | "assist" | "assistance" | "curious"
        | "wondering" => true,
        "find" | "figure" => ["out", "that out", "it out"].iter().any(|rest| continues(after, rest)),
        "interested" => continues(after, "in"),
        "planning" | "trying" | "looking" | "going" => continues(after, "to"),
        "make" => continues(after, "sure"),
        _ => false,
    }
}

/// The particle that makes one word with a short verb, as in "set up" and "log me in".
pub fn particle(verb: &str, after: &str) -> Option<&'static str> {
    if !(3..=5).contains(&verb.len()) {
        return None;
    }
    let pronoun = ["me", "us", "it"].into_iter().find(|pronoun| continues(after, pronoun));
    let after = &after[pronoun.map_or(0, |pronoun| 1 + pronoun.len())..];
    let particle = ["in", "into", "out", "up"].into_iter().find(|particle| continues(after, particle))?;
    Some(particle.trim_end_matches("to"))
}

fn continues(after: &str, words: &str) -> bool {
    let rest = after.strip_prefix(' ').and_then(|after| after.strip_prefix(words));
    rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric()))
}

/// The kind of value that a lower-case word belongs to, given the text on either side of it.
pub fn implied_word(before: &str, word: &str, after: &str) -> Option<&'static str> {
    let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
    match (before.as_bytes(), after.as_bytes()) {
        ([.., b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', b'.'], _) if let Some(kind) = file_kind(word) => Some(kind),
        ([.., b'a'..=b'z' | b'0'..=b'9', b'@'], [b'.', ..]) => Some("email"),
        ([.., b' ' | b'"' | b'`' | b'~' | b'\'', b'/'], [b'/', ..]) => Some("file"),
        (_, [b':', b'/', b'/', ..]) => Some("url"),
        (_, [b'-' | b'/', b'0'..=b'9', b'0'..=b'9', b'-' | b'/', b'0'..=b'9', ..]) if is_number => Some("date"),
        (_, [b':', b'0'..=b'5', b'0'..=b'9', ..]) if is_number && word.len() <= 2 => Some("time"),
        ([.., b' '], _) if is_number && word.len() == 4 && (word.starts_with("19") || word.starts_with("20")) => {
            Some("year")
        }
        _ if is_number && before.ends_with(['$', '€', '£', '¥']) => Some("currency"),
        _ => match word {
            "usd" | "eur" | "gbp" | "jpy" | "cny" | "inr" | "dollars" | "euros" => Some("currency"),
            "today" | "tomorrow" | "yesterday" | "january" | "february" | "march" | "april" | "june" | "july"
            | "august" | "september" | "october" | "november" | "december" => Some("date"),
            _ => None,
        },
    }
}

fn file_kind(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "jpg" | "jpeg" | "png" | "gif" | "webp" | "bmp" => "image",
        "wav" | "mp3" | "flac" | "ogg" | "m4a" => "audio",
        "mp4" | "mov" | "avi" | "mkv" | "webm" => "video",
        "doc" | "docx" => "word",
        "xls" | "xlsx" => "excel",
        "ppt" | "pptx" => "powerpoint",
        "md" => "markdown",
        "txt" | "csv" | "json" | "pdf" => "file",
        _ => return None,
    })
}

/// "country" for a country; "city" for another proper name after "in", unless it is a product's.
pub fn place_kind(before: &str, word: &str, lower: &str) -> Option<&'static str> {
    if !word.starts_with(char::is_uppercase) {
        None
    } else if is_country(lower) {
        Some("country")
    } else {
        let is_name = before.ends_with(" in ") && word.ends_with(char::is_lowercase);
        (is_name && !is_product(word)).then_some("city")
    }
}

/// Skills name products and languages in their descriptions, and hardly ever places.
fn is_product(word: &str) -> bool {
    let mut summaries = 0;
    terms_of(word, |term, _| summaries = summaries.max(background::counts(term).summaries));
    summaries >= 3
}

/// A country of several words is known by its most telling one.
#[rustfmt::skip]
fn is_country(word: &str) -> bool {
    matches!(word,
        "afghanistan" | "albania" | "algeria" | "andorra" | "angola" | "argentina" | "armenia" | "australia"
        | "austria" | "azerbaijan" | "bahamas" | "bahrain" | "bangladesh" | "barbados" | "belarus" | "belgium"
        | "belize" | "benin" | "bhutan" | "bolivia" | "bosnia" | "botswana" | "brazil" | "britain" | "brunei"
        | "bulgaria" | "burkina" | "burundi" | "cambodia" | "cameroon" | "canada" | "chad" | "chile" | "china"
        | "colombia" | "comoros" | "congo" | "costa" | "croatia" | "cuba" | "cyprus" | "czechia" | "denmark"
        | "djibouti" | "dominica" | "dominican" | "ecuador" | "egypt" | "england" | "eritrea" | "estonia"
        | "eswatini" | "ethiopia" | "fiji" | "finland" | "france" | "gabon" | "gambia" | "germany" | "ghana"
        | "greece" | "grenada" | "guatemala" | "guinea" | "guyana" | "haiti" | "honduras" | "hungary"
        | "iceland" | "india" | "indonesia" | "iran" | "iraq" | "ireland" | "israel" | "italy" | "jamaica"
        | "japan" | "jordan" | "kazakhstan" | "kenya" | "kiribati" | "korea" | "kosovo" | "kuwait"
        | "kyrgyzstan" | "laos" | "latvia" | "lebanon" | "lesotho" | "liberia" | "libya" | "liechtenstein"
        | "lithuania" | "luxembourg" | "macedonia" | "madagascar" | "malawi" | "malaysia" | "maldives" | "mali"
        | "malta" | "mauritania" | "mauritius" | "mexico" | "micronesia" | "moldova" | "monaco" | "mongolia"
        | "montenegro" | "morocco" | "mozambique" | "myanmar" | "namibia" | "nauru" | "nepal" | "netherlands"
        | "nicaragua" | "niger" | "nigeria" | "norway" | "oman" | "pakistan" | "palau" | "palestine" | "panama"
        | "paraguay" | "peru" | "philippines" | "poland" | "portugal" | "qatar" | "romania" | "russia"
        | "rwanda" | "salvador" | "samoa" | "saudi" | "scotland" | "senegal" | "serbia" | "seychelles"
        | "singapore" | "slovakia" | "slovenia" | "somalia" | "spain" | "sri" | "sudan" | "suriname" | "sweden"
        | "switzerland" | "syria" | "taiwan" | "tajikistan" | "tanzania" | "thailand" | "timor" | "togo"
        | "tonga" | "trinidad" | "tunisia" | "turkey" | "turkmenistan" | "tuvalu" | "uganda" | "uk" | "ukraine"
        | "united" | "uruguay" | "usa" | "uzbekistan" | "vanuatu" | "venezuela" | "vietnam" | "wales" | "yemen"
        | "zambia" | "zealand" | "zimbabwe")
}
