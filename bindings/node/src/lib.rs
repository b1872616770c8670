//! The native half of the Node package. Values cross as JSON text, and `lib/` gives them their shapes.

use std::cell::Cell;
use std::error::Error;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use asf::{Answer, Index, IndexBuilder, Query, Reranker};
use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Result, Task};
use napi_derive::napi;
use serde_json::{Value, from_value, json};

#[napi(catch_unwind)]
pub fn build_index(manifests: String, sources: Vec<String>, dir: String) -> Result<AsyncTask<Build>> {
    let manifests: Vec<Value> = serde_json::from_str(&manifests).map_err(thrown)?;
    let builder = manifests.into_iter().fold(IndexBuilder::new(), IndexBuilder::manifest);
    Ok(AsyncTask::new(Build { builder: sources.into_iter().fold(builder, IndexBuilder::source), dir }))
}

/// Runs on Node's thread pool.
pub struct Build {
    builder: IndexBuilder,
    dir: String,
}

impl Task for Build {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        let build = || -> asf::Result<String> {
            let index = std::mem::take(&mut self.builder).build()?;
            index.save(&self.dir)?;
            Ok(json!({"count": index.len(), "problems": index.problems()}).to_string())
        };
        catch_unwind(AssertUnwindSafe(build)).map_err(|_| thrown("asf panicked while indexing"))?.map_err(thrown)
    }

    fn resolve(&mut self, _: Env, report: String) -> Result<String> {
        Ok(report)
    }
}

#[napi(object)]
pub struct Request {
    pub task: String,
    pub budget: Option<u32>,
    pub max_skills: Option<u32>,
    pub sensitivity: Option<String>,
}

#[napi]
pub struct Router(asf::Router);

#[napi]
impl Router {
    #[napi(constructor, catch_unwind)]
    pub fn new(dir: String) -> Result<Self> {
        Ok(Self(asf::Router::new(Index::open(dir).map_err(thrown)?)))
    }

    #[napi(catch_unwind)]
    pub fn recall(&self, task: String) -> Vec<&str> {
        self.0.recall(&task)
    }

    #[napi(catch_unwind)]
    pub fn manifest(&self, id: String) -> String {
        json!(self.0.manifest(&id)).to_string()
    }

    #[napi(catch_unwind)]
    pub fn skill_id(&self, tool_name: String) -> Option<&str> {
        self.0.skill_id(&tool_name)
    }

    /// What a reranker has to score. A promise cannot be awaited in the middle of `find`, so JavaScript
    /// asks for the texts, and passes their scores to a second run, which recalls the same candidates.
    #[napi(catch_unwind)]
    pub fn texts(&self, request: Request) -> Result<Vec<String>> {
        let recorder = Recorder::default();
        self.0.find_with(query(&request)?, &recorder).map_err(thrown)?;
        Ok(recorder.0.take())
    }

    #[napi(catch_unwind)]
    pub fn find(&self, request: Request, scores: Option<Vec<f64>>) -> Result<Found> {
        let answer = match scores {
            Some(scores) => self.0.find_with(query(&request)?, &Scores(scores)).map_err(thrown)?,
            None => self.0.find(query(&request)?),
        };
        Ok(Found { router: self.0.clone(), answer })
    }
}

#[napi]
pub struct Found {
    router: asf::Router,
    answer: Answer,
}

#[napi]
impl Found {
    #[napi(catch_unwind)]
    pub fn answer(&self) -> Result<String> {
        serde_json::to_string(&self.answer).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn tools(&self, format: String) -> Result<String> {
        let format = from_value(format.into()).map_err(thrown)?;
        Ok(Value::from(self.router.tools(&self.answer, format)).to_string())
    }
}

fn query(request: &Request) -> Result<Query<'_>> {
    let query = Query::new(&request.task).counting_schemas();
    let query = request.budget.map_or(query, |budget| query.budget(budget as usize));
    let query = request.max_skills.map_or(query, |most| query.max_skills(most as usize));
    let Some(sensitivity) = request.sensitivity.as_deref() else { return Ok(query) };
    Ok(query.sensitivity(from_value(sensitivity.into()).map_err(|error| thrown(format!("sensitivity: {error}")))?))
}

#[derive(Default)]
struct Recorder(Cell<Vec<String>>);

impl Reranker for Recorder {
    fn rerank(&self, _: &str, texts: &[String]) -> std::result::Result<Vec<f32>, Box<dyn Error + Send + Sync>> {
        self.0.set(texts.to_vec());
        Ok(vec![0.0; texts.len()])
    }
}

struct Scores(Vec<f64>);

impl Reranker for Scores {
    fn rerank(&self, _: &str, _: &[String]) -> std::result::Result<Vec<f32>, Box<dyn Error + Send + Sync>> {
        Ok(self.0.iter().map(|&score| score as f32).collect())
    }
}

fn thrown(error: impl Display) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}
