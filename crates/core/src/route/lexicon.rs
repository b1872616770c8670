//! General knowledge of how people word a request.

/// The words that mean the same to a tool as this everyday verb or noun, all as the analyzer stems them.
pub fn synonyms(term: &str) -> &'static [&'static str] {
    macro_rules! group_of_term {
        ($($($word:literal)|+,)*) => {
            match term {
                $($($word)|+ => &[$($word),+],)*
                _ => &[],
            }
        };
    }
    group_of_term! {
        "creat" | "make" | "generat" | "build",
        "delet" | "remov" | "eras",
        "find" | "search" | "lookup" | "locat",
        "get" | "fetch" | "retriev",
        "show" | "display" | "view" | "list",
        "updat" | "modifi" | "chang" | "edit",
        "save" | "write" | "store",
        "buy" | "purchas",
        "run" | "execut",
        "start" | "launch" | "begin",
        "stop" | "cancel",
        "calcul" | "comput",
        "check" | "verifi" | "valid",
        "convert" | "transform",
        "combin" | "merg",
        "imag" | "pictur" | "photo",
        "folder" | "directori",
        "login" | "signin",
    }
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

/// Whether "go" is the language: it stands where no verb can, or before a noun of programming.
#[rustfmt::skip]
pub fn is_language_go(before: &str, word: &str, after: &str) -> bool {
    let previous = before.strip_suffix(' ').and_then(|before| before.rsplit([' ', '\n']).next()).unwrap_or_default();
    let is_object = matches!(&*previous.to_ascii_lowercase(),
        "in" | "a" | "my" | "our" | "the" | "for" | "with" | "of" | "from" | "into" | "some" | "idiomatic"
        | "add" | "debug" | "fix" | "learn" | "refactor" | "review" | "use" | "using" | "write" | "writing");
    let nouns = ["code", "tests", "module", "modules", "mod", "packages", "struct", "structs", "generics", "project"];
    let is_idiom = continues(after, "ahead") || before.ends_with(" it a ") || before.ends_with(" on the ");
    word != "going" && !is_idiom && (is_object || nouns.iter().any(|noun| continues(after, noun)))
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
