//! Which skills past conversations used, and what asf would have said to their prompts. Stores nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use asf_core::catalog::Format;
use asf_core::route::{Answer, Router};
use asf_core::text::{one_line, shorten};
use foldhash::{HashMap, HashSet};
use ignore::WalkBuilder;
use serde::Serialize;

use super::transcript::{self, Kind};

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
    pub replay: Replay,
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

/// The transcripts at or under `path`, sorted.
pub fn transcripts(path: &Path) -> Vec<PathBuf> {
    let walk = WalkBuilder::new(path).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let paths = walk.flatten().map(ignore::DirEntry::into_path);
    let is_transcript =
        |file: &PathBuf| file == path || file.extension().is_some_and(|own| own.eq_ignore_ascii_case("jsonl"));
    paths.filter(|file| is_transcript(file) && file.is_file()).collect()
}

/// `route` answers a prompt as the hook would.
pub fn usage(files: &[PathBuf], router: &Router, route: impl Fn(&str) -> Answer) -> Usage {
    let (mut usage, mut used, mut seen) = (Usage::default(), HashMap::<String, Used>::default(), HashSet::default());
    // The host writes a plugin's skill as `plugin:skill`.
    let id_of = |name: &str| {
        let skill = router.skill(name).or_else(|| router.skill(name.rsplit(':').next()?));
        skill.map(|skill| skill.manifest.id)
    };
    for path in files {
        let transcript = match transcript::read(path) {
            Ok(transcript) => transcript,
            Err(error) => {
                usage.unreadable_files.push(format!("{}: {error}", path.display()));
                continue;
            }
        };
        usage.transcripts += 1;
        usage.unreadable_rows += transcript.unreadable_rows;
        let (mut turn, mut offered) = (None, HashSet::default());
        for event in transcript.events.into_iter().filter(|event| event.id.clone().is_none_or(|id| seen.insert(id))) {
            match event.kind {
                Kind::Prompt(prompt) => {
                    let answer = route(&prompt);
                    usage.replay.prompts += 1;
                    usage.replay.spoken += usize::from(!answer.bundle.is_empty());
                    offered.extend(answer.bundle.iter().map(|entry| entry.id.clone()));
                    turn = Some((prompt, answer));
                }
                Kind::Interlude => turn = None,
                Kind::Typed(name) => {
                    turn = None;
                    id_of(&name).into_iter().for_each(|id| used.entry(id).or_default().by_user += 1);
                }
                Kind::Loaded(name) => match id_of(&name) {
                    None => *usage.not_in_catalog.entry(one_line(&name)).or_default() += 1,
                    Some(id) => {
                        if let Some((prompt, answer)) = &turn {
                            usage.replay.record(&id, offered.contains(&id), prompt, answer);
                        }
                        used.entry(id).or_default().by_model += 1;
                    }
                },
            }
        }
    }
    let loadable = router.skills().filter(|skill| skill.format == Format::Folder);
    usage.never_used = loadable.map(|skill| skill.manifest.id).filter(|id| !used.contains_key(id)).collect();
    usage.used = used.into_iter().map(|(id, counts)| Used { id, ..counts }).collect();
    usage.used.sort_by(|a, b| (b.by_model + b.by_user, &a.id).cmp(&(a.by_model + a.by_user, &b.id)));
    usage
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
            prompt: shorten(&one_line(prompt), PROMPT_CHARACTERS).into_owned(),
            rank: answer.ranking.iter().position(|ranked| ranked.id == id).map(|at| at + 1),
            instead: answer.bundle.iter().map(|entry| entry.id.clone()).collect(),
        });
    }
}
