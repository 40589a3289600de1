//! Holds that no modules of one parent import each other in a circle. A folder counts as one module among its siblings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

type ModulePath = Vec<String>;
type Sources = BTreeMap<ModulePath, String>;
type Graph = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

fn read(path: &Path, module: ModulePath, sources: &mut Sources) {
    for entry in std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
        let name = entry.file_stem().unwrap().to_str().unwrap();
        let inner = [&module[..], &[name.to_owned()]].concat();
        if entry.is_dir() {
            read(&entry, inner, sources);
        } else if entry.extension().is_some_and(|ending| ending == "rs") && !["tests", "main"].contains(&name) {
            let owner = if ["mod", "lib"].contains(&name) { module.clone() } else { inner };
            sources.insert(owner, std::fs::read_to_string(&entry).unwrap());
        }
    }
}

/// The paths in a piece of code, with their braces multiplied out. Comments and test modules are left out.
fn paths(code: &str) -> Vec<ModulePath> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"//.*|"(?:[^"\\\n]|\\.)*"|\bas \w+|\w+|::|\S"#).unwrap());
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    let (mut found, mut path, mut prefixes, mut last) = (Vec::new(), Vec::new(), Vec::<ModulePath>::new(), "");
    for token in TOKEN.find_iter(code).map(|token| token.as_str()) {
        let is_word = token.chars().all(|c| c.is_alphanumeric() || c == '_');
        match token {
            "::" => {}
            "{" if last == "::" => prefixes.push(std::mem::take(&mut path)),
            _ if is_word && last == "::" => path.push(token.to_owned()),
            _ => {
                found.extend(Some(std::mem::take(&mut path)).filter(|path| path.len() > 1));
                if is_word {
                    path = [prefixes.last().map_or(&[][..], Vec::as_slice), &[token.to_owned()]].concat();
                } else if token == "}" {
                    prefixes.pop();
                }
            }
        }
        last = token;
    }
    found
}

/// The module that declares what `path` names inside `module`, through any `use` on the way.
fn resolve(sources: &Sources, module: &[String], path: &[String]) -> ModulePath {
    static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^(pub\S* )?use [^;]+;").unwrap());
    let Some((first, rest)) = path.split_first() else { return module.to_vec() };
    let child = [module, std::slice::from_ref(first)].concat();
    match first.as_str() {
        "crate" => resolve(sources, &[], rest),
        "self" => resolve(sources, module, rest),
        "super" => resolve(sources, &module[..module.len() - 1], rest),
        _ if sources.contains_key(&child) => resolve(sources, &child, rest),
        _ => {
            let mut imports = USE.find_iter(&sources[module]).flat_map(|statement| paths(statement.as_str()));
            let import = imports.find(|import| import.last() == Some(first) && import[0] != *first);
            import.map_or(module.to_vec(), |import| resolve(sources, module, &import))
        }
    }
}

/// For each module, the siblings that it, or anything inside it, imports.
fn graph(sources: &Sources) -> Graph {
    let mut graph = Graph::new();
    for (module, source) in sources {
        for path in paths(source).iter().filter(|path| ["crate", "super"].contains(&path[0].as_str())) {
            let target = resolve(sources, module, path);
            if let Some(depth) = module.iter().zip(&target).position(|(own, other)| own != other) {
                graph.entry(module[..=depth].to_vec()).or_default().insert(target[..=depth].to_vec());
            }
        }
    }
    graph
}

/// The shortest circle through each module that lies on one, each told once.
fn circles(graph: &Graph) -> BTreeSet<String> {
    let through = |start: &ModulePath| {
        let (mut trails, mut seen) = (std::collections::VecDeque::from([vec![start.clone()]]), BTreeSet::new());
        while let Some(mut trail) = trails.pop_front() {
            let imports = graph.get(trail.last()?).into_iter().flatten();
            if imports.clone().any(|next| next == start) {
                let first = (0..trail.len()).min_by_key(|&index| &trail[index])?;
                trail.rotate_left(first);
                return Some(trail.iter().map(|module| module.join("::")).collect::<Vec<_>>().join(" -> "));
            }
            let unseen = imports.filter(|next| seen.insert(*next));
            trails.extend(unseen.map(|next| [&trail[..], std::slice::from_ref(next)].concat()));
        }
        None
    };
    graph.keys().filter_map(through).collect()
}

#[test]
fn a_circle_is_found_through_braces_folders_and_re_exports() {
    let circles_with = |last: &str| {
        let files = [
            ("", "pub use b::Thing;"),
            ("a", "use super::{Other, Thing as Mine};"),
            ("b", "pub use inner::Thing;"),
            ("b inner", "fn f() { crate::c::g() }"),
            ("c", last),
        ];
        let module = |path: &str| path.split_whitespace().map(str::to_owned).collect();
        Vec::from_iter(circles(&graph(&files.map(|(path, code)| (module(path), code.to_owned())).into())))
    };
    assert_eq!(circles_with("use crate::{a::{self, X}};"), ["a -> b -> c"]);
    assert_eq!(circles_with("/// See [`crate::a`].\n#[cfg(test)]\nmod tests { use crate::a; }"), [""; 0]);
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut sources = Sources::new();
    read(Path::new("src"), Vec::new(), &mut sources);
    let circles = Vec::from_iter(circles(&graph(&sources)));
    assert!(circles.is_empty(), "\n{}", circles.join("\n"));
}
