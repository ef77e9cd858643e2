//! Edmonds's blossom algorithm for a perfect matching of least cost. It grows one alternating tree at a time.
//!
//! Costs are doubled, which keeps all duals whole. Blossoms are numbered after the vertices, each of which is a blossom
//! of its own.

use std::collections::VecDeque;

use super::Edge;

const NONE: usize = usize::MAX;

/// From one vertex to another.
type Arc = (usize, usize);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Label {
    #[default]
    Unreached,
    Outer,
    Inner,
}

#[derive(Clone, Default)]
struct Blossom {
    parent: Option<usize>,
    base: usize,
    /// An odd cycle that begins with the base's child. `links[i]` joins child `i` to the next, and odd links are matched.
    children: Vec<usize>,
    links: Vec<Arc>,
    dual: i64,
    label: Label,
    /// From its parent in the tree.
    entry: Option<Arc>,
}

enum Event {
    Tight(Arc),
    Expand(usize),
}

pub struct Solver {
    neighbours: Vec<Vec<(u32, i64)>>,
    mates: Vec<usize>,
    /// The outermost blossom round each vertex.
    top: Vec<usize>,
    blossoms: Vec<Blossom>,
    spare: Vec<usize>,
    /// For each vertex, the outer vertex to which its edge has least slack, and that edge's cost.
    nearest: Vec<Option<(usize, i64)>>,
    unscanned: VecDeque<usize>,
}

impl Solver {
    /// None if there is no perfect matching. It starts from as much of `earlier` as still fits.
    pub fn solve(vertices: usize, edges: &[Edge], costs: &[i64], earlier: &[usize]) -> Option<Solver> {
        let mut degrees = vec![0; vertices];
        edges.iter().flat_map(|edge| edge.ends()).for_each(|end| degrees[end] += 1);
        let mut neighbours: Vec<Vec<_>> = degrees.into_iter().map(Vec::with_capacity).collect();
        for (&Edge { ends: [a, b], .. }, cost) in edges.iter().zip(costs) {
            neighbours[a as usize].push((b, 2 * cost));
            neighbours[b as usize].push((a, 2 * cost));
        }
        let alone = |(base, neighbours): (usize, &Vec<(u32, i64)>)| {
            Some(Blossom { base, dual: neighbours.iter().map(|it| it.1 / 2).min()?, ..Blossom::default() })
        };
        let mut solver = Solver {
            blossoms: neighbours.iter().enumerate().map(alone).collect::<Option<_>>()?,
            neighbours,
            mates: vec![NONE; vertices],
            top: (0..vertices).collect(),
            spare: Vec::new(),
            nearest: vec![None; vertices],
            unscanned: VecDeque::new(),
        };
        for (edge, cost) in edges.iter().zip(costs) {
            let [a, b] = edge.ends();
            if earlier.get(a) == Some(&b) && solver.slack((a, b), 2 * cost) == 0 {
                (solver.mates[a], solver.mates[b]) = (b, a);
            }
        }
        (0..vertices).all(|root| solver.mates[root] != NONE || solver.match_root(root)).then_some(solver)
    }

    pub fn into_mates(self) -> Vec<usize> {
        self.mates
    }

    /// Drops the edges that no best matching uses, and gives the others their depth.
    pub fn keep_tight(&self, edges: &mut Vec<Edge>, costs: &[i64]) {
        let around = |vertex: usize| {
            let parents = std::iter::successors(self.blossoms[vertex].parent, |&blossom| self.blossoms[blossom].parent);
            let mut positive: Vec<usize> = parents.filter(|&blossom| self.blossoms[blossom].dual > 0).collect();
            positive.reverse();
            positive
        };
        let (outermost_first, mut costs) = ((0..self.top.len()).map(around).collect::<Vec<_>>(), costs.iter());
        edges.retain_mut(|edge| {
            let [a, b] = edge.ends();
            let shared = outermost_first[a].iter().zip(&outermost_first[b]).take_while(|(ours, theirs)| ours == theirs);
            let (depth, duals) =
                shared.fold((0, 0), |(depth, sum), (&it, _)| (depth + 1, sum + self.blossoms[it].dual));
            edge.depth = depth;
            costs.next().is_some_and(|cost| self.slack((a, b), 2 * cost) + duals == 0)
        });
    }

    /// Of an edge between two blossoms.
    fn slack(&self, (a, b): Arc, cost: i64) -> i64 {
        cost - self.blossoms[a].dual - self.blossoms[b].dual
    }

    fn label(&self, vertex: usize) -> Label {
        self.blossoms[self.top[vertex]].label
    }

    fn vertices_of(&self, blossom: usize) -> Vec<usize> {
        let (mut vertices, mut pending) = (Vec::new(), vec![blossom]);
        while let Some(next) = pending.pop() {
            if next < self.top.len() { vertices.push(next) } else { pending.extend(&self.blossoms[next].children) }
        }
        vertices
    }

    fn is_outermost(&self, blossom: usize) -> bool {
        self.blossoms[blossom].parent.is_none() && !self.blossoms[blossom].children.is_empty()
    }

    fn match_root(&mut self, root: usize) -> bool {
        self.blossoms.iter_mut().for_each(|blossom| (blossom.label, blossom.entry) = (Label::Unreached, None));
        self.nearest.fill(None);
        self.unscanned.clear();
        self.reach(root, Label::Outer, None);
        loop {
            let is_matched = match self.unscanned.pop_front() {
                Some(vertex) => self.scan(vertex),
                None => match self.change_duals() {
                    Some(Event::Tight(arc)) => self.follow(arc),
                    Some(Event::Expand(blossom)) => {
                        self.expand(blossom);
                        false
                    }
                    None => return false,
                },
            };
            if is_matched {
                self.dissolve_empty_blossoms();
                return true;
            }
        }
    }

    fn reach(&mut self, blossom: usize, label: Label, entry: Option<Arc>) {
        (self.blossoms[blossom].label, self.blossoms[blossom].entry) = (label, entry);
        if label == Label::Outer && blossom < self.top.len() {
            self.unscanned.push_back(blossom);
        } else if label == Label::Outer {
            self.unscanned.extend(self.vertices_of(blossom));
        }
    }

    /// True once the root is matched.
    fn scan(&mut self, outer: usize) -> bool {
        for index in 0..self.neighbours[outer].len() {
            let (other, cost) = self.neighbours[outer][index];
            let other = other as usize;
            if self.top[other] == self.top[outer] {
                continue;
            }
            let slack = self.slack((outer, other), cost);
            if slack == 0 && self.label(other) != Label::Inner {
                if self.follow((outer, other)) {
                    return true;
                }
            } else if self.nearest[other].is_none_or(|(known, cost)| slack < self.slack((known, other), cost)) {
                self.nearest[other] = Some((outer, cost));
            }
        }
        false
    }

    /// Takes a tight edge from an outer vertex. True if that matches the root.
    fn follow(&mut self, (outer, other): Arc) -> bool {
        let base = self.blossoms[self.top[other]].base;
        match (self.label(other), self.mates[base]) {
            (Label::Outer, _) => self.shrink((outer, other)),
            (_, NONE) => {
                self.augment((outer, other));
                return true;
            }
            (_, mate) => {
                self.reach(self.top[other], Label::Inner, Some((outer, other)));
                self.reach(self.top[mate], Label::Outer, Some((base, mate)));
            }
        }
        false
    }

    /// Goes as far as the next thing to happen. None if nothing ever will.
    fn change_duals(&mut self) -> Option<Event> {
        let vertices = self.top.len();
        for vertex in 0..vertices {
            if self.nearest[vertex].is_some_and(|(outer, _)| self.top[outer] == self.top[vertex]) {
                let outside = self.neighbours[vertex].iter().map(|&(other, cost)| (other as usize, cost));
                let outer =
                    outside.filter(|&(it, _)| self.top[it] != self.top[vertex] && self.label(it) == Label::Outer);
                self.nearest[vertex] = outer.min_by_key(|&(other, cost)| self.slack((other, vertex), cost));
            }
        }
        let edges = (0..vertices).filter(|&vertex| self.label(vertex) != Label::Inner).filter_map(|vertex| {
            let (outer, cost) = self.nearest[vertex]?;
            let slack = self.slack((outer, vertex), cost);
            Some((if self.label(vertex) == Label::Outer { slack / 2 } else { slack }, Event::Tight((outer, vertex))))
        });
        let inner = (vertices..self.blossoms.len()).filter(|&it| self.is_outermost(it));
        let inner = inner.filter(|&it| self.blossoms[it].label == Label::Inner);
        let expansions = inner.map(|blossom| (self.blossoms[blossom].dual / 2, Event::Expand(blossom)));
        let (step, event) = edges.chain(expansions).min_by_key(|(step, _)| *step)?;
        let change = |label| match label {
            Label::Outer => step,
            Label::Inner => -step,
            Label::Unreached => 0,
        };
        for index in 0..self.blossoms.len() {
            if index < vertices {
                self.blossoms[index].dual += change(self.label(index));
            } else if self.is_outermost(index) {
                self.blossoms[index].dual += 2 * change(self.blossoms[index].label);
            }
        }
        Some(event)
    }

    /// Makes a blossom of the cycle that an edge between two outer vertices closes.
    fn shrink(&mut self, (a, b): Arc) {
        let parent = |&blossom: &usize| self.blossoms[blossom].entry.map(|(from, _)| self.top[from]);
        let [mut down, mut up] =
            [a, b].map(|end| std::iter::successors(Some(self.top[end]), parent).collect::<Vec<_>>());
        let mut stem = NONE;
        while let Some(&shared) = down.last().filter(|&last| Some(last) == up.last()) {
            (stem, _, _) = (shared, down.pop(), up.pop());
        }
        down.reverse();
        let entry = |&blossom: &usize| self.blossoms[blossom].entry.expect("only the root has no entry");
        let links = down.iter().map(entry).chain([(a, b)]).chain(up.iter().map(entry).map(|(from, to)| (to, from)));
        let (links, children) = (links.collect(), [vec![stem], down, up].concat());
        let id = self.spare.pop().unwrap_or_else(|| {
            self.blossoms.push(Blossom::default());
            self.blossoms.len() - 1
        });
        for &child in &children {
            self.blossoms[child].parent = Some(id);
            for vertex in self.vertices_of(child) {
                self.top[vertex] = id;
                self.unscanned.extend((self.blossoms[child].label == Label::Inner).then_some(vertex));
            }
        }
        let Blossom { base, entry, .. } = self.blossoms[stem];
        self.blossoms[id] = Blossom { parent: None, base, children, links, dual: 0, label: Label::Outer, entry };
    }

    /// Sets its children free, and returns what it was.
    fn dissolve(&mut self, blossom: usize) -> Blossom {
        let dissolved = std::mem::take(&mut self.blossoms[blossom]);
        self.spare.push(blossom);
        for &child in &dissolved.children {
            self.blossoms[child].parent = None;
            self.reach(child, Label::Unreached, None);
            self.vertices_of(child).into_iter().for_each(|vertex| self.top[vertex] = child);
        }
        dissolved
    }

    fn dissolve_empty_blossoms(&mut self) {
        let mut pending: Vec<usize> = (self.top.len()..self.blossoms.len()).collect();
        while let Some(blossom) = pending.pop() {
            if self.is_outermost(blossom) && self.blossoms[blossom].dual == 0 {
                pending.extend(self.dissolve(blossom).children);
            }
        }
    }

    /// Of an inner blossom's children, those on the even path from its entry to its base stay in the tree.
    fn expand(&mut self, blossom: usize) {
        let Blossom { children, links, entry, .. } = self.dissolve(blossom);
        let entry = entry.expect("an inner blossom has a parent");
        let first = children.iter().position(|&child| child == self.top[entry.1]).expect("it is entered at a child");
        let path: Vec<Arc> = match first % 2 {
            0 => links[..first].iter().rev().map(|&(from, to)| (to, from)).collect(),
            _ => links[first..].to_vec(),
        };
        for (arc, &label) in [entry].into_iter().chain(path).zip([Label::Inner, Label::Outer].iter().cycle()) {
            self.reach(self.top[arc.1], label, Some(arc));
        }
    }

    /// Flips the path from an unmatched vertex to the root.
    fn augment(&mut self, last: Arc) {
        let mut next = Some(last);
        while let Some((outer, other)) = next {
            self.join([(self.top[outer], outer), (self.top[other], other)]);
            next = self.blossoms[self.top[outer]].entry.and_then(|(inner, _)| self.blossoms[self.top[inner]].entry);
        }
    }

    /// Matches two vertices, and rematches the blossom round each so that the vertex is its base.
    fn join(&mut self, ends: [(usize, usize); 2]) {
        (self.mates[ends[0].1], self.mates[ends[1].1]) = (ends[1].1, ends[0].1);
        let mut pending = ends.to_vec();
        while let Some((blossom, base)) = pending.pop() {
            let mut child = base;
            while child != blossom {
                let parent = self.blossoms[child].parent.expect("the vertex is inside the blossom");
                let Blossom { children, links, base: parents_base, .. } = &mut self.blossoms[parent];
                let (first, size) = (children.iter().position(|&it| it == child).expect("it is a child"), links.len());
                for link in if first % 2 == 0 { 0..first } else { first + 1..size }.step_by(2) {
                    let (a, b) = links[link];
                    (self.mates[a], self.mates[b]) = (b, a);
                    pending.extend([(children[link], a), (children[(link + 1) % size], b)]);
                }
                children.rotate_left(first);
                links.rotate_left(first);
                (*parents_base, child) = (base, parent);
            }
        }
    }
}
