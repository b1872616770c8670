//! English function words, which say nothing about a task.

#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "about" | "after" | "again" | "all" | "also" | "am" | "an" | "and" | "any" | "are" | "aren" | "as" | "at"
        | "be" | "because" | "been" | "before" | "being" | "both" | "but" | "by" | "can" | "could" | "couldn"
        | "d" | "did" | "didn" | "do" | "does" | "doesn" | "doing" | "don" | "each" | "for" | "from"
        | "had" | "has" | "have" | "haven" | "having" | "he" | "her" | "here" | "him" | "his" | "how"
        | "i" | "if" | "in" | "into" | "is" | "isn" | "it" | "its" | "just" | "let" | "ll" | "m" | "me" | "might" | "my"
        | "no" | "nor" | "not" | "of" | "on" | "or" | "our" | "please" | "re" | "s" | "she" | "should" | "shouldn"
        | "so" | "some" | "such" | "t" | "than" | "that" | "the" | "their" | "them" | "then" | "there" | "these"
        | "they" | "this" | "those" | "to" | "too" | "us" | "ve" | "very" | "was" | "wasn" | "we" | "were"
        | "what" | "when" | "where" | "which" | "while" | "who" | "why" | "will" | "with" | "would" | "you" | "your")
}
