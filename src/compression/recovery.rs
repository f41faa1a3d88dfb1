//! Decodes all members of a compressed file, and resumes at the member that follows a corrupt member.

use std::io::{self, BufRead, ErrorKind, Read};

use super::member::MemberDecoder;
use crate::format::Format;

/// The maximum number of signatures that are tested to distinguish a corrupt member from a truncated file.
const MAX_CANDIDATE_COUNT: usize = 16;
/// The maximum ratio of rewound bytes to input bytes, which keeps recovery linear.
const MAX_REWIND_RATIO: u64 = 8;

/// The inner error of the `io::Error` that reports a corrupt member. The error is recoverable: the next read resumes
/// at the following member.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct CorruptMember(io::Error);

impl CorruptMember {
    pub(crate) fn is_cause_of(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|cause| cause.is::<Self>())
    }
}

/// Decodes all members as one stream, and returns a [`CorruptMember`] error for each corrupt member.
pub(crate) struct MultiMemberDecoder<'a> {
    member: MemberDecoder<'a>,
    state: State,
    /// The input offset at which the current member starts.
    member_offset: u64,
    /// The total number of bytes by which the input has been rewound.
    rewound_bytes: u64,
    /// The number of bytes that the current member has produced, while its checksum has not passed.
    pub(super) unverified_bytes: u64,
}

#[derive(Clone, Copy)]
enum State {
    Decoding,
    /// The current member was reported as corrupt, so the next read searches for the following member.
    Corrupt,
    Finished,
}

impl<'a> MultiMemberDecoder<'a> {
    pub(super) fn new(member: MemberDecoder<'a>) -> Self {
        Self { member, state: State::Decoding, member_offset: 0, rewound_bytes: 0, unverified_bytes: 0 }
    }

    /// Consumes the zero bytes with which tape drives and some archivers pad a file. Returns whether input remains.
    fn skip_padding(&mut self) -> io::Result<bool> {
        let input = self.member.input_mut();
        while input.peek(1)? == [0] {
            input.consume(1);
        }
        Ok(!input.peek(1)?.is_empty())
    }

    /// Rewinds the input to just after the start of the failed member, because the decoder may have consumed later
    /// members before it failed. Returns the error to report for `cause`.
    fn recover(&mut self, cause: io::Error) -> io::Result<io::Error> {
        let input = self.member.input_mut();
        let failure_offset = input.position();
        let can_rewind = self.rewound_bytes <= failure_offset.saturating_mul(MAX_REWIND_RATIO);
        input.set_position((self.member_offset + 1).max(if can_rewind { 0 } else { failure_offset }));
        self.rewound_bytes += failure_offset.saturating_sub(input.position());
        if cause.kind() == ErrorKind::UnexpectedEof && !self.skip_to_warc_member()? {
            self.state = State::Finished;
            return Ok(cause);
        }
        self.state = State::Corrupt;
        Ok(io::Error::other(CorruptMember(cause)))
    }

    /// Positions the input at the next member that starts with a WARC record, and returns whether there is one. A
    /// signature alone does not show that the file is complete, because compressed data can contain any bytes.
    fn skip_to_warc_member(&mut self) -> io::Result<bool> {
        let signature = self.member.signature();
        for _ in 0..MAX_CANDIDATE_COUNT {
            if !self.member.input_mut().skip_to(signature)? {
                break;
            }
            let candidate_offset = self.member.input_mut().position();
            self.member.restart()?;
            let is_warc = matches!(Format::read_prefix(&mut self.member), Ok((Format::Warc, _)));
            self.member.input_mut().set_position(candidate_offset + u64::from(!is_warc));
            if is_warc {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Read for MultiMemberDecoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        loop {
            let has_next_member = match self.state {
                State::Finished => return Ok(0),
                State::Corrupt => {
                    self.unverified_bytes = 0;
                    let signature = self.member.signature();
                    self.member.input_mut().skip_to(signature)?
                }
                State::Decoding => match self.member.read(buffer) {
                    Ok(0) => {
                        self.unverified_bytes = 0;
                        self.skip_padding()?
                    }
                    Ok(length) => {
                        self.unverified_bytes += length as u64;
                        return Ok(length);
                    }
                    Err(cause)
                        if matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::UnexpectedEof) =>
                    {
                        return Err(self.recover(cause)?);
                    }
                    Err(cause) => return Err(cause),
                },
            };
            self.state = State::Finished;
            if has_next_member {
                self.member_offset = self.member.input_mut().position();
                self.member.restart()?;
                self.state = State::Decoding;
            }
        }
    }
}
