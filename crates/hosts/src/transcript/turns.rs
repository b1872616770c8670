//! A transcript as turns: what the user asked, what asf told the model, and which skills the model then loaded.

use foldhash::HashMap;

use super::{Entry, Row, skill_folders};
use crate::hint::{listed_id, told};

/// Skills are named as the transcript names them.
#[derive(Debug, Default)]
pub struct Turn {
    /// The id of its first row. A resumed conversation repeats earlier rows under the same ids.
    pub id: Option<String>,
    /// None if a command or a program started it.
    pub prompt: Option<String>,
    /// The command that started it.
    pub typed: Option<String>,
    /// The reply that the prompt follows.
    pub last_reply: String,
    pub suggested: Vec<String>,
    pub background: Vec<String>,
    pub loads: Vec<Load>,
}

#[derive(Debug)]
pub struct Load {
    pub name: String,
    pub seen: Seen,
}

/// The most that the model had been told of a skill when it loaded it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seen {
    /// Its name at most.
    #[default]
    Undescribed,
    Listed,
    Background,
    Suggested,
}

pub fn turns(rows: Vec<Row>) -> Vec<Turn> {
    let (mut turns, mut turn, mut last_reply) = (Vec::new(), Turn::default(), String::new());
    let mut seen: HashMap<String, Seen> = HashMap::default();
    // A read names only a skill's folder. The hint that gave the path has its id, which a namesake's differs from.
    let mut id_by_folder: HashMap<String, String> = HashMap::default();
    let tell = |seen: &mut HashMap<String, Seen>, name: &str, how: Seen| {
        let most = seen.entry(name.trim_start_matches('@').to_owned()).or_default();
        *most = how.max(*most);
    };
    for Row { id, entries } in rows {
        for entry in entries {
            let mut start = |next: Turn| turns.push(std::mem::replace(&mut turn, Turn { id: id.clone(), ..next }));
            match entry {
                Entry::Prompt(prompt) => {
                    start(Turn { prompt: Some(prompt), last_reply: last_reply.clone(), ..Turn::default() });
                }
                Entry::Typed(name) => start(Turn { typed: Some(name), ..Turn::default() }),
                Entry::MachineTurn => start(Turn::default()),
                Entry::Reply(text) if !text.is_empty() => last_reply = text,
                Entry::Reply(_) | Entry::Rewound => {}
                Entry::Described(name) => tell(&mut seen, &name, Seen::Listed),
                // What asf adds before the first prompt is its listing.
                Entry::Context(text) if turns.is_empty() => {
                    told(&text).background.iter().for_each(|name| tell(&mut seen, name, Seen::Listed));
                }
                Entry::Context(text) => {
                    let told = told(&text);
                    told.suggested.iter().for_each(|name| tell(&mut seen, name, Seen::Suggested));
                    told.background.iter().for_each(|name| tell(&mut seen, name, Seen::Background));
                    add_new(&mut turn.suggested, &told.suggested);
                    add_new(&mut turn.background, &told.background);
                    id_by_folder.extend(text.lines().filter_map(folder_and_id));
                }
                Entry::Loaded(name) => {
                    let name = id_by_folder.get(&name).cloned().unwrap_or(name);
                    if !turn.loads.iter().any(|load| load.name == name) {
                        turn.loads.push(Load { seen: seen.get(&name).copied().unwrap_or_default(), name });
                    }
                }
            }
        }
    }
    turns.push(turn);
    turns
}

fn add_new(list: &mut Vec<String>, names: &[&str]) {
    for &name in names {
        if !list.iter().any(|listed| listed == name) {
            list.push(name.to_owned());
        }
    }
}

/// Of a hint's line that gives a path. Its description may name other files.
fn folder_and_id(line: &str) -> Option<(String, String)> {
    let (id, head) = (listed_id(line)?, line.split(": ").next()?);
    Some((skill_folders(head).next()?.to_owned(), id.to_owned()))
}
