//! Invented apps of any size, each table with a model of a usual length, a controller and a view.

use std::path::{Path, PathBuf};

/// Rails' type and PostgreSQL's.
const COLUMNS: [(&str, &str, &str); 5] = [
    ("name", "string", "character varying"),
    ("code", "string", "character varying"),
    ("status", "integer", "integer"),
    ("created_at", "datetime", "timestamp(6) without time zone"),
    ("updated_at", "datetime", "timestamp(6) without time zone"),
];

fn parent(table: usize) -> usize {
    table / 3
}

pub(crate) fn app(scratch: &Path, tables: usize, sql: bool) -> PathBuf {
    let root = scratch.join(format!("generated-{tables}-{}", if sql { "sql" } else { "ruby" }));
    let write = |path: &str, text: String| {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), text).unwrap();
    };
    write("config/database.yml", "development:\n  adapter: postgresql\n".into());
    if sql {
        write("db/structure.sql", (0..tables).map(sql_table).chain((0..tables).map(sql_keys)).collect());
    } else {
        let key =
            |n: usize| format!("  add_foreign_key \"thing{n}s\", \"thing{}s\", column: \"owner_id\"\n", parent(n));
        let body: String = (0..tables).map(ruby_table).chain((0..tables).map(key)).collect();
        write("db/schema.rb", format!("ActiveRecord::Schema[8.1].define(version: 1) do\n{body}end\n"));
    }
    (0..tables).for_each(|n| write(&format!("app/models/thing{n}.rb"), model(n, tables)));
    for n in 0..tables {
        write(&format!("app/controllers/thing{n}s_controller.rb"), controller(n));
        write(&format!("app/views/thing{n}s/show.html.erb"), "<h1><%= @thing.name %></h1>\n".into());
    }
    let resources = (0..tables).map(|n| format!("  resources :thing{n}s\n")).collect::<Vec<_>>().concat();
    write("config/routes.rb", format!("Rails.application.routes.draw do\n{resources}end\n"));
    write("Gemfile", (0..tables).map(|n| format!("gem \"gem{n}\"\n")).collect::<Vec<_>>().concat());
    for arguments in [
        "init -q",
        "add -A",
        "-c user.name=B -c user.email=b@example.com -c gc.auto=0 commit -q -m first",
        "repack -adq",
    ] {
        assert!(
            std::process::Command::new("git").current_dir(&root).args(arguments.split(' ')).status().unwrap().success()
        );
    }
    root
}

fn controller(n: usize) -> String {
    let show = format!("  def show\n    @thing = Thing{n}.where(status: 1).order(:name).find(params[:id])\n  end\n");
    format!("class Thing{n}sController < ApplicationController\n{show}end\n")
}

fn ruby_table(n: usize) -> String {
    let columns = COLUMNS.map(|(name, kind, _)| format!("    t.{kind} \"{name}\", null: false\n")).concat();
    let index = format!("    t.index [\"owner_id\"], name: \"index_thing{n}s_on_owner_id\"\n");
    format!(
        "  create_table \"thing{n}s\", force: :cascade do |t|\n    t.bigint \"owner_id\"\n{columns}{index}  end\n\n"
    )
}

fn sql_table(n: usize) -> String {
    let columns = COLUMNS.map(|(name, _, kind)| format!(",\n    {name} {kind} NOT NULL")).concat();
    format!(
        "--\n-- Name: thing{n}s; Type: TABLE; Schema: public; Owner: -\n--\n
CREATE TABLE public.thing{n}s (\n    id bigint NOT NULL,\n    owner_id bigint{columns}\n);\n
CREATE SEQUENCE public.thing{n}s_id_seq\n    START WITH 1\n    INCREMENT BY 1\n    NO MINVALUE\n    NO MAXVALUE\n    CACHE 1;\n
ALTER SEQUENCE public.thing{n}s_id_seq OWNED BY public.thing{n}s.id;\n\n"
    )
}

fn sql_keys(n: usize) -> String {
    format!(
        "ALTER TABLE ONLY public.thing{n}s ALTER COLUMN id SET DEFAULT nextval('public.thing{n}s_id_seq'::regclass);\n
ALTER TABLE ONLY public.thing{n}s\n    ADD CONSTRAINT thing{n}s_pkey PRIMARY KEY (id);\n
CREATE INDEX index_thing{n}s_on_owner_id ON public.thing{n}s USING btree (owner_id);\n
ALTER TABLE ONLY public.thing{n}s\n    ADD CONSTRAINT fk_{n} FOREIGN KEY (owner_id) REFERENCES public.thing{}s(id);\n\n",
        parent(n)
    )
}

fn model(n: usize, tables: usize) -> String {
    let children = (3 * n..tables.min(3 * n + 3))
        .map(|child| format!("  has_many :thing{child}s, foreign_key: :owner_id, dependent: :destroy\n"));
    let method = |m| {
        format!(
            "\n  def summary_{m}(limit = 10)\n    return if notes.blank?\n\n    notes.split(\"\\n\").first(limit).map {{ |line| \"#{{code}}: #{{line.strip}}\" }}.join(\", \")\n  end\n"
        )
    };
    format!(
        "class Thing{n} < ApplicationRecord\n  belongs_to :owner, class_name: \"Thing{}\"\n{}
  enum :status, {{ draft: 0, live: 1, gone: 2 }}\n  validates :name, presence: true\n  validates :code, uniqueness: true
  scope :active, -> {{ where(active: true).order(created_at: :desc) }}\n{}end\n",
        parent(n),
        children.collect::<String>(),
        (0..12).map(method).collect::<String>()
    )
}
