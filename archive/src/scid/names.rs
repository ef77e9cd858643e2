//! The names of players, events, sites and rounds, which the index refers to by number.

use std::{
    borrow::Cow,
    io::{self, BufRead, Read},
    ops::Range,
};

use encoding_rs::Encoding;

use super::{Damage, Version, big_endian, invalid, or_if_cut_off};
use crate::encoding::Detector;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Player,
    Event,
    Site,
    Round,
}

/// Enough text to tell an encoding by.
const SAMPLE_BYTES: usize = 64 << 10;

pub struct Names {
    bytes: Vec<u8>,
    /// For each kind, where each name is in `bytes`.
    places: [Vec<Option<Range<u32>>>; 4],
    /// For text that is not UTF-8. Old versions of Scid stored what they were given, so a database may hold both.
    older_encoding: Option<&'static Encoding>,
    bytes_allowed: u64,
}

impl Names {
    pub(super) fn read(
        version: Version,
        mut file: impl BufRead,
        encoding: Option<&'static Encoding>,
        most_bytes: u64,
    ) -> io::Result<Names> {
        let bytes_allowed = most_bytes.min(u32::MAX.into());
        let mut names =
            Names { bytes: Vec::new(), places: Default::default(), older_encoding: encoding, bytes_allowed };
        match version {
            Version::Four => names.read_version_4(&mut file),
            Version::Five => names.read_version_5(&mut file),
        }
        .map_err(|error| or_if_cut_off(error, || invalid("the file of names is cut off")))?;
        names.older_encoding = encoding.or_else(|| names.detect());
        Ok(names)
    }

    /// What the text that is not UTF-8 is read as, if the names have any.
    pub fn older_encoding(&self) -> Option<&'static Encoding> {
        self.older_encoding
    }

    pub(super) fn get(&self, kind: Kind, id: u32) -> Result<Cow<'_, str>, Damage> {
        let place = self.places[kind as usize].get(id as usize).cloned().flatten();
        let place = place.ok_or(Damage::UnknownName(["player", "event", "site", "round"][kind as usize]))?;
        Ok(self.decode(self.at(&place)))
    }

    /// Any of the database's text.
    pub(super) fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        str::from_utf8(bytes).map(Cow::from).unwrap_or_else(|_| {
            let encoding = self.older_encoding.unwrap_or_else(|| Detector::new().detect(bytes));
            encoding.decode_without_bom_handling(bytes).0
        })
    }

    fn at(&self, place: &Range<u32>) -> &[u8] {
        &self.bytes[place.start as usize..place.end as usize]
    }

    fn detect(&self) -> Option<&'static Encoding> {
        let names = self.places.iter().flatten().flatten().map(|place| self.at(place));
        let older = names.filter(|name| str::from_utf8(name).is_err());
        let sample: Vec<u8> = older.flat_map(|name| name.iter().chain(b"\n")).copied().take(SAMPLE_BYTES).collect();
        (!sample.is_empty()).then(|| Detector::new().detect(&sample))
    }

    fn spend(&mut self, bytes: u64) -> io::Result<()> {
        let too_large = || invalid("the file of names is damaged, or too large");
        self.bytes_allowed = self.bytes_allowed.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }

    /// Adds a name that begins with some bytes of an earlier one, and goes on with `len` more from the file.
    fn add(&mut self, shared: Range<u32>, len: u64, file: &mut impl Read) -> io::Result<Range<u32>> {
        self.spend(len.saturating_add((shared.len() + size_of::<Option<Range<u32>>>()) as u64))?;
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_within(shared.start as usize..shared.end as usize);
        if file.take(len).read_to_end(&mut self.bytes)? as u64 != len {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(start..self.bytes.len() as u32)
    }

    fn read_version_4(&mut self, file: &mut impl Read) -> io::Result<()> {
        let mut header = [0; 36];
        file.read_exact(&mut header)?;
        if !header.starts_with(b"Scid.sn\0") {
            return Err(invalid("the .sn4 file is not a Scid file of names"));
        }
        let damaged = || invalid("the file of names is damaged");
        for kind in 0..self.places.len() {
            let [count, most_uses] = [12, 24].map(|at| big_endian(&header[at + 3 * kind..][..3]));
            let id_bytes = if count < 1 << 16 { 2 } else { 3 };
            let uses_bytes = 1 + usize::from(most_uses >= 1 << 8) + usize::from(most_uses >= 1 << 16);
            // Sorted by text. The ids are put in order afterwards, so that a damaged count reserves no memory.
            let mut list: Vec<(u32, Range<u32>)> = Vec::new();
            for _ in 0..count {
                let (id, _uses, len) = (number(file, id_bytes)?, number(file, uses_bytes)?, number(file, 1)?);
                let shared = match list.last() {
                    Some((_, previous)) => Some(previous.start..previous.start + number(file, 1)?)
                        .filter(|shared| shared.end <= previous.end)
                        .ok_or_else(damaged)?,
                    None => 0..0,
                };
                let own = len.checked_sub(shared.len() as u32).ok_or_else(damaged)?;
                list.push((id, self.add(shared, own.into(), file)?));
            }
            self.places[kind].resize(list.len(), None);
            for (id, place) in list {
                if let Some(slot) = self.places[kind].get_mut(id as usize) {
                    *slot = Some(place);
                }
            }
        }
        Ok(())
    }

    fn read_version_5(&mut self, file: &mut impl BufRead) -> io::Result<()> {
        while !file.fill_buf()?.is_empty() {
            let length_and_kind = variable_number(file)?;
            let place = self.add(0..0, length_and_kind >> 3, file)?;
            // Further kinds are the database's settings.
            if let Some(list) = self.places.get_mut((length_and_kind & 7) as usize) {
                list.push(Some(place));
            }
        }
        Ok(())
    }
}

fn number(file: &mut impl Read, len: usize) -> io::Result<u32> {
    let mut bytes = [0; 3];
    file.read_exact(&mut bytes[..len]).map(|()| big_endian(&bytes[..len]))
}

/// Seven bits a byte, the lowest first.
fn variable_number(file: &mut impl Read) -> io::Result<u64> {
    let mut sum = 0;
    for shift in (0..63).step_by(7) {
        let byte = number(file, 1)?;
        sum |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(sum);
        }
    }
    Err(invalid("the file of names is damaged"))
}
