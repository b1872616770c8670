//! Who put a skill into the catalog.

use std::fmt;

use asf_core::text::one_line;
use asf_hosts::store;
use serde::Serialize;

use super::View;

#[derive(Serialize)]
pub struct Origin {
    /// `host`, `plugin`, `package`, `project` or `user`.
    origin: &'static str,
    /// The plugin's name or the package's URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
}

impl Origin {
    /// Whether it comes from a source that the user gave to asf.
    pub fn is_user(&self) -> bool {
        self.origin == "user"
    }

    pub fn kind(&self) -> &'static str {
        self.origin
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.origin)?;
        self.from.iter().try_for_each(|from| write!(formatter, " {from}"))
    }
}

impl View {
    pub(super) fn origin(&self, id: &str) -> Origin {
        let (origin, from) = match self.routing.origin(id) {
            Some(store::Origin::Host) => ("host", None),
            Some(store::Origin::Plugin(name)) => ("plugin", Some(name.clone())),
            Some(store::Origin::Package(url)) => ("package", Some(without_credentials(url))),
            Some(store::Origin::Project) => ("project", None),
            Some(store::Origin::User) | None => ("user", None),
        };
        Origin { origin, from }
    }
}

/// A git URL may hold a token, and a model reads this.
fn without_credentials(address: &str) -> String {
    let Ok(mut url) = reqwest::Url::parse(address) else { return one_line(address) };
    // These fail only for a URL that cannot have credentials.
    _ = (url.set_username(""), url.set_password(None));
    url.into()
}
