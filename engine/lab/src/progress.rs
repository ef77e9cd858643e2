use indicatif::{ProgressBar, ProgressStyle};

/// A bar on standard error, hidden where that is not a terminal.
pub fn bar(length: u64, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {human_pos}/{human_len} {prefix}, {eta} left  {msg}")
        .expect("the template is well formed");
    ProgressBar::new(length).with_style(style).with_prefix(unit)
}
