//! Reads a record without passing its end.

use super::Damage;

/// The part of a record that is still to be read.
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn byte(&mut self) -> Result<u8, Damage> {
        self.0.split_off_first().copied().ok_or(Damage::CutShort)
    }

    pub fn take(&mut self, len: u8) -> Result<&'a [u8], Damage> {
        self.0.split_off(..usize::from(len)).ok_or(Damage::CutShort)
    }

    pub fn up_to_zero(&mut self) -> Result<&'a [u8], Damage> {
        let (text, rest) = self.0.split_at(memchr::memchr(0, self.0).ok_or(Damage::CutShort)?);
        self.0 = &rest[1..];
        Ok(text)
    }
}
