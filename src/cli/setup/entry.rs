//! What changes in a laranex entry that a client's file already has. No argument is ever taken out.

use super::clients::{Client, Launch};

/// An entry as it stands in the file. A new one has no command and no arguments.
pub(super) struct Entry {
    pub command: Option<String>,
    pub arguments: Vec<String>,
}

/// A change to the list of arguments. Each is applied to the list as the one before left it.
#[derive(Debug, PartialEq)]
pub(super) enum Edit {
    Insert { position: usize, word: String },
    Replace { position: usize, word: String },
}

pub(super) struct Update {
    /// Nothing if the entry keeps its own.
    pub command: Option<String>,
    pub edits: Vec<Edit>,
    /// Then our variables are not added either.
    pub keeps_own_launcher: bool,
    /// What the user should know about their own command.
    pub note: Option<String>,
}

impl Entry {
    pub(super) fn update(&self, client: Client, launch: &Launch) -> Update {
        let mut update =
            Update { command: None, edits: self.root_edits(client, launch), keeps_own_launcher: false, note: None };
        let has_source =
            ["--from-migrations", "--snapshot"].iter().any(|option| self.option_position(option).is_some());
        if launch.from_migrations && !has_source {
            // First, so that it cannot come between `--root` and its value.
            update.edits.insert(0, Edit::Insert { position: self.arguments.len(), word: "--from-migrations".into() });
        }
        let mcp = self.arguments.iter().rposition(|word| word == "mcp");
        let before_mcp = &self.arguments[..mcp.unwrap_or(0)];
        // Words before `mcp` belong to their command, as in `docker run … laranex mcp`.
        if let (Some(command), [_, ..]) = (&self.command, before_mcp) {
            if *command != launch.command || before_mcp != launch.before_mcp {
                let own = format!("{command} {}", before_mcp.join(" "));
                update.keeps_own_launcher = true;
                update.note = Some(format!("The entry keeps its own command, `{own}`, which is not tried."));
            }
            return update;
        }
        if self.command.as_ref() != Some(&launch.command) {
            update.command = Some(launch.command.clone());
            update.note = self.command.as_ref().map(|command| format!("Its command was `{command}`."));
        }
        let lacking = launch.before_mcp.iter().cloned().chain(mcp.is_none().then(|| "mcp".into()));
        update.edits.extend(lacking.enumerate().map(|(position, word)| Edit::Insert { position, word }));
        update
    }

    fn option_position(&self, option: &str) -> Option<usize> {
        self.arguments.iter().position(|word| word.split('=').next() == Some(option))
    }

    /// A project's own choice of app or snapshot stands. A personal entry follows the app that `setup` runs in.
    fn root_edits(&self, client: Client, launch: &Launch) -> Vec<Edit> {
        let Some(root) = launch.root.clone() else { return Vec::new() };
        let end = self.arguments.len();
        match self.option_position("--root") {
            None if self.option_position("--snapshot").is_some() => Vec::new(),
            None => vec![
                Edit::Insert { position: end, word: "--root".into() },
                Edit::Insert { position: end + 1, word: root },
            ],
            Some(_) if client.is_per_project() => Vec::new(),
            Some(position) if self.arguments[position] != "--root" => {
                vec![Edit::Replace { position, word: format!("--root={root}") }]
            }
            Some(position) if position + 1 == end => vec![Edit::Insert { position: end, word: root }],
            Some(position) => vec![Edit::Replace { position: position + 1, word: root }],
        }
    }
}
