//! The document's bytes.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use super::blocks::Blocks;

const BUFFER_BYTES: usize = 1 << 16;

/// Lets one list hold values of several types.
pub(super) trait Indentable: Sync {
    fn write_with(&self, formatter: Indented, out: &mut Buffered) -> io::Result<()>;
}

type Buffered<'a> = io::BufWriter<&'a mut dyn Write>;

impl<T: Serialize + Sync> Indentable for T {
    fn write_with(&self, formatter: Indented, out: &mut Buffered) -> io::Result<()> {
        Ok(self.serialize(&mut serde_json::Serializer::with_formatter(out, formatter))?)
    }
}

/// A key that needs no escape, and its value.
pub(super) type Member<'a> = (&'static str, &'a dyn Indentable);

/// An object as a stored document has it. Another thread prepares the `later` members while the `first` are written.
pub(super) fn write_object(first: &[Member], later: &[Member], out: &mut dyn Write) -> io::Result<()> {
    let (mut prepared, mut preparation) = (Blocks::default(), Ok(()));
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| preparation = write_members(b",", later, &mut prepared));
        write_members(b"{", first, out)
    })?;
    preparation?;
    prepared.write_to(out)?;
    out.write_all(b"\n}\n")?;
    out.flush()
}

fn write_members(opening: &[u8], members: &[Member], out: &mut dyn Write) -> io::Result<()> {
    let mut out = Buffered::with_capacity(BUFFER_BYTES, out);
    for (position, (key, value)) in members.iter().enumerate() {
        out.write_all(if position == 0 { opening } else { b"," })?;
        out.write_all(line_break(1))?;
        write!(out, "\"{key}\": ")?;
        value.write_with(Indented { depth: 1, has_member: false }, &mut out)?;
    }
    out.flush()
}

/// JSON without whitespace.
pub(crate) fn compact(value: &(impl Serialize + ?Sized)) -> String {
    let mut bytes = Vec::with_capacity(128);
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, Compact);
    value.serialize(&mut serializer).expect("our types have only string keys");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// The reference implementation is in Python, so sizes and revisions count floats as it writes them.
pub(super) fn python_float(value: f64) -> String {
    let scientific = format!("{value:e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse::<i32>().unwrap_or_default() {
        -4..16 if value.fract() == 0.0 => format!("{value:.1}"),
        -4..16 => value.to_string(),
        exponent => format!("{mantissa}e{exponent:+03}"),
    }
}

struct Compact;

impl Formatter for Compact {
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        out.write_all(python_float(value).as_bytes())
    }
}

/// serde_json reads only 128 levels.
const DEEPEST: usize = 160;
const INDENT: usize = 2;

/// A comma, a new line and the deepest indentation. Most of a document is indentation, so a line's is one write.
static SEPARATOR: [u8; 2 + INDENT * DEEPEST] = {
    let mut bytes = [b' '; 2 + INDENT * DEEPEST];
    bytes[0] = b',';
    bytes[1] = b'\n';
    bytes
};

pub(super) fn comma_and_line_break(depth: usize) -> &'static [u8] {
    &SEPARATOR[..2 + INDENT * depth]
}

pub(super) fn line_break(depth: usize) -> &'static [u8] {
    &comma_and_line_break(depth)[1..]
}

pub(super) struct Indented {
    depth: usize,
    /// Whether the array or object that is being written has a member yet.
    has_member: bool,
}

impl Indented {
    fn open<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth += 1;
        self.has_member = false;
        out.write_all(bracket)
    }

    fn begin_member<W: ?Sized + Write>(&self, out: &mut W, is_first: bool) -> io::Result<()> {
        out.write_all(if is_first { line_break(self.depth) } else { comma_and_line_break(self.depth) })
    }

    fn close<W: ?Sized + Write>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if self.has_member {
            out.write_all(line_break(self.depth))?;
        }
        out.write_all(bracket)
    }
}

impl Formatter for Indented {
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        Compact.write_f64(out, value)
    }

    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_member(out, first)
    }

    fn end_array_value<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
        self.has_member = true;
        Ok(())
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_member(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.end_array_value(out)
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_written_as_python_writes_them() {
        let floats = [1e-7, 0.0001, 1.5, 100.0, 1e15, 1e16, -2.5e300];
        assert_eq!(compact(&floats), "[1e-07,0.0001,1.5,100.0,1000000000000000.0,1e+16,-2.5e+300]");
    }
}
