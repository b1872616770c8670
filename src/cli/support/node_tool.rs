//! The commands and flags that only the Node tool had. Each still works, or says what to do now.

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::cli::ingest;

const SETTINGS_ADVICE: &str = "`asf install` finds the settings file itself; add --project for this project's";

/// The Node tool's name for `asf ingest`
#[derive(clap::Args)]
pub struct Reindex {
    #[command(flatten)]
    pub ingest: ingest::Args,
    /// Has no effect: the index is always rebuilt
    #[arg(long = "force")]
    _force: bool,
}

/// Gone: asf downloads nothing
#[derive(clap::Args)]
pub struct Pull {
    #[arg(hide = true, allow_hyphen_values = true)]
    _ignored: Vec<OsString>,
}

pub fn pull() -> anyhow::Result<ExitCode> {
    anyhow::bail!(
        "`asf pull` is gone, as asf downloads nothing; clone the skills that you want, \
         then run `asf ingest --sources FOLDER`"
    )
}

/// Adds a tip to the error for a flag that `asf install` no longer has.
pub fn with_advice(mut error: clap::Error) -> clap::Error {
    let Some(refused) = error.get(ContextKind::InvalidArg).map(ToString::to_string) else { return error };
    let follows_settings =
        || env::args_os().skip_while(|arg| arg != "--settings").nth(1).is_some_and(|arg| arg == *refused);
    let advice = match (error.kind(), refused.as_str()) {
        (ErrorKind::UnknownArgument, "--claude-md") => "leave it out: `asf install claude` now registers a hook",
        (ErrorKind::UnknownArgument, "--hook-script") => "leave it out: the hook is now the asf executable itself",
        (ErrorKind::UnknownArgument, value) if !value.starts_with('-') && follows_settings() => SETTINGS_ADVICE,
        (ErrorKind::TooManyValues, "--settings") => SETTINGS_ADVICE,
        _ => return error,
    };
    error.remove(ContextKind::SuggestedArg);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![advice.into()]));
    error
}
