//! Saves the statements outside the damage of a `schema.rb` that has a conflict or a syntax error.
//!
//! One error can unhinge the parser for the rest of the file, so each statement is found by its first word and
//! parsed alone, and in a broken table each line.

use std::sync::Arc;

use crate::catalog::Damage;
use crate::dump::conflicts::Conflict;
use crate::error::Result;
use crate::ruby::{
    self,
    tree::{BlockArgument, Expr, Node},
};
use crate::text::narrow;

/// Damage, and the table that it is in, as written.
pub(super) struct Damaged {
    pub line: u32,
    pub damage: Damage,
    pub table: Option<String>,
}

fn starts_statement(line: &str) -> bool {
    let word = crate::text::words(line).next().filter(|word| line.trim_start().starts_with(word)).unwrap_or_default();
    word == "execute" || ["create_", "add_", "enable_"].iter().any(|start| word.starts_with(start))
}

fn is_end(line: &str) -> bool {
    line.split('#').next().is_some_and(|code| code.trim() == "end")
}

/// Some lines, the first of which is a part of the file's `text`.
fn parse(text: &str, lines: &[&str], first_line: u32) -> Result<Option<Vec<Node>>> {
    let offset = lines[0].as_ptr().addr() - text.as_ptr().addr();
    ruby::parse_part_of_dump(&(lines.join("\n") + "\n"), offset, first_line)
}

/// `error` is the line at which the parser gave up on the whole file.
pub(super) fn statements(
    text: &str,
    conflicts: &[Conflict],
    error: Option<u32>,
    problems: &mut Vec<Damaged>,
) -> Result<Vec<Node>> {
    let mut lines: Vec<&str> = text.lines().take_while(|line| *line != "__END__").collect();
    let is_code =
        |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#') && !line.contains("::Schema");
    let last = lines.iter().rposition(is_code).unwrap_or(0);
    let is_closed = lines.get(last).is_some_and(|line| is_end(line) && line.starts_with('e'));
    lines.truncate(if is_closed { last } else { last + 1 });
    let starts: Vec<usize> = (0..lines.len()).filter(|at| starts_statement(lines[*at])).chain([lines.len()]).collect();
    let mut statements = Vec::new();
    for pair in starts.windows(2) {
        let (chunk, first) = (&lines[pair[0]..pair[1]], narrow(pair[0]) + 1);
        let own = chunk.iter().position(|line| is_end(line)).map_or(chunk.len(), |end| end + 1);
        let conflict = Conflict::within(conflicts, &(first..=first + narrow(own) - 1)).first();
        let whole = parse(text, chunk, first)?;
        if !chunk[0].trim_start().starts_with("create_table") {
            problems.extend(whole.is_none().then(|| syntax_error(first)));
            statements.extend(whole.into_iter().flatten());
        } else if let (Some(whole), None) = (whole, conflict) {
            statements.extend(whole);
        } else {
            statements.extend(table(text, &chunk[..own], first, conflicts, problems)?);
        }
    }
    if let Some(line) = error.filter(|_| is_closed && problems.is_empty()) {
        problems.push(syntax_error(line));
    } else if !is_closed && conflicts.last().is_none_or(|conflict| *conflict.lines.end() as usize <= last) {
        problems.push(Damaged { line: narrow(last) + 1, damage: Damage::CutOff, table: None });
    }
    Ok(statements)
}

fn syntax_error(line: u32) -> Damaged {
    Damaged { line, damage: Damage::Syntax, table: None }
}

/// A `create_table` with those of its lines that parse and are surely its own.
fn table(
    text: &str,
    lines: &[&str],
    first: u32,
    conflicts: &[Conflict],
    problems: &mut Vec<Damaged>,
) -> Result<Option<Node>> {
    let name = lines[0].split(['"', '\'']).nth(1).filter(|name| (1..=crate::limits::NAME_BYTES).contains(&name.len()));
    let mut report = |line, damage| problems.push(Damaged { line, damage, table: name.map(Into::into) });
    let mut own = lines.len();
    for conflict in Conflict::within(conflicts, &(first..=first + narrow(own) - 1)) {
        report(*conflict.lines.start(), Damage::Conflict);
        // Where a conflict ends this table, the lines after it are another's.
        if conflict.text.lines().any(|line| is_end(line) || starts_statement(line)) {
            own = own.min(conflict.lines.start().saturating_sub(first) as usize);
        }
    }
    let Some(mut node) = parse(text, &[lines[0], "end"], first)?.and_then(|mut statements| statements.pop()) else {
        report(first, Damage::Syntax);
        return Ok(None);
    };
    let mut body = Vec::new();
    for (number, line) in (first..).zip(&lines[..own]).skip(1).filter(|(_, line)| !is_end(line)) {
        match parse(text, &[line], number)? {
            Some(statements) => body.extend(statements),
            None => report(number, Damage::Syntax),
        }
    }
    if own == lines.len() && !lines.last().is_some_and(|line| is_end(line)) {
        report(first, Damage::NoEnd);
    }
    if let Expr::Call(call) = &mut node.expr
        && let Some(BlockArgument::Written(block)) = &mut call.block
        && let Some(block) = Arc::get_mut(block)
    {
        block.body = body;
    }
    Ok(Some(node))
}
