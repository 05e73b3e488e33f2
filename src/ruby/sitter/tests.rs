use super::parse_dump;
use crate::ruby::tree::{Expr, Program};

fn value(source: &str) -> Expr {
    let mut program = parse_dump(source).unwrap();
    assert_eq!(program.error, None, "{source}");
    program.statements.remove(0).expr
}

#[test]
fn strings_are_decoded_as_ruby_decodes_them() {
    for (source, text) in [
        (r#""a\tb\e\s\101\x41\u00e9\u{1F600 21}\#{x}\q""#, "a\tb\u{1b} AAé😀!#{x}q"),
        (r#""\xC3\xA9 \ca\C-b""#, "é \u{1}\u{2}"),
        (r"'it\'s \n \\'", r"it's \n \"),
        (r"%q(a \) (b))", "a ) (b)"),
        (r#""a" 'b'"#, "ab"),
        ("\"a\\\nb\"", "ab"),
        ("<<~A\n    x\\t\n\n      y\n  A\n", "x\t\n\n  y\n"),
        ("<<-'A'\n  #{x}\\n\n  A\n", "  #{x}\\n\n"),
    ] {
        assert_eq!(value(source).text(), Some(text), "{source}");
    }
    assert!(matches!(value(r#""\xFF""#), Expr::Bytes(bytes) if *bytes == [255]));
}

#[test]
fn two_heredocs_on_a_line_each_get_their_own_text() {
    let Expr::Call(call) = value("f(<<A, <<B)\na\nA\nb\nB\n") else { panic!("a call") };
    assert_eq!(call.arguments.iter().map(|a| a.expr.text()).collect::<Vec<_>>(), [Some("a\n"), Some("b\n")]);
}

#[test]
fn integers_are_read_in_every_base() {
    for (source, number) in [("2026_01_02", 20_260_102), ("-0x1F", -31), ("0o17", 15), ("010", 8), ("0", 0)] {
        assert!(matches!(value(source), Expr::Integer(found) if found == number), "{source}");
    }
}

#[test]
fn marks_in_strings_comments_and_bodies_open_no_heredoc() {
    let marks = "f \"<<SQL\", '<<SQL' # <<SQL\n".repeat(300);
    let program = parse_dump(&format!("{marks}g <<-SQL\n{marks}SQL\n")).unwrap();
    assert_eq!((program.error, program.statements.len()), (None, 301));
    assert_eq!(program.statements[300].expr.call().unwrap().arguments[0].expr.text(), Some(&*marks));
}

#[test]
fn what_aborts_the_grammar_is_survived() {
    let long = "x".repeat(300);
    for source in [
        format!("a = <<~\"SQL\n{long}\nSQL\n"),
        format!("s <<\"{long}\"\n{long}\n"),
        format!("f({})\n{}", "<<HEREDOC, ".repeat(200), "HEREDOC\n".repeat(200)),
        format!("{}{}", "<<HEREDOC\n#{".repeat(200), "}\nHEREDOC\n".repeat(200)),
        "<<HEREDOC\n#{\nHEREDOC\n".repeat(200),
        format!("f({})", "<<HEREDOC, %w(\nHEREDOC\n), ".repeat(200)),
    ] {
        assert!(parse_dump(&source).is_ok_and(|program| program.text() == source));
    }
    assert_eq!(value(&format!("\"a <<'{long}\"")).text(), Some(&*format!("a <<'{long}")));
}

#[test]
fn deep_nesting_is_refused_by_name() {
    let deep = format!("{}{}", "[".repeat(30_000), "]".repeat(30_000));
    assert!(parse_dump(&deep).is_err_and(|error| error.0.contains("limit of 100")));
}

/// The parsers differ on whether the span of a key takes in its colon, which nothing reads.
fn tree(program: &Program) -> String {
    let key = regex_lite::Regex::new(r"(key: Some\(Node \{ expr: Symbol\([^)]*\), span: Span \{ start: \d+), end: \d+")
        .unwrap();
    key.replace_all(&format!("{:?}", program.statements), "$1").into()
}

#[test]
fn both_parsers_give_one_tree() {
    let by_hand = "x = -1.5\nNAME = [-3, 1..2, ..nil, -::Float::INFINITY]\nA::B.c = { 'a' => :b, **x }\n\
                   f(*%w[a b], default: -> { 'now()' }) { |t| t&.text \"\\n\" + x }\n";
    for source in [by_hand, include_str!("../../../fixtures/library/db/archive_schema.rb")] {
        assert_eq!(tree(&parse_dump(source).unwrap()), tree(&crate::ruby::parse(source).unwrap()));
    }
}
