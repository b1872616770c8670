//! A transcript as turns: what the user asked, what asf told the model, and which skills the model then loaded.

use foldhash::HashMap;

use super::{Entry, Row};
use crate::hint::told;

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
                    turn.suggested.extend(told.suggested.into_iter().map(str::to_owned));
                    turn.background.extend(told.background.into_iter().map(str::to_owned));
                }
                Entry::Loaded(name) if turn.loads.iter().any(|load| load.name == name) => {}
                Entry::Loaded(name) => {
                    let seen = seen.get(&name).copied().unwrap_or_default();
                    turn.loads.push(Load { name, seen });
                }
            }
        }
    }
    turns.push(turn);
    turns
}
