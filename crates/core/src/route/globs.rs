//! Matches a file against the `paths` of skills.

use super::context::Context;
use super::library::{Library, SkillNumber};
use crate::text::{Technologies, is_filler, is_technology, name_words};

/// Braces multiply, and a glob may come from a stranger.
const MAX_EXPANSIONS: usize = 256;

/// The skills whose globs match one of the [`relative`] `files`. A glob for a whole language says nothing about a part
/// of that language.
pub fn with_matching_glob(library: &Library, context: &Context, files: &[String]) -> impl Iterator<Item = SkillNumber> {
    library.with_paths().take_while(|_| !files.is_empty()).filter(move |&skill| {
        let globs = library.paths(skill);
        let base = context.subfolder_of(library, skill);
        files.iter().filter_map(|file| file.strip_prefix(&base)).any(|file| {
            let includes = |glob: &str| {
                matches(glob, file) && !(is_for_a_language(glob) && is_unused_specialist(library, context, skill))
            };
            let mut excluding = globs.iter().filter_map(|glob| glob.strip_prefix('!'));
            globs.iter().any(|glob| !glob.starts_with('!') && any_expansion(glob, &includes))
                && !excluding.any(|glob| any_expansion(glob, &|glob| matches(glob, file)))
        })
    })
}

/// Whether `holds` for one of the globs without braces that `glob` stands for.
fn any_expansion(glob: &str, holds: &dyn Fn(&str) -> bool) -> bool {
    let mut pending = vec![glob.to_owned()];
    for _ in 0..MAX_EXPANSIONS {
        let Some(glob) = pending.pop() else { break };
        let group = glob.split_once('}').and_then(|(head, after)| Some((head.rsplit_once('{')?, after)));
        if let Some(((before, choices), after)) = group {
            let room = MAX_EXPANSIONS - pending.len();
            pending.extend(choices.split(',').take(room).map(|choice| [before, choice, after].concat()));
        } else if !glob.contains('{') && holds(&glob) {
            return true;
        }
    }
    false
}

/// As in `.gitignore`, a glob without a slash matches at any depth, and a folder matches all that is in it. A glob
/// for every file says nothing about this one.
fn matches(glob: &str, file: &str) -> bool {
    let pattern = glob.trim_start_matches("./").trim_matches('/');
    let prefix = if glob.trim_end_matches('/').contains('/') { "" } else { "**/" };
    pattern.contains(|c| !matches!(c, '*' | '/' | '.'))
        && ["", "/**"].iter().any(|suffix| fast_glob::glob_match([prefix, pattern, suffix].concat(), file))
}

/// `**/*.tsx`, but not `**/*.stories.tsx`.
fn is_for_a_language(glob: &str) -> bool {
    glob.trim_start_matches("**/").strip_prefix("*.").is_some_and(|extension| !extension.contains(['.', '/']))
}

/// A skill such as `python-celery`, where neither the project nor the user's habits show a need for it.
fn is_unused_specialist(library: &Library, context: &Context, skill: SkillNumber) -> bool {
    let id = library.id(skill);
    let subject = name_words(id).filter(|word| !is_technology(word) && !is_filler(word)).last();
    !Technologies::named_by(name_words(id)).is_empty()
        && subject.is_some_and(|subject| !context.stack.iter().any(|name| name == subject))
        && !context.owns(library, skill)
        && !context.usage.contains_key(id)
}
