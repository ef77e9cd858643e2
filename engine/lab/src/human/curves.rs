//! Learning curves, as files and as a picture.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use plotters::coord::Shift;
use plotters::prelude::*;
use serde::{Deserialize, Serialize};

use crate::files;

/// Told apart by people with any kind of colour blindness.
const COLOURS: [RGBColor; 3] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Point {
    pub round: u64,
    /// Of processor time.
    pub minutes: f64,
    pub elo: f64,
    /// A percentage.
    pub matching: f64,
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Point { round, minutes, elo, matching } = self;
        write!(f, "round {round}, {minutes:.1} minutes: Elo {elo:.0}, move matching {matching:.1}%")
    }
}

pub fn read(path: &Path) -> Result<Vec<Point>> {
    let points: csv::Result<_> = csv::Reader::from_reader(&files::read(path)?[..]).deserialize().collect();
    points.with_context(|| format!("{} is not a learning curve", path.display()))
}

pub fn write(path: &Path, curve: &[Point]) -> Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    curve.iter().try_for_each(|point| writer.serialize(point))?;
    files::write_whole(path, &writer.into_inner()?)
}

/// Draws the learning curves that `reinforce` has written, each under its file's name.
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    curves: Vec<PathBuf>,
    /// An SVG file
    #[arg(long)]
    out: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let name = |path: &Path| path.file_prefix().unwrap_or_default().to_string_lossy().replace('-', " ");
    let curves = args.curves.iter().map(|path| Ok((name(path), read(path)?))).collect::<Result<Vec<_>>>()?;
    ensure!(curves.iter().all(|(_, points)| points.len() > 1), "a curve needs two points at least");
    let mut svg = String::new();
    {
        let picture = SVGBackend::with_string(&mut svg, (880, 340)).into_drawing_area();
        picture.fill(&WHITE)?;
        let (left, right) = picture.split_horizontally(440);
        draw(&left, "Elo against the levels", &curves, |point| point.elo)?;
        draw(&right, "Move matching at 1900 (%)", &curves, |point| point.matching)?;
        picture.present()?;
    }
    files::write_whole(&args.out, svg.as_bytes())
}

fn draw(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    title: &str,
    curves: &[(String, Vec<Point>)],
    height: fn(&Point) -> f64,
) -> Result<()> {
    let points = || curves.iter().flat_map(|(_, points)| points);
    let minutes = points().map(|point| point.minutes).fold(0.0, f64::max);
    let (lowest, highest) = (points().map(height).fold(0.0, f64::min), points().map(height).fold(0.0, f64::max));
    let mut chart = ChartBuilder::on(area)
        .caption(title, ("sans-serif", 20))
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(48)
        .build_cartesian_2d(0.0..minutes * 1.02, lowest..highest * 1.08)?;
    let whole = |value: &f64| format!("{value:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).x_labels(7).y_labels(7).label_style(("sans-serif", 15));
    mesh.x_label_formatter(&whole).y_label_formatter(&whole).x_desc("Minutes of self-play and training").draw()?;
    for ((name, points), colour) in curves.iter().zip(COLOURS.into_iter().cycle()) {
        let (line, pen) = (points.iter().map(|point| (point.minutes, height(point))), colour.filled().stroke_width(2));
        let series = chart.draw_series(LineSeries::new(line, pen).point_size(3))?;
        series.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
    }
    let mut legend = chart.configure_series_labels();
    Ok(legend
        .position(SeriesLabelPosition::LowerRight)
        .label_font(("sans-serif", 15))
        .background_style(WHITE)
        .draw()?)
}
