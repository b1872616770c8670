//! What an answer warns of.

use std::fmt;

use super::answer::Caveat;

/// Its `Display` is the text in [`Answer::warnings`](super::Answer::warnings).
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Warning {
    MissingPrerequisite { skill: String, needs: String },
    UnusablePrerequisite { skill: String, needs: String, caveat: Caveat },
    Unusable { skill: String, caveat: Caveat },
    BestIsManualOnly { skill: String },
    Cycle { first: String, second: String },
    TypeMismatch { skill: String, input: String, source: String, output: String },
    OverBudget { tokens: usize, budget: usize },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingPrerequisite { skill, needs } => {
                write!(f, "`{skill}` needs `{needs}`, which is not installed")
            }
            Self::UnusablePrerequisite { skill, needs, caveat } => {
                write!(f, "`{skill}` needs `{needs}`, which is {caveat}")
            }
            Self::Unusable { skill, caveat } => write!(f, "`{skill}` is {caveat}"),
            Self::BestIsManualOnly { skill } => {
                write!(f, "`{skill}` matches best but is manual-only (disable-model-invocation)")
            }
            Self::Cycle { first, second } => write!(f, "`{first}` and `{second}` are in a cycle of dependencies"),
            Self::TypeMismatch { skill, input, source, output } => {
                write!(f, "`{skill}` takes `{input}`, but `{source}` gives `{output}`")
            }
            Self::OverBudget { tokens, budget } => {
                write!(f, "the best match and its prerequisites take {tokens} tokens, over the budget of {budget}")
            }
        }
    }
}
