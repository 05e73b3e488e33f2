//! The grammar's node kinds that we tell apart, by number: comparing their names would cost more than the walk.

use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Punctuation, keywords, comments, and the body of a heredoc, which is read from its opener.
    Skip,
    Nil,
    True,
    False,
    Itself,
    Integer,
    Float,
    String,
    ChainedString,
    Heredoc,
    Symbol,
    KeySymbol,
    Array,
    Words,
    Hash,
    Pair,
    Splat,
    HashSplat,
    Range,
    Constant,
    Identifier,
    Lambda,
    Call,
    Arguments,
    Block,
    Parameters,
    Index,
    Operation,
    Assignment,
    Update,
    Sequence,
    Jump,
    Method,
    Other,
}

impl Kind {
    pub(super) fn of(node: tree_sitter::Node) -> Self {
        static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
            let language = tree_sitter::Language::from(tree_sitter_ruby::LANGUAGE);
            let name = |id| language.node_kind_for_id(id).filter(|_| language.node_kind_is_named(id));
            (0..u16::MAX).take(language.node_kind_count()).map(|id| name(id).map_or(Kind::Skip, Kind::named)).collect()
        });
        KINDS.get(usize::from(node.kind_id())).copied().unwrap_or(Self::Other)
    }

    fn named(name: &str) -> Self {
        match name {
            "comment" | "heredoc_body" | "uninterpreted" | "empty_statement" | "string_content" | "escape_sequence" => {
                Self::Skip
            }
            "nil" => Self::Nil,
            "true" => Self::True,
            "false" => Self::False,
            "self" => Self::Itself,
            "integer" => Self::Integer,
            "float" => Self::Float,
            "string" | "delimited_symbol" => Self::String,
            "chained_string" => Self::ChainedString,
            "heredoc_beginning" => Self::Heredoc,
            "simple_symbol" => Self::Symbol,
            "hash_key_symbol" => Self::KeySymbol,
            "array" | "right_assignment_list" => Self::Array,
            "string_array" | "symbol_array" => Self::Words,
            "hash" => Self::Hash,
            "pair" => Self::Pair,
            "splat_argument" => Self::Splat,
            "hash_splat_argument" => Self::HashSplat,
            "range" => Self::Range,
            "constant" | "scope_resolution" => Self::Constant,
            "identifier" => Self::Identifier,
            "lambda" => Self::Lambda,
            "call" => Self::Call,
            "argument_list" => Self::Arguments,
            "block" | "do_block" => Self::Block,
            "block_parameters" => Self::Parameters,
            "element_reference" => Self::Index,
            "binary" | "unary" => Self::Operation,
            "operator_assignment" => Self::Update,
            "assignment" => Self::Assignment,
            "body_statement" | "block_body" | "begin" | "parenthesized_statements" => Self::Sequence,
            "return" | "next" | "break" | "redo" => Self::Jump,
            "method" | "singleton_method" => Self::Method,
            _ => Self::Other,
        }
    }
}
