//! `rails_join_path`: the best ways to join two tables.
//!
//! The tables and their `edges` make a `graph`. The `search` ranks the paths that the app has `declared` with those
//! that it finds, and each is written as `sql` and as `active_record`.

mod active_record;
mod answer;
mod associations;
mod declared;
mod edges;
mod graph;
mod polymorphic;
mod restrictions;
mod scopes;
mod search;
mod simple_scope;
mod sql;
mod step;
mod warnings;

use itertools::Itertools;

pub(crate) use answer::{Hop, JoinPath, Paths};

use super::bounds::{Omitted, bounded};
use super::dump_warning::dump_warning;
use super::lookup::{Lookup, NamedTable};
use super::{Answer, Failure};
use crate::document::{Connection, Document, Tables};
use active_record::Joins;
use answer::Sql;
use associations::Associations;
use declared::Declared;
use graph::Graph;
use restrictions::Restrictor;
use scopes::LiteralScopes;
use sql::Statement;
use step::{Ends, MOST_HOPS, Step};

const ADAPTER_IS_UNKNOWN: &str =
    "The database's adapter is not known, so names are quoted as in standard SQL. MySQL needs backticks instead.";

pub(crate) fn paths(document: &Document, from: &str, to: &str) -> Result<Paths, Failure> {
    let ends = find_ends(document, from, to)?;
    let connection = ends.from.connection;
    let best = best_paths(document, ends);
    let message = best.is_empty().then(|| {
        format!(
            "No path of up to {MOST_HOPS} hops was found. A polymorphic key that only a scope types is not followed."
        )
    });
    let quoting_warning = (connection.driver.is_none() && !best.is_empty()).then_some(ADAPTER_IS_UNKNOWN);
    Ok(Paths {
        from: connection.name_of(ends.from.table).into(),
        to: connection.name_of(ends.to.table).into(),
        routes: best,
        message,
        warning: dump_warning(document, connection).or(quoting_warning),
        omitted: Omitted::default(),
    })
}

pub(crate) fn answer(paths: Paths) -> Answer {
    bounded(paths, |paths, budget| paths.omitted.cut("routes", &mut paths.routes, budget))
}

/// A name that several databases have means the one beside the other table.
fn find_ends<'a>(document: &'a Document, from: &str, to: &str) -> Result<Ends<NamedTable<'a>>, Failure> {
    let everywhere = Lookup::new(document, None)?;
    let ends = Ends { from: everywhere.table(from)?, to: everywhere.table(to)? };
    if ends.from.connection.id == ends.to.connection.id {
        return Ok(ends);
    }
    let (one, other) = (&ends.from.connection.name, &ends.to.connection.name);
    if let Ok(to) = Lookup::new(document, Some(one))?.table(to) {
        Ok(Ends { to, ..ends })
    } else if let Ok(from) = Lookup::new(document, Some(other))?.table(from) {
        Ok(Ends { from, ..ends })
    } else {
        Err(format!("{from} is in the database {one} and {to} in {other}, and SQL cannot join across databases").into())
    }
}

fn best_paths(document: &Document, ends: Ends<NamedTable>) -> Vec<JoinPath> {
    let connection = ends.from.connection;
    let (tables, associations) = (Tables::of(document), Associations::of(document));
    let of_macros = scopes::of_macros(document, &tables, &associations);
    let scopes = LiteralScopes::among(&of_macros);
    let polymorphic_links = polymorphic::links(document, &associations);
    let graph = Graph::new(document, connection, &tables, &scopes, &polymorphic_links);
    let nodes = Ends { from: graph.node(ends.from.table), to: graph.node(ends.to.table) };
    let named = Ends { from: ends.from.model, to: ends.to.model };
    let declared = declared::paths(document, &associations, &graph, nodes, named);
    let writer = Writer { document, connection, joins: Joins { graph: &graph, associations: &associations, named } };
    search::best_paths(&graph, nodes, &declared).iter().map(|steps| writer.path(steps, &declared)).collect()
}

struct Writer<'a> {
    document: &'a Document,
    connection: &'a Connection,
    joins: Joins<'a>,
}

impl Writer<'_> {
    fn path(&self, steps: &[Step], declared: &[Declared]) -> JoinPath {
        let Joins { graph, associations, named } = self.joins;
        let statement = Statement::new(graph, self.connection, steps);
        let declarations: Vec<&Declared> = declared.iter().filter(|path| path.steps == steps).collect();
        let is_enforced = steps.iter().all(|step| graph.edge(*step).link.foreign_key.is_some());
        let restrictor = Restrictor { document: self.document, associations, named, is_enforced };
        let restrictions = restrictor.of(&statement.tables(), &declarations);
        let mut exact = declarations.iter().copied().filter(|path| path.is_exact).chain(restrictions.of_association);
        let by_one_association = exact.find_map(|path| self.joins.by_one_association(path));
        let warnings = [
            warnings::of_meeting(graph, steps),
            warnings::of_default_scopes(&restrictions.left_out),
            warnings::of_scope(&self.joins, steps, &declarations).filter(|_| restrictions.of_association.is_none()),
        ];
        let step_by_step = || self.joins.step_by_step(steps).filter(|_| restrictions.of_association.is_none());
        JoinPath {
            hops: statement.hops(),
            sql: Sql { clauses: statement.clauses(&restrictions.by_table) },
            active_record: by_one_association.or_else(step_by_step),
            default_scopes: restrictions.default_scopes.iter().unique().map(ToString::to_string).collect(),
            warning: Some(warnings.into_iter().flatten().join(" ")).filter(|text| !text.is_empty()),
        }
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::document::Document;
    use crate::testing::{App, path};

    /// Pets and their files, with each association as a macro would have declared it.
    fn declared_by_macro(associations: &str) -> Document {
        let mut document = App::ruby(
        "create_table :pets
             create_table(:blobs) { |t| t.string :kind }
             create_table(:files) { |t| t.references :record, polymorphic: true; t.bigint :blob_id; t.string :name, :role }",
    )
    .model("Pet", associations)
    .model("Upload", "self.table_name = 'files'\nbelongs_to :blob\nenum :role, { main: 'm' }")
    .model("Blob", "")
    .document();
        for relationship in &mut document.relationships {
            relationship.extensions.rails.r#macro = Some("has_file".into());
        }
        document
    }

    fn file(name: &str, scope: &str) -> String {
        format!(
            "has_one :{name}_file, -> {{ {scope} }}, class_name: 'Upload', as: :record
             has_one :{name}_blob, through: :{name}_file, source: :blob\n"
        )
    }

    fn photo_and_xray() -> Document {
        declared_by_macro(&(file("photo", "where(name: 'photo')") + &file("xray", "where(name: 'xray')")))
    }

    #[test]
    fn each_literal_scope_of_a_macro_is_a_route_of_its_own() {
        assert_snapshot!(path(&photo_and_xray(), "Pet", "Blob"), @r#"
        1. pets → files → blobs
          files.record_id = pets.id AND files.record_type = 'Pet' AND files.name = 'photo'  multiplies rows, no foreign key
          files.blob_id = blobs.id                                          no foreign key
          Pet.joins(:photo_blob)
          FROM "pets"
          JOIN "files" ON "files"."record_id" = "pets"."id" AND "files"."record_type" = 'Pet' AND "files"."name" = 'photo'
          JOIN "blobs" ON "files"."blob_id" = "blobs"."id"

        2. pets → files → blobs
          files.record_id = pets.id AND files.record_type = 'Pet' AND files.name = 'xray'  multiplies rows, no foreign key
          files.blob_id = blobs.id                                          no foreign key
          Pet.joins(:xray_blob)
          FROM "pets"
          JOIN "files" ON "files"."record_id" = "pets"."id" AND "files"."record_type" = 'Pet' AND "files"."name" = 'xray'
          JOIN "blobs" ON "files"."blob_id" = "blobs"."id"
        "#);
    }

    #[test]
    fn a_literal_scope_stays_on_its_table_in_a_route_that_leads_back() {
        let paths = super::paths(&photo_and_xray(), "files", "pets").unwrap().routes;
        assert_eq!(paths.len(), 2);
        assert_eq!(
            paths[0].hops[0].on,
            "files.record_id = pets.id AND files.record_type = 'Pet' AND files.name = 'photo'"
        );
        assert_eq!(paths[0].active_record, None);
    }

    #[test]
    fn the_literal_scope_of_a_through_is_on_its_last_table() {
        let document = declared_by_macro(
            "has_many :uploads, as: :record
             has_many :blobs, -> { where(kind: \"it's\") }, through: :uploads",
        );
        let best = &super::paths(&document, "Pet", "Blob").unwrap().routes[0];
        let last = best.sql.clauses.last().unwrap();
        assert!(last.ends_with(r#""files"."blob_id" = "blobs"."id" AND "blobs"."kind" = 'it''s'"#), "{last}");
        assert_eq!(best.active_record.as_deref(), Some("Pet.joins(:blobs)"));
    }

    #[test]
    fn a_label_of_an_enum_is_not_taken_for_the_stored_value() {
        assert_snapshot!(path(&declared_by_macro(&file("photo", "where(role: 'main')")), "pets", "files"), @r#"
        1. pets → files
          files.record_id = pets.id AND files.record_type = 'Pet' AND files.role = 'm'  multiplies rows, no foreign key
          Pet.joins(:photo_file)
          FROM "pets"
          JOIN "files" ON "files"."record_id" = "pets"."id" AND "files"."record_type" = 'Pet' AND "files"."role" = 'm'
        "#);
    }

    #[test]
    fn a_scope_that_is_not_simple_is_left_out_with_a_warning() {
        let app = App::ruby("create_table :users\ncreate_table(:posts) { |t| t.references :user; t.string :state }")
            .model("User", "has_many :posts, -> { where(state: current_state) }")
            .model("Post", "");
        assert_snapshot!(path(&app.document(), "User", "Post"), @r#"
        1. users → posts
          posts.user_id = users.id  multiplies rows, no foreign key
          The SQL leaves out the scope of User#posts: -> { where(state: current_state) }
          FROM "users"
          JOIN "posts" ON "posts"."user_id" = "users"."id"
        "#);
    }

    #[test]
    fn a_default_scope_that_sql_cannot_say_for_sure_is_left_out_with_a_warning() {
        for (default_scope, scope) in [
            ("where(state: Current.state)", "all"),
            ("where(state: [nil, 'open'])", "all"),
            ("where.not(state: 'open', id: 1)", "all"),
            ("where(state: 1)", "all"),
            ("where(state: 'open')", "where(state: 'closed')"),
        ] {
            let app =
                App::ruby("create_table :users\ncreate_table(:posts) { |t| t.references :user; t.string :state }")
                    .model("User", &format!("has_many :posts, -> {{ {scope} }}"))
                    .model("Post", &format!("default_scope {{ {default_scope} }}"));
            let text = path(&app.document(), "User", "Post");
            assert!(text.contains("leaves out the default_scope of Post") && !text.contains("'open'"), "{text}");
        }
    }

    #[test]
    fn discards_scopes_have_the_models_own_column() {
        let document = App::ruby(
            "create_table(:users) { |t| t.datetime :gone_at }\ncreate_table(:posts) { |t| t.references :user }",
        )
        .model(
            "User",
            "include Discard::Model\nself.discard_column = :gone_at\ndefault_scope -> { kept }\nhas_many :posts",
        )
        .model("Post", "belongs_to :user, -> { with_discarded }")
        .document();
        assert!(path(&document, "User", "Post").contains(r#"WHERE "users"."gone_at" IS NULL"#));
        assert_snapshot!(path(&document, "Post", "User"), @r#"
        1. posts → users
          posts.user_id = users.id  no foreign key
          Post.joins(:user)
          FROM "posts"
          JOIN "users" ON "posts"."user_id" = "users"."id"
        "#);
    }

    #[test]
    fn paranoias_default_scope_has_the_value_that_an_initializer_sets() {
        let sql = |value: &str| {
            let schema =
                "create_table(:users) { |t| t.integer :deleted_at }\ncreate_table(:posts) { |t| t.references :user }";
            let app = App::ruby(schema).model("User", "acts_as_paranoid\nhas_many :posts").model("Post", "");
            let setting = format!("Paranoia.default_sentinel_value = {value}");
            path(&app.with("config/initializers/paranoia.rb", &setting).document(), "User", "Post")
        };
        assert!(sql("0").contains(r#"WHERE "users"."deleted_at" = 0"#));
        assert!(sql("Time.at(0)").contains("leaves out the default_scope of User"));
    }

    #[test]
    fn a_hop_whose_only_association_is_scoped_warns_although_the_way_back_is_plain() {
        let app = App::ruby(
            "create_table :posts\ncreate_table :pools\ncreate_table(:links) { |t| t.bigint :target, :pool_id, :kind }",
        )
        .model("Post", "has_many :links, -> { where(kind: 2) }, foreign_key: :target")
        .model("Link", "belongs_to :post, foreign_key: :target\nbelongs_to :pool")
        .model("Pool", "");
        assert!(path(&app.document(), "Post", "Pool").contains("leaves out the scope of Post#links"));
    }

    #[test]
    fn of_two_ways_the_one_that_associations_go_comes_first() {
        let app = App::ruby(
            "create_table :orders\ncreate_table :products
             %i[bins items].each { |name| create_table(name) { |t| t.references :order, :product, foreign_key: true } }",
        );
        let app = app.model("Order", "has_many :items").model("Item", "belongs_to :product").model("Product", "");
        assert!(path(&app.document(), "Order", "Product").starts_with("1. orders → items → products"));
    }

    #[test]
    fn a_sibling_classs_association_is_not_followed_forwards() {
        let document = App::ruby("create_table(:users) { |t| t.string :type; t.bigint :boss_id }")
            .model("User", "")
            .with("app/models/staff.rb", "class Boss < User; has_many :clerks, foreign_key: :boss_id; end\nclass Clerk < User; belongs_to :boss; end")
            .document();
        let best = &super::paths(&document, "Clerk", "Boss").unwrap().routes[0];
        assert_eq!(
            (&*best.hops[0].on, best.active_record.as_deref()),
            ("users.boss_id = users_2.id", Some("Clerk.joins(:boss)"))
        );
    }

    #[test]
    fn a_join_table_is_two_hops_of_one_association() {
        let app = App::ruby(
            "create_table :users
             create_table(:posts) { |t| t.references :user }
             create_table :tags
             create_table(:posts_tags) { |t| t.references :post, :tag }",
        )
        .model("User", "has_many :posts")
        .model("Post", "has_and_belongs_to_many :tags")
        .model("Tag", "");
        let paths = super::paths(&app.document(), "User", "Tag").unwrap().routes;
        assert_eq!(paths[0].hops.len(), 3);
        assert_eq!(paths[0].active_record.as_deref(), Some("User.joins(posts: :tags)"));
    }

    #[test]
    fn quoting_for_an_unknown_adapter_comes_with_a_warning() {
        let app = App::without_adapter()
            .structure("CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (a_id int REFERENCES a (id));");
        assert_snapshot!(path(&app.document(), "b", "a"), @r#"
        The database's adapter is not known, so names are quoted as in standard SQL. MySQL needs backticks instead.

        1. b → a
          b.a_id = a.id
          FROM "b"
          JOIN "a" ON "b"."a_id" = "a"."id"
        "#);
    }
}
