//! What a statement selects from, and where it uses names and stars.

use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub sources: Vec<Source>,
    pub wildcards: Vec<Wildcard>,
    /// Every name but those with which a source is brought in.
    pub mentions: Vec<Mention>,
}

/// Tells the selects of one statement apart.
pub(crate) type SelectId = usize;

/// A table, a function or a subquery after `FROM` or `JOIN`, or the table that a statement changes.
#[derive(Debug)]
pub(crate) struct Source {
    pub select: SelectId,
    /// With its schema, if that is written. Empty for a subquery.
    pub path: Vec<String>,
    pub alias: Option<String>,
    /// The keywords that follow it, or its brackets, in place of an alias. Some server may take them for one.
    pub next_words: Vec<String>,
    /// Where its alias, or else its own name, stands in the text.
    pub written_handle: Range<usize>,
    /// Then a clause that was not seen to end may have made a source of a value.
    pub follows_comma: bool,
    /// Its columns are only reached through its own name or alias, and under their own names.
    pub is_plain: bool,
    /// It is in a join that has an alias, which stands for it.
    pub is_enclosed: bool,
}

/// `*` or `users.*`.
#[derive(Debug)]
pub(crate) struct Wildcard {
    /// Set if it stands in a select's own list.
    pub select: Option<SelectId>,
    pub qualifier: Vec<String>,
    pub span: Range<usize>,
}

/// Names with dots between them.
#[derive(Debug)]
pub(crate) struct Mention {
    pub path: Vec<String>,
    pub role: Role,
    /// Brackets follow it.
    pub has_arguments: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// A column, a whole row, a function or a keyword.
    Value,
    /// After the dot of `(a).b`.
    Field,
    /// After `AS`: an output's name, or the type of a `CAST`. Also such a name as a key of `ORDER BY`.
    Label,
    /// After `::` or the `RETURNING` of SQL/JSON, before a string, or where it may follow a column's name in a definition.
    Type,
    /// The name of a `WITH`.
    Definition,
    /// After a word such as `TABLE` or `REFERENCES`, with which a change of the schema names a table. It may be a value too.
    Table,
    /// After MySQL's `@@`.
    Setting,
}

impl Source {
    /// One that no clause brings in, and that belongs to no select.
    pub(crate) fn implied(table: &str, handle: &str) -> Self {
        Self {
            select: 0,
            path: vec![table.into()],
            alias: Some(handle.into()),
            next_words: Vec::new(),
            written_handle: 0..0,
            follows_comma: false,
            is_plain: true,
            is_enclosed: false,
        }
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.path.last().map(String::as_str)
    }

    pub(crate) fn schema(&self) -> Option<&str> {
        self.path.iter().rev().nth(1).map(String::as_str)
    }

    /// What it would mention, were it a value after all.
    pub(crate) fn as_mentions(&self) -> impl Iterator<Item = Mention> {
        let paths = [self.path.clone(), Vec::from_iter(self.alias.clone())];
        let in_doubt = paths.into_iter().filter(|path| self.follows_comma && !path.is_empty());
        in_doubt.map(|path| Mention { path, role: Role::Value, has_arguments: false })
    }

    /// What the rest of the statement calls it.
    pub(crate) fn handle(&self) -> Option<&str> {
        self.alias.as_deref().or(self.name())
    }
}

impl Mention {
    pub(crate) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub(crate) fn qualifier(&self) -> Option<&str> {
        self.path.iter().rev().nth(1).map(String::as_str)
    }
}
