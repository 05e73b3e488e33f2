//! Reads `schema.rb` with tree-sitter. It knows what a dump is made of: calls, blocks, literals and assignments.

mod abridged;
mod guard;
mod heredoc;
mod kinds;
mod literals;
mod lowering;
mod offsets;
mod parser;
mod pieces;
mod shapes;
mod strings;
#[cfg(test)]
mod tests;

use super::tree::{Node, Program};
use crate::error::Result;
use offsets::Offsets;

pub(crate) fn parse_dump(text: &str) -> Result<Program> {
    if let Some(statements) = pieces::parse(text) {
        return Ok(Program::new(text, statements));
    }
    let part = parser::parse(text, &Offsets::default(), 1)?;
    let mut program = Program::new(text, part.statements);
    program.error = part.error;
    Ok(program)
}

/// Some of a dump, which starts at that byte and line of it. Nothing if it has a syntax error.
pub(crate) fn parse_part_of_dump(text: &str, offset: usize, line: u32) -> Result<Option<Vec<Node>>> {
    let part = parser::parse(text, &Offsets::starting_at(offset), line)?;
    Ok(part.error.is_none().then_some(part.statements))
}
