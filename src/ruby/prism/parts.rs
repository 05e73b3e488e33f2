//! What our tree has no form for, as the expressions inside it.

use ruby_prism::{Node as Syntax, Visit};

use super::lowering::{Lowering, name, written};
use crate::ruby::tree::{Call, Expr, Node};

/// Gathers the nodes directly below one.
#[derive(Default)]
struct Children<'a> {
    depth: usize,
    found: Vec<Syntax<'a>>,
}

impl<'a> Visit<'a> for Children<'a> {
    fn visit_branch_node_enter(&mut self, node: Syntax<'a>) {
        self.visit_leaf_node_enter(node);
        self.depth += 1;
    }

    fn visit_branch_node_leave(&mut self) {
        self.depth -= 1;
    }

    fn visit_leaf_node_enter(&mut self, node: Syntax<'a>) {
        if self.depth == 1 {
            self.found.push(node);
        }
    }
}

impl Lowering {
    pub(super) fn parts(&mut self, syntax: &Syntax) -> Expr {
        let mut children = Children::default();
        children.visit(syntax);
        Expr::Other(children.found.iter().map(|child| self.node(child)).collect())
    }

    /// What a pattern or `a, b = list` assigns to, as an assignment of something unknown or as a reader.
    pub(super) fn target(&mut self, syntax: &Syntax) -> Option<Expr> {
        let unknown = Box::new(Node { expr: Expr::Other(Vec::new()), span: self.span(&syntax.location()) });
        Some(match syntax {
            Syntax::LocalVariableTargetNode { .. } => {
                Expr::AssignLocal { name: name(&syntax.as_local_variable_target_node()?.name()), value: unknown }
            }
            Syntax::InstanceVariableTargetNode { .. } => {
                Expr::AssignInstanceVariable { name: written(syntax)[1..].into(), value: unknown }
            }
            Syntax::CallTargetNode { .. } => {
                let target = syntax.as_call_target_node()?;
                let (receiver, method) =
                    (Some(self.node(&target.receiver())), name(&target.name()).trim_end_matches('=').into());
                Expr::Call(Box::new(Call { receiver, method, ..Call::default() }))
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::ruby::{parse, parse_everything};

    #[test]
    fn only_a_tree_for_searching_has_the_expressions_inside_other_forms() {
        let forms = ["while WANTED do end", "$a = WANTED", "@a += WANTED", "/#{WANTED}/", "case WANTED; in b then end"];
        for form in forms.into_iter().chain(["a.b, *c = WANTED", "def a = WANTED", "defined?(WANTED)"]) {
            let has_it = |statements| format!("{statements:?}").contains("WANTED");
            assert!(has_it(parse_everything(form).unwrap().statements), "{form}");
            assert!(!has_it(parse(form).unwrap().statements), "{form}");
        }
    }
}
