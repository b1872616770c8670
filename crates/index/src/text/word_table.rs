//! A fixed hash table from words to numbers, which is written once and read in place.
//!
//! A look-up reads one place in memory, where an fst reads a node for each letter. A slot holds 32 bits of the word's
//! hash and not the word, so about one word in a billion is taken for another.

use std::hash::Hasher;

use fnv::FnvHasher;
use prefetch_index::prefetch_index;

/// A fingerprint and a value, little-endian. No fingerprint is zero, which marks an empty slot.
type Slot = [u8; 8];

/// The FNV-1a hash of a text, from which that of a longer text can be worked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    pub fn of(text: impl AsRef<[u8]>) -> Self {
        Self(FnvHasher::default().finish()).then(text)
    }

    pub fn then(self, more: impl AsRef<[u8]>) -> Self {
        let mut hasher = FnvHasher::with_key(self.0);
        hasher.write(more.as_ref());
        Self(hasher.finish())
    }

    /// Another key, whose slot is near this one's and so costs no second trip to memory.
    #[inline]
    pub fn beside(self, mark: u8) -> Self {
        Self(self.0 ^ u64::from(mark) << 32)
    }

    #[inline]
    fn fingerprint(self) -> u64 {
        (self.0 >> 32).max(1)
    }
}

/// An ordered hash table (Amble and Knuth): a search meets falling fingerprints, so a miss ends as early as a hit.
#[derive(Clone, Copy)]
pub struct WordTable<'a>(&'a [Slot]);

impl<'a> WordTable<'a> {
    /// Takes the bytes that [`encode`] gave.
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.as_chunks().0)
    }

    #[inline]
    pub fn get(self, key: Key) -> Option<u32> {
        let slot = u64::from_le_bytes(self.0[self.place_of(key)?]);
        (slot >> 32 == key.fingerprint()).then_some(slot as u32)
    }

    /// Starts to fetch the key's slot from memory. Many fetches at once take little longer than one.
    #[inline]
    pub fn prefetch(self, key: Key) {
        prefetch_index(self.0, self.home_of(key));
    }

    #[inline]
    fn home_of(self, key: Key) -> usize {
        (key.0 as u32).checked_rem(self.0.len() as u32).unwrap_or(0) as usize
    }

    /// The slot that holds the key, or else the one where it belongs.
    #[inline]
    fn place_of(self, key: Key) -> Option<usize> {
        let home = self.home_of(key);
        let ends_search = |&at: &usize| u64::from_le_bytes(self.0[at]) >> 32 <= key.fingerprint();
        (home..self.0.len()).find(ends_search).or_else(|| (0..home).find(ends_search))
    }
}

/// A fifth of the slots stay empty, which keeps every search short. Of entries with one key, the least value counts.
pub fn encode(entries: impl IntoIterator<Item = (Key, u32)>) -> Vec<u8> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_unstable_by_key(|&(key, value)| (!key.0, value));
    entries.dedup_by_key(|(key, _)| key.0);
    let mut slots = vec![Slot::default(); entries.len() * 5 / 4 + 1];
    for (key, value) in entries {
        let at = WordTable(&slots).place_of(key).expect("a slot is empty");
        slots[at] = (key.fingerprint() << 32 | u64::from(value)).to_le_bytes();
    }
    slots.into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_word_and_no_other() {
        let words: Vec<Key> = (0..5000).map(|number| Key::of("wörd").then(number.to_string())).collect();
        for count in [0, 1, 2, 7, 2000] {
            let (known, unknown) = words.split_at(count);
            let bytes = encode(known.iter().copied().zip(0..).chain(known.iter().map(|&word| (word, u32::MAX))));
            let table = WordTable::new(&bytes);
            assert!((0..count as u32).all(|number| table.get(Key::of(format!("wörd{number}"))) == Some(number)));
            assert!(unknown.iter().all(|&word| table.get(word).is_none()));
        }
    }

    #[test]
    fn a_search_of_damaged_bytes_ends() {
        assert_eq!(WordTable::new(&[0xFF; 64]).get(Key::of("word")), None);
        assert_eq!(WordTable::new(&[]).get(Key::of("word")), None);
    }
}
