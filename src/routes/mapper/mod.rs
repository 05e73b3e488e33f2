//! Evaluates the files of routes, by the rules of the app's version of Rails.

mod arguments;
mod blocks;
mod devise;
mod files;
mod gem_macros;
mod gem_settings;
mod mapping;
mod options;
mod requirements;
mod resource;
mod resources;
mod route_set;
mod scope;
mod state;
mod targets;
mod verbs;
mod vocabulary;

use super::gem_paths;
use super::loader::Loader;
use super::problem::Cause;
use super::route::{Route, RouteTable, Target};
use super::sources::Sources;
use crate::app::Version;
use crate::document::Source;
use crate::error::{Result, bail};
use crate::ruby::{self, Evaluator, Namespaces};
use state::{Mapper, Owner};

/// The oldest release whose rules are known.
const OLDEST_RAILS: Version = Version(5, 2);

pub(crate) fn draw(sources: &Sources) -> Result<RouteTable> {
    let routing = &sources.app.config.routing;
    if !routing.files.iter().any(|path| sources.app.files.exists(path)) {
        bail!("there is no {}; give the Rails app's folder with --root", routing.files.join(" or "));
    }
    let loader = Loader::new(sources);
    let mut ruby = Evaluator::new(Mapper::new(sources, &loader), Namespaces::with_autoloader(&loader));
    for (file, line) in &routing.unknown {
        ruby.vocabulary.report(Cause::UnknownSetting, Source::new(file.clone(), *line));
    }
    if sources.rails < OLDEST_RAILS {
        ruby.vocabulary.report(Cause::OlderRails, Source::new("Gemfile.lock", 0));
    }
    ruby::with_stack(|| ruby.draw_all());
    let mut mapper = ruby.vocabulary;
    mapper.gaps.extend(gem_paths::gaps(&sources.app.gems));
    Ok(RouteTable { routes: reachable_routes(&mut mapper), problems: mapper.problems, gaps: mapper.gaps })
}

/// The app's, and those of each engine that is mounted among them.
fn reachable_routes(mapper: &mut Mapper) -> Vec<Route> {
    let (mut routes, mut waiting) = (Vec::new(), std::collections::VecDeque::from([Owner::Application]));
    while let Some(owner) = waiting.pop_front() {
        for route in mapper.sets.swap_remove(&owner).unwrap_or_default().routes {
            if let Target::Mount(app) = &route.target {
                waiting
                    .extend(mapper.sources.engines.iter().position(|engine| engine.class == *app).map(Owner::Engine));
            }
            routes.push(route);
        }
    }
    routes
}
