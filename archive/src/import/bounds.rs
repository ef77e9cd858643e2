//! Readers that count, so that a small file cannot unpack without end.

use std::{
    cell::Cell,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    rc::Rc,
};

/// PGN packs to about a sixth, and a file of repeated games to a hundredth. Only a bomb unpacks to more than this.
pub const MAX_RATIO: u64 = 250;

/// Small files are let through whatever their ratio.
const RATIO_FREE_BYTES: u64 = 64 << 20;

pub(super) fn invalid(message: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

fn check_ratio(unpacked: u64, packed: u64) -> io::Result<()> {
    if unpacked > RATIO_FREE_BYTES.max(MAX_RATIO * packed) {
        return Err(invalid(&format!("it unpacks to more than {MAX_RATIO} times its size, which no real games do")));
    }
    Ok(())
}

pub(super) struct Counted {
    pub file: File,
    /// Only an input's own bytes count as progress, and as what was packed.
    pub counter: Option<Rc<Cell<u64>>>,
    /// How much more may be read.
    pub allowed: Rc<Cell<u64>>,
}

impl Counted {
    pub fn new(file: File, counter: Option<Rc<Cell<u64>>>) -> Counted {
        Counted { file, counter, allowed: Rc::new(Cell::new(u64::MAX)) }
    }
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowed.get() == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let len = self.file.read(buffer)?;
        self.allowed.update(|allowed| allowed.saturating_sub(len as u64));
        self.counter.iter().for_each(|counter| counter.update(|read| read + len as u64));
        Ok(len)
    }
}

impl Seek for Counted {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

pub(super) struct Bounded<R> {
    pub text: R,
    pub unpacked: Rc<Cell<u64>>,
    pub packed: Rc<Cell<u64>>,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        check_ratio(self.unpacked.get(), self.packed.get())?;
        let len = self.text.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => invalid("the compressed file is cut off"),
            _ => error,
        })?;
        self.unpacked.update(|unpacked| unpacked + len as u64);
        Ok(len)
    }
}
