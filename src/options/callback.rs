//! A wrapper that stores a caller's closure in the options.

use std::fmt;
use std::ops::Deref;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// A shared closure that is `Clone`, `Debug` and `UnwindSafe`, so that the containing type is too.
pub(crate) struct Callback<F: ?Sized> {
    closure: AssertUnwindSafe<Arc<F>>,
    /// The closure's type name, which includes the function that defines the closure.
    type_name: &'static str,
}

impl<F: ?Sized> Callback<F> {
    pub(crate) fn new<Closure>(closure: Arc<F>) -> Self {
        Self { closure: AssertUnwindSafe(closure), type_name: std::any::type_name::<Closure>() }
    }
}

impl<F: ?Sized> Clone for Callback<F> {
    fn clone(&self) -> Self {
        Self { closure: AssertUnwindSafe(Arc::clone(&self.closure)), type_name: self.type_name }
    }
}

impl<F: ?Sized> Deref for Callback<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.closure
    }
}

impl<F: ?Sized> fmt::Debug for Callback<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.type_name)
    }
}
