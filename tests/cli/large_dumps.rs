//! Huge statements, and very many of one thing. The caps on memory and CPU time are far above what is needed, and far
//! below what anything quadratic would take.

use itertools::Itertools;

use crate::app::{App, Run, schema_rb};

const MIB: usize = 1024 * 1024;

fn overview(app: &App) -> Run {
    app.shell("ulimit -v 4000000 2>/dev/null; ulimit -t 120; laranex schema")
}

/// Lines in which `#` is the line's number.
fn numbered(count: usize, line: &str) -> String {
    (0..count).map(|number| line.replace('#', &number.to_string())).join("\n")
}

fn table_of(name: &str, columns: usize) -> String {
    format!("CREATE TABLE {name} ({} last int);\n", numbered(columns - 1, "c# int,"))
}

#[track_caller]
fn is_read(dump: &str) {
    overview(&App::sql(&format!("CREATE TABLE before (id int);\n{dump}\nCREATE TABLE after (id int);")))
        .exits(0)
        .prints(&["before", "after"])
        .never_says(&["not read", "not in the dump"]);
}

#[track_caller]
fn is_refused(dump: &str, limit: &str) {
    overview(&App::sql(dump)).exits(2).notes(&["db/structure.sql is over the limit of", limit]);
}

#[test]
fn a_huge_statement_that_says_nothing_is_passed_over() {
    let values = "(1),".repeat(6 * MIB);
    is_read(&format!("INSERT INTO seeds VALUES {values}(1);\nCOMMENT ON FUNCTION f IS '{values}';"));
}

#[test]
fn the_rows_of_a_copy_are_passed_over() {
    is_read(&format!("COPY seeds (a) FROM stdin;\n{}\\.", "it's; CREATE TABLE x\n".repeat(MIB)));
}

#[test]
fn a_huge_function_is_kept_without_its_tokens() {
    is_read(&format!("CREATE FUNCTION f() RETURNS int RETURN {}1;", "1+".repeat(12 * MIB)));
}

#[test]
fn any_other_huge_statement_is_refused_by_name() {
    for (opening, item, ending) in [
        ("CREATE TABLE t (", "a int,", "b int);"),
        ("CREATE VIEW v AS SELECT ", "1,", "1;"),
        ("COMMENT ON TABLE a IS '", "x", "';"),
        ("INSERT INTO schema_migrations (version) VALUES ", "(1),", "(1);"),
    ] {
        let dump = format!("CREATE TABLE a (id int);\n{opening}{}{ending}", item.repeat(3 * MIB));
        is_refused(&dump, "2 MiB for one statement at line 2");
    }
}

#[test]
fn huge_sql_in_schema_rb_is_refused_by_name() {
    let sql = "1,".repeat(2 * MIB);
    for body in
        [format!("execute 'CREATE VIEW v AS SELECT {sql}1'"), format!("create_table(:a) {{ |t| t.index '{sql}1' }}")]
    {
        overview(&App::ruby(&body))
            .exits(2)
            .notes(&["db/schema.rb is over the limit of 2 MiB for one statement at line 2"]);
    }
}

#[test]
fn a_lost_quote_in_a_long_dump_is_damage_and_not_a_huge_statement() {
    let dump =
        format!("CREATE TABLE a (b text DEFAULT 'open);\nCREATE TABLE after (c int);\n{}", "-- more\n".repeat(MIB));
    overview(&App::sql(&dump)).exits(0).prints(&["after", "closing quote"]);
}

#[test]
fn many_statements_that_are_each_under_the_limit_are_refused_together() {
    let index = format!("CREATE INDEX ON t ({}a);\n", "a,".repeat(MIB / 3));
    is_refused(&format!("CREATE TABLE t (a int);\n{}", index.repeat(60)), "1,000,000 columns, keys and other objects");
}

#[test]
fn a_table_past_the_limit_of_columns_is_refused() {
    is_read(&table_of("wide", 4096));
    is_refused(&table_of("wide", 4097), "4,096 columns at line 4096, in the table wide");
    let ruby = App::ruby(&format!("create_table :wide do |t|\n{}\nend", numbered(4096, "t.text :c#")));
    ruby.run("build")
        .exits(2)
        .notes(&["db/schema.rb is over the limit of 4,096 columns at line 4098, in the table wide"]);
}

#[test]
fn inherited_columns_count_towards_it() {
    let dump = format!("{}CREATE TABLE child (own int) INHERITS (parent);", table_of("parent", 4096));
    is_refused(&dump, "in the table child");
}

#[test]
fn what_a_short_dump_multiplies_is_refused() {
    let parent = format!("CREATE TABLE parent (a text DEFAULT '{}');\n", "x".repeat(MIB));
    is_refused(&(parent + &numbered(9000, "CREATE TABLE t# () INHERITS (parent);")), "bytes that are copied");
    let long_enum = format!("CREATE TYPE e AS ENUM ({} 'last');\n", numbered(20_000, "'v#',"));
    is_refused(&(long_enum + &numbered(20_000, "CREATE TABLE t# (a e);")), "bytes that are copied");
    let call =
        format!("create_table(:a) {{ |t| t.text {} comment: '{}' }}", numbered(4000, ":c#,"), "x".repeat(2 * MIB));
    overview(&App::ruby(&call)).exits(2).notes(&["bytes that are copied"]);
}

#[test]
fn endless_problems_are_refused() {
    is_refused(&"what;".repeat(20_000), "10,000 problems");
}

#[test]
fn a_name_past_the_limit_costs_its_statement() {
    let app = App::sql(&format!("CREATE TABLE {} (a int);", "x".repeat(513)));
    assert_eq!(app.problems(), ["A statement is not read: a name is over the limit of 512 bytes."]);
}

#[test]
fn many_indexes_and_constraints_on_one_table_are_read() {
    let each = "CREATE INDEX i# ON t (last); COMMENT ON INDEX i# IS 'x'; DROP INDEX i#;
                ALTER TABLE t ADD CONSTRAINT c# CHECK (last > #) NOT VALID, VALIDATE CONSTRAINT c#;";
    is_read(&(table_of("t", 4096) + &numbered(40_000, each)));
}

#[test]
fn many_partitions_enum_values_and_renamed_tables_are_read() {
    let each = "CREATE TABLE p# PARTITION OF t FOR VALUES IN (#); CREATE INDEX i# ON p# (a); ALTER TYPE e ADD VALUE 'v#';
                CREATE TABLE old# (a int REFERENCES before (id)); ALTER TABLE old# RENAME TO new#; DROP TABLE new# CASCADE;";
    is_read(&format!(
        "CREATE TYPE e AS ENUM ();\nCREATE TABLE t (a int) PARTITION BY LIST (a);\n{}",
        numbered(20_000, each)
    ));
}

#[test]
fn many_triggers_and_functions_of_one_name_are_read() {
    let each = "DROP TRIGGER IF EXISTS t#; CREATE TRIGGER t# AFTER INSERT ON before EXECUTE FUNCTION f();
                CREATE OR REPLACE FUNCTION f(a type#) RETURNS int RETURN 1;";
    is_read(&numbered(10_000, each));
}

#[test]
fn a_long_run_of_spaces_in_a_body_is_read() {
    is_read(&format!("CREATE FUNCTION f() RETURNS int RETURN{}1;", " ".repeat(MIB)));
}

#[test]
fn many_tags_on_a_line_of_database_yml_are_read() {
    let yaml = format!("development:\n  adapter: sqlite3\n{}\n", "<% x %> ".repeat(500_000));
    overview(&App::ruby("create_table :users").with("config/database.yml", &yaml)).exits(0).prints(&["users"]);
}

#[test]
fn too_many_databases_are_refused() {
    let yaml = format!("development:\n{}", numbered(1001, "  d#: { adapter: sqlite3, database: same }"));
    let app = App::empty().with("config/database.yml", &yaml).with("db/schema.rb", &schema_rb(""));
    overview(&app).exits(2).notes(&["limit of 1,000 databases"]);
}
