//! The models, associations and enums that depend on a table or a column.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{Dependent, Impact};
use super::target::Target;
use crate::document::{
    Association, AssociationRole, AssociationUse, Certainty, Document, ModelId, ModelRole, ModelUse, TableId, Uses,
    rails,
};
use crate::text::mentions;

pub(super) fn on_view(document: &Document, database: &str, view: &str) -> Vec<Dependent> {
    let models = document.models.iter().filter(|model| model.is_on_view(database, view));
    models.map(|model| Dependent::new(&model.class_name, "", model.source.clone())).collect()
}

pub(super) fn add(document: &Document, target: &Target, impact: &mut Impact) {
    let uses = Uses::of_one_table(document, &target.table.id);
    for model_use in uses.by_models.iter().filter(|found| found.column.is_none_or(|column| target.includes(column))) {
        let ModelUse { model, role, source, .. } = *model_use;
        if let ModelRole::Enum(declared) = role {
            let labels = rails::by_value(&declared.labels).into_iter().map(|(label, _)| label).join(", ");
            let name = format!("{}.{}", model.class_name, declared.column);
            impact.enums.push(Dependent::new(name, labels, source.cloned()));
        } else if let Some(how) = describe_role(role, target) {
            impact.models.push(Dependent::new(&model.class_name, how, source.cloned()));
        }
    }
    let touching = uses.by_associations.iter().filter(|found| found.role == AssociationRole::Table);
    let touching = touching.map(|found| found.association);
    impact.associations = match target.column {
        None => touching.map(|association| dependent(association, None)).collect(),
        Some(column) => {
            let users = ColumnUsers::among(&uses.by_associations, &target.table.id, &column.name);
            touching.filter_map(|association| users.dependent(association)).collect()
        }
    };
}

/// For a whole table, a model is listed once, and not for each column that it uses.
fn describe_role(role: ModelRole, target: &Target) -> Option<String> {
    let Some(column) = target.column else { return (role == ModelRole::Table).then(String::new) };
    Some(match role {
        ModelRole::PrimaryKey => "its primary key".into(),
        ModelRole::DefaultScope(Some(body)) if mentions(body, &column.name) => "its default_scope names it".into(),
        ModelRole::DefaultScope(None) => "has a default_scope, which may use it".into(),
        ModelRole::InheritanceColumn => "its inheritance column".into(),
        ModelRole::Uniqueness => "validates its uniqueness".into(),
        ModelRole::IgnoredColumn => "already ignores it".into(),
        ModelRole::NeededBy(name) => format!("{name} needs it"),
        ModelRole::Table | ModelRole::Enum(_) | ModelRole::DefaultScope(Some(_)) => return None,
    })
}

/// `writes_by` is the option by which it writes the column.
fn dependent(association: Association, writes_by: Option<&str>) -> Dependent {
    let mut how = vec![association.r#type.to_owned()];
    how.extend(writes_by.map(Into::into));
    how.extend(association.details.through.iter().map(|name| format!("through: :{name}")));
    how.extend(association.details.dependent.iter().map(|action| format!("dependent: :{action}")));
    Dependent::new(association.id(), how.join(", "), association.source.cloned())
}

/// The associations that join on one column, or write it.
struct ColumnUsers<'a> {
    table: &'a TableId,
    column: &'a str,
    /// Each one's model and name, with the option by which it writes the column, if it does.
    writes_by: FxHashMap<(&'a ModelId, &'a str), Option<&'static str>>,
    /// Each one's table and name, which is how a `through` finds it.
    on_tables: FxHashSet<(&'a TableId, &'a str)>,
}

impl<'a> ColumnUsers<'a> {
    fn among(uses: &[AssociationUse<'a>], table: &'a TableId, column: &'a str) -> Self {
        let mut users = Self { table, column, writes_by: FxHashMap::default(), on_tables: FxHashSet::default() };
        for AssociationUse { association, role, .. } in uses.iter().filter(|found| found.column == Some(column)) {
            let writes_by = users.writes_by.entry((association.model, association.name)).or_default();
            if let AssociationRole::Writes(option) = role {
                writes_by.get_or_insert(option);
            }
            users.on_tables.extend(association.table().map(|table| (table, association.name)));
        }
        users
    }

    fn dependent(&self, association: Association<'a>) -> Option<Dependent> {
        if let Some(writes_by) = self.writes_by.get(&(association.model, association.name)) {
            Some(dependent(association, *writes_by))
        } else if self.is_gone_through_by(association) {
            Some(dependent(association, None))
        } else {
            let is_in_scope = association.related_table == Some(self.table)
                && association.scopes().iter().any(|scope| mentions(scope, self.column));
            is_in_scope.then(|| dependent(association, None).with_certainty(Certainty::Likely))
        }
    }

    /// Whether one of them is what a `through` goes through, or its source.
    fn is_gone_through_by(&self, association: Association<'a>) -> bool {
        let last_table_passed = association.relationship.and_then(|relationship| relationship.through.as_ref()?.last());
        let through = association.table().zip(association.details.through.as_deref());
        let source = last_table_passed.zip(association.details.source.as_deref());
        through.into_iter().chain(source).any(|half| self.on_tables.contains(&half))
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, impact};

    fn app() -> App {
        App::sql(
            "CREATE TABLE users (id int PRIMARY KEY, posts_count int, state int);
             CREATE TABLE posts (id int PRIMARY KEY, user_id int);
             CREATE VIEW totals AS SELECT 1 AS user_id;",
        )
        .model("User", "enum :state, %i[on off]\nvalidates :state, uniqueness: true")
        .model("Post", "belongs_to :user, -> { where(state: 0) }, counter_cache: true")
        .model("Total", "belongs_to :user")
    }

    #[test]
    fn a_key_is_used_by_the_associations_of_tables_and_of_views() {
        assert_snapshot!(impact(&app(), "users.id"), @"
        users.id, db/structure.sql:1

        Associations
          Post#user   belongs_to  app/models/post.rb:2
          Total#user  belongs_to  app/models/total.rb:2

        Models
          User  its primary key  app/models/user.rb:1

        Constraints
          primary key  (id)  db/structure.sql:1
        ");
    }

    #[test]
    fn a_counter_is_used_by_the_association_that_writes_it() {
        assert_snapshot!(impact(&app(), "users.posts_count"), @"
        users.posts_count, db/structure.sql:1

        Associations
          Post#user  belongs_to, counter_cache  app/models/post.rb:2
        ");
    }

    #[test]
    fn a_column_that_a_gem_needs_unless_a_method_stands_in() {
        let app = App::table("t.integer :sign_in_count; t.string :last_sign_in_ip")
            .model("Thing", "devise :trackable\ndef last_sign_in_ip; end");
        assert!(impact(&app, "things.sign_in_count").contains("Thing  devise needs it  app/models/thing.rb:2"));
        assert!(impact(&app, "things.last_sign_in_ip").contains("Nothing in the schema"));
    }

    #[test]
    fn a_name_in_a_scope_is_only_likely() {
        assert_snapshot!(impact(&app(), "users.state"), @"
        users.state, db/structure.sql:1

        Associations
          Post#user  likely, belongs_to  app/models/post.rb:2

        Models
          User  validates its uniqueness  app/models/user.rb:3

        Enums
          User.state  on, off  app/models/user.rb:2
        ");
    }

    #[test]
    fn an_association_of_the_same_name_on_another_key_is_not_listed() {
        let app = App::ruby("create_table :users\ncreate_table(:posts) { |t| t.bigint :user_id, :editor_id }")
            .model("User", "")
            .model("Post", "belongs_to :user")
            .model("Draft", "self.table_name = 'posts'\nbelongs_to :user, foreign_key: :editor_id");
        assert_snapshot!(impact(&app, "posts.user_id"), @"
        posts.user_id, db/schema.rb:3

        Associations
          Post#user  belongs_to  app/models/post.rb:2
        ");
    }
}
