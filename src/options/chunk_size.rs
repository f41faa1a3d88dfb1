//! The validated size limit of a chunk.

use crate::error::OptionError;

/// The maximum size of a [`Chunk`](crate::Chunk). It counts characters as [`str::chars`] does, unless
/// [`ChunkOptions`](crate::ChunkOptions) sets another unit.
///
/// ```
/// use downspout::ChunkSize;
///
/// assert_eq!(ChunkSize::new(1500)?.get(), 1500);
/// assert!(ChunkSize::new(0).is_err());
/// # Ok::<(), downspout::OptionError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkSize(usize);

impl ChunkSize {
    /// The minimum size, which fits any character in its escaped form.
    pub const MIN: usize = 10;

    /// Creates a size limit of `size`.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::ChunkSize`] if `size` is less than [`MIN`](Self::MIN).
    pub fn new(size: usize) -> Result<Self, OptionError> {
        if size < Self::MIN { Err(OptionError::ChunkSize(size)) } else { Ok(Self(size)) }
    }

    /// Returns the limit.
    #[must_use]
    pub fn get(self) -> usize {
        self.0
    }
}

impl TryFrom<usize> for ChunkSize {
    type Error = OptionError;

    fn try_from(size: usize) -> Result<Self, OptionError> {
        Self::new(size)
    }
}

impl From<ChunkSize> for usize {
    fn from(size: ChunkSize) -> Self {
        size.get()
    }
}
