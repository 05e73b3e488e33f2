//! The states and events of the aasm and state_machines gems.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::state::{Declaration, Reader};
use crate::document::rails::StateMachine;
use crate::ruby::tree::{Block, Node};
use crate::ruby::{Evaluator, Message, Pairs, Value};

/// The `self` of a machine's block, and of its events' blocks.
struct Machine {
    declared: RefCell<StateMachine>,
    /// Where each call starts that was understood.
    read_calls: RefCell<FxHashSet<u32>>,
}

/// The keys of a transition that are no state.
const OPTIONS: [&str; 6] = ["if", "unless", "except_on", "do", "if_state", "unless_state"];
const DECLARING: [&str; 3] = ["state", "event", "transition"];

impl Machine {
    fn new(declared: StateMachine) -> Self {
        Self { declared: RefCell::new(declared), read_calls: RefCell::default() }
    }

    /// Whether a call in its block was not run, as in a loop over an unknown list, or has unknown names.
    fn misses_a_call(&self, block: &Block) -> bool {
        let mut written = 0;
        Node::each_call(&block.body, &mut |call| {
            written += usize::from(call.receiver.is_none() && DECLARING.contains(&&*call.method));
        });
        self.read_calls.borrow().len() < written
    }

    fn add_states(&self, value: &Value) {
        let states = &mut self.declared.borrow_mut().states;
        // `all - [:a]` and the like are not known, and add none.
        for state in value.texts().into_iter().flatten() {
            if !states.contains(&state) {
                states.push(state);
            }
        }
    }

    fn add_events(&self, value: &Value) {
        let events = &mut self.declared.borrow_mut().events;
        for event in value.texts().into_iter().flatten() {
            if !events.contains(&event) {
                events.push(event);
            }
        }
    }

    /// state_machines has a state as soon as a transition names it.
    fn add_transition(&self, pairs: &Pairs) {
        for (from, to) in pairs.iter() {
            match from.text() {
                Some("on") => self.add_events(to),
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
        let machine = Value::object(Machine::new(StateMachine {
            column: column.into(),
            initial: options.option("initial").text().map(Into::into),
            r#macro: message.method.into(),
            source: self.vocabulary.source_of(declaration),
            ..StateMachine::default()
        }));
        machine.as_object::<Machine>()?.add_states(options.option("initial"));
        self.call_closure(message.closure()?, Some(machine.clone()), Vec::new());
        let machine = machine.as_object::<Machine>()?;
        let partial = machine.misses_a_call(&message.closure()?.block);
        let declared = StateMachine { partial, ..machine.declared.take() };
        self.vocabulary.classes.all[declaration.class].behaviour.state_machines.push(declared);
        Some(())
    }

    /// Nothing if it is no call inside a machine's block.
    pub(super) fn state_machine_word(&mut self, receiver: &Value, message: &mut Message) -> Option<Value> {
        let machine = receiver.as_object::<Machine>()?;
        let options = message.take_options();
        let names = Value::Array(message.arguments.clone());
        if DECLARING.contains(&message.method) && names.texts().is_some() {
            machine.read_calls.borrow_mut().insert(message.span.start);
        }
        match message.method {
            "state" | "other_states" => {
                machine.add_states(&names);
                if *options.option("initial") == Value::Bool(true) {
                    machine.declared.borrow_mut().initial = message.argument(0).text().map(Into::into);
                }
            }
            "event" => {
                machine.add_events(&names);
                self.call_closure(message.closure()?, Some(receiver.clone()), Vec::new());
            }
            "transition" => machine.add_transition(&options),
            _ => {}
        }
        Some(Value::Unknown)
    }
}
