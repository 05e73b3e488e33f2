//! Keeps the passwords that an app writes into its routes and controllers out of the answer.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::ruby::tree::{Expr, Node, Program};

/// Before a URL's host. The name goes too, since it may be a token. A slash after a port ends the host.
static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| regex(r"//(?:[^\s/:]*:\d*[^\s\d/]\S*|[^\s/]*)@"));
static SECRET_IN_QUERY: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?i)([?&][\w-]*(?:pass|pwd|secret|token|key)[\w-]*=)[^\s&"']+"#));

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("it is written here")
}

/// Text in which no URL has a password.
pub(crate) fn without_passwords(text: &str) -> String {
    SECRET_IN_QUERY.replace_all(&CREDENTIALS.replace_all(text, "//…@"), "${1}…").into()
}

/// The names in the code of a Rack app, without the arguments and blocks that configure it.
pub(super) fn outline(node: &Node, program: &Program) -> String {
    match &node.expr {
        Expr::Constant(_) | Expr::Name(_) | Expr::InstanceVariable(_) | Expr::Itself => program.slice(node.span).into(),
        Expr::Lambda(_) => "-> { … }".into(),
        Expr::Call(call) => {
            let receiver = call.receiver.as_ref().map(|receiver| outline(receiver, program) + ".").unwrap_or_default();
            let arguments = if call.arguments.is_empty() { "" } else { "(…)" };
            let block = if call.block.is_none() { "" } else { " { … }" };
            format!("{receiver}{}{arguments}{block}", call.method)
        }
        _ => "…".into(),
    }
}
