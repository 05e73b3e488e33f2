//! The languages that an app's code is written in.

#[derive(Clone, Copy, PartialEq)]
pub(in crate::code) enum Syntax {
    Ruby,
    Erb,
    Haml,
    Slim,
    Sql,
}

impl Syntax {
    pub(in crate::code) fn of(file: &str) -> Option<Self> {
        if crate::text::file_name(file) == "Rakefile" {
            return Some(Self::Ruby);
        }
        Some(match file.rsplit_once('.')?.1 {
            // YAML is data, and may hold passwords.
            "erb" if file.ends_with(".yml.erb") || file.ends_with(".yaml.erb") => return None,
            "rb" | "ruby" | "jb" | "rake" | "jbuilder" | "builder" | "rabl" | "arb" | "axlsx" | "prawn" | "thor" => {
                Self::Ruby
            }
            "erb" => Self::Erb,
            "haml" => Self::Haml,
            "slim" => Self::Slim,
            "sql" => Self::Sql,
            _ => return None,
        })
    }
}
