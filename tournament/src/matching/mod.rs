//! Perfect matchings, narrowed down by one criterion after another.
//!
//! The Dutch system has dozens of criteria in strict priority, too many to pack into one machine word. So each is solved
//! alone, and the solution's duals describe all the matchings that are as good: those that use only tight edges, and
//! have as many edges as can be inside each blossom with a positive dual. The next criterion chooses among those. The
//! matching crates do not give their duals, which is why this one is our own.

mod blossom;

use self::blossom::Solver;

#[derive(Clone, Copy)]
struct Edge {
    ends: [u32; 2],
    /// How many of the blossoms that must stay full contain it.
    depth: u32,
}

impl Edge {
    fn ends(self) -> [usize; 2] {
        self.ends.map(|end| end as usize)
    }
}

/// The perfect matchings of a graph that are best by the criteria so far.
///
/// ```
/// let mut matchings = kempelen_tournament::Matchings::new(4, |_, _| true).unwrap();
/// matchings.minimise(|a, b| if b - a == 2 { 0 } else { 1 });
/// assert_eq!(matchings.pairs().collect::<Vec<_>>(), [[0, 2], [1, 3]]);
/// ```
pub struct Matchings {
    edges: Vec<Edge>,
    /// One of them.
    mates: Vec<usize>,
}

impl Matchings {
    /// None if there is no perfect matching. Here and below, the first vertex of an edge is the lower.
    pub fn new(vertices: usize, is_edge: impl Fn(usize, usize) -> bool) -> Option<Matchings> {
        let pairs = (0..vertices).flat_map(|a| (a + 1..vertices).map(move |b| (a, b)));
        let edges = pairs.filter(|&(a, b)| is_edge(a, b)).map(|(a, b)| Edge { ends: [a as u32, b as u32], depth: 0 });
        let edges: Vec<Edge> = edges.collect();
        let mates = Solver::solve(vertices, &edges, &vec![0; edges.len()], &[])?.into_mates();
        Some(Matchings { edges, mates })
    }

    pub fn mate(&self, vertex: usize) -> usize {
        self.mates[vertex]
    }

    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.mates.iter().enumerate().filter(|(a, b)| a < b).map(|(a, &b)| [a, b])
    }

    /// Keeps those whose edges cost least in sum, and returns that sum.
    pub fn minimise(&mut self, cost: impl Fn(usize, usize) -> u32) -> u64 {
        let total = |matchings: &Matchings| matchings.pairs().map(|[a, b]| u64::from(cost(a, b))).sum::<u64>();
        let (known, cost_of) = (total(self), |edge: &Edge| cost(edge.ends()[0], edge.ends()[1]));
        if known == 0 {
            self.edges.retain(|edge| cost_of(edge) == 0);
            return 0;
        }
        // One edge less inside a blossom must cost more than the matching that is already known.
        let reward = known as i64 + 1;
        let costs = self.edges.iter().map(|edge| i64::from(cost_of(edge)) - reward * i64::from(edge.depth));
        let costs: Vec<i64> = costs.collect();
        let solution = Solver::solve(self.mates.len(), &self.edges, &costs, &self.mates).expect("one is known");
        solution.keep_tight(&mut self.edges, &costs);
        self.mates = solution.into_mates();
        total(self)
    }

    /// Keeps those in which the vertex has the lowest mate that it can have.
    pub fn take_lowest_mate(&mut self, vertex: usize) {
        let other = |a: usize, b: usize| (a == vertex || b == vertex).then(|| a + b - vertex);
        let neighbours = self.edges.iter().filter_map(|edge| other(edge.ends()[0], edge.ends()[1]));
        let lowest = neighbours.min().expect("its mate is a neighbour");
        if self.mates[vertex] != lowest {
            self.minimise(|a, b| other(a, b).map_or(0, |mate| (mate - lowest) as u32));
        }
        let pair = [vertex as u32, self.mates[vertex] as u32];
        self.edges.retain(|edge| pair.contains(&edge.ends[0]) == pair.contains(&edge.ends[1]));
    }
}
