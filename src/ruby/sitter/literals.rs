//! Literals: numbers, strings in all their quotings, arrays and hashes.

use tree_sitter::Node as Syntax;

use super::heredoc::Opener;
use super::kinds::Kind;
use super::lowering::Lowering;
use super::strings;
use crate::ruby::tree::{Expr, Node};

impl<'a> Lowering<'a> {
    pub(super) fn literal(&mut self, node: Syntax<'a>, kind: Kind) -> Option<Expr> {
        let text = self.text(node);
        Some(match kind {
            Kind::Nil => Expr::Nil,
            Kind::True | Kind::False => Expr::Bool(kind == Kind::True),
            Kind::Itself => Expr::Itself,
            Kind::Integer => Expr::integer(text),
            Kind::Float => Expr::float(text),
            Kind::Symbol => Expr::Symbol(text.get(1..)?.into()),
            Kind::KeySymbol => Expr::Symbol(text.into()),
            Kind::String => self.string(node, text)?,
            Kind::ChainedString => {
                let parts = self.children();
                let whole: Option<String> = parts.iter().map(|part| part.expr.text()).collect();
                whole.map_or(Expr::Interpolated { parts, is_symbol: false }, |whole| Expr::Str(whole.into()))
            }
            Kind::Heredoc => self.heredoc(node)?,
            Kind::Array => Expr::Array(self.arguments()),
            Kind::Hash => self.arguments().pop().map_or(Expr::Hash(Vec::new()), |pairs| pairs.expr),
            Kind::Words => self.words(*text.as_bytes().get(1)?),
            _ => return None,
        })
    }

    fn heredoc(&mut self, opener: Syntax<'a>) -> Option<Expr> {
        let next_line = opener.end_byte() + self.source.get(opener.end_byte()..)?.find('\n')? + 1;
        let start = next_line.max(self.heredoc_end);
        let body = Opener::read(self.text(opener).strip_prefix("<<")?)?.body(&self.source[start..]);
        self.heredoc_end = start + body.length;
        Some(body.value)
    }

    /// `%w[…]`, `%W[…]`, `%i[…]` or `%I[…]`, by the letter.
    fn words(&mut self, letter: u8) -> Expr {
        let mut words = Vec::new();
        self.each_child(|this, node, _| {
            let word = match letter {
                b'w' | b'i' => Expr::Str(strings::verbatim(this.text(node), |c| !c.is_alphanumeric()).into()),
                _ => this.interpolated(node.start_byte(), this.text(node)),
            };
            let expr = if letter.eq_ignore_ascii_case(&b'i') { symbol(word) } else { word };
            words.push(Node { expr, span: this.span(node) });
        });
        Expr::Array(words)
    }

    /// `"…"`, `'…'`, `%q(…)`, `%Q(…)`, `%(…)`, and the same as symbols.
    fn string(&mut self, node: Syntax<'a>, text: &'a str) -> Option<Expr> {
        let (opening, raw, is_symbol) = match text.as_bytes() {
            [b':', quote, ..] => (2, *quote == b'\'', true),
            [b'%', style @ (b'q' | b'Q' | b's'), ..] => (3, *style != b'Q', *style == b's'),
            [b'%', ..] => (2, false, false),
            bytes => (1, bytes.first() == Some(&b'\''), false),
        };
        let contents = text.get(opening..text.len().checked_sub(1)?)?;
        let value = if raw {
            let quotes = [opening - 1, text.len() - 1].map(|at| char::from(text.as_bytes()[at]));
            Expr::Str(strings::verbatim(contents, |c| quotes.contains(&c)).into())
        } else {
            self.interpolated(node.start_byte() + opening, contents)
        };
        Some(if is_symbol { symbol(value) } else { value })
    }

    /// Double-quoted `contents`, which start at byte `start` of the source.
    fn interpolated(&mut self, start: usize, contents: &'a str) -> Expr {
        if !contents.contains(['#', '\\']) {
            return Expr::Str(contents.into());
        }
        let plain = |range: std::ops::Range<usize>| Expr::string(&strings::escaped(contents.get(range).unwrap_or("")));
        let (mut parts, mut read) = (Vec::new(), 0);
        self.each_child(|this, node, _| {
            let span = this.span(node);
            parts.push(Node { expr: plain(read..node.start_byte().saturating_sub(start)), span });
            let code = <[Node; 1]>::try_from(this.children());
            parts.push(code.map_or(Node { expr: Expr::Other(Vec::new()), span }, |[one]| one));
            read = node.end_byte().saturating_sub(start);
        });
        let rest = plain(read..contents.len());
        let Some(span) = parts.last().map(|part| part.span) else { return rest };
        parts.push(Node { expr: rest, span });
        Expr::Interpolated { parts, is_symbol: false }
    }
}

fn symbol(string: Expr) -> Expr {
    match string {
        Expr::Str(text) => Expr::Symbol(text),
        Expr::Interpolated { parts, .. } => Expr::Interpolated { parts, is_symbol: true },
        other => other,
    }
}
