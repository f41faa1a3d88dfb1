//! A minimal HTTP/1.1 implementation, which lets a test send and inspect exact bytes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

/// The timeout for blocking operations. It only turns a hang into a failure: no test measures speed with it.
pub const TIMEOUT: Duration = Duration::from_secs(30);

/// The client's or the origin's end of a connection to the proxy.
pub struct Connection<S = TcpStream>(BufReader<S>);

/// The start line and the header fields of a message.
#[derive(Debug)]
pub struct MessageHead {
    pub start_line: String,
    /// The lowercase name and the value of each field line.
    fields: Vec<(String, String)>,
}

impl MessageHead {
    pub fn status(&self) -> u16 {
        self.start_line.split(' ').nth(1).unwrap().parse().unwrap()
    }

    /// Returns the values of all field lines called `name`. They are joined by ` | `, which distinguishes
    /// separate field lines from one comma-separated list.
    pub fn get_field(&self, name: &str) -> Option<String> {
        let values: Vec<_> = self
            .fields
            .iter()
            .filter(|(field_name, _)| field_name == name)
            .map(|(_, value)| value.as_str())
            .collect();
        (!values.is_empty()).then(|| values.join(" | "))
    }

    /// Asserts that each `name: value` in `fields` is present with exactly that value.
    #[track_caller]
    pub fn assert_has_fields(&self, fields: &[&str]) {
        for (name, value) in fields.iter().map(|field| split_field(field)) {
            assert_eq!(self.get_field(&name), Some(value), "{name} in {self:#?}");
        }
    }

    /// Asserts that each of `fields` is absent. An entry is `name` or `name: value`, whose value is ignored.
    #[track_caller]
    pub fn assert_lacks_fields(&self, fields: &[&str]) {
        for (name, _) in fields.iter().map(|field| split_field(field)) {
            assert_eq!(self.get_field(&name), None, "{name} in {self:#?}");
        }
    }
}

/// Splits `name: value` into the lowercase name and the trimmed value.
fn split_field(field: &str) -> (String, String) {
    let (name, value) = field.split_once(':').unwrap_or((field, ""));
    (name.to_lowercase(), value.trim().to_owned())
}

impl Connection {
    pub fn new(socket: TcpStream) -> Self {
        socket.set_read_timeout(Some(TIMEOUT)).unwrap();
        socket.set_nodelay(true).unwrap();
        Self::from_stream(socket)
    }

    pub fn socket(&self) -> &TcpStream {
        self.0.get_ref()
    }

    /// Returns whether the peer has sent data or closed the connection.
    pub fn is_readable(&self) -> bool {
        self.socket().set_nonblocking(true).unwrap();
        let peeked = self.socket().peek(&mut [0]);
        self.socket().set_nonblocking(false).unwrap();
        peeked.is_ok()
    }

    /// Closes the connection with a TCP reset.
    pub fn reset(self) {
        tokio::net::TcpSocket::from_std_stream(self.0.into_inner()).set_zero_linger().unwrap();
    }
}

impl<S: Read + Write> Connection<S> {
    pub fn from_stream(stream: S) -> Self {
        Self(BufReader::new(stream))
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    pub fn send_head(&mut self, start_line: &str, fields: &[&str]) {
        self.send([&[start_line], fields, &["\r\n"]].concat().join("\r\n"));
    }

    /// Sends `chunk` in the chunked transfer coding. An empty `chunk` ends the body.
    pub fn send_chunk(&mut self, chunk: impl AsRef<[u8]>) {
        let chunk = chunk.as_ref();
        self.send([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }

    /// Sends a complete response, and closes the connection.
    pub fn send_response(mut self, status: u16, fields: &[&str], body: impl AsRef<[u8]>) {
        let content_length = format!("content-length: {}", body.as_ref().len());
        self.send_head(
            &format!("HTTP/1.1 {status} -"),
            &[fields, &[&content_length, "connection: close"]].concat(),
        );
        self.send(body);
    }

    pub fn read_head(&mut self) -> MessageHead {
        self.try_read_head().unwrap()
    }

    pub fn try_read_head(&mut self) -> io::Result<MessageHead> {
        let mut head = MessageHead { start_line: self.read_line()?, fields: Vec::new() };
        loop {
            match self.read_line()?.as_str() {
                "" => return Ok(head),
                field => head.fields.push(split_field(field)),
            }
        }
    }

    /// Reads the next chunk, which is empty at the end of the body.
    pub fn read_chunk(&mut self) -> io::Result<Vec<u8>> {
        let length = usize::from_str_radix(&self.read_line()?, 16).unwrap();
        let chunk = self.read_bytes(length)?;
        assert_eq!(self.read_line()?, "", "expected CRLF after {length} bytes of chunk data, and no trailer");
        Ok(chunk)
    }

    /// Reads the rest of the body. Fails if the connection ends before the framing in `head` is complete.
    pub fn read_body(&mut self, head: &MessageHead) -> io::Result<Vec<u8>> {
        let mut body = Vec::new();
        if head.get_field("transfer-encoding").is_some() {
            loop {
                let chunk = self.read_chunk()?;
                if chunk.is_empty() {
                    break;
                }
                body.extend(chunk);
            }
        } else if let Some(length) = head.get_field("content-length") {
            body = self.read_bytes(length.parse().unwrap())?;
        } else {
            self.0.read_to_end(&mut body)?;
        }
        Ok(body)
    }

    /// Reads the next response, and returns its status code and body.
    pub fn read_response(&mut self) -> (u16, String) {
        let head = self.read_head();
        (head.status(), String::from_utf8(self.read_body(&head).unwrap()).unwrap())
    }

    /// Reads exactly `length` bytes.
    pub fn read_bytes(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.0.read_exact(&mut bytes).map(|()| bytes)
    }

    /// Asserts that the peer closes or resets the connection without sending more data.
    #[track_caller]
    pub fn assert_closed(&mut self) {
        assert_aborted(self.read_bytes(1));
    }

    fn read_line(&mut self) -> io::Result<String> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line)?;
        let line = line.strip_suffix(b"\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(String::from_utf8_lossy(line).into_owned())
    }
}

/// Asserts that `read_result` failed because the connection was closed or reset, and not by a timeout.
#[track_caller]
pub fn assert_aborted(read_result: io::Result<Vec<u8>>) {
    let kind = read_result.map(|bytes| bytes.len()).expect_err("expected the read to fail").kind();
    assert!(matches!(kind, io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset), "{kind}");
}
