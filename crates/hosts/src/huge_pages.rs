//! Asks Linux to cache the files that each prompt maps in huge pages.
//!
//! A file that was read back from disk, as after a restart, lies in small pages. Faulting those in and unmapping them
//! again then takes longer than routing does.

use std::io;
use std::path::Path;

/// This takes milliseconds the first time, and microseconds once the file is in huge pages. Older kernels refuse.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
pub fn collapse(file: &Path) -> io::Result<()> {
    const HUGE_PAGE: usize = 2 << 20;
    /// The kernel gives up on a page that is busy, as one is while it is read or written back.
    const ATTEMPTS: usize = 3;

    // SAFETY: the mapped bytes are never read.
    let mapped = unsafe { memmap2::Mmap::map(&std::fs::File::open(file)?) }?;
    if (HUGE_PAGE..=asf_core::index::MAPPED_WHOLE).contains(&mapped.len()) {
        let (start, length) = (mapped.as_ptr().cast_mut().cast(), mapped.len() / HUGE_PAGE * HUGE_PAGE);
        // SAFETY: the range lies in the mapping, and this advice changes none of its bytes.
        let is_refused = || unsafe { libc::madvise(start, length, libc::MADV_COLLAPSE) } != 0;
        let is_busy = || is_refused() && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
        _ = (0..ATTEMPTS).all(|_| is_busy());
    }
    Ok(())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn collapse(_: &Path) -> io::Result<()> {
    Ok(())
}
