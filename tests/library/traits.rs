//! The standard traits of the public types. An auto trait can be lost through a change to a private field.

use std::error::Error as _;
use std::fmt::Debug;
use std::hash::Hash;
use std::io::{self, Empty};
use std::panic::{RefUnwindSafe, UnwindSafe};

use downspout::{
    Action, CharsetSource, Chunk, ChunkConverter, ChunkOptions, ChunkSize, Chunks, Converter, ConverterSink,
    Document, Error, Format, MarkdownReader, Metadata, Mode, OptionError, Options, Page, RoleName,
    SinkHandle, Summary, Tables, TextLocation, Threads,
};

/// Fails to compile unless each type satisfies the bounds.
macro_rules! assert_bounds {
    ($($type:ty),+: $($bounds:tt)+) => {
        const _: () = {
            const fn check_bounds<T: $($bounds)+>() {}
            $(check_bounds::<$type>();)+
        };
    };
}

assert_bounds!(
    Action, CharsetSource, Chunk, ChunkSize, Document, Format, Metadata, Mode, RoleName, Summary, Tables, TextLocation,
    Threads: Clone + Debug + Eq + Hash + Send + Sync
);
assert_bounds!(ChunkOptions, Options, Page: Clone + Debug + Send + Sync + UnwindSafe + RefUnwindSafe);
assert_bounds!(Error, OptionError: std::error::Error + Send + Sync + 'static);
assert_bounds!(ChunkConverter, Chunks<Empty>, Converter<Empty>, MarkdownReader<Empty>: Debug + Send + Unpin);
assert_bounds!(ConverterSink<Empty>, SinkHandle<Empty>: Debug + Send + Sync + Unpin);
#[cfg(feature = "warc")]
assert_bounds!(downspout::warc::Archive, downspout::warc::Record: Debug + Send);

#[test]
fn io_error_is_the_source_and_part_of_the_message() {
    let make_cause = || io::Error::other("disk failure");
    for (error, expected) in [
        (Error::Read(make_cause()), "cannot read the input: disk failure"),
        (Error::Write(make_cause()), "cannot write the output: disk failure"),
    ] {
        assert_eq!(error.to_string(), expected);
        assert_eq!(error.source().unwrap().downcast_ref::<io::Error>().unwrap().to_string(), "disk failure");
    }
}

#[test]
fn chunk_size_converts_from_and_to_usize() {
    assert_eq!(ChunkSize::try_from(10).map(usize::from), Ok(10));
    assert_eq!(ChunkSize::try_from(9), Err(OptionError::ChunkSize(9)));
}
