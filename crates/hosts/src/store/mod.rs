//! What asf keeps on disk, and how that stays in step with the sources. Knows no hosts.

pub mod config;
mod conversation;
mod files;
mod location;
mod recipe;
mod refresh;
mod view;

pub use config::{Config, ConfiguredSource, Settings, packages_dir};
pub use conversation::{Conversation, Mark};
pub use files::{Durability, lock, remove_older, replace, stable_hash};
pub use location::{cache_dir, default_index_dir, expand_tilde, up_to_repository};
pub use recipe::{Clash, Naming, Recipe, Shelf};
pub use refresh::{is_users, refresh, remembered_sources, save};
pub use view::{Routing, View};
