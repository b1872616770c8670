//! Words that say nothing about a task.
//!
//! They are matched as bytes. A build for size would compare a string with each word in turn.

/// English function words and pleasantries, in lower case.
#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    is_follow_up(word) || matches!(word.as_bytes(),
        b"a" | b"about" | b"above" | b"after" | b"all" | b"am" | b"an" | b"and" | b"any" | b"are" | b"aren" | b"as"
        | b"at" | b"be" | b"because" | b"been" | b"before" | b"being" | b"below" | b"between" | b"both" | b"by" | b"can"
        | b"could" | b"couldn" | b"d" | b"did" | b"didn" | b"do" | b"does" | b"doesn" | b"doing" | b"don" | b"down"
        | b"during" | b"each" | b"few" | b"for" | b"from" | b"further" | b"had" | b"has" | b"have" | b"haven"
        | b"having" | b"he" | b"hello" | b"her" | b"here" | b"hey" | b"hi" | b"him" | b"his" | b"how" | b"i" | b"if"
        | b"in" | b"into" | b"is" | b"isn" | b"it" | b"its" | b"like" | b"ll" | b"m" | b"me" | b"might" | b"more"
        | b"most" | b"my" | b"need" | b"no" | b"nor" | b"not" | b"of" | b"off" | b"on" | b"once" | b"only" | b"or"
        | b"other" | b"our" | b"out" | b"over" | b"own" | b"please" | b"re" | b"s" | b"same" | b"she" | b"should"
        | b"shouldn" | b"so" | b"some" | b"such" | b"t" | b"than" | b"that" | b"the" | b"their" | b"them" | b"there"
        | b"these" | b"they" | b"this" | b"those" | b"through" | b"to" | b"under" | b"until" | b"up" | b"us" | b"ve"
        | b"very" | b"want" | b"was" | b"wasn" | b"we" | b"were" | b"what" | b"when" | b"where" | b"which" | b"while"
        | b"who" | b"whom" | b"why" | b"will" | b"with" | b"would" | b"you" | b"your")
}

/// Words with which a turn carries on a conversation, rather than opening a task.
#[rustfmt::skip]
pub fn is_follow_up(word: &str) -> bool {
    matches!(word, "了" | "呢" | "吧" | "啊") || matches!(word.as_bytes(),
        b"actually" | b"again" | b"also" | b"awesome" | b"but" | b"cool" | b"else" | b"great" | b"hmm" | b"just"
        | b"let" | b"maybe" | b"nice" | b"nope" | b"now" | b"oh" | b"ok" | b"okay" | b"oops" | b"really" | b"sorry"
        | b"still" | b"sure" | b"thank" | b"thanks" | b"then" | b"too" | b"yeah" | b"yep" | b"yes")
}

/// Chinese particles and pronouns. A pair that holds one straddles two words.
#[rustfmt::skip]
pub fn is_stop_character(c: char) -> bool {
    matches!(c, '的' | '了' | '吗' | '呢' | '吧' | '啊' | '我' | '你' | '他' | '她' | '它' | '们' | '这' | '那' | '是')
}
