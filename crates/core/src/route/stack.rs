//! Whether a skill is written for the project's languages and frameworks, or for others.

use crate::text::{Technologies, is_subject_word, name_words};

/// How a skill relates to a project's stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StackFit {
    /// Its name holds one of the project's languages, frameworks or dependencies.
    Same,
    /// Its name holds a language or a framework that the project does not use.
    Other,
    Neutral,
}

/// A project's stack, prepared for comparing many skills with it.
#[derive(Debug, Clone, Default)]
pub struct Stack<'a> {
    technologies: Technologies,
    names: &'a [String],
    is_partial: bool,
}

impl<'a> Stack<'a> {
    /// Among the names, it says that the project may use more than they list.
    pub const AND_OTHERS: &'static str = "…";

    /// `names` are as [`Context::stack`](super::Context::stack) takes them.
    pub fn new(names: &'a [String]) -> Self {
        let technologies = names
            .iter()
            .map(|name| Technologies::of_dependency(name))
            .fold(Technologies::default(), Technologies::with);
        Self { technologies, names, is_partial: names.iter().any(|name| name == Self::AND_OTHERS) }
    }

    /// Whether skills for other stacks are told apart by this name.
    pub fn knows(name: &str) -> bool {
        !Technologies::of_dependency(name).is_empty()
    }

    pub fn fit(&self, id: &str) -> StackFit {
        let is_dependency =
            |word: &str| self.names.iter().any(|name| name == word) && is_subject_word(word) && !Self::knows(word);
        match Technologies::named_by(name_words(id)) {
            named if !named.is_empty() => self.fit_of(named),
            _ if name_words(id).any(is_dependency) => StackFit::Same,
            _ => StackFit::Neutral,
        }
    }

    /// For a skill that names at least one technology.
    pub(super) fn fit_of(&self, named: Technologies) -> StackFit {
        if self.technologies.contains(named) {
            StackFit::Same
        } else if self.technologies.is_empty() || self.is_partial {
            StackFit::Neutral
        } else {
            StackFit::Other
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_word_names_no_technology() {
        let names = ["next".to_owned()];
        let fit = |id| Stack::new(&names).fit(id);
        for id in ["next-steps", "go-to-market", "go-no-go", "good-to-go", "spring-cleaning"] {
            assert_eq!(fit(id), StackFit::Neutral, "{id}");
        }
        assert_eq!(["go-testing", "effective-go", "spring-security"].map(fit), [StackFit::Other; 3]);
        assert_eq!(["nextjs-routing", "react-patterns"].map(fit), [StackFit::Same; 2]);
    }
}
