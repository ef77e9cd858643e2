//! Turns bytes into blocks of text with `\n` line ends.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// A few hundred games: enough to be worth a thread's while, and small enough to stay in the cache.
const BLOCK_BYTES: u64 = 256 << 10;

/// Compressed files and other binary formats have a zero byte this early.
const SIGNATURE_BYTES: usize = 1024;

/// PGN's standard encoding is Latin-1, and a name or two is too little to tell it from its neighbours. The detector
/// takes what to expect in the form of a country's domain.
const WESTERN_DOMAIN: &[u8] = b"uk";

pub(super) struct Decoder<R> {
    input: DecodeReaderBytes<R, Vec<u8>>,
    /// The unfinished line at the end of the last block.
    held: Vec<u8>,
    detector: Option<Box<EncodingDetector>>,
    started: bool,
}

impl<R: Read> Decoder<R> {
    pub fn new(input: R, encoding: Option<&'static Encoding>) -> Decoder<R> {
        let input = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .strip_bom(true)
            .utf8_passthru(true)
            .build(input);
        Decoder { input, held: Vec::new(), detector: None, started: false }
    }

    /// Appends the next block to `text`, and says whether more may follow. What came before an error is appended too.
    pub fn read_block(&mut self, text: &mut String) -> io::Result<bool> {
        let mut bytes = std::mem::take(&mut self.held);
        bytes.reserve(BLOCK_BYTES as usize);
        let more = self.input.by_ref().take(BLOCK_BYTES).read_to_end(&mut bytes).map(|len| len as u64 == BLOCK_BYTES);
        if !std::mem::replace(&mut self.started, true) && is_binary(&bytes) {
            let message = "this is not PGN text: unpack it if it is compressed, or name its encoding if it is UTF-16";
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        let whole = if matches!(more, Ok(false)) { bytes.len() } else { whole_part(&bytes) };
        match str::from_utf8(&bytes[..whole]) {
            Ok(block) => push_with_plain_line_ends(text, block),
            Err(_) => push_with_plain_line_ends(text, &self.decode_legacy(&bytes[..whole])),
        }
        bytes.drain(..whole);
        self.held = bytes;
        more
    }

    /// Goes line by line, because collections are joined from files in UTF-8 and files in an older encoding.
    fn decode_legacy(&mut self, bytes: &[u8]) -> String {
        let lines = || bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
        let detector = self.detector.get_or_insert_with(|| Box::new(EncodingDetector::new(Iso2022JpDetection::Deny)));
        for line in lines().filter(|line| str::from_utf8(line).is_err()) {
            detector.feed(line, false);
        }
        let encoding = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow);
        lines()
            .map(|line| str::from_utf8(line).map_or_else(|_| encoding.decode_without_bom_handling(line).0, Into::into))
            .collect()
    }
}

/// Zeros that only pad the end of a file are harmless.
fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(SIGNATURE_BYTES)].windows(2).any(|pair| pair[0] == 0 && pair[1] != 0)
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
