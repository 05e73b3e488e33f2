//! Writes calls of functions.

use sqlparser::ast::{Expr, Function, FunctionArguments};

use super::Deparser;
use super::term::{INTEGER, TEXT, Term, Typing, VARCHAR};
use crate::sql::simplify;

/// The server's own functions of strings, with what each gives.
const OF_TEXT: [(&str, &str); 11] = [
    ("btrim", TEXT),
    ("char_length", INTEGER),
    ("initcap", TEXT),
    ("length", INTEGER),
    ("lower", TEXT),
    ("ltrim", TEXT),
    ("md5", TEXT),
    ("octet_length", INTEGER),
    ("replace", TEXT),
    ("rtrim", TEXT),
    ("upper", TEXT),
];

impl Deparser<'_> {
    pub(super) fn call(&self, expr: &Expr, function: &Function) -> Option<Term> {
        let (name, arguments) = simplify::call(expr).filter(|_| function.name.0.len() == 1)?;
        let FunctionArguments::List(list) = &function.args else {
            return Some(Term::whole(name.to_uppercase(), Typing::Unknown));
        };
        if list.args.len() != arguments.len() {
            return None;
        }
        let mut arguments: Vec<Term> =
            arguments.into_iter().map(|argument| self.term(argument)).collect::<Option<_>>()?;
        if matches!(name, "coalesce" | "greatest" | "least" | "nullif") {
            return self.choice(name, arguments);
        }
        let is_string = |term: &Term| term.is_open() || matches!(term.type_name(), Some(TEXT | VARCHAR));
        if let Some((_, gives)) = OF_TEXT.iter().find(|(own, _)| *own == name && arguments.iter().all(is_string)) {
            let arguments = arguments.into_iter().map(|argument| self.cast(argument, TEXT));
            return self.called(name, arguments, Typing::of(gives));
        }
        if let [language, _] = &mut arguments[..]
            && name == "to_tsvector"
        {
            *language = self.cast(language.clone(), "regconfig")?;
        }
        let gives =
            if name.ends_with("_typeof") && name.starts_with("json") { Typing::of(TEXT) } else { Typing::Unknown };
        self.called(
            &self.qualified(name),
            arguments.into_iter().map(|argument| self.as_text_if_varying(argument)),
            gives,
        )
    }

    /// These are syntax, and give one of their arguments.
    fn choice(&self, name: &str, arguments: Vec<Term>) -> Option<Term> {
        let r#type = arguments.iter().find_map(Term::type_name)?.to_string();
        let fitted = |argument: Term| match argument.type_name() {
            Some(own) if own == r#type => Some(argument),
            _ if argument.is_open() => self.cast(argument, &r#type),
            _ => None,
        };
        self.called(&name.to_uppercase(), arguments.into_iter().map(fitted), Typing::of(&r#type))
    }

    fn called(&self, name: &str, arguments: impl Iterator<Item = Option<Term>>, gives: Typing) -> Option<Term> {
        let arguments: Vec<String> = arguments.map(|argument| self.alone(&argument?)).collect::<Option<_>>()?;
        Some(Term::whole(format!("{name}({})", arguments.join(", ")), gives))
    }
}
