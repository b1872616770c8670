//! What the user asked of an install.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Host;

/// How much of its own list of skills a host sends to its model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Listing {
    /// A small listing is left alone; of a large one, asf chooses which descriptions stay
    #[default]
    Auto,
    /// Leave it untouched
    Full,
    /// Names without descriptions
    Names,
    /// One line on how to search
    None,
}

/// A switch of `asf install` that only one host has.
pub struct Flag {
    /// Its long name, without the dashes.
    pub name: &'static str,
    pub help: &'static str,
    /// The names of the flags that cannot be given with it.
    pub conflicts_with: &'static [&'static str],
}

/// The arguments of one install.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The project to install for, rather than the user.
    pub project: Option<PathBuf>,
    pub listing: Listing,
    /// The names of the host's own flags that were given.
    pub flags: BTreeSet<String>,
}

impl Options {
    pub fn has(&self, flag: &Flag) -> bool {
        self.flags.contains(flag.name)
    }

    /// The command that installs with these options.
    pub fn install_command(&self, host: &dyn Host) -> String {
        let listing = (self.listing != Listing::Auto).then(|| format!("listing {}", self.listing.name()));
        let flags: String = listing.iter().chain(&self.flags).map(|flag| format!(" --{flag}")).collect();
        format!("asf install {}{}{flags}", host.name(), self.scope_flag())
    }

    /// The command that undoes an install with these options.
    pub fn uninstall_command(&self, host: &dyn Host) -> String {
        format!("asf uninstall {}{}", host.name(), self.scope_flag())
    }

    fn scope_flag(&self) -> &'static str {
        if self.project.is_some() { " --project" } else { "" }
    }
}

impl Listing {
    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
