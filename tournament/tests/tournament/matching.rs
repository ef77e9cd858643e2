use kempelen_tournament::Matchings;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

const CRITERIA: usize = 4;
type Costs = [u64; CRITERIA];

fn least_by_trying_all(edges: &[Vec<Option<Costs>>], unmatched: u32) -> Option<Costs> {
    if unmatched == 0 {
        return Some([0; CRITERIA]);
    }
    let a = unmatched.trailing_zeros() as usize;
    let with = |b: usize| {
        let (edge, rest) = (edges[a][b]?, least_by_trying_all(edges, unmatched & !(1 << a | 1 << b))?);
        Some(std::array::from_fn(|criterion| edge[criterion] + rest[criterion]))
    };
    (a + 1..edges.len()).filter(|b| unmatched >> b & 1 == 1).filter_map(with).min()
}

#[test]
fn criteria_are_met_in_strict_priority() {
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..2_000 {
        let (size, density, top) =
            (2 * random.random_range(1..=5), random.random_range(0.3..1.0), random.random_range(1..12));
        let mut edge = || random.random_bool(density).then(|| [(); CRITERIA].map(|()| random.random_range(0..=top)));
        let edges: Vec<Vec<Option<Costs>>> = (0..size).map(|_| (0..size).map(|_| edge()).collect()).collect();
        let found = Matchings::new(size, |a, b| edges[a][b].is_some()).map(|mut matchings| {
            (0..CRITERIA).for_each(|criterion| _ = matchings.minimise(|a, b| edges[a][b].unwrap()[criterion] as u32));
            std::array::from_fn(|criterion| matchings.pairs().map(|[a, b]| edges[a][b].unwrap()[criterion]).sum())
        });
        assert_eq!(found, least_by_trying_all(&edges, (1 << size) - 1), "{edges:?}");
    }
}
