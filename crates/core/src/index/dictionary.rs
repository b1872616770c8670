//! Finds a term's postings.

use fst::raw::{CompiledAddr, Fst, Output};

use super::format::Posting;
use super::invert::LIST_HEADER;

/// The terms of one index, and their lists.
pub struct Dictionary<'a> {
    pub terms: Fst<&'a [u8]>,
    pub(super) lists: &'a [Posting],
}

/// The skills that hold a term.
#[derive(Clone, Copy, Default)]
pub struct Postings<'a> {
    /// Highest impact first.
    pub list: &'a [Posting],
    /// How many hold it in the name or the description.
    pub summaries: u32,
}

/// The place in the dictionary that some text leads to. Longer terms are sought from there.
#[derive(Clone, Copy)]
pub struct Prefix(CompiledAddr, Output);

impl<'a> Dictionary<'a> {
    pub fn root(&self) -> Prefix {
        Prefix(self.terms.root().addr(), Output::zero())
    }

    /// The term that is `prefix` and then `rest`, and its postings.
    pub fn find(&self, Prefix(address, mut output): Prefix, rest: &str) -> Option<(Prefix, Postings<'a>)> {
        let mut node = self.terms.node(address);
        for byte in rest.bytes() {
            let transition = node.transition(node.find_input(byte)?);
            (node, output) = (self.terms.node(transition.addr), output.cat(transition.out));
        }
        let start = node.is_final().then(|| output.cat(node.final_output()).value())?;
        let ([length, summaries], list) = self.lists.get(start as usize..)?.split_first_chunk::<LIST_HEADER>()?;
        let postings = Postings { list: list.get(..length.0.get() as usize)?, summaries: summaries.0.get() };
        Some((Prefix(node.addr(), output), postings))
    }
}
