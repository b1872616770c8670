//! `asf query`.

use std::io::{Write, stdin, stdout};
use std::process::ExitCode;

use asf_core::catalog::decode;
use asf_core::catalog::fields::get;
use asf_core::catalog::json::parse_line;
use asf_core::export::ToolFormat;
use asf_core::route::{Answer, Context, Query, Sensitivity};
use asf_hosts::store::{Routing, Settings};
use serde_json::Value;

use super::catalog_args::CatalogArgs;
use super::print::{message, warn};
use super::render;

/// Show what a hook would suggest for a task, silence included
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  asf query \"review this pull request\" --explain\n  asf query \"pdf\" --search --json"
)]
pub struct Args {
    /// The prompt to route
    #[arg(required_unless_present_any = ["batch", "path", "command"], conflicts_with = "batch")]
    task: Option<String>,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// The end of the agent's last reply, which explains a bare "yes"
    #[arg(long, value_name = "TEXT", requires = "task")]
    last_reply: Option<String>,
    /// In place of a prompt, a file that the agent is about to read or edit
    #[arg(long, value_name = "FILE", conflicts_with_all = ["task", "batch", "search", "explain"])]
    path: Option<String>,
    /// In place of a prompt, a shell command that the agent is about to run
    #[arg(long, conflicts_with_all = ["task", "batch", "search", "explain"])]
    command: Option<String>,
    /// The estimated tokens that the bundle may take [default: 4000, or the config's]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// The most skills to suggest, not counting their prerequisites [default: 5, or the config's]
    #[arg(long, value_name = "N")]
    max_skills: Option<usize>,
    /// Give the best matches even where a hook would stay silent
    #[arg(long)]
    search: bool,
    /// How sure asf has to be before it suggests anything [default: normal, or the config's]
    #[arg(long, value_enum, conflicts_with = "search")]
    sensitivity: Option<Sensitivity>,
    /// Print the answer as JSON
    #[arg(long, group = "output")]
    json: bool,
    /// Show which words earned each score, and why asf spoke or stayed silent
    #[arg(long, group = "output", conflicts_with = "batch")]
    explain: bool,
    /// Print the best matches as a provider's tools; their schemas count against the budget
    #[arg(long, value_enum, group = "output", conflicts_with_all = ["batch", "sensitivity"])]
    format: Option<ToolFormat>,
    /// Read {"query": …} on each line of stdin, and print one JSON answer for each
    #[arg(long)]
    batch: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let routing = args.catalog.routing()?;
    let (router, settings) = (&routing.router, args.over(routing.view.settings.clone()));
    if args.batch {
        return batch(&args, &routing, &settings);
    }
    let (task, context) = (args.task.as_deref().unwrap_or_default(), args.added_to(routing.context()));
    let answer = routing.answer(args.query(&settings, task).context(&context));
    let mut out = stdout().lock();
    if args.explain && !routing.view.stack.is_empty() {
        writeln!(out, "Project's stack: {}\n", routing.view.stack.join(", "))?;
    }
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&answer)?)?;
    } else {
        match args.format {
            Some(format) => {
                writeln!(out, "{}", serde_json::to_string(&router.tools(&answer, format))?)?;
                router.tool_warnings(&answer, format).iter().for_each(warn);
            }
            None => render::answer(&mut out, &answer)?,
        }
        answer.warnings.iter().for_each(warn);
    }
    Ok(ExitCode::SUCCESS)
}

/// A line that cannot be read gets an empty answer with an `error`, so that answers stay in step.
fn batch(args: &Args, routing: &Routing, settings: &Settings) -> anyhow::Result<ExitCode> {
    let (mut code, context) = (ExitCode::SUCCESS, routing.context());
    let mut out = stdout().lock();
    for (number, line) in (1..).zip(decode::lines(stdin().lock())) {
        let line = line?;
        if line.contains(char::REPLACEMENT_CHARACTER) {
            warn(format_args!("line {number} of stdin: {}", decode::NOT_UTF8));
        }
        let row = parse_line(&line);
        match row.as_ref().ok().and_then(|row| get(row.as_object()?, "query")?.as_str()) {
            Some(task) => writeln!(
                out,
                "{}",
                serde_json::to_string(&routing.answer(args.query(settings, task).context(&context)))?
            )?,
            None if row.as_ref().is_ok_and(Value::is_null) => {}
            None => {
                let error = format!("line {number} of stdin is not a JSON object with a \"query\" string");
                message(format_args!("error: {error}"));
                let mut answer = serde_json::to_value(Answer::default())?;
                answer["error"] = error.into();
                writeln!(out, "{answer}")?;
                code = ExitCode::FAILURE;
            }
        }
    }
    Ok(code)
}

impl Args {
    /// A flag outranks the config.
    fn over(&self, config: Settings) -> Settings {
        Settings {
            budget: self.budget.unwrap_or(config.budget),
            max_skills: self.max_skills.unwrap_or(config.max_skills),
            sensitivity: self.sensitivity.unwrap_or(config.sensitivity),
            ..config
        }
    }

    fn added_to(&self, context: Context) -> Context {
        let context = context.last_reply(self.last_reply.as_deref().unwrap_or_default());
        self.command.iter().fold(self.path.iter().fold(context, Context::path), Context::command)
    }

    fn query<'a>(&self, settings: &'a Settings, task: &'a str) -> Query<'a> {
        if self.format.is_some() {
            return settings.search(task).counting_schemas();
        }
        let query = if self.search { settings.search(task) } else { settings.prompt(task) };
        if self.explain { query.explained() } else { query }
    }
}
