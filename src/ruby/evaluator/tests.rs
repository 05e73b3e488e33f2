//! Each program calls `say`, and the test reads what was said. A `?` marks what was said under an unknown condition.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::{Evaluator, Message, Vocabulary};
use crate::ruby::{File, Frame, Inflector, Namespaces, Value};

#[derive(Default)]
struct Listener {
    inflector: Inflector,
    heard: Vec<String>,
}

fn inspect(value: &Value) -> String {
    match value {
        Value::Unknown => "unknown".into(),
        Value::Nil => "nil".into(),
        Value::Array(items) => format!("[{}]", items.iter().map(inspect).join(" ")),
        Value::Hash(pairs) => {
            format!("{{{}}}", pairs.iter().map(|(k, v)| format!("{}:{}", inspect(k), inspect(v))).join(" "))
        }
        other => other.to_s().unwrap(),
    }
}

impl Vocabulary for Listener {
    fn inflector(&self) -> &Inflector {
        &self.inflector
    }

    fn answer(ruby: &mut Evaluator<Self>, _: &Value, message: &mut Message, _: &Frame) -> Option<Value> {
        (message.method == "say").then(|| {
            let mark = if ruby.is_conditional() { "?" } else { "" };
            ruby.vocabulary.heard.push(message.arguments.iter().map(inspect).join(" ") + mark);
            Value::Nil
        })
    }
}

fn run(source: &str) -> (String, bool) {
    let program = Arc::new(crate::ruby::parse(source).unwrap());
    assert_eq!(program.error, None);
    let file = Rc::new(File { path: "test.rb".into(), program, gem: None });
    let mut ruby = Evaluator::new(Listener::default(), Namespaces::default());
    ruby.namespaces.add_files(std::slice::from_ref(&file));
    let passed_limit = ruby.afresh(crate::limits::EVALUATION_STEPS, |ruby| ruby.run_file(&file)).passed_limit;
    (ruby.vocabulary.heard.join(", "), passed_limit)
}

fn said(source: &str) -> String {
    let (said, passed_limit) = run(source);
    assert!(!passed_limit);
    said
}

#[test]
fn loops_run_over_known_lists() {
    assert_eq!(said("%w[a b].each_with_index { |name, n| say \"#{name}#{n}\" }"), "a0, b1");
    assert_eq!(said("{ a: 1 }.each { |key, value| say key, value }; (1..2).each { say it }"), "a 1, 1, 2");
}

#[test]
fn a_loop_over_an_unknown_list_may_run() {
    assert_eq!(said("list.each { |name| say name }"), "unknown?");
}

#[test]
fn only_the_branch_that_is_taken_runs() {
    assert_eq!(said("if 1 > 2 then say 1 elsif :a == :a then say 2 else say 3 end"), "2");
    assert_eq!(said("case :b when :a then say 1 when *%i[b c] then say 2 else say 3 end"), "2");
}

#[test]
fn both_branches_of_an_unknown_condition_may_run() {
    assert_eq!(said("maybe ? say(1) : say(2); say 3"), "1?, 2?, 3");
    assert_eq!(said("case maybe when 1 then say 1 else say 2 end"), "1?, 2?");
}

#[test]
fn a_variable_that_may_have_been_assigned_is_unknown() {
    assert_eq!(said("a = 1; a = 2 if maybe; say a"), "unknown");
    assert_eq!(said("a = 1 if maybe; say a"), "unknown");
    assert_eq!(said("if maybe then a = 1 else a = 2 end; say a"), "unknown");
    assert_eq!(said("a = []; unknown_method { a << 1 }; say a"), "unknown");
}

#[test]
fn a_variable_is_known_inside_its_own_branch() {
    assert_eq!(said("if maybe then a = 1; a += 1; say a end"), "2?");
}

#[test]
fn return_in_a_block_leaves_the_method_that_the_block_is_written_in() {
    assert_eq!(said("def first(list) = list.each { |item| return item }; say first([1, 2])"), "1");
    assert_eq!(said("def twice = (yield; say 2)\ndef outer = (twice { return 1 }; 3)\nsay outer"), "1");
}

#[test]
fn return_in_a_lambda_leaves_only_the_lambda() {
    assert_eq!(said("def one = (-> { return 1 }.call; 2)\nsay one"), "2");
}

#[test]
fn next_skips_an_item_and_break_the_rest() {
    assert_eq!(said("[1, 2, 3, 4].each { |n| next if n == 1; break if n == 3; say n }; say 5"), "2, 5");
}

#[test]
fn what_follows_a_jump_that_may_be_taken_may_not_run() {
    assert_eq!(said("def one\n return if maybe\n say 1\nend\nsay one; say 2"), "1?, unknown, 2");
    assert_eq!(said("[1, 2].each { |n| say n; next if maybe; say 0 }"), "1, 0?, 2, 0?");
    assert_eq!(said("[1, 2].each { |n| say n; break if maybe }; say 3"), "1, 2?, 3");
}

#[test]
fn arguments_are_bound_as_ruby_binds_them() {
    let method = "def m(a, b = 2, *c, d, e: 5, **f) = say(a, b, c, d, e, f)\n";
    assert_eq!(said(&format!("{method}m 1, 4; m 1, 0, 3, 4, e: 0, g: 6")), "1 2 [] 4 5 {}, 1 0 [3] 4 0 {g:6}");
    assert_eq!(said("def m(...) = say(...)\nm 1, a: 2"), "1 {a:2}");
    assert_eq!(said("{ a: 1 }.each_with_index { |(key, value), n| say key, value, n }"), "a 1 0");
}

#[test]
fn a_block_can_be_passed_on() {
    assert_eq!(said("def each_name(&block) = %w[a b].each(&block)\neach_name { |name| say name }"), "a, b");
}

#[test]
fn super_finds_the_parents_method() {
    assert_eq!(said("class A; def self.x = 'a'; end; class B < A; def self.x = super + 'b'; end; say B.x"), "ab");
}

#[test]
fn a_hash_keeps_its_order() {
    assert_eq!(said("h = { b: 1, a: 2 }; h[:c] ||= 3; h[:b] ||= 4; say h.keys, h.values"), "[b a c] [1 2 3]");
}

#[test]
fn a_constant_is_found_lexically_and_then_in_ancestors() {
    assert_eq!(said("X = 0; module M; X = 1; class A; Y = 2; end; class B < A; say X, Y, ::X; end; end"), "1 2 0");
}

#[test]
fn with_options_adds_to_each_call() {
    assert_eq!(
        said("with_options(a: 1) { say :x, b: 2 }; with_options(a: 1) { |o| o.say :y; say :z }"),
        "x {a:1 b:2}, y {a:1}, z"
    );
}

#[test]
fn recursion_over_what_is_unknown_ends() {
    assert_eq!(said("def walk(tree) = tree.each { |inner| walk(inner) }\nwalk(unknown); say 1"), "1");
    assert_eq!(said("def down(n) = (say n; down(n - 1) if n > 1)\ndown 4"), "4, 3, 2, 1");
}

#[test]
fn of_two_definitions_in_two_branches_the_subclass_is_taken() {
    let classes = "if maybe\n class A < B; def self.x = 1; end\nelse\n class A; def self.x = 2; end\nend";
    assert_eq!(said(&format!("{classes}\nsay A.x")), "1");
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 200,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    /// Whatever is said for certain under an unknown condition is said when it is true, and when it is false.
    #[test]
    fn what_is_certain_holds_either_way(chosen in proptest::collection::vec(proptest::sample::select(&STATEMENTS[..]), 1..7)) {
        let body = chosen.iter().enumerate().map(|(n, statement)| format!("{statement}\nsay {n}, a")).join("\n");
        let heard = |condition: &str| said(&format!("def m\n a = 0\n {body}\nend\nm").replace("COND", condition));
        let (unknown, either_way) = (heard("maybe"), [heard("true"), heard("false")]);
        for certain in unknown.split(", ").filter(|line| !line.is_empty() && !line.ends_with('?') && !line.contains("unknown")) {
            assert!(either_way.iter().all(|all| all.split(", ").contains(&certain)), "{certain} of\n{body}");
        }
    }
}

const STATEMENTS: [&str; 10] = [
    "a += 1",
    "a = 5",
    "a = 7 if COND",
    "if COND then a += 1 else a += 2 end",
    "COND && a = 9",
    "return if COND",
    "[1, 2].each { |n| next if COND; a += n }",
    "[1, 2].each { |n| a = n; break unless COND }",
    "[1].each { return if COND }",
    "-> { return if COND; a = 3 }.call",
];

#[test]
fn endless_work_is_cut_short() {
    for source in
        ["def again = again\nagain", "(1..9999).each { (1..9999).each { 1 } }", "a = [1]; 99.times { a = [a, a] }"]
    {
        let (_, passed_limit) = run(source);
        assert!(passed_limit, "{source}");
    }
}

#[test]
fn with_options_merges_the_hashes_inside_its_options() {
    assert_eq!(said("with_options(a: { b: 1 }, c: 2) { say 0, a: { d: 3 }, c: 4 }"), "0 {a:{b:1 d:3} c:4}");
}

#[test]
fn lists_are_gone_through_backwards_and_in_pairs() {
    assert_eq!(said("%w[a b].product([1, 2]).reverse_each { |x, y| say x, y }"), "b 2, b 1, a 2, a 1");
}
