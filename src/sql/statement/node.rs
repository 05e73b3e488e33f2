//! A statement as words, values and brackets.

use std::ops::Range;

use crate::sql::Dialect;

#[derive(Debug)]
pub(crate) struct Statement {
    /// What is sent: without comments, and with one space for any run of them between two nodes.
    pub text: String,
    pub dialect: Dialect,
    pub(super) nodes: Vec<Node>,
}

#[derive(Debug)]
pub(super) struct Node {
    pub form: Form,
    /// In the statement's text.
    pub span: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Form {
    /// Not in quotes, so it may be a keyword as well as a name. With A to Z in lower case.
    Word(String),
    /// In quotes, after a dot or after `AS`. In MySQL, also before a dot.
    Name(String),
    Text(String),
    Number,
    Sign(char),
    /// In brackets.
    Group(Vec<Node>),
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
    }
}

impl Node {
    /// Empty for anything but a word.
    pub(super) fn word(&self) -> &str {
        if let Form::Word(word) = &self.form { word } else { "" }
    }

    pub(super) fn name(&self) -> Option<&str> {
        match &self.form {
            Form::Word(name) | Form::Name(name) => Some(name),
            _ => None,
        }
    }

    /// It is then no keyword.
    pub(super) fn make_name(&mut self) {
        if let Form::Word(word) = &mut self.form {
            self.form = Form::Name(std::mem::take(word));
        }
    }

    pub(super) fn is_sign(&self, sign: char) -> bool {
        self.form == Form::Sign(sign)
    }

    pub(super) fn group(&self) -> Option<&[Self]> {
        if let Form::Group(inside) = &self.form { Some(inside) } else { None }
    }
}

/// Empty past either end, and for anything but a word.
pub(super) fn word_at(nodes: &[Node], position: usize) -> &str {
    nodes.get(position).map_or("", Node::word)
}

impl Statement {
    /// Every node at any depth, in the order of the text.
    pub(super) fn all_nodes(&self) -> Vec<&Node> {
        let mut all = Vec::new();
        let mut waiting: Vec<&Node> = self.nodes.iter().rev().collect();
        while let Some(node) = waiting.pop() {
            all.push(node);
            waiting.extend(node.group().unwrap_or_default().iter().rev());
        }
        all
    }

    pub(crate) fn has_word(&self, word: &str) -> bool {
        self.all_nodes().iter().any(|node| node.word() == word)
    }

    /// Which MySQL's `IN NATURAL LANGUAGE MODE` is not.
    pub(crate) fn has_natural_join(&self) -> bool {
        self.all_nodes().windows(2).any(|pair| pair[0].word() == "natural" && pair[1].word() != "language")
    }

    /// PostgreSQL's `RETURNING WITH (OLD AS before)`.
    pub(crate) fn renames_returned_rows(&self) -> bool {
        self.all_nodes().windows(2).any(|pair| [pair[0].word(), pair[1].word()] == ["returning", "with"])
    }

    /// `USING (id)`, and not the `USING` of MySQL's `CONVERT`.
    pub(crate) fn joins_with_using(&self) -> bool {
        self.all_nodes().windows(2).any(|pair| pair[0].word() == "using" && pair[1].group().is_some())
    }

    /// What a `CREATE TABLE` says of one column.
    #[cfg(feature = "live")]
    pub(crate) fn column_definition(&self, name: &str) -> Option<&str> {
        let definitions = self.nodes.iter().find_map(Node::group)?.split(|node| node.is_sign(','));
        let is_named = |node: &Node| node.name().is_some_and(|own| self.dialect.is_same_name(own, name));
        let definitions: Vec<&[Node]> = definitions.filter(|own| own.first().is_some_and(is_named)).collect();
        let [only] = definitions[..] else { return None };
        Some(&self.text[only.first()?.span.start..only.last()?.span.end])
    }

    /// All that may be the name of something. SQLite takes a string for one where nothing else would do: in a query
    /// that is beside a dot, as a source, or among the columns that a join compares.
    pub(crate) fn names(&self) -> Vec<&str> {
        let is_sqlite = self.dialect == Dialect::Sqlite;
        let takes_strings = is_sqlite && (self.has_word("using") || self.has_natural_join() || !self.only_selects());
        let (nodes, mut names) = (self.all_nodes(), Vec::new());
        let is_beside_dot = |at: usize| nodes[at.saturating_sub(1)..].iter().take(3).any(|node| node.is_sign('.'));
        for (at, node) in nodes.iter().enumerate() {
            match &node.form {
                Form::Text(text) if takes_strings || (is_sqlite && is_beside_dot(at)) => names.push(&**text),
                _ => names.extend(node.name()),
            }
        }
        names
    }
}
