//! The flags of `asf install` that belong to one host each.

use std::collections::BTreeSet;

use asf_hosts::install::Flag;
use asf_hosts::{HOSTS, Host};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};

/// The names of those that were given.
pub struct HostFlags(BTreeSet<String>);

impl HostFlags {
    /// Exits with a usage error if one of them belongs to a host other than `host`.
    pub fn for_host(&self, host: Option<&dyn Host>) -> BTreeSet<String> {
        if let Some((owner, flag)) =
            all().find(|(owner, flag)| Some(owner.name()) != host.map(Host::name) && self.0.contains(flag.name))
        {
            let message = format!("--{} is only for `asf install {}`\n", flag.name, owner.name());
            clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
        }
        self.0.clone()
    }
}

impl clap::Args for HostFlags {
    fn augment_args(command: Command) -> Command {
        command.args(all().map(|(host, flag)| {
            let help = format!("{}: {}", host.title(), flag.help);
            Arg::new(flag.name)
                .long(flag.name)
                .action(ArgAction::SetTrue)
                .help(help)
                .conflicts_with_all(flag.conflicts_with)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for HostFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(all().map(|(_, flag)| flag.name.to_owned()).filter(|name| matches.get_flag(name)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

fn all() -> impl Iterator<Item = (&'static dyn Host, &'static Flag)> {
    HOSTS.into_iter().flat_map(|host| host.installer().flags().iter().map(move |flag| (host, flag)))
}
