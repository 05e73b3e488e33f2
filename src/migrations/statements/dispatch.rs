//! Which statements there are, on which databases, and with how many arguments.

use super::call::{Call, Made, Unmade};
use super::table_methods::{NO_TABLE_METHOD, mistake_in_table_method};
use crate::app::Version;
use crate::catalog::{Catalog, Change, Mistake, Reason};
use crate::dump::statements::{self, Context, Statement};
use crate::migrations::command::Command;
use crate::ruby::Value;
use crate::sql::Dialect;

/// What a statement needs to be given, and where it can be made.
struct Signature {
    /// Beside the options.
    least_arguments: usize,
    takes: &'static str,
    only_on: Option<Dialect>,
}

fn signature(method: &str) -> Option<Signature> {
    let (least_arguments, takes) = match method {
        "create_table"
        | "drop_table"
        | "add_timestamps"
        | "remove_timestamps"
        | "remove_index"
        | "remove_foreign_key"
        | "remove_check_constraint"
        | "add_unique_constraint"
        | "remove_unique_constraint"
        | "add_unique_key"
        | "remove_unique_key"
        | "remove_exclusion_constraint"
        | "validate_foreign_key"
        | "validate_check_constraint"
        | "change_table_comment" => (1, "a table"),
        "create_join_table" | "drop_join_table" | "add_foreign_key" => (2, "two tables"),
        "rename_table" => (2, "a table and its new name"),
        "remove_column"
        | "remove_columns"
        | "add_columns"
        | "add_index"
        | "change_column_default"
        | "change_column_comment" => (2, "a table and a column"),
        "add_reference"
        | "add_belongs_to"
        | "remove_reference"
        | "remove_belongs_to"
        | "validate_constraint"
        | "remove_constraint"
        | "enable_index"
        | "disable_index" => (2, "a table and a name"),
        "add_check_constraint" | "add_exclusion_constraint" => (2, "a table and an expression"),
        "add_column" | "change_column" => (3, "a table, a column and a type"),
        "change_column_null" => (3, "a table, a column and `true` or `false`"),
        "rename_column" | "rename_index" => (3, "a table, the old name and the new one"),
        "enable_extension" | "disable_extension" | "create_schema" | "drop_schema" | "drop_enum" | "rename_enum"
        | "rename_enum_value" | "drop_virtual_table" => (1, "a name"),
        "create_enum" | "add_enum_value" => (2, "a name and what the enum is to hold"),
        "rename_schema" => (2, "the old name and the new one"),
        "create_virtual_table" => (3, "a name, a module and its arguments"),
        _ => return None,
    };
    let is_about = |words: &[&str]| words.iter().any(|word| method.contains(word));
    let only_on = if is_about(&["schema", "validate_", "unique_", "exclusion_"]) {
        Some(Dialect::Postgres)
    } else {
        matches!(method, "enable_index" | "disable_index").then_some(Dialect::MySql)
    };
    Some(Signature { least_arguments, takes, only_on })
}

pub(in crate::migrations) fn is_statement(method: &str) -> bool {
    signature(method).is_some()
}

/// The catalog is the database just before the command.
pub(in crate::migrations) fn statement<'a>(
    context: &'a Context,
    catalog: &Catalog,
    command: &Command,
) -> Result<Statement<'a>, Unmade> {
    let call = Call { context, catalog, command };
    call.check_signature()?;
    let actions = match &*command.method {
        "drop_table" => call.drop_tables(),
        "drop_join_table" => call.drop_join_table(),
        "rename_table" => call.rename_table(),
        "change_table_comment" => call.change_table_comment(),
        "add_columns" => call.add_columns(),
        "remove_column" => call.remove_column(),
        "remove_columns" => call.remove_columns(&call.arguments()?.names()?[1..]),
        "remove_timestamps" => call.remove_columns(&["updated_at", "created_at"]),
        "remove_reference" | "remove_belongs_to" => call.remove_reference(),
        "rename_column" => call.rename_column(),
        "change_column" => call.change_column(),
        "change_column_default" => call.change_column_default(),
        "change_column_null" => call.change_column_null(),
        "change_column_comment" => call.change_column_comment(),
        "remove_index" => call.remove_index(),
        "rename_index" => call.rename_index(),
        method @ ("enable_index" | "disable_index") => {
            call.alter([Change::SetIndexVisible { index: call.name(1)?.into(), visible: method == "enable_index" }])
        }
        "remove_foreign_key" => call.remove_foreign_key(),
        "remove_check_constraint" => call.remove_check_constraint(),
        "remove_unique_constraint" | "remove_unique_key" => call.remove_unique_constraint(),
        "remove_exclusion_constraint" => call.remove_exclusion_constraint(),
        "remove_constraint" => call.alter([Change::DropConstraint { name: call.name(1)?.into(), cascade: false }]),
        "validate_constraint" => call.alter([Change::ValidateConstraint(call.name(1)?.into())]),
        "validate_foreign_key" => call.validate_foreign_key(),
        "validate_check_constraint" => call.validate_check_constraint(),
        // The other adapters do nothing.
        method if method.contains("enum") && matches!(call.dialect(), Dialect::MySql | Dialect::Sqlite) => {
            Ok(Vec::new())
        }
        "create_enum" => call.create_enum(),
        "drop_enum" => call.drop_enum(),
        "rename_enum" => call.rename_enum(),
        "add_enum_value" => call.add_enum_value(),
        "rename_enum_value" => call.rename_enum_value(),
        "create_schema" => call.create_schema(),
        "drop_schema" => call.drop_schema(),
        "rename_schema" => call.rename_schema(),
        "enable_extension" => call.enable_extension(),
        "disable_extension" => call.disable_extension(),
        "create_virtual_table" => call.create_virtual_table(),
        "drop_virtual_table" => call.drop_virtual_table(),
        method if method.starts_with("add_") => call.add(),
        method => return Ok(statements::statement(context, method, call.arguments()?, command.at.line)?),
    };
    actions.map(Statement::Actions)
}

impl Call<'_> {
    fn check_signature(&self) -> Made<()> {
        let Command { method, arguments, .. } = self.command;
        let Some(Signature { least_arguments, takes, only_on }) = signature(method) else {
            let mistake =
                method.strip_prefix(NO_TABLE_METHOD).and_then(|method| mistake_in_table_method(self.context, method));
            return Err(mistake.map_or_else(|| Reason::unknown_method(method).into(), |mistake| self.refuses(mistake)));
        };
        if self.context.is_strict() && only_on.is_some_and(|dialect| dialect != self.dialect()) {
            return Err(self.refuses(Mistake::Unsupported(method.clone())));
        }
        // Something unknown may be a splat.
        let is_options = |argument: &&Value| matches!(argument, Value::Hash(_)) && method != "change_column_null";
        let given = arguments.iter().filter(|argument| !is_options(argument)).count();
        if given < least_arguments && arguments.iter().all(Value::is_known) && self.context.running >= Version(4, 0) {
            return Err(self.refuses(Mistake::Arguments { takes }));
        }
        Ok(())
    }
}
