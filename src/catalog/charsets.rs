//! A MySQL table's character set.

use super::budget::Limit;
use super::parts::Column;
use super::state::{Catalog, RelationId};
use crate::sql::Charset;

/// From the smallest. Each holds a number of bytes, and not of characters.
const TEXT_TYPES: [&str; 4] = ["tinytext", "text", "mediumtext", "longtext"];

impl Catalog {
    pub(super) fn set_charset(
        &mut self,
        id: RelationId,
        charset: Option<String>,
        collation: Option<String>,
        convert: bool,
    ) -> Result<(), Limit> {
        self.budget.spend(self.relation(id).columns.items().map(Column::cost).sum())?;
        let charset = charset.or_else(|| Some(Charset::of_collation(collation.as_ref()?)?.0.into()));
        let table = self.relation_mut(id);
        for column in table.columns.items_mut().filter(|column| column.r#type.has_charset()) {
            let (old_charset, old_collation) = match (column.charset.take(), column.collation.take()) {
                (None, None) => (table.options.charset.clone(), table.options.collation.clone()),
                own => own,
            };
            if convert {
                let old = old_collation
                    .as_deref()
                    .and_then(Charset::of_collation)
                    .or(old_charset.as_deref().map(Charset::named));
                widen(column, old, charset.as_deref().map(Charset::named));
            } else {
                (column.charset, column.collation) = (old_charset, old_collation);
            }
        }
        (table.options.charset, table.options.collation) = (charset, collation);
        Ok(())
    }
}

/// A text type becomes the next larger one if its characters may now take more bytes.
fn widen(column: &mut Column, old: Option<Charset>, new: Option<Charset>) {
    let takes_more = old.zip(new).is_some_and(|(old, new)| new.most_bytes_for(new) > old.most_bytes_for(old));
    let larger = TEXT_TYPES.iter().skip_while(|smaller| **smaller != column.r#type.base).nth(1);
    if let Some(larger) = larger.filter(|_| takes_more) {
        column.r#type.base = (*larger).into();
        column.spelling = None;
    }
}
