//! Checks that every instruction set of this platform searches exactly the recorded number of nodes.
//!
//! It needs no input, output or clock, so it also runs as bare wasm, where a failure is a trap. `docs/engine.md` has
//! the commands for wasm and for NEON under an emulator.

use kempelen_engine::{InstructionSet, bench};

fn main() {
    let sets = InstructionSet::available();
    assert!(sets.len() > 1, "this build has no SIMD path to check");
    for set in sets {
        let nodes = bench::signature(set, bench::DEFAULT_DEPTH);
        println!("{}: {nodes} nodes", set.name());
        assert_eq!(nodes, bench::SIGNATURE);
    }
}
