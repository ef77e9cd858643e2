//! The search's tunable numbers. They are read at run time, so a tuner needs no special build.

use super::limits::Pacing;

/// A parameter's name, default and allowed range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tunable {
    pub name: &'static str,
    pub default: i32,
    pub min: i32,
    pub max: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParameterError {
    #[error("there is no search parameter {0:?}")]
    Unknown(String),
    #[error("{} must lie between {} and {}", .0.name, .0.min, .0.max)]
    OutOfRange(Tunable),
}

macro_rules! parameters {
    ($($(#[$doc:meta])* $name:ident = $default:literal in $min:literal..=$max:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Parameters {
            $($(#[$doc])* pub(super) $name: i32,)*
        }

        impl Default for Parameters {
            fn default() -> Parameters {
                Parameters { $($name: $default,)* }
            }
        }

        impl Parameters {
            pub const TUNABLES: &[Tunable] =
                &[$(Tunable { name: stringify!($name), default: $default, min: $min, max: $max },)*];

            pub fn set(&mut self, name: &str, value: i32) -> Result<(), ParameterError> {
                let mut slots = Parameters::TUNABLES.iter().zip([$(&mut self.$name,)*]);
                let (tunable, slot) = slots
                    .find(|(tunable, _)| tunable.name == name)
                    .ok_or_else(|| ParameterError::Unknown(name.to_owned()))?;
                if !(tunable.min..=tunable.max).contains(&value) {
                    return Err(ParameterError::OutOfRange(*tunable));
                }
                *slot = value;
                Ok(())
            }
        }
    };
}

// Margins are in score units, exchange thresholds in schoolbook centipawns, and reductions in 1024ths of a ply.
// Each `_depth` can be set so that its technique is off, which is how a match measures it.
parameters! {
    aspiration_window = 31 in 5..=80;

    /// It cannot see a threat, as a null move does, so its margin grows with the square of the depth.
    reverse_futility_depth = 8 in 0..=14;
    reverse_futility_margin = 61 in 0..=160;
    reverse_futility_growth = 11 in 0..=24;
    /// While the evaluation is improving.
    reverse_futility_relief = 59 in 0..=160;
    /// In 64ths of the correction.
    reverse_futility_doubt = 35 in 0..=128;
    null_move_margin = 107 in 0..=300;
    /// For each ply.
    null_move_relief = 15 in 0..=50;
    null_move_depth = 3 in 2..=128;
    null_move_reduction = 3379 in 2048..=6144;
    null_move_reduction_per_ply = 320 in 100..=600;
    probcut_depth = 5 in 5..=128;
    probcut_margin = 206 in 100..=500;
    stored_probcut_margin = 376 in 100..=700;

    /// In sixteenths of a move, as is its growth with the square of the depth.
    late_move_base = 60 in 16..=128;
    late_move_growth = 18 in 6..=32;
    futility_depth = 8 in 0..=12;
    futility_base = 99 in 20..=400;
    futility_margin = 92 in 40..=250;
    /// For each 1024 points of history.
    futility_history_relief = 9 in 0..=30;
    noisy_futility_margin = 214 in 60..=400;
    history_pruning_depth = 4 in 0..=8;
    history_pruning_margin = 2947 in 800..=6000;
    quiet_exchange_margin = 25 in 5..=80;
    noisy_exchange_margin = 83 in 30..=200;
    /// For each 1024 points of history.
    noisy_history_relief = 12 in 0..=50;
    check_sparing_depth = 1 in 1..=128;
    check_exchange_margin = 172 in 30..=400;
    quiescence_futility_margin = 152 in 50..=500;

    singular_depth = 6 in 4..=128;
    /// In sixteenths of a unit for each ply.
    singular_margin = 22 in 8..=64;
    double_extension_margin = 27 in 0..=80;
    triple_extension_margin = 100 in 30..=250;
    shallow_singular_margin = 4 in -60..=140;

    reduction_base = 1123 in 0..=1800;
    /// Multiplies log2(depth) × log2(move number).
    reduction_slope = 237 in 100..=330;
    noisy_relief = 899 in 0..=2400;
    principal_relief = 608 in 0..=2400;
    window_relief = 276 in 0..=2000;
    /// Where the stored result is as deep as this search.
    depth_relief = 621 in 0..=2000;
    failed_before_reduction = 434 in 0..=1600;
    raised_alpha_reduction = 441 in 0..=2000;
    check_relief = 1336 in 0..=2400;
    cut_node_reduction = 1465 in 0..=2600;
    worsening_reduction = 632 in 0..=2000;
    refuted_reduction = 994 in 0..=2000;
    /// For each unit of the evaluation's correction.
    doubt_relief = 5 in 0..=20;
    noisy_hint_reduction = 553 in 0..=2000;
    /// For each 1024 points of history.
    history_relief = 140 in 0..=300;
    deeper_margin = 74 in 10..=200;
    shallower_margin = 11 in 0..=40;
    hindsight_gain = 12 in -100..=150;
    hindsight_loss = 85 in 0..=300;

    check_bonus = 6051 in 0..=32768;
    escape_bonus = 10527 in 0..=24000;
    /// In sixteenths, for each unit that a quiet move adds to the evaluation.
    gain_bonus = 76 in 0..=256;
    gain_limit = 497 in 0..=1600;
    /// For each ply, as are the other bonuses and the penalty.
    retry_bonus = 171 in 0..=500;
    surprise_bonus = 227 in 0..=500;
    surprise_continuation_bonus = 165 in 0..=500;
    history_bonus = 237 in 60..=500;
    history_penalty = 271 in 60..=500;
    history_step_limit = 2025 in 800..=4000;
    /// In 64ths.
    continuation_weight = 69 in 0..=128;
    /// In 1024ths.
    correction_weight = 64 in 0..=160;

    // See `Pacing`.
    unsettled_time = 155 in 100..=280;
    settled_time = 66 in 40..=130;
    contested_time = 151 in 100..=300;
    uncontested_time = 40 in 10..=90;
    falling_time = 50 in 0..=150;
}

impl Parameters {
    pub(super) fn pacing(&self) -> Pacing {
        Pacing {
            unsettled: self.unsettled_time,
            settled: self.settled_time,
            contested: self.contested_time,
            uncontested: self.uncontested_time,
            falling: self.falling_time,
        }
    }
}
