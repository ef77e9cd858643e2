//! Turns bytes into blocks of text with `\n` line ends.

use std::io::{self, Read};

use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::encoding::Detector;

/// A few hundred games: enough to be worth a thread's while, and small enough to stay in the cache.
const BLOCK_BYTES: u64 = 256 << 10;

pub(crate) struct Decoder<R> {
    input: DecodeReaderBytes<R, Vec<u8>>,
    /// The unfinished line at the end of the last block.
    held: Vec<u8>,
    detector: Detector,
    /// What the latest text that was not all ASCII was read as.
    pub detected: Option<&'static Encoding>,
}

impl<R: Read> Decoder<R> {
    pub fn new(input: R, encoding: Option<&'static Encoding>) -> Decoder<R> {
        let input = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(input);
        Decoder { input, held: Vec::new(), detector: Detector::new(), detected: None }
    }

    /// Appends the next block to `text`, and says whether more may follow. What came before an error is appended too.
    pub fn read_block(&mut self, text: &mut String) -> io::Result<bool> {
        let mut bytes = std::mem::take(&mut self.held);
        bytes.reserve(BLOCK_BYTES as usize);
        let more = self.input.by_ref().take(BLOCK_BYTES).read_to_end(&mut bytes).map(|len| len as u64 == BLOCK_BYTES);
        let whole = if matches!(more, Ok(false)) { bytes.len() } else { whole_part(&bytes) };
        let encoding = self.detector.detect(&bytes[..whole]);
        push_with_plain_line_ends(text, &encoding.decode_without_bom_handling(&bytes[..whole]).0);
        if !bytes[..whole].is_ascii() {
            self.detected = Some(encoding);
        }
        bytes.drain(..whole);
        self.held = bytes;
        more
    }
}

/// How much of a block can be decoded without parting a character or a CR LF: its whole lines, or else its words.
fn whole_part(bytes: &[u8]) -> usize {
    let after = |at: usize| at + 1;
    let character_start = || bytes.iter().rposition(|byte| byte & 0xC0 != 0x80).filter(|&at| at > 0);
    (memchr::memrchr(b'\n', bytes).or_else(|| memchr::memrchr(b' ', bytes)).map(after))
        .or_else(character_start)
        .unwrap_or(bytes.len())
}

fn push_with_plain_line_ends(text: &mut String, block: &str) {
    let mut from = 0;
    for at in memchr::memchr_iter(b'\r', block.as_bytes()) {
        text.push_str(&block[from..at]);
        from = at + 1;
        // A file converted for Windows twice ends its lines with CR CR LF.
        if !matches!(block.as_bytes()[from..], [b'\n', ..] | [b'\r', b'\n', ..]) {
            text.push('\n');
        }
    }
    text.push_str(&block[from..]);
}
