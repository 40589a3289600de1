//! Gives the memory of a huge page back to the system. By itself glibc keeps nearly all of it, in each thread's arena.

use std::time::Duration;

/// What goes with a discarded value, such as the rest of its tab, is freed well within this.
const TRIM_DELAY: Duration = Duration::from_millis(500);

/// Frees something large on a thread of its own, since that takes a while, and then returns the free pages.
pub(crate) fn discard(value: impl Send + 'static) {
    let freeing = move || {
        drop(value);
        std::thread::sleep(TRIM_DELAY);
        allocator::trim();
    };
    // Without a thread, the value is freed here.
    std::thread::Builder::new().spawn(freeing).ok();
}

pub(crate) use allocator::configure;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator {
    const LARGE_BYTES: libc::c_int = 4 << 20;

    /// Fixes two thresholds that otherwise grow with the largest buffer freed, until each arena keeps 64 MB that no
    /// trim reaches. To be called before any thread is started.
    pub(crate) fn configure() {
        for threshold in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
            // SAFETY: it takes no pointer, and sets a parameter under the allocator's own lock.
            unsafe { libc::mallopt(threshold, LARGE_BYTES) };
        }
    }

    pub(super) fn trim() {
        // SAFETY: it takes no pointer, and releases only pages that are free.
        unsafe { libc::malloc_trim(0) };
    }
}

/// Other allocators have no such controls.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod allocator {
    pub(crate) fn configure() {}

    pub(super) fn trim() {}
}
