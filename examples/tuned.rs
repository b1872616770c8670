//! The router under the constants in `ASF_TUNING`, for the scripts in eval/.
//!
//! `tuned FOLDER` reads a JSON string on each line and prints its answer, with the signals behind it.

use std::error::Error;
use std::io::{BufWriter, Write, stdin, stdout};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: tuned FOLDER")?;
    let router = asf::Router::new(asf::IndexBuilder::new().source(folder).build()?);
    let mut out = BufWriter::new(stdout().lock());
    for line in stdin().lines() {
        let task: String = serde_json::from_str(&line?)?;
        writeln!(out, "{}", asf::unstable::answer_with_signals(&router, &task))?;
    }
    Ok(out.flush()?)
}
