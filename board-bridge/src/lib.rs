//! The program beside a physical board: motion planner, robot drivers and simulator.
