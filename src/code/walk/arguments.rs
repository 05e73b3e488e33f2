//! Whose names a call's arguments are.

use super::state::Walk;
use super::strings::is_concatenation;
use crate::code::derived;
use crate::code::mention::{Claim, Interest, Owner, Role};
use crate::code::methods::{Method, Takes};
use crate::code::types::{Owners, Shape, Type};
use crate::ruby::tree::{Call, Expr, Node, Pair};

/// A connection's methods that take SQL.
const RUNNING_SQL: [&str; 8] = [
    "execute",
    "exec_query",
    "exec_update",
    "select_all",
    "select_one",
    "select_rows",
    "select_value",
    "select_values",
];
/// These take `unique_by:`.
const INSERTING: [&str; 4] = ["insert", "insert_all", "upsert", "upsert_all"];

fn key_of(pair: &Pair) -> Option<&str> {
    pair.key.as_ref()?.expr.text()
}

fn is_arel_table(expr: &Expr) -> bool {
    match expr {
        Expr::Name(method) => &**method == "arel_table",
        other => other.call().is_some_and(|call| &*call.method == "arel_table"),
    }
}

impl Method {
    fn claiming(self, claim: Claim) -> Role {
        Role::Claims { claim, by: self.name }
    }
}

impl<'a> Walk<'a> {
    /// Gives the type of the first, or of `model:`, which is what a form is for.
    pub(super) fn arguments(&mut self, call: &'a Call, receiver: &Type, result: &Type) -> Type {
        let method = &*call.method;
        if matches!(self.interest, Interest::UniqueKeys) && INSERTING.contains(&method) {
            self.unique_by(call, receiver);
        }
        match receiver {
            Type::Of(Shape::Fields, owners) => self.arguments_of_fields(call, owners),
            Type::Of(shape, owners) => match (Method::of(*shape, method), result) {
                (Some(method), _) => self.arguments_of_rails(call, owners, method),
                (None, Type::Of(Shape::Record, built))
                    if *shape == Shape::Record && derived::built_by(method).is_some() =>
                {
                    let as_new = Method::of(Shape::Class, "new").expect("the grammar has it");
                    self.arguments_of_rails(call, built, as_new);
                }
                (None, _) => return self.other_arguments(call, &Owner::Models(owners.guessed())),
            },
            _ => return self.other_arguments(call, &Owner::Unknown),
        }
        Type::Unknown
    }

    fn unique_by(&mut self, call: &Call, receiver: &Type) -> Option<()> {
        let Expr::Hash(options) = &call.arguments.last()?.expr else { return None };
        let value = &options.iter().find(|option| key_of(option) == Some("unique_by"))?.value;
        let written = if let Expr::Array(names) = &value.expr { &names[..] } else { std::slice::from_ref(value) };
        let names: Vec<&str> = written.iter().map(|name| name.expr.text()).collect::<Option<_>>()?;
        self.mention(&names.join(" "), value.span, Role::UniqueKey, &Owner::of(receiver));
        Some(())
    }

    /// A form's field, an error and an Arel table take a name first. Parameters take several, and a button none.
    fn arguments_of_fields(&mut self, call: &'a Call, owners: &Owners) {
        let takes_several = matches!(&*call.method, "permit" | "slice" | "except" | "merge" | "values_at");
        let is_button = matches!(&*call.method, "button" | "submit");
        for (position, argument) in call.arguments.iter().enumerate() {
            if call.receiver.as_ref().is_some_and(|table| is_arel_table(&table.expr)) && &*call.method == "[]" {
                self.names_in(argument, &Owner::Models(owners.clone()), Role::ArelColumn);
            } else if is_button {
                self.names_in(argument, &Owner::Other, Role::Word);
            } else if position == 0 || takes_several {
                self.fields(argument, owners);
            } else {
                self.expression(argument);
            }
        }
    }

    /// Of a method that is not Active Record's, or whose receiver is not known. `owner` may have the names.
    fn other_arguments(&mut self, call: &'a Call, owner: &Owner) -> Type {
        let method = &*call.method;
        let takes = Method::of(Shape::Relation, method).map(|method| method.takes);
        let mut subject = Type::Unknown;
        for (position, argument) in call.arguments.iter().enumerate() {
            match (&argument.expr, takes) {
                (Expr::Hash(pairs), Some(Takes::Conditions)) => self.conditions_of_unknown(pairs),
                (_, Some(Takes::Conditions | Takes::Ordering | Takes::Selection)) if position == 0 => {
                    self.names_in(argument, owner, Role::Sql);
                }
                _ if position == 0 && RUNNING_SQL.contains(&method) => {
                    self.names_in(argument, &Owner::Unknown, Role::Sql);
                }
                (Expr::Hash(pairs), _) if method == "expect" => self.expected_parameters(pairs),
                (Expr::Str(_) | Expr::Symbol(_), _) if matches!(method, "t" | "translate") => {
                    self.names_in(argument, &Owner::Other, Role::Prose);
                }
                // `json.extract! order, :total`.
                (Expr::Symbol(_), _) if subject.owners().is_some() => {
                    let is_json = matches!(method, "extract!" | "call" | "array!");
                    let record = if is_json { subject.clone() } else { subject.guessed() };
                    self.names_in(argument, &Owner::of(&record), Role::Word);
                }
                _ if position == 0 => subject = self.subject(argument, owner),
                _ => self.names_in(argument, owner, Role::Word),
            }
        }
        subject
    }

    /// `order`, `[:admin, order]` or `model: order`.
    fn subject(&mut self, argument: &'a Node, owner: &Owner) -> Type {
        match &argument.expr {
            Expr::Array(items) => items.iter().fold(Type::Unknown, |_, item| self.subject(item, owner)),
            Expr::Hash(pairs) => {
                let mut model = Type::Unknown;
                for pair in pairs {
                    if key_of(pair) == Some("model") {
                        model = self.subject(&pair.value, &Owner::Unknown);
                    } else {
                        self.pair(pair, owner, Role::Word);
                    }
                }
                model
            }
            Expr::Symbol(_) | Expr::Str(_) => {
                self.names_in(argument, owner, Role::Word);
                Type::Plain
            }
            _ => self.expression(argument),
        }
    }

    fn arguments_of_rails(&mut self, call: &'a Call, owners: &Owners, method: Method) {
        let owner = Owner::Models(owners.clone());
        for (position, argument) in call.arguments.iter().enumerate() {
            match (method.takes, &argument.expr) {
                (Takes::Conditions, _) if position == 0 => self.conditions(argument, owners, method),
                (Takes::Conditions, Expr::Hash(_)) => self.names_in(argument, &Owner::Other, Role::Word),
                (Takes::Row, _) if position == 0 => self.row(argument, &owner, method),
                // `Order.update(id, total: 1)`.
                (Takes::Attributes, _) if position == 0 || method.name.starts_with("update") => {
                    self.attributes(argument, owners, method.claiming(Claim::Assignment));
                }
                (Takes::Attribute, Expr::Symbol(_)) if position == 0 || method.name == "touch" => {
                    self.names_in(argument, &owner, method.claiming(Claim::Assignment));
                }
                (Takes::Selection, Expr::Symbol(_)) if owners.is_plain_query => {
                    self.names_in(argument, &owner, method.claiming(Claim::Selection));
                }
                (Takes::Ordering, Expr::Symbol(_) | Expr::Hash(_)) if owners.is_plain_query => {
                    self.names_in(argument, &owner, method.claiming(Claim::Ordering));
                }
                (Takes::Selection | Takes::Ordering | Takes::Columns | Takes::Row, _) => {
                    self.names_in(argument, &owner, Role::Sql);
                }
                (Takes::Attribute, _) if position == 0 => self.names_in(argument, &owner, Role::Word),
                (Takes::Associations, _) => self.joins(argument, owners, method),
                _ => _ = self.expression(argument),
            }
        }
    }

    fn conditions(&mut self, argument: &'a Node, owners: &Owners, method: Method) {
        let owner = Owner::Models(owners.clone());
        match &argument.expr {
            Expr::Hash(pairs) => {
                for pair in pairs {
                    self.condition(pair, owners, method);
                }
            }
            Expr::Array(items) => self.sql_with_values(items, &owner),
            _ => self.names_in(argument, &owner, Role::Sql),
        }
    }

    /// `["total > :least", { least: 1 }]`.
    fn sql_with_values(&mut self, items: &'a [Node], owner: &Owner) {
        let Some((sql, values)) = items.split_first() else { return };
        self.names_in(sql, owner, Role::Sql);
        for value in values {
            self.names_in(value, &Owner::Other, Role::Word);
        }
    }

    fn condition(&mut self, pair: &'a Pair, owners: &Owners, method: Method) {
        let owner = Owner::Models(owners.clone());
        let (Some(key), Some(name), Expr::Hash(inner)) = (&pair.key, key_of(pair), &pair.value.expr) else {
            return self.pair(pair, &owner, method.claiming(Claim::Condition));
        };
        self.mention(name, key.span, Role::Word, &owner);
        match self.models.through(owners, name) {
            // A name that is both an association's and another table's may mean either.
            Some(Type::Of(_, related)) if self.is_only_table_of(name, &related) => {
                for pair in inner {
                    self.condition(pair, &related, method);
                }
            }
            _ => self.conditions_on_table(key, name, inner),
        }
    }

    fn is_only_table_of(&self, name: &str, related: &Owners) -> bool {
        !self.models.is_table(name)
            || related.models.iter().all(|model| self.models.on_table_named(name).contains(model))
    }

    /// `where(orders: { state: … })`.
    fn conditions_on_table(&mut self, key: &Node, name: &str, pairs: &'a [Pair]) {
        let owner =
            if self.is_table(name) { Owner::Tables(vec![name.into()]) } else { Owner::of(&self.words.guess(name)) };
        self.mention(name, key.span, Role::Sql, &owner);
        for pair in pairs {
            self.pair(pair, &owner, Role::Word);
        }
    }

    fn conditions_of_unknown(&mut self, pairs: &'a [Pair]) {
        for pair in pairs {
            match (&pair.key, key_of(pair), &pair.value.expr) {
                (Some(key), Some(table), Expr::Hash(inner)) => self.conditions_on_table(key, table, inner),
                _ => self.pair(pair, &Owner::Unknown, Role::Word),
            }
        }
    }

    /// What goes into the table as it is: a hash, several, or SQL.
    fn row(&mut self, argument: &'a Node, owner: &Owner, method: Method) {
        match &argument.expr {
            Expr::Hash(pairs) => {
                let is_option = |pair: &&Pair| method.name == "update_columns" && key_of(pair) == Some("touch");
                for pair in pairs.iter().filter(|pair| !is_option(pair)) {
                    self.pair(pair, owner, method.claiming(Claim::Condition));
                }
            }
            Expr::Array(items) if method.name == "update_all" => self.sql_with_values(items, owner),
            Expr::Array(rows) => rows.iter().for_each(|row| self.row(row, owner, method)),
            _ => self.names_in(argument, owner, Role::Sql),
        }
    }

    fn attributes(&mut self, argument: &'a Node, owners: &Owners, role: Role) {
        match &argument.expr {
            Expr::Hash(pairs) => pairs.iter().for_each(|pair| self.attribute(pair, owners, role)),
            Expr::Array(rows) => rows.iter().for_each(|row| self.attributes(row, owners, role)),
            // `Order.new(given.merge(total: 1))`.
            Expr::Call(call) if &*call.method == "merge" && call.block.is_none() => {
                call.receiver.iter().chain(&call.arguments).for_each(|part| self.attributes(part, owners, role));
            }
            _ => _ = self.expression(argument),
        }
    }

    /// The value of `items_attributes:` has the names of the items, and so has a list of permitted `items:`.
    fn attribute(&mut self, pair: &'a Pair, owners: &Owners, role: Role) {
        let has_list = role == Role::Word && matches!(pair.value.expr, Expr::Array(_));
        let association = key_of(pair).and_then(|key| key.strip_suffix("_attributes").or(has_list.then_some(key)));
        match association.and_then(|name| self.models.through(owners, name)) {
            Some(Type::Of(_, related)) => {
                pair.key.iter().for_each(|key| self.names_in(key, &Owner::Models(owners.clone()), Role::Word));
                self.fields(&pair.value, &related);
            }
            _ => self.pair(pair, &Owner::Models(owners.clone()), role),
        }
    }

    fn fields(&mut self, argument: &'a Node, owners: &Owners) {
        match &argument.expr {
            Expr::Hash(pairs) => pairs.iter().for_each(|pair| self.attribute(pair, owners, Role::Word)),
            Expr::Array(items) => items.iter().for_each(|item| self.fields(item, owners)),
            _ => self.names_in(argument, &Owner::Models(owners.clone()), Role::Word),
        }
    }

    /// `params.expect(order: [:total])`.
    fn expected_parameters(&mut self, pairs: &'a [Pair]) {
        for pair in pairs {
            match key_of(pair).and_then(|key| self.parameters(key)) {
                Some(Type::Of(_, owners)) => self.fields(&pair.value, &owners),
                _ => self.pair(pair, &Owner::Unknown, Role::Word),
            }
        }
    }

    fn joins(&mut self, argument: &'a Node, owners: &Owners, method: Method) {
        let owner = Owner::Models(owners.clone());
        match &argument.expr {
            Expr::Symbol(_) => self.names_in(argument, &owner, method.claiming(Claim::Association)),
            Expr::Array(items) => items.iter().for_each(|item| self.joins(item, owners, method)),
            Expr::Hash(pairs) => {
                for pair in pairs {
                    pair.key.iter().for_each(|key| self.joins(key, owners, method));
                    match key_of(pair).and_then(|name| self.models.through(owners, name)) {
                        Some(Type::Of(_, related)) => self.joins(&pair.value, &related, method),
                        _ => _ = self.expression(&pair.value),
                    }
                }
            }
            _ => self.names_in(argument, &owner, Role::Sql),
        }
    }

    pub(super) fn pair(&mut self, Pair { key, value }: &'a Pair, owner: &Owner, role: Role) {
        if let Some(key) = key {
            self.names_in(key, owner, role);
            if matches!(self.interest, Interest::Names { enum_column: Some(column), .. } if key.expr.text() == Some(column))
            {
                self.labels_in(value, owner);
            }
        }
        self.expression(value);
    }

    fn labels_in(&mut self, value: &Node, owner: &Owner) {
        match &value.expr {
            Expr::Symbol(label) | Expr::Str(label) => self.mention(label, value.span, Role::Label, owner),
            Expr::Array(items) => items.iter().for_each(|item| self.labels_in(item, owner)),
            _ => {}
        }
    }

    /// Takes the symbols, keys and strings of a literal for names of `owner`'s.
    pub(super) fn names_in(&mut self, node: &'a Node, owner: &Owner, role: Role) {
        match &node.expr {
            Expr::Symbol(text) | Expr::Str(text) => self.text(text, node, owner, role),
            Expr::Interpolated { .. } => self.pieced(node, owner, role),
            Expr::Call(_) if is_concatenation(node) => self.pieced(node, owner, role),
            Expr::Array(items) => items.iter().for_each(|item| self.names_in(item, owner, role)),
            Expr::Hash(pairs) => pairs.iter().for_each(|pair| self.pair(pair, owner, role)),
            // `Arel.sql("…")` and `<<~SQL.squish`.
            Expr::Call(call) if role == Role::Sql && matches!(&*call.method, "sql" | "squish" | "strip" | "freeze") => {
                call.receiver.iter().chain(&call.arguments).for_each(|inner| self.names_in(inner, owner, role));
            }
            _ => _ = self.expression(node),
        }
    }
}
