//! Words that say nothing about a task.

/// English function words and pleasantries, in lower case.
#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    is_follow_up(word) || matches!(word,
        "a" | "about" | "above" | "after" | "all" | "am" | "an" | "and" | "any" | "are" | "aren" | "as" | "at"
        | "be" | "because" | "been" | "before" | "being" | "below" | "between" | "both" | "by" | "can" | "could" | "couldn"
        | "d" | "did" | "didn" | "do" | "does" | "doesn" | "doing" | "don" | "down" | "during" | "each" | "few" | "for"
        | "from" | "further" | "had" | "has" | "have" | "haven" | "having" | "he" | "hello" | "her" | "here" | "hey" | "hi"
        | "him" | "his" | "how" | "i" | "if" | "in" | "into" | "is" | "isn" | "it" | "its" | "like" | "ll" | "m" | "me"
        | "might" | "more" | "most" | "my" | "need" | "no" | "nor" | "not" | "of" | "off" | "on" | "once" | "only" | "or"
        | "other" | "our" | "out" | "over" | "own" | "please" | "re" | "s" | "same" | "she" | "should" | "shouldn" | "so"
        | "some" | "such" | "t" | "than" | "that" | "the" | "their" | "them" | "there" | "these" | "they"
        | "this" | "those" | "through" | "to" | "under" | "until" | "up" | "us" | "ve" | "very" | "want" | "was" | "wasn"
        | "we" | "were" | "what" | "when" | "where" | "which" | "while" | "who" | "whom" | "why" | "will" | "with"
        | "would" | "you" | "your")
}

/// Words with which a turn carries on a conversation, rather than opening a task.
#[rustfmt::skip]
pub fn is_follow_up(word: &str) -> bool {
    matches!(word,
        "actually" | "again" | "also" | "awesome" | "but" | "cool" | "else" | "great" | "hmm" | "just" | "let" | "maybe"
        | "nice" | "nope" | "now" | "oh" | "ok" | "okay" | "oops" | "really" | "sorry" | "still" | "sure" | "thank"
        | "thanks" | "then" | "too" | "yeah" | "yep" | "yes" | "了" | "呢" | "吧" | "啊")
}

/// Chinese particles and pronouns. A pair that holds one straddles two words.
#[rustfmt::skip]
pub fn is_stop_character(c: char) -> bool {
    matches!(c, '的' | '了' | '吗' | '呢' | '吧' | '啊' | '我' | '你' | '他' | '她' | '它' | '们' | '这' | '那' | '是')
}
