//! `asf serve`.

use std::env;
use std::io::{IsTerminal, stdin};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};

use asf_core::catalog::{Scan, Source};
use asf_hosts::general;
use asf_hosts::store;
use asf_mcp::gateway::Gateway;
use asf_mcp::server::{AccessPolicy, Endpoint, Server, ViewSource};
use asf_mcp::view::View;

use super::ViewArgs;
use crate::cli::print::{message, warn};

/// Serve the catalog over MCP, or act as a gateway to other MCP servers
#[derive(clap::Args)]
#[command(
    after_help = "Over HTTP, ASF_TOKEN is the bearer token. It is required off loopback and with --upstream.\n\n\
    Examples:\n  asf serve\n  asf serve --http 8765\n  asf serve --upstream ~/servers.json"
)]
pub struct Args {
    #[command(flatten)]
    view: ViewArgs,
    /// Serve Streamable HTTP at /mcp on PORT or HOST:PORT, rather than stdio
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// A name that clients reach this machine by, besides loopback and ADDR
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
    /// A web origin that may call, such as http://localhost:6274
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
    /// Offer a search over the tools of the MCP servers in this settings file
    #[arg(long, value_name = "FILE")]
    upstream: Option<PathBuf>,
    /// Use only this server of the file, even if its `mcp.excluded` lists it
    #[arg(long, value_name = "NAME", requires = "upstream")]
    server: Vec<String>,
}

/// The catalog that the flags choose.
struct Catalog {
    args: ViewArgs,
    /// None with `--sources`.
    dir: Option<PathBuf>,
    /// With `--sources` nothing is stored, so the last view is kept here with its files' fingerprint.
    last: Mutex<Option<(Arc<View>, Option<u32>)>>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let dir = args.view.catalog.index_dir()?;
    let saved_in = dir.as_deref().map(|dir| store::cache_dir(dir).join("gateway"));
    let gateway =
        args.upstream.map(|file| Gateway::new(&store::expand_tilde(&file), &args.server, saved_in.as_deref()));
    let (gateway, is_stored) = (gateway.transpose()?, dir.is_some());
    let catalog = Catalog { args: args.view, dir, last: Mutex::default() };
    let offers_skills = match catalog.view() {
        Ok(_) => true,
        Err(error) if !is_stored => return Err(error),
        Err(_) if gateway.is_some() => false,
        // The index may be built later, and until then the tools say how.
        Err(error) => {
            warn(format_args!("{error:#}"));
            true
        }
    };
    let server = Server::new(catalog, gateway, offers_skills);
    let token = env::var("ASF_TOKEN").ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
    let policy = AccessPolicy { token, hosts: args.allow_host, origins: args.allow_origin };
    let endpoint = args.http.map(|address| Endpoint::bind(&address, policy, &server)).transpose()?;
    match &endpoint {
        Some(endpoint) => message(format_args!("Serving MCP at {}", endpoint.url())),
        None if stdin().is_terminal() => message("Waiting for an MCP client on stdin; Ctrl-C ends this."),
        None => {}
    }
    server.run(endpoint)?;
    Ok(ExitCode::SUCCESS)
}

impl ViewSource for Catalog {
    fn view(&self) -> anyhow::Result<Arc<View>> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((view, _)) = last.as_ref().filter(|(view, earlier)| fingerprint(view) == *earlier) {
            return Ok(view.clone());
        }
        let view = Arc::new(self.args.open()?);
        *last = self.dir.is_none().then(|| (view.clone(), fingerprint(&view)));
        Ok(view)
    }

    fn reload(&self) -> anyhow::Result<()> {
        *self.last.lock().unwrap_or_else(PoisonError::into_inner) = None;
        self.dir.as_deref().map_or(Ok(()), general::rebuild)
    }
}

/// The tools of an `mcp://` source were read from a file that is gone, so sources may be missing.
fn fingerprint(view: &View) -> Option<u32> {
    let sources: Vec<_> = view.sources().map(|source| Source { optional: true, ..source }).collect();
    Some(Scan::new(&sources).ok()?.fingerprint())
}
