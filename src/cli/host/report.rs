//! Prints what an install or an uninstall changes.

use std::io::{self, Write, stdout};
use std::path::Path;

use asf_hosts::install::{Change, Prepared};
use asf_hosts::{Host, Places};
use similar::TextDiff;

use crate::cli::print::{count, message, output, printable, warn};

pub fn changes(prepared: &Prepared, if_none: &str) -> io::Result<()> {
    if prepared.changes.is_empty() {
        return output(if_none);
    }
    prepared.changes.iter().try_for_each(|Change { path, before, after }| {
        let verb = match (before, after) {
            (None, _) => "created",
            (_, None) => "removed",
            _ => "edited ",
        };
        output(format_args!("  {verb} {}", name(path)))
    })
}

pub fn diff(prepared: &Prepared) -> anyhow::Result<()> {
    for Change { path, before, after } in &prepared.changes {
        let [old, new] =
            [before, after].map(|side| side.as_ref().map_or_else(|| "/dev/null".to_owned(), |_| name(path)));
        let diff = TextDiff::from_lines(before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default());
        let text = diff.unified_diff().header(&old, &new).to_string();
        // Tabs and CRLF stay, so that the diff applies.
        let lines = text.split("\r\n").map(|line| line.split('\t').map(printable).collect::<Vec<_>>().join("\t"));
        write!(stdout(), "{}", lines.collect::<Vec<_>>().join("\r\n"))?;
    }
    prepared.notes.iter().for_each(message);
    message(format_args!("Dry run: {} would change.", count(prepared.changes.len(), "file")));
    Ok(())
}

pub fn unclear_settings(host: &dyn Host, places: &Places) {
    for check in host.installer().unclear_settings(places) {
        warn(format_args!("{}; {}", check.message, check.remedy.unwrap_or_default()));
    }
}

fn name(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "\u{FFFD}")
}
