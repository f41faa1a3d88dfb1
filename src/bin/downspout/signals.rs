//! Queries the signal dispositions that the process inherited from its parent.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ptr;

/// Returns whether the disposition of `signal` is `SIG_IGN`.
///
/// A shell starts a background job with SIGINT ignored, and installing a handler would override that disposition.
#[expect(unsafe_code, reason = "there is no safe API to query a signal's disposition")]
pub fn is_ignored(signal: c_int) -> bool {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with a null new action, `sigaction` changes no disposition and only writes to `action`. `action` is a
    // plain C struct, for which the all-zero bit pattern is also valid.
    unsafe {
        libc::sigaction(signal, ptr::null(), action.as_mut_ptr()) == 0
            && action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}
