//! Which skills past conversations used, whether the model took what asf told it, and what asf would say to their
//! prompts today. Stores nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use asf_core::route::Answer;
use asf_core::text::{one_line, shorten};
use asf_hosts::HOSTS;
use asf_hosts::store::{Kind, Routing};
use asf_hosts::transcript::{Entry, Queried, Rows, Seen, Turn, turns};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

const PROMPT_CHARACTERS: usize = 120;

#[derive(Default, Serialize)]
pub struct Usage {
    pub transcripts: usize,
    pub unreadable_rows: usize,
    /// Files that could not be read, each with the cause.
    pub unreadable_files: Vec<String>,
    /// The most used first.
    pub used: Vec<Used>,
    pub never_used: Vec<String>,
    /// Skills that the model loaded and the catalog lacks: the host's own, another project's, or removed ones.
    pub not_in_catalog: BTreeMap<String, usize>,
    pub uptake: Uptake,
    pub replay: Replay,
}

/// What asf told the model at the time, as the transcripts show it, and what the model then loaded.
#[derive(Default, Serialize)]
pub struct Uptake {
    /// A skill counts once in each conversation.
    pub suggested: usize,
    pub suggested_and_loaded: usize,
    pub background: usize,
    pub background_and_loaded: usize,
    /// The skills of the catalog that the model loaded in answer to a prompt.
    pub loads: usize,
    /// Those of them that only the listing had described.
    pub loads_from_listing: usize,
    /// Those of them that nothing had described.
    pub missed: Vec<Undescribed>,
}

#[derive(Serialize)]
pub struct Undescribed {
    pub skill: String,
    /// Its opening.
    pub prompt: String,
}

#[derive(Default, Serialize)]
pub struct Used {
    pub id: String,
    pub by_model: usize,
    pub by_user: usize,
}

#[derive(Default, Serialize)]
pub struct Replay {
    pub prompts: usize,
    /// The prompts that would have had a suggestion.
    pub spoken: usize,
    /// The skills of the catalog that the model loaded in answer to a prompt.
    pub loads: usize,
    /// Those of them that asf would have suggested, then or earlier in the conversation.
    pub suggested: usize,
    pub missed: Vec<Miss>,
}

#[derive(Serialize)]
pub struct Miss {
    pub skill: String,
    /// Its opening.
    pub prompt: String,
    /// The skill's place among the best ten.
    pub rank: Option<usize>,
    /// What asf would have suggested; empty for silence.
    pub instead: Vec<String>,
}

/// Each file is read in the format of the first host that understands it.
pub fn usage(files: &[PathBuf], queried: Vec<Queried>, routing: &Routing) -> Usage {
    let mut tally = Tally { routing, usage: Usage::default(), used: HashMap::default(), seen: HashSet::default() };
    for path in files {
        let mut readings = HOSTS.iter().filter_map(|host| Some(host.transcripts()?.read(path, 0, None))).peekable();
        let unreadable = readings.peek().and_then(|first| first.as_ref().ok()).map_or(0, |first| first.unreadable);
        match readings.find(|found| found.as_ref().map_or(true, is_understood)).transpose() {
            Ok(found) => {
                tally.usage.transcripts += 1;
                tally.usage.unreadable_rows += unreadable;
                tally.add_conversation(&turns(found.map(|Rows { rows, .. }| rows).unwrap_or_default()));
            }
            Err(error) => tally.usage.unreadable_files.push(format!("{}: {error}", path.display())),
        }
    }
    for conversation in queried.into_iter().rev() {
        tally.usage.transcripts += 1;
        tally.add_conversation(&turns(conversation.rows));
    }
    let Tally { mut usage, used, .. } = tally;
    let skills = routing.skills().filter(|skill| skill.kind == Kind::Skill && !used.contains_key(skill.id));
    usage.never_used = skills.map(|skill| skill.id.to_owned()).collect();
    usage.used = used.into_iter().map(|(id, counts)| Used { id: id.to_owned(), ..counts }).collect();
    usage.used.sort_by(|a, b| (b.by_model + b.by_user, &a.id).cmp(&(a.by_model + a.by_user, &b.id)));
    usage
}

/// Hosts share some keys, so the wrong format may find turns, but nothing in them.
fn is_understood(found: &Rows) -> bool {
    found.rows.iter().flat_map(|row| &row.entries).any(|entry| *entry != Entry::MachineTurn)
}

struct Tally<'a> {
    routing: &'a Routing,
    usage: Usage,
    used: HashMap<&'a str, Used>,
    /// The ids of the turns that have been counted.
    seen: HashSet<String>,
}

impl Tally<'_> {
    fn add_conversation(&mut self, turns: &[Turn]) {
        let routing = self.routing;
        let (mut offered, mut told) = (HashSet::default(), HashSet::default());
        for (at, turn) in turns.iter().enumerate() {
            if turn.id.clone().is_some_and(|id| !self.seen.insert(id)) {
                continue;
            }
            let is_loaded = |name: &str| {
                turns[at..].iter().flat_map(|later| &later.loads).any(|load| load.name == name.trim_start_matches('@'))
            };
            let uptake = &mut self.usage.uptake;
            for (names, is_suggestion) in [(&turn.suggested, true), (&turn.background, false)] {
                let (count, loaded) = if is_suggestion {
                    (&mut uptake.suggested, &mut uptake.suggested_and_loaded)
                } else {
                    (&mut uptake.background, &mut uptake.background_and_loaded)
                };
                for name in names.iter().filter(|&name| told.insert((name, is_suggestion))) {
                    *count += 1;
                    *loaded += usize::from(is_loaded(name));
                }
            }
            if let Some(id) = turn.typed.as_ref().and_then(|name| routing.id_of(name)) {
                self.used.entry(id).or_default().by_user += 1;
            }
            let context = routing.context().last_reply(&turn.last_reply);
            let answer =
                turn.prompt.as_ref().map(|it| routing.answer(routing.view.settings.prompt(it).context(&context)));
            if let Some(answer) = &answer {
                self.usage.replay.prompts += 1;
                self.usage.replay.spoken += usize::from(!answer.bundle.is_empty());
                offered.extend(answer.bundle.iter().map(|entry| entry.id.clone()));
            }
            for load in &turn.loads {
                let Some(id) = routing.id_of(&load.name) else {
                    *self.usage.not_in_catalog.entry(one_line(&load.name)).or_default() += 1;
                    continue;
                };
                self.used.entry(id).or_default().by_model += 1;
                if let Some((prompt, answer)) = turn.prompt.as_ref().zip(answer.as_ref()) {
                    self.usage.uptake.record(id, load.seen, prompt);
                    self.usage.replay.record(id, offered.contains(id), prompt, answer);
                }
            }
        }
    }
}

impl Uptake {
    fn record(&mut self, id: &str, seen: Seen, prompt: &str) {
        self.loads += 1;
        self.loads_from_listing += usize::from(seen == Seen::Listed);
        if seen == Seen::Undescribed {
            self.missed.push(Undescribed { skill: id.to_owned(), prompt: opening(prompt) });
        }
    }
}

fn opening(prompt: &str) -> String {
    shorten(&one_line(prompt), PROMPT_CHARACTERS).into_owned()
}

impl Replay {
    fn record(&mut self, id: &str, was_offered: bool, prompt: &str, answer: &Answer) {
        self.loads += 1;
        if was_offered {
            self.suggested += 1;
            return;
        }
        self.missed.push(Miss {
            skill: id.to_owned(),
            prompt: opening(prompt),
            rank: answer.ranking.iter().position(|ranked| ranked.id == id).map(|at| at + 1),
            instead: answer.bundle.iter().map(|entry| entry.id.clone()).collect(),
        });
    }
}
