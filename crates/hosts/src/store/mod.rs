//! What asf keeps on disk, and how that stays in step with the sources. Knows no hosts.

pub mod bundled;
pub mod config;
mod conversation;
mod files;
mod location;
mod problem;
mod recipe;
mod refresh;
mod root;
mod routing;
mod view;

pub use config::{Config, ConfiguredSource, Settings, packages_dir};
pub use conversation::{Conversation, Mark};
pub use files::{Durability, Staged, lock, remove_older, replace, stable_hash};
pub use location::{
    becomes_default, cache_dir, default_index_dir, expand_tilde, up_to_repository, up_to_repository_or_root,
};
pub use problem::Problem;
pub use recipe::{Clash, Recipe};
pub use refresh::{added_by_user, added_sources, rebuild, refresh, remembered_sources, save_unless_changed};
pub use root::{Kind, Naming, Origin, SUBAGENT_PREFIX, SkillRoot, folder_name, set_id};
pub use routing::{Listed, Routing};
pub use view::{Inputs, Root, View};
