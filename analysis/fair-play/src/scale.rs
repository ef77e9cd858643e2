/// How some ratings compare with a baseline's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// Added to a rating, this gives the baseline's.
    pub offset: f64,
    /// The offset's standard error.
    pub doubt: f64,
}

impl Scale {
    pub const SAME: Scale = Scale { offset: 0.0, doubt: 0.0 };
    /// Another federation's or another large site's.
    pub const FOREIGN: Scale = Scale { offset: 0.0, doubt: 200.0 };
}
