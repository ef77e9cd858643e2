//! The names that a `Variant` tag gives to chess and to Chess960.

const STANDARD_NAMES: [&str; 9] =
    ["", "standard", "chess", "standardchess", "normal", "classical", "fromposition", "odds", "oddschess"];

const CHESS960_NAMES: [&str; 9] = [
    "chess960",
    "960",
    "frc",
    "fischerandom",
    "fischerrandom",
    "fischerandomchess",
    "fischerrandomchess",
    "freestyle",
    "freestylechess",
];

fn is_among(names: &[&str], variant: &str) -> bool {
    let letters = || variant.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    names.iter().any(|name| name.chars().eq(letters()))
}

pub(crate) fn names_standard_chess(variant: &str) -> bool {
    is_among(&STANDARD_NAMES, variant)
}

pub(crate) fn names_chess960(variant: &str) -> bool {
    is_among(&CHESS960_NAMES, variant)
}
