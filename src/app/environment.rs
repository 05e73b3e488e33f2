//! `Rails.env`, and the questions that it answers.

use strum::{AsRefStr, EnumIter, IntoEnumIterator};

use crate::ruby::Value;

#[derive(Clone, Copy, Default, PartialEq, AsRefStr, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Environment {
    /// Where the dump is written.
    #[default]
    Development,
    Test,
    Staging,
    Production,
}

impl Environment {
    pub(crate) fn answer(self, receiver: &Value, method: &str) -> Option<Value> {
        match receiver {
            Value::Module(class) if &**class == "Rails" && method == "env" => Some(Value::string(self.as_ref())),
            Value::Str(text) if &**text == self.as_ref() => match method.strip_suffix('?')? {
                "local" => Some(Value::Bool(matches!(self, Self::Development | Self::Test))),
                asked => Self::iter().find(|known| known.as_ref() == asked).map(|known| Value::Bool(known == self)),
            },
            _ => None,
        }
    }
}
