//! Finds the programs that a shell command runs, and the files that it reads.
//!
//! A splitter of words such as `shlex` cannot tell `a;b` from `"a;b"`, and knows no lines or here-documents.

use std::mem::take;

const MAX_COMMANDS: usize = 16;

/// Programs and keywords that run the command that follows them.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "sudo", "doas", "env", "time", "timeout", "nice", "nohup", "exec", "xargs", "npx", "uvx", "bunx",
    "if", "then", "elif", "else", "while", "until", "do", "!", "{",
];
/// Programs whose operands are files that the agent reads or writes.
const FILE_PROGRAMS: &[&str] = &["cat", "bat", "head", "tail", "less", "more", "nl", "sed", "tee", "get-content"];

/// One program, without its folder or what wraps it.
pub struct Command {
    pub program: String,
    arguments: Vec<String>,
}

impl Command {
    fn new(mut words: Vec<String>) -> Option<Self> {
        let is_program = |&at: &usize| {
            let word = words[at].as_str();
            let is_user = at > 1 && words[at - 1] == "-u" && words[at - 2] == "sudo";
            let is_option = word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            !(is_option || is_user || word.contains('=') || WRAPPERS.contains(&word))
        };
        let arguments = words.split_off((0..words.len()).find(is_program)? + 1);
        let path = words.pop()?.to_ascii_lowercase();
        // Elsewhere, a path is a script of the project's, whatever its name.
        let (folder, name) = path.rsplit_once(['/', '\\']).unwrap_or(("bin", &path));
        folder.ends_with("bin").then(|| Self { program: name.trim_end_matches(".exe").to_owned(), arguments })
    }

    /// The arguments that are no options.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-'))
    }

    /// The same, without those that may be an option's value, as in `git -C repo commit`.
    pub fn sure_operands(&self) -> impl Iterator<Item = &str> {
        let mut is_value = false;
        self.arguments.iter().map(String::as_str).filter(move |word| {
            let is_option = word.starts_with('-');
            let takes_value = is_option && !word.contains('=') && !word.starts_with("--no-");
            !std::mem::replace(&mut is_value, takes_value) && !is_option
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        let has_files = FILE_PROGRAMS.contains(&self.program.as_str());
        let is_file = move |word: &&str| has_files && word.contains(char::is_alphabetic);
        self.operands().filter(|word| !word.is_empty()).skip(usize::from(self.program == "sed")).filter(is_file)
    }

    /// What `bash -c` is given.
    fn script(&self) -> Option<&str> {
        let [option, script, ..] = &self.arguments[..] else { return None };
        let is_shell = matches!(self.program.as_str(), "sh" | "bash" | "zsh");
        (is_shell && option.starts_with('-') && option.ends_with('c')).then_some(script)
    }
}

/// The first commands of a script, in order.
pub fn commands(script: &str) -> Vec<Command> {
    let mut all = Vec::new();
    for command in split(script) {
        match command.script() {
            Some(script) => all.extend(split(script)),
            None => all.push(command),
        }
    }
    all.truncate(MAX_COMMANDS);
    all
}

fn split(mut rest: &str) -> Vec<Command> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut quote, mut document_end) = (None, None);
    while commands.len() < MAX_COMMANDS {
        let mut chars = rest.chars();
        let next = chars.next();
        rest = chars.as_str();
        if next == Some('\n')
            && let Some(end) = document_end.take()
        {
            let length = rest.split_inclusive('\n').take_while(|line| line.trim() != end).map(str::len).sum();
            rest = &rest[length..];
            rest = rest.trim_start().strip_prefix(end).unwrap_or(rest);
        }
        match (next, quote) {
            (Some(c), Some(open)) if c == open => quote = None,
            (Some(c), Some('\'')) => word.push(c),
            // Before a letter, it parts the folders of a Windows path.
            (Some('\\'), _) if !rest.starts_with(char::is_alphanumeric) => {
                word.extend(chars.next().filter(|&c| c != '\n'));
                rest = chars.as_str();
            }
            (Some('<'), _) if rest.starts_with('<') && (quote.is_none() || word.ends_with("$(cat ")) => {
                let marker = rest[1..].trim_start_matches(['-', ' ']);
                let length = marker.find([' ', '\n', '\r', ';', '|', '&', ')', '<', '>']).unwrap_or(marker.len());
                document_end = Some(marker[..length].trim_matches(['\'', '"', '\\'])).filter(|end| !end.is_empty());
                rest = &marker[length..];
            }
            (Some(c), Some(_)) => word.push(c),
            (Some('"' | '\''), None) => quote = next,
            (Some('#'), None) if word.is_empty() => rest = rest.trim_start_matches(|c| c != '\n'),
            (Some(' ' | '\t' | '\r' | '<' | '>'), None) => words.extend((!word.is_empty()).then(|| take(&mut word))),
            (Some('\n' | ';' | '&' | '|' | '(' | ')' | '`'), None) | (None, _) => {
                words.extend((!word.is_empty()).then(|| take(&mut word)));
                commands.extend(Command::new(take(&mut words)));
                if next.is_none() {
                    break;
                }
            }
            (Some(c), None) => word.push(c),
        }
    }
    commands
}
