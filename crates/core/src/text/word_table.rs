//! A fixed table from words to numbers, which the build script writes and the library reads in place.
//!
//! A look-up reads one place in memory, where an fst reads a node for each letter. A slot holds 32 bits of the word's
//! hash and not the word, so about one unknown word in a billion is taken for a known one.

use std::hash::Hasher;

/// A fingerprint and a value, little-endian. No fingerprint is zero, which marks an empty slot.
type Slot = [u8; 8];

#[derive(Clone, Copy)]
pub struct WordTable<'a>(&'a [Slot]);

impl<'a> WordTable<'a> {
    /// Takes the bytes that [`encode`] gave.
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.as_chunks().0)
    }

    pub fn get(self, word: &str) -> Option<u32> {
        let (at, _) = self.find(word);
        let slot = u64::from_le_bytes(self.0[at]);
        (slot != 0).then_some(slot as u32)
    }

    /// The word's slot, or the empty one where it belongs; and its fingerprint.
    fn find(self, word: &str) -> (usize, u64) {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(word.as_bytes());
        let hash = hasher.finish();
        let (mut at, fingerprint) = (hash as u32 as usize % self.0.len(), (hash >> 32).max(1));
        while ![0, fingerprint].contains(&(u64::from_le_bytes(self.0[at]) >> 32)) {
            at = if at + 1 == self.0.len() { 0 } else { at + 1 };
        }
        (at, fingerprint)
    }
}

/// A fifth of the slots stay empty, which keeps every search short.
#[cfg_attr(not(test), allow(dead_code, reason = "the build script calls it"))]
pub fn encode<'w>(entries: impl ExactSizeIterator<Item = (&'w str, u32)>) -> Vec<u8> {
    let mut slots = vec![Slot::default(); entries.len() * 5 / 4 + 1];
    for (word, value) in entries {
        let (at, fingerprint) = WordTable(&slots).find(word);
        assert_eq!(slots[at], Slot::default(), "{word:?} has the hash of another word");
        slots[at] = (fingerprint << 32 | u64::from(value)).to_le_bytes();
    }
    slots.into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_word_and_no_other() {
        let words: Vec<String> = (0..5000).map(|number| format!("wörd{number}")).collect();
        let (known, unknown) = words.split_at(2000);
        let bytes = encode(known.iter().map(String::as_str).zip(0..2000));
        let table = WordTable::new(&bytes);
        assert!(known.iter().zip(0..).all(|(word, value)| table.get(word) == Some(value)));
        assert!(unknown.iter().all(|word| table.get(word).is_none()));
        assert_eq!(WordTable::new(&encode([].into_iter())).get(""), None);
    }
}
