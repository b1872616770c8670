//! OpenCode's conversations. They lie in an SQLite database, which `opencode db` is asked to read.

use std::fs;
use std::io::{BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::{data_folder, unquoted};
use crate::install::on_path;
use crate::store::{Conversation, Mark, default_index_dir};
use crate::transcript::{Entry, Queried, Row};
use crate::{Places, shim};

/// The texts and calls of the latest conversations, without those of subagents. A hint for an action ends its result.
/// It is one line, since on Windows a batch file passes it on.
const QUERY: &str = "select s.id as session, s.directory as project, s.time_updated as modified, m.id as message, \
    m.data ->> 'role' = 'user' as of_user, coalesce(p.data ->> 'synthetic', 0) as synthetic, p.data ->> 'tool' as tool, \
    coalesce(p.data ->> 'text', substr(p.data ->> '$.state.output', -2500), '') as text, \
    json_remove(p.data -> '$.state.input', '$.content', '$.oldString', '$.newString', '$.patchText') as input \
    from (select * from session where parent_id is null order by time_updated desc limit 200) s \
    join message m on m.session_id = s.id join part p on p.message_id = m.id \
    where p.data ->> 'type' in ('text', 'tool') order by s.time_updated desc, s.id, m.time_created, m.id, p.id";
/// What follows the text of a skill that was typed as `/name`.
const TYPED: &str = "\nBase directory for this skill: ";

#[derive(Deserialize)]
struct Part {
    session: String,
    project: PathBuf,
    /// In milliseconds.
    modified: u64,
    message: String,
    of_user: u8,
    synthetic: u8,
    tool: Option<String>,
    text: String,
    /// As JSON.
    input: Option<String>,
}

pub fn query(places: &Places) -> anyhow::Result<Vec<Queried>> {
    let data = data_folder(places);
    let is_database = |entry: fs::DirEntry| entry.path().extension().is_some_and(|extension| extension == "db");
    if !fs::read_dir(&data).into_iter().flatten().flatten().any(is_database) {
        return Ok(Vec::new());
    }
    let parts = run_query().with_context(|| format!("{}: OpenCode's conversations cannot be read", data.display()))?;
    let dir = default_index_dir()?;
    Ok(parts.chunk_by(|a, b| a.session == b.session).map(|parts| conversation(parts, &dir)).collect())
}

fn run_query() -> anyhow::Result<Vec<Part>> {
    let program = on_path("opencode").context("put `opencode` on the PATH")?;
    // It may exit before a pipe has taken all of its output. This file has no name, and goes when it is closed.
    let mut output = tempfile::tempfile()?;
    let mut command = Command::new(program);
    command.args(["db", "--pure", "--format", "json", QUERY]).stdin(Stdio::null()).stderr(Stdio::null());
    let status = command.stdout(output.try_clone()?).status()?;
    ensure!(status.success(), "`opencode db` failed with {status}");
    output.rewind()?;
    serde_json::from_reader(BufReader::new(output)).context("`opencode db` gave an answer of another form")
}

fn conversation(parts: &[Part], dir: &Path) -> Queried {
    // OpenCode does not keep its system prompt, but asf knows for a week what the listing described.
    let known = Conversation::open_existing(dir, &parts[0].session);
    let listed = known.values(Mark::Listed).map(|id| Entry::Described(id.to_owned()));
    let messages = parts.chunk_by(|a, b| a.message == b.message);
    let rows = messages
        .map(|parts| Row { id: Some(parts[0].message.clone()), entries: parts.iter().flat_map(entries).collect() });
    Queried {
        project: parts[0].project.clone(),
        modified: SystemTime::UNIX_EPOCH + Duration::from_millis(parts[0].modified),
        rows: [Row { id: None, entries: listed.collect() }].into_iter().chain(rows).collect(),
    }
}

fn entries(part: &Part) -> Vec<Entry> {
    let text = part.text.clone();
    if let Some(tool) = &part.tool {
        let input = part.input.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        return shim::loaded(tool, &input).into_iter().chain([Entry::Context(text)]).collect();
    }
    let typed =
        part.text.rsplit_once(TYPED).and_then(|(_, rest)| Path::new(rest.lines().next()?).file_name()?.to_str());
    vec![match typed {
        _ if part.of_user == 0 => Entry::Reply(text),
        _ if part.synthetic != 0 => Entry::Context(text),
        Some(name) => Entry::Typed(name.to_owned()),
        None => Entry::Prompt(unquoted(&text)),
    }]
}
