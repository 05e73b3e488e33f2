//! The states and events of the aasm and state_machines gems.

use std::cell::RefCell;

use super::state::{Declaration, Reader};
use crate::document::rails::StateMachine;
use crate::ruby::{Evaluator, Message, Pairs, Value};

/// The `self` of a machine's block, and of its events' blocks.
struct Machine(RefCell<StateMachine>);

/// The keys of a transition that are no state.
const OPTIONS: [&str; 7] = ["if", "unless", "on", "except_on", "do", "if_state", "unless_state"];

impl Machine {
    fn add_states(&self, value: &Value) {
        let states = &mut self.0.borrow_mut().states;
        // `all - [:a]` and the like are not known, and add none.
        for state in value.texts().into_iter().flatten() {
            if !states.contains(&state) {
                states.push(state);
            }
        }
    }

    /// state_machines has a state as soon as a transition names it.
    fn add_transition(&self, pairs: &Pairs) {
        for (from, to) in pairs.iter() {
            match from.text() {
                Some(option) if OPTIONS.contains(&option) => {}
                Some("from" | "to" | "except_from" | "except_to") => self.add_states(to),
                _ => [from, to].into_iter().for_each(|states| self.add_states(states)),
            }
        }
    }
}

impl Evaluator<'_, Reader<'_>> {
    /// `aasm do … end` or `state_machine do … end`.
    pub(super) fn declare_state_machine(&mut self, declaration: &mut Declaration) -> Option<()> {
        let options = declaration.message.take_options();
        let message = &declaration.message;
        let (option, usual) = if message.method == "aasm" { ("column", "aasm_state") } else { ("attribute", "state") };
        let column = options.option(option).text().or(message.argument(0).text()).unwrap_or(usual);
        let machine = Value::object(Machine(RefCell::new(StateMachine {
            column: column.into(),
            initial: options.option("initial").text().map(Into::into),
            r#macro: message.method.into(),
            source: self.vocabulary.source_of(declaration),
            ..StateMachine::default()
        })));
        machine.as_object::<Machine>()?.add_states(options.option("initial"));
        self.call_closure(message.closure()?, Some(machine.clone()), Vec::new());
        let declared = machine.as_object::<Machine>()?.0.take();
        self.vocabulary.classes.all[declaration.class].behaviour.state_machines.push(declared);
        Some(())
    }

    /// Nothing if it is no call inside a machine's block.
    pub(super) fn state_machine_word(&mut self, receiver: &Value, message: &mut Message) -> Option<Value> {
        let machine = receiver.as_object::<Machine>()?;
        let options = message.take_options();
        let names = Value::Array(message.arguments.clone());
        match message.method {
            "state" | "other_states" => {
                machine.add_states(&names);
                if *options.option("initial") == Value::Bool(true) {
                    machine.0.borrow_mut().initial = message.argument(0).text().map(Into::into);
                }
            }
            "event" => {
                machine.0.borrow_mut().events.extend(names.texts().into_iter().flatten());
                self.call_closure(message.closure()?, Some(receiver.clone()), Vec::new());
            }
            "transition" => machine.add_transition(&options),
            _ => {}
        }
        Some(Value::Unknown)
    }
}
