//! Where a route's action is defined, and what runs before it.

mod chain;

use itertools::Itertools;

use super::classes::{self, Class, Declaration};
use super::instance_methods::Visibility;
use super::route::Target;
use super::sources::Sources;
use crate::app::join;
use crate::document::Source;
use crate::text::rows;
pub(crate) use chain::BeforeAction;
use chain::Chain;

const CONTROLLER_METHODS: &str = include_str!("../../../grammars/controller_methods.tsv");

pub(crate) struct Action {
    /// Where the controller is defined.
    pub controller: Source,
    /// The action's method, or else the template that Rails renders without one.
    pub definition: Option<Source>,
    /// In the order in which they run.
    pub before_actions: Vec<BeforeAction>,
    /// The superclass, modules and macros that are not the app's, and may add or skip others.
    pub not_followed: Vec<String>,
}

/// Nothing if the target is no action of a controller of the app's own.
pub(crate) fn action(sources: &Sources, target: &Target) -> Option<Action> {
    let Target::Action { controller, action } = target else { return None };
    if controller.starts_with(':') || action.starts_with(':') {
        return None;
    }
    let class_name = sources.app.config.inflector.camelize(&crate::routes::paths::squeezed(controller)[1..]);
    let class = classes::read(sources, &format!("{class_name}Controller"))?;
    let (mut chain, mut not_followed) = (Chain::default(), Vec::new());
    not_followed.extend(class.foreign_superclass.clone().filter(|name| filter_of(name).is_none()));
    not_followed.extend(class.partly_read.iter().map(ToString::to_string));
    for declaration in &class.declarations {
        not_followed.extend(apply(declaration, &mut chain).err());
    }
    let method = class.methods.find(action).filter(|method| method.visibility == Visibility::Public);
    Some(Action {
        definition: method.map(|method| method.source.clone()).or_else(|| template(sources, &class, action)),
        before_actions: chain.before(action, &class),
        controller: class.source?,
        not_followed: not_followed.into_iter().unique().collect(),
    })
}

/// For a name that the table has, how it changes the chain and with which filter. Both are empty if it does not.
fn filter_of(name: &str) -> Option<[&'static str; 2]> {
    let mut known = rows::<3>(CONTROLLER_METHODS);
    known.find(|[names, ..]| names.split(' ').any(|own| own == name)).map(|[_, change, filter]| [change, filter])
}

/// The error is the name of what cannot be followed.
fn apply(declaration: &Declaration, chain: &mut Chain) -> Result<(), String> {
    let unread = || format!("{} at {}", declaration.method, declaration.source);
    let name = match (&*declaration.method, declaration.arguments.first()) {
        ("include", Some(module)) => module.name().ok_or_else(unread)?,
        (setter, _) if setter.ends_with('=') => return Ok(()),
        (method, _) => method,
    };
    let [change, filter] = filter_of(name).ok_or(name)?;
    let Ok(change) = change.parse() else { return Ok(()) };
    chain.apply(change, Some(filter).filter(|own| !own.is_empty()), declaration).ok_or_else(unread)
}

/// Rails looks in the controller's own folder of views, and then in that of each superclass.
fn template(sources: &Sources, class: &Class, action: &str) -> Option<Source> {
    let packages = class.lineage.iter().filter_map(|(_, source)| Some(source.file.split_once("app/controllers/")?.0));
    // The app's views come before those of its engines.
    let packages = std::iter::once("").chain(packages).unique().collect_vec();
    let inflector = &sources.app.config.inflector;
    let prefixes = class.lineage.iter().map(|(name, _)| inflector.underscore(name.trim_end_matches("Controller")));
    prefixes.cartesian_product(packages).find_map(|(prefix, package)| {
        let folder = format!("{package}app/views/{prefix}");
        let name = sources.app.files.files(&folder).into_iter().find(|name| name.split('.').next() == Some(action))?;
        Some(Source::new(join(&folder, &name), 0))
    })
}
