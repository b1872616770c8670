//! The arguments that say what `asf validate` and `asf measure` examine.

use std::env;
use std::path::PathBuf;

use anyhow::ensure;
use asf_audit::{Loaded, Scope};
use asf_hosts::store::{default_index_dir, expand_tilde};
use asf_hosts::{HOSTS, Host, Places, Saving, sync};

use crate::cli::host::host_parser;
use crate::cli::print::message;

#[derive(clap::Args)]
pub struct ScopeArgs {
    /// Folders or files [default: the working directory; in your home folder, what the hosts load]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Examine what this host loads in the working directory, and what was added to asf; may be repeated
    #[arg(long = "host", value_name = "HOST", value_parser = host_parser(), conflicts_with = "paths")]
    hosts: Vec<&'static dyn Host>,
}

impl ScopeArgs {
    pub fn resolve(&self) -> anyhow::Result<Scope> {
        let hosts = match (&self.paths[..], &self.hosts[..]) {
            ([], []) if is_in_home_folder() => &HOSTS[..],
            ([], []) => return Ok(Scope::Paths(vec![".".into()])),
            ([], hosts) => hosts,
            (paths, _) => return Ok(Scope::Paths(paths.iter().map(|path| expand_tilde(path)).collect())),
        };
        let (mut routings, mut titles) = (Vec::new(), Vec::new());
        for &host in hosts {
            let routing = sync(host, &Places::here(host)?, &default_index_dir()?, Saving::Nothing)?.routing;
            titles.extend(routing.host_skills().next().map(|_| host.title()));
            routings.push((host, routing));
        }
        let loaded = Loaded::new(&routings);
        titles.extend(loaded.has_added.then_some("the sources that you added"));
        if titles.is_empty() && self.hosts.is_empty() {
            return Ok(Scope::Paths(vec![".".into()]));
        }
        let asked: Vec<_> = hosts.iter().map(|host| host.title()).collect();
        ensure!(!titles.is_empty(), "no skills found in the folders of {}; name a folder to examine", asked.join(", "));
        message(format_args!("Examining the skills of {}.", titles.join(", ")));
        Ok(Scope::Loaded(loaded))
    }
}

fn is_in_home_folder() -> bool {
    let [home, here] = [env::home_dir(), env::current_dir().ok()].map(|folder| folder?.canonicalize().ok());
    home.is_some() && home == here
}
