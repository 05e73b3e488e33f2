//! Routes for a terminal, laid out as `rails routes` does.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::Width;
use super::terminal::{DIM, PLAIN, Screen, flag, labelled, labelled_names, listed};
use crate::query::routes::{BeforeActionRow, RouteList, RouteRow};

/// One very long path must not push all the other rows apart.
const WIDEST_COLUMN: usize = 120;

pub(crate) fn render(list: &RouteList, width: Width) -> String {
    let mut screen = Screen::new(width);
    match &list.note {
        Some(note) => screen.line(PLAIN, note),
        None if list.total == 0 => screen.line(PLAIN, "No route was found."),
        None => {}
    }
    table(&mut screen, &list.routes);
    for routes in list.engine_routes.chunk_by(|one, next| one.engine == next.engine) {
        screen.heading(&format!("Routes for {}:", routes[0].engine.as_deref().unwrap_or_default()));
        table(&mut screen, routes);
    }
    for route in list.routes.iter().chain(&list.engine_routes) {
        details(&mut screen, route);
    }
    screen.warnings(&list.warnings);
    screen.into_text()
}

fn table(screen: &mut Screen, routes: &[RouteRow]) {
    let cells = |route: &RouteRow| {
        let marks = listed([flag(route.conditional, "conditional"), flag(route.may_pass, "may pass it on")]);
        let target = if marks.is_empty() { route.to.clone() } else { format!("{} ({marks})", route.to) };
        [route.name.clone().unwrap_or_default(), route.verb.clone(), route.path.clone(), target]
    };
    let heading =
        (!routes.is_empty()).then(|| ["Prefix", "Verb", "URI Pattern", "Controller#Action"].map(String::from));
    let rows = heading.into_iter().chain(routes.iter().map(cells)).collect_vec();
    let [names, verbs, paths] =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST_COLUMN));
    let targets = rows.iter().map(|[.., target]| target.width()).max().unwrap_or(0);
    if !screen.has_room_for(names + verbs + paths + targets + 3) {
        // The name goes last, since it is the widest column and the emptiest.
        return screen.rows(rows.into_iter().skip(1).map(|[name, verb, path, target]| [verb, path, target, name]));
    }
    for (position, [name, verb, path, target]) in rows.iter().enumerate() {
        let style = if position == 0 { DIM } else { PLAIN };
        screen.line(style, &format!("{name:>names$} {verb:<verbs$} {path:<paths$} {target}"));
    }
}

fn details(screen: &mut Screen, route: &RouteRow) {
    let pairs = |pairs: &indexmap::IndexMap<String, String>| {
        (!pairs.is_empty()).then(|| pairs.iter().map(|(name, value)| format!("{name}: {value}")).join(", "))
    };
    let mut rows = Vec::new();
    let mut add = |label: &str, texts: Vec<String>| rows.extend(texts.into_iter().map(|text| [label.into(), text]));
    add("params", route.params.iter().filter_map(pairs).collect());
    add("defaults", pairs(&route.defaults).into_iter().collect());
    add("constraint", route.constraints.clone());
    add("authentication", route.authentication.clone());
    let elsewhere = if route.not_followed.is_empty() { "" } else { "; it may be inherited from what is not followed" };
    let missing = route.controller_at.iter().map(|own| format!("no method or template was found for {own}{elsewhere}"));
    add("action", route.action_at.iter().cloned().chain(missing).take(1).collect());
    add("before_action", route.before_actions.iter().flatten().map(before_action).collect());
    add("not followed", (!route.not_followed.is_empty()).then(|| route.not_followed.join(", ")).into_iter().collect());
    if !rows.is_empty() {
        screen.table(format!("{} {}  {}", route.verb, route.path, route.at).trim_start(), rows);
    }
}

fn before_action(before: &BeforeActionRow) -> String {
    listed([
        Some(before.name.clone()),
        labelled_names("if", &before.r#if),
        labelled_names("unless", &before.unless),
        flag(before.conditional, "conditional"),
        labelled("at", Some(&before.at)),
        labelled("defined at", before.defined_at.as_ref()),
    ])
}
