//! Output that is held back.

use std::io::{self, Write};

/// Keeps each write as it came. One growing list would be copied each time it doubled, into memory that is new.
#[derive(Default)]
pub(crate) struct Blocks(Vec<Vec<u8>>);

impl Blocks {
    pub(crate) fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        self.0.into_iter().try_for_each(|block| out.write_all(&block))?;
        out.flush()
    }
}

impl Write for Blocks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.push(bytes.to_vec());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
