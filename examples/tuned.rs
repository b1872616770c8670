//! The router under the constants in `ASF_TUNING`, for the scripts in eval/.
//!
//! `tuned FOLDER` reads a JSON object on each line: a `query`, and any of `stack`, `project_folder`, `last_reply`,
//! `loaded`, `usage`, `path` and `command`. It prints each answer, with the signals behind it if `signals` is true.

use std::error::Error;
use std::io::{BufWriter, Write, stdin, stdout};

use asf::{Context, Query, Sensitivity};
use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: tuned FOLDER")?;
    let router = asf::Router::new(asf::IndexBuilder::new().source(folder).build()?);
    let mut out = BufWriter::new(stdout().lock());
    for line in stdin().lines() {
        let row: Value = serde_json::from_str(&line?)?;
        let context = context(&row);
        let query =
            Query::new(row["query"].as_str().unwrap_or_default()).context(&context).sensitivity(Sensitivity::Normal);
        if row["signals"] == true {
            serde_json::to_writer(&mut out, &asf::unstable::answer_with_signals(&router, query))?;
        } else {
            serde_json::to_writer(&mut out, &router.find(query))?;
        }
        writeln!(out)?;
    }
    Ok(out.flush()?)
}

fn context(row: &Value) -> Context {
    let list = |key: &str| row[key].as_array().into_iter().flatten().filter_map(Value::as_str);
    let usage =
        row["usage"].as_object().into_iter().flatten().filter_map(|(id, count)| Some((id, count.as_u64()? as u32)));
    let mut context = Context::new().stack(list("stack")).loaded(list("loaded")).usage(usage);
    for (key, value) in row.as_object().into_iter().flatten() {
        context = match (key.as_str(), value.as_str()) {
            ("project_folder", Some(folder)) => context.project_folder(folder),
            ("last_reply", Some(reply)) => context.last_reply(reply),
            ("path", Some(path)) => context.path(path),
            ("command", Some(command)) => context.command(command),
            _ => context,
        };
    }
    context
}
