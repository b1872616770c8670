//! Where asf keeps its index, and how that stays in step with the sources. Knows no hosts.

mod location;
mod refresh;

pub use location::{default_index_dir, expand_tilde};
pub use refresh::{build, open_fresh};
