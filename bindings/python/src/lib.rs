//! The native half of the Python package. Values cross as JSON text, and `python/asf` gives them their types.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use asf::{Answer, IndexBuilder, Query, Reranker};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use serde_json::{Value, from_value, json};

pyo3::create_exception!(asf, AsfError, PyException, "An index could not be built, opened or used.");
pyo3::create_exception!(asf, RerankerError, AsfError, "The reranker raised, or did not score each text.");

/// A compiled catalog.
#[pyclass(frozen, module = "asf")]
struct Index(asf::Index);

#[pymethods]
impl Index {
    /// A line for each file that was left out or has a flaw.
    #[getter]
    fn problems(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        detached(py, || Ok(self.0.problems()))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}

#[pyfunction]
fn build_index(py: Python<'_>, manifests: &str, sources: Vec<PathBuf>, dir: Option<PathBuf>) -> PyResult<Index> {
    let manifests: Vec<Value> = serde_json::from_str(manifests).map_err(bad("manifests"))?;
    detached(py, || {
        let builder = manifests.into_iter().fold(IndexBuilder::new(), IndexBuilder::manifest);
        let index = sources.into_iter().fold(builder, IndexBuilder::source).build()?;
        dir.map(|dir| index.save(dir)).transpose()?;
        Ok(Index(index))
    })
}

#[pyfunction]
fn open_index(py: Python<'_>, dir: PathBuf) -> PyResult<Index> {
    detached(py, || asf::Index::open(dir).map(Index))
}

#[pyclass(frozen)]
struct Router(asf::Router);

#[pymethods]
impl Router {
    #[new]
    fn new(index: &Index) -> Self {
        Self(asf::Router::new(index.0.clone()))
    }

    fn find(
        &self,
        py: Python<'_>,
        task: &str,
        budget: usize,
        max_skills: usize,
        sensitivity: Option<&str>,
        reranker: Option<Py<PyAny>>,
    ) -> PyResult<Found> {
        let mut query = Query::new(task).budget(budget).max_skills(max_skills).counting_schemas();
        if let Some(sensitivity) = sensitivity {
            query = query.sensitivity(from_value(sensitivity.into()).map_err(bad("sensitivity"))?);
        }
        let reranker = reranker.map(Callback);
        let answer = detached(py, || match &reranker {
            Some(reranker) => self.0.find_with(query, reranker),
            None => Ok(self.0.find(query)),
        })?;
        Ok(Found { router: self.0.clone(), answer })
    }

    fn skill_id(&self, py: Python<'_>, tool_name: &str) -> PyResult<Option<&str>> {
        detached(py, || Ok(self.0.skill_id(tool_name)))
    }
}

#[pyclass(frozen)]
struct Found {
    router: asf::Router,
    answer: Answer,
}

#[pymethods]
impl Found {
    fn answer(&self) -> PyResult<String> {
        serde_json::to_string(&self.answer).map_err(bad("answer"))
    }

    fn manifests(&self, py: Python<'_>) -> PyResult<String> {
        let manifests = self.answer.bundle.iter().map(|entry| self.router.manifest(&entry.id));
        detached(py, || Ok(json!(manifests.collect::<Vec<_>>()).to_string()))
    }

    fn tools(&self, py: Python<'_>, format: &str) -> PyResult<String> {
        let format = from_value(format.into()).map_err(bad("format"))?;
        detached(py, || Ok(Value::from(self.router.tools(&self.answer, format)).to_string()))
    }
}

struct Callback(Py<PyAny>);

impl Reranker for Callback {
    fn rerank(&self, task: &str, texts: &[String]) -> Result<Vec<f32>, Box<dyn Error + Send + Sync>> {
        let scores = Python::attach(|py| {
            self.0.bind(py).call1((task, texts))?.try_iter()?.map(|score| score?.extract()).collect::<PyResult<_>>()
        });
        Ok(scores?)
    }
}

/// Runs `work` without the GIL. PyO3's own exception for a panic would get past `except Exception`.
fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> asf::Result<T> + Send) -> PyResult<T> {
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    outcome.map_err(|_| AsfError::new_err("asf panicked; rebuild the index"))?.map_err(|error| raised(py, error))
}

fn raised(py: Python<'_>, error: asf::Error) -> PyErr {
    let message = error.to_string();
    let asf::Error::Reranker(cause) = error else { return AsfError::new_err(message) };
    match cause.downcast::<PyErr>() {
        // Such as Ctrl-C, which is no fault of the reranker.
        Ok(cause) if !cause.is_instance_of::<PyException>(py) => *cause,
        cause => {
            let error = RerankerError::new_err(message);
            error.set_cause(py, cause.ok().map(|cause| *cause));
            error
        }
    }
}

fn bad(what: &str) -> impl Fn(serde_json::Error) -> PyErr {
    move |error| PyValueError::new_err(format!("{what}: {error}"))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{AsfError, Found, Index, RerankerError, Router, build_index, open_index};
}
