//! Reads which modules of a crate use which, leaving its tests out.

use std::collections::BTreeMap;
use std::path::Path;

use syn::visit::Visit;
use syn::{Item, UseTree};

/// From the crate's root, which is itself the empty one.
pub type Names = Vec<String>;

#[derive(Default)]
pub struct Crate {
    pub sources: BTreeMap<Names, String>,
    /// Every path that each module writes, in a `use` or in its code.
    paths: BTreeMap<Names, Vec<Names>>,
}

impl Crate {
    pub fn read(root: &Path) -> Crate {
        let mut found = Crate::default();
        found.read_module(Names::new(), root, root.parent().unwrap());
        found
    }

    /// The module that uses something, and the one that defines it.
    pub fn imports(&self) -> Vec<(Names, Names)> {
        let of = |(module, paths): (&Names, &Vec<Names>)| {
            paths.iter().filter_map(|path| Some((module.clone(), self.resolve(module, path)?))).collect::<Vec<_>>()
        };
        self.paths.iter().flat_map(of).collect()
    }

    fn read_module(&mut self, module: Names, file: &Path, folder: &Path) {
        let source = std::fs::read_to_string(file).unwrap();
        let (syntax, mut paths) = (syn::parse_file(&source).unwrap(), Paths::default());
        for item in &syntax.items {
            match item {
                Item::Mod(child) if child.ident == "tests" || child.content.is_some() => {}
                Item::Mod(child) => {
                    let (name, folder) = (child.ident.to_string(), folder.join(child.ident.to_string()));
                    let file =
                        [folder.with_extension("rs"), folder.join("mod.rs")].into_iter().find(|file| file.exists());
                    self.read_module([&module[..], &[name]].concat(), &file.unwrap(), &folder);
                }
                item => paths.visit_item(item),
            }
        }
        self.sources.insert(module.clone(), source);
        self.paths.insert(module, paths.0);
    }

    /// Nothing for a path into another crate. A name that a module only passes on is followed to its source.
    fn resolve(&self, from: &Names, path: &[String]) -> Option<Names> {
        let mut module = from.clone();
        for (place, name) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ if self.paths.contains_key(&child) => module = child,
                _ if place == 0 => return None,
                _ => {
                    let mut sources =
                        self.paths[&module].iter().filter(|used| used.len() > 1 && used.last() == Some(name));
                    let passed_on = sources.next().filter(|used| module != *from || *used != path);
                    return passed_on.map_or(Some(module.clone()), |used| self.resolve(&module, used));
                }
            }
        }
        Some(module)
    }
}

#[derive(Default)]
struct Paths(Vec<Names>);

impl Paths {
    fn add(&mut self, before: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [before, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add(&with(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add(before, tree)),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(rename) => self.0.push(with(&rename.ident)),
            UseTree::Glob(_) => self.0.push(before.to_vec()),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 && ["crate", "super"].iter().any(|start| path.segments[0].ident == start) {
            self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }
}
