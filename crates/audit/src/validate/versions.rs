//! Checks the version range of a prerequisite, as in `auth@^2`.

use asf_core::catalog::Skill;
use semver::{Version, VersionReq};

/// Why the version of `needed` does not meet `range`; `None` if it does.
pub fn unmet_version(range: &str, needed: &Skill) -> Option<String> {
    if ["*", "latest"].contains(&range) {
        return None;
    }
    let Some(choices) = range.split("||").map(parse_range).collect::<Option<Vec<_>>>() else {
        return Some(format!("`{range}` is no version range, such as `^2` or `>=1.2 <3`"));
    };
    let Some(written) = &needed.manifest.version else { return Some(format!("`{}` has no version", needed.id())) };
    let is_met = parse_version(written).is_some_and(|version| choices.iter().any(|range| range.matches(&version)));
    (!is_met).then(|| format!("`{}` has version {written}", needed.id()))
}

/// Ranges as npm writes them: spaces between the bounds, and a bare version meaning itself.
fn parse_range(range: &str) -> Option<VersionReq> {
    let mut bounds = Vec::new();
    let mut operator = "";
    for word in range.split([' ', ',']).filter(|word| !word.is_empty()) {
        let (own, version) = word.split_at(word.find(|c| !"<>=^~".contains(c)).unwrap_or(word.len()));
        operator = if own.is_empty() { operator } else { own };
        if !version.is_empty() {
            let is_bare = operator.is_empty() && !version.ends_with(['x', '*']);
            bounds.push(format!("{}{}", if is_bare { "=" } else { operator }, version.trim_start_matches('v')));
            operator = "";
        }
    }
    VersionReq::parse(&bounds.join(", ")).ok()
}

/// `v2` and `2.1` are common outside package registries.
fn parse_version(written: &str) -> Option<Version> {
    ["", ".0", ".0.0"]
        .iter()
        .find_map(|rest| Version::parse(&format!("{}{rest}", written.trim_start_matches('v'))).ok())
}
