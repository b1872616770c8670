//! Indexes a folder, routes a task, and prints the plan and the tools to send to a model.
//!
//! `cargo run --example route -- manifests "scan this repo for hardcoded secrets"`

use asf::{IndexBuilder, Query, Router, ToolFormat};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [folder, task] = &args[..] else { return Err("usage: route FOLDER TASK".into()) };

    let index = IndexBuilder::new().source(folder).build()?;
    index.problems().iter().for_each(|problem| eprintln!("{problem}"));
    let router = Router::new(index);

    let answer = router.find(Query::new(task).max_skills(3).counting_schemas());
    (1..).zip(&answer.plan).for_each(|(number, step)| println!("{number}. {}", step.id));
    println!("{}", serde_json::to_string_pretty(&router.tools(&answer, ToolFormat::Anthropic))?);
    Ok(())
}
