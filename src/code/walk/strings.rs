//! The names in a string: a name by itself, words of SQL, or prose.

use std::cell::LazyCell;

use super::sql::{Context, Word};
use super::state::Walk;
use crate::code::mention::{Interest, Mention, Owner, Role, without_sign};
use crate::ruby::tree::{Expr, Node};
use crate::text::{is_word_char, newlines, words};

/// One string.
#[derive(Default)]
struct Pieces<'a> {
    /// What is written out, each with what stands in `whole` before it.
    texts: Vec<(&'a Node, &'a str)>,
    /// The same, with a space or a table's name for each interpolation.
    whole: Vec<&'a str>,
}

/// Whether it starts with a string, and adds to that.
pub(super) fn is_concatenation(node: &Node) -> bool {
    let receiver =
        node.expr.call().filter(|call| matches!(&*call.method, "+" | "<<")).and_then(|call| call.receiver.as_ref());
    receiver
        .is_some_and(|first| matches!(first.expr, Expr::Str(_) | Expr::Interpolated { .. }) || is_concatenation(first))
}

impl<'a> Walk<'a> {
    /// Also the one that is searched for, which the document may no longer have.
    pub(super) fn is_table(&self, name: &str) -> bool {
        self.models.is_table(name) || matches!(self.interest, Interest::Names { table, .. } if table == name)
    }

    pub(super) fn text(&mut self, text: &str, node: &Node, owner: &Owner, role: Role) {
        if self.is_first_pass() {
            return;
        }
        if without_sign(text).chars().all(is_word_char) {
            self.mention(text, node.span, if role == Role::Sql { Role::Word } else { role }, owner);
        } else {
            self.words_of(&Pieces { texts: vec![(node, "")], whole: vec![text] }, owner, role);
        }
    }

    /// A string with interpolations, or several that are put together with `+` or `<<`.
    pub(super) fn pieced(&mut self, string: &'a Node, owner: &Owner, role: Role) {
        let mut pieces = Pieces::default();
        self.gather(string, &mut pieces);
        self.words_of(&pieces, owner, role);
    }

    fn gather(&mut self, node: &'a Node, pieces: &mut Pieces<'a>) {
        match &node.expr {
            Expr::Str(text) => {
                pieces.texts.push((node, pieces.whole.last().copied().unwrap_or_default()));
                pieces.whole.push(text);
            }
            Expr::Interpolated { parts, .. } => parts.iter().for_each(|part| self.gather(part, pieces)),
            Expr::Call(call) if is_concatenation(node) => {
                call.receiver.iter().chain(&call.arguments).for_each(|part| self.gather(part, pieces));
            }
            _ => {
                let table = self.interpolated_table(node);
                pieces.whole.push(table.unwrap_or(" "));
            }
        }
    }

    /// Walks what is interpolated, and gives the table if it is `Order.table_name`.
    fn interpolated_table(&mut self, node: &'a Node) -> Option<&'a str> {
        let is_table_name = |method: &str| matches!(method, "table_name" | "quoted_table_name");
        let class = match &node.expr {
            Expr::Name(method) if is_table_name(method) => self.place.this.clone(),
            Expr::Call(call) if is_table_name(&call.method) => self.statements(call.receiver.as_slice()),
            _ => self.expression(node).guessed(),
        };
        let &[model] = &class.owners().filter(|owners| !owners.is_guessed())?.models[..] else { return None };
        Some(&self.models.table_of(model)?.table.name)
    }

    fn words_of(&mut self, pieces: &Pieces, owner: &Owner, role: Role) {
        let Interest::Names { is_wanted, .. } = self.interest else { return };
        let whole = LazyCell::new(|| pieces.whole.concat());
        let context = LazyCell::new(|| Context::of(&whole, role, &|name| self.is_table(name)));
        let mut mentions = Vec::new();
        for (part, earlier) in &pieces.texts {
            let (text, mut line) = self.as_written(part);
            let mut counted = 0;
            for word in words(text).filter(|word| is_wanted(word)) {
                let offset = word.as_ptr().addr() - text.as_ptr().addr();
                (line, counted) = (line + newlines(&text.as_bytes()[counted..offset]), offset);
                let word_in_text =
                    Word { text: word, before: &text[..offset], after: &text[offset + word.len()..], earlier };
                let (role, owner) = context.meaning(&word_in_text, owner, self.models);
                mentions.push(Mention { name: word.into(), line, role, owner });
            }
        }
        self.mentions.extend(mentions);
    }

    /// A string's text with the file's own line ends, and the line that it starts on.
    fn as_written<'n>(&'n self, string: &'n Node) -> (&'n str, u32) {
        let (written, line) = (self.program.slice(string.span), self.program.line(string.span.start));
        // All that a heredoc has in its place is its mark.
        match string.expr.text().filter(|text| written.starts_with("<<") && !text.starts_with("<<")) {
            Some(text) => (text, line + 1),
            None => (written, line),
        }
    }
}
