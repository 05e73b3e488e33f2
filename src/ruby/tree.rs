//! Ruby as plain data. Both parsers give this one tree, in which a position is a span of bytes.

use std::sync::{Arc, OnceLock};

use crate::text::newlines;

/// Lines are counted once for each stretch of this many bytes, which is far quicker than finding where each starts.
const STRETCH_BYTES: usize = 512;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// One file's statements, and the text that their spans point into.
#[derive(Debug)]
pub(crate) struct Program {
    pub statements: Vec<Node>,
    /// The line of the first syntax error. The statements are then what the parser made of the rest.
    pub error: Option<u32>,
    text: Box<str>,
    /// How many lines have ended before each stretch of the text.
    lines_before: OnceLock<Vec<u32>>,
    /// Set for code in a string, which has no lines of its own in the file.
    only_line: Option<u32>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub expr: Expr,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Expr {
    Nil,
    Bool(bool),
    Integer(i64),
    /// A float, or an integer of more than 64 bits, in its decimal digits.
    Number(Arc<str>),
    Str(Arc<str>),
    /// A string that is not UTF-8.
    Bytes(Arc<[u8]>),
    Symbol(Arc<str>),
    Interpolated {
        parts: Vec<Node>,
        is_symbol: bool,
    },
    Regex(Arc<Regex>),
    Array(Vec<Node>),
    Hash(Vec<Pair>),
    Splat(Box<Node>),
    Range(Box<Range>),
    /// As written: `User`, `::Shop::Order`.
    Constant(Box<str>),
    Itself,
    /// `__FILE__`.
    FileName,
    /// A local variable, or a method of `self` that is called with nothing.
    Name(Box<str>),
    /// Without its `@`.
    InstanceVariable(Box<str>),
    /// `-> { … }`.
    Lambda(Arc<Block>),
    /// Also an operator, an index (`[]`) and an attribute's assignment (`name=`).
    Call(Box<Call>),
    /// With no arguments written, it passes on those of its method.
    Super(Option<Vec<Node>>),
    Yield(Vec<Node>),
    AssignLocal {
        name: Box<str>,
        value: Box<Node>,
    },
    /// Also with `||=`.
    AssignInstanceVariable {
        name: Box<str>,
        value: Box<Node>,
    },
    AssignConstant {
        name: Box<str>,
        value: Arc<Node>,
    },
    /// `a, b = list`.
    AssignEach {
        names: Vec<Box<str>>,
        value: Box<Node>,
    },
    /// `target += value`, `target ||= value`.
    Update {
        target: Box<Node>,
        operator: Operator,
        value: Box<Node>,
    },
    Logical {
        left: Box<Node>,
        operator: Logical,
        right: Box<Node>,
    },
    If {
        condition: Box<Node>,
        then: Vec<Node>,
        otherwise: Vec<Node>,
    },
    Case(Box<Case>),
    Sequence(Vec<Node>),
    Jump {
        kind: Jump,
        value: Option<Box<Node>>,
    },
    Definition(Arc<Definition>),
    /// `class << self`.
    Singleton(Vec<Node>),
    Method(Arc<Method>),
    /// The last of the statements that it guards, or the last but for `ensure`.
    Rescue(Vec<Node>),
    /// Anything else, with the statements inside it, which may or may not run.
    Other(Vec<Node>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Regex {
    pub source: String,
    pub ignores_case: bool,
    pub is_extended: bool,
}

#[derive(Debug)]
pub(crate) struct Pair {
    /// Nothing for a `**splat`.
    pub key: Option<Node>,
    pub value: Node,
}

#[derive(Debug)]
pub(crate) struct Range {
    pub low: Option<Node>,
    pub high: Option<Node>,
    pub is_exclusive: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Call {
    pub receiver: Option<Node>,
    pub method: Box<str>,
    /// Keyword arguments are one hash at the end.
    pub arguments: Vec<Node>,
    pub block: Option<BlockArgument>,
    /// `receiver&.method`.
    pub skips_nil: bool,
}

#[derive(Debug)]
pub(crate) enum BlockArgument {
    Written(Arc<Block>),
    /// `&:name` or `&block`.
    Passed(Box<Node>),
}

/// A block, a lambda, or the code of a method.
#[derive(Debug, Default)]
pub(crate) struct Block {
    pub parameters: Vec<Parameter>,
    pub body: Vec<Node>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub kind: ParameterKind,
    /// An anonymous one is named by its sign: `*`, `**` or `&`.
    pub name: Box<str>,
    pub default: Option<Node>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum ParameterKind {
    Positional,
    /// `|(key, value), index|`, with the names in the parentheses.
    Destructured(Vec<Box<str>>),
    Rest,
    Keyword,
    KeywordRest,
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Logical {
    And,
    Or,
}

#[derive(Debug)]
pub(crate) enum Operator {
    Logical(Logical),
    /// `+`, `|` and the like.
    Method(Box<str>),
}

#[derive(Debug)]
pub(crate) struct Case {
    pub subject: Option<Node>,
    pub branches: Vec<When>,
    pub otherwise: Vec<Node>,
}

#[derive(Debug)]
pub(crate) struct When {
    pub patterns: Vec<Node>,
    pub body: Vec<Node>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Jump {
    Next,
    Break,
    Return,
}

/// A class or a module.
#[derive(Debug)]
pub(crate) struct Definition {
    pub name: Box<str>,
    pub is_class: bool,
    pub superclass: Option<Node>,
    pub body: Vec<Node>,
    pub span: Span,
}

/// Whose method a `def` makes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Instance,
    /// `def self.name`.
    Singleton,
}

#[derive(Debug)]
pub(crate) struct Method {
    pub name: Arc<str>,
    pub side: Side,
    pub span: Span,
    /// Few methods are ever called, so each one's tree is made when it first is.
    pub(super) code: OnceLock<Option<Block>>,
}

impl Method {
    /// Its parameters and body, if they have been parsed.
    pub(crate) fn code(&self) -> Option<&Block> {
        self.code.get()?.as_ref()
    }
}

impl Program {
    pub(crate) fn new(text: &str, statements: Vec<Node>) -> Self {
        Self { statements, error: None, text: text.into(), lines_before: OnceLock::new(), only_line: None }
    }

    pub(crate) fn all_on_line(self, line: u32) -> Self {
        Self { only_line: Some(line), ..self }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn slice(&self, span: Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The line that a byte is on, from 1.
    pub(crate) fn line(&self, offset: u32) -> u32 {
        if let Some(line) = self.only_line {
            return line;
        }
        let before = &self.text.as_bytes()[..self.text.len().min(offset as usize)];
        let stretch = before.len() / STRETCH_BYTES;
        let lines_before = self.lines_before.get_or_init(|| self.count_lines());
        lines_before[stretch] + newlines(&before[stretch * STRETCH_BYTES..]) + 1
    }

    fn count_lines(&self) -> Vec<u32> {
        let mut lines_before = Vec::with_capacity(self.text.len() / STRETCH_BYTES + 1);
        let mut lines = 0;
        lines_before.push(lines);
        for stretch in self.text.as_bytes().chunks_exact(STRETCH_BYTES) {
            lines += newlines(stretch);
            lines_before.push(lines);
        }
        lines_before
    }
}

impl Expr {
    pub(super) fn string(bytes: &[u8]) -> Self {
        std::str::from_utf8(bytes).map_or_else(|_| Self::Bytes(bytes.into()), |text| Self::Str(text.into()))
    }

    /// From a literal in any base, with its sign and its underscores.
    pub(super) fn integer(written: &str) -> Self {
        let text = written.replace('_', "").to_ascii_lowercase();
        let (sign, unsigned) = text.strip_prefix('-').map_or(("", text.trim_start_matches('+')), |rest| ("-", rest));
        let (radix, digits) = match unsigned.as_bytes() {
            [b'0', b'x', ..] => (16, &unsigned[2..]),
            [b'0', b'b', ..] => (2, &unsigned[2..]),
            [b'0', b'o', ..] => (8, &unsigned[2..]),
            [b'0', b'd', ..] => (10, &unsigned[2..]),
            [b'0', _, ..] => (8, &unsigned[1..]),
            _ => (10, unsigned),
        };
        let signed = [sign, digits].concat();
        match i64::from_str_radix(&signed, radix) {
            Ok(number) => Self::Integer(number),
            Err(_) if radix == 10 => Self::Number(signed.into()),
            Err(_) => Self::Other(Vec::new()),
        }
    }

    pub(super) fn float(written: &str) -> Self {
        Self::Number(written.trim_start_matches('+').replace('_', "").into())
    }

    /// A string's or a symbol's.
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Str(text) | Self::Symbol(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn call(&self) -> Option<&Call> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }

    /// The block of `-> { … }`, `lambda { … }`, `proc { … }` or `Proc.new { … }`.
    pub(crate) fn lambda(&self) -> Option<&Block> {
        match self {
            Self::Lambda(block) => Some(block),
            Self::Call(call)
                if matches!(&*call.method, "lambda" | "proc") || call.receiver_constant() == Some("Proc") =>
            {
                call.written_block().map(|block| &**block)
            }
            _ => None,
        }
    }

    pub(super) fn definition(&self) -> Option<&Definition> {
        if let Self::Definition(definition) = self { Some(definition) } else { None }
    }

    /// Visits the statements directly inside it: those of its block, its branches or its body.
    pub(crate) fn each_statement<'a>(&'a self, mut visit: impl FnMut(&'a Node)) {
        match self {
            Self::Call(call) => call.written_block().into_iter().flat_map(|block| &block.body).for_each(visit),
            Self::If { then, otherwise, .. } => then.iter().chain(otherwise).for_each(visit),
            Self::Case(case) => case.branches.iter().flat_map(|when| &when.body).chain(&case.otherwise).for_each(visit),
            Self::Logical { right, .. } => visit(right),
            Self::Sequence(body) | Self::Singleton(body) | Self::Rescue(body) | Self::Other(body) => {
                body.iter().for_each(visit);
            }
            Self::Definition(definition) => definition.body.iter().for_each(visit),
            _ => {}
        }
    }
}

impl Node {
    /// Visits the calls among `statements` at every depth, in the order written.
    pub(crate) fn each_call<'a>(statements: &'a [Self], visit: &mut impl FnMut(&'a Call)) {
        for statement in statements {
            if let Expr::Call(call) = &statement.expr {
                visit(call);
            }
            statement.expr.each_statement(|inner| Self::each_call(std::slice::from_ref(inner), visit));
        }
    }
}

impl Call {
    pub(crate) fn written_block(&self) -> Option<&Arc<Block>> {
        match &self.block {
            Some(BlockArgument::Written(block)) => Some(block),
            Some(BlockArgument::Passed(_)) | None => None,
        }
    }

    /// The constant that it is called on, without a leading `::`.
    pub(crate) fn receiver_constant(&self) -> Option<&str> {
        match &self.receiver.as_ref()?.expr {
            Expr::Constant(name) => Some(name.trim_start_matches("::")),
            _ => None,
        }
    }

    /// What is written for one of its keywords.
    pub(crate) fn keyword(&self, name: &str) -> Option<&Expr> {
        let Expr::Hash(pairs) = &self.arguments.last()?.expr else { return None };
        let pair = pairs.iter().rfind(|pair| pair.key.as_ref().and_then(|key| key.expr.text()) == Some(name))?;
        Some(&pair.value.expr)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_on_the_line_after_the_line_ends_before_it() {
        for text in [String::new(), "a\n".repeat(STRETCH_BYTES), "é, b\n\n".repeat(STRETCH_BYTES / 2 + 1)] {
            let program = Program::new(&text, Vec::new());
            for offset in 0..text.len() + 2 {
                let ends = text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
                assert_eq!(program.line(offset.try_into().unwrap()) as usize, ends + 1);
            }
        }
    }
}
