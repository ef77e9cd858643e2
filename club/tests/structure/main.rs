//! The shape of the source: the order of the services, who writes which table, and no circles of imports.
#![allow(clippy::unwrap_used)]

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::imports::Crate;

/// From the top. A service uses only those in rows below its own, and anything in [`FOUNDATIONS`].
const SERVICES: [&[&str]; 12] = [
    &["admin", "family"],
    &["personal_data"],
    &["backup", "fair_play", "lobby", "studies"],
    &["training"],
    &["analysis", "boards", "challenges", "chat", "checkers", "opponents", "profiles", "tournaments"],
    &["archive", "clubhouse", "correspondence", "reports", "roster"],
    &["games"],
    &["inbox"],
    &["engines", "mail", "notices"],
    &["identity"],
    &["accounts"],
    &["audit", "health", "ratings"],
];
const FOUNDATIONS: [&str; 15] = [
    "actors", "cluster", "error", "keys", "limits", "outbox", "paging", "platform", "pools", "secret", "store",
    "tasks", "text", "time", "timers",
];

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

fn club() -> Crate {
    Crate::read(&workspace().join("club/src/lib.rs"))
}

#[test]
fn a_service_uses_only_those_below_it_and_never_the_club() {
    let row = |name: &str| {
        let row = SERVICES.iter().position(|row| row.contains(&name));
        row.or(FOUNDATIONS.contains(&name).then_some(SERVICES.len())).unwrap_or_else(|| panic!("{name} has no row"))
    };
    let imports = club().imports();
    assert!(imports.len() > 300);
    for (from, to) in imports.iter().filter(|(from, _)| !from.is_empty()) {
        assert!(!to.is_empty(), "{from:?} uses the club itself");
        let is_allowed = from[0] == to[0] || row(&from[0]) < row(&to[0]) || row(&to[0]) == SERVICES.len();
        assert!(is_allowed, "{from:?} uses {to:?}, which is not below it");
    }
}

#[test]
fn each_table_is_written_by_one_service() {
    let mut writers = BTreeMap::<String, BTreeSet<String>>::new();
    for (module, source) in club().sources {
        let words: Vec<&str> =
            source.split("#[cfg(test)]\nmod tests {").next().unwrap().split([' ', '\n', '"']).collect();
        for window in words.windows(3) {
            if let ["INSERT", "INTO", table] | ["DELETE", "FROM", table] | ["UPDATE", table, "SET"] = window
                && !table.starts_with('{')
            {
                writers.entry(table.to_string()).or_default().insert(module[0].clone());
            }
        }
    }
    assert!(writers.len() > 30);
    writers.retain(|_, services| services.len() > 1);
    assert_eq!(writers, BTreeMap::new());
}

/// A module and its own submodules may use each other, since together they are one unit.
#[test]
fn no_crate_has_a_circle_of_imports() {
    let roots = crate_roots(&workspace());
    assert!(roots.len() > 15);
    let mut circles = Vec::new();
    for root in roots {
        let mut uses = BTreeMap::<String, BTreeSet<String>>::new();
        for (from, to) in Crate::read(&root).imports() {
            if let Some(depth) = from.iter().zip(&to).position(|(from, to)| from != to) {
                uses.entry(from[..=depth].join("::")).or_default().insert(to[..=depth].join("::"));
            }
        }
        // What is left once everything that begins or ends a chain is gone.
        loop {
            let before = uses.clone();
            uses.retain(|name, used| {
                used.retain(|used| before.contains_key(used));
                !used.is_empty() && before.values().any(|used| used.contains(name))
            });
            if uses == before {
                break;
            }
        }
        circles.extend((!uses.is_empty()).then(|| format!("{}: {uses:?}", root.display())));
    }
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

fn crate_roots(folder: &Path) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match path.file_name().unwrap().to_str().unwrap() {
            "lib.rs" | "main.rs" => roots.push(path),
            "target" | "e2e" | "tests" | "examples" => {}
            name if path.is_dir() && !name.starts_with('.') => roots.extend(crate_roots(&path)),
            _ => {}
        }
    }
    roots
}
