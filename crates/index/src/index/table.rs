//! Rows of any length behind a list of offsets: a row count, each row's end, then the bytes.

use zerocopy::FromBytes;
use zerocopy::little_endian::U32;

use crate::error::{Error, Result};

pub fn encode<R: AsRef<[u8]>>(rows: impl IntoIterator<Item = R>) -> Result<Vec<u8>> {
    let (mut table, mut data) = (vec![0; 4], Vec::new());
    for row in rows {
        data.extend_from_slice(row.as_ref());
        let end = u32::try_from(data.len()).map_err(|_| Error::TooLarge("over 4 GiB of descriptions"))?;
        table.extend(end.to_le_bytes());
    }
    let count = (table.len() / 4 - 1) as u32;
    table[..4].copy_from_slice(&count.to_le_bytes());
    table.append(&mut data);
    Ok(table)
}

/// Row `at`, or `None` past the end or in a damaged table.
#[inline]
pub fn row(table: &[u8], at: usize) -> Option<&[u8]> {
    let (count, rest) = U32::read_from_prefix(table).ok()?;
    let (ends, data) = <[U32]>::ref_from_prefix_with_elems(rest, count.get() as usize).ok()?;
    let end = ends.get(at)?.get();
    let start = at.checked_sub(1).map_or(0, |previous| ends[previous].get());
    data.get(start as usize..end as usize)
}
