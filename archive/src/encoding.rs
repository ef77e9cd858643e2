//! The encoding of text that does not declare one.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// A whole file, in whatever encoding it has.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    Detector::new().detect(bytes).decode(bytes).0
}

/// Its guesses improve as it sees more of one source.
pub(crate) struct Detector(Box<EncodingDetector>);

impl Detector {
    pub fn new() -> Detector {
        Detector(Box::new(EncodingDetector::new(Iso2022JpDetection::Deny)))
    }

    pub fn detect(&mut self, bytes: &[u8]) -> &'static Encoding {
        if str::from_utf8(bytes).is_ok() {
            return UTF_8;
        }
        // It is far slower than the parser, and learns nothing from a line of ASCII.
        for line in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_ascii()) {
            self.0.feed(line, false);
        }
        self.0.guess(None, Utf8Detection::Deny)
    }
}
