//! Arrows and circles. Those drawn with the right button are the viewer's own, and go with the next move.

use kempelen_game::Side;
use leptos::prelude::*;
use shakmaty::{Move, Square};
use web_sys::MouseEvent;

use super::{cell_of, landing};

/// In squares.
const HEAD_LENGTH: f64 = 0.45;

/// A circle, if both squares are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub from: Square,
    pub to: Square,
    pub colour: &'static str,
}

/// Takes the shapes that are drawn, so that the board does not keep them itself.
#[derive(Clone, Copy)]
pub struct Pen {
    /// While it has one, a finger or the left button draws too, and moves no piece.
    pub colour: Signal<Option<&'static str>>,
    pub on_draw: Callback<Shape>,
}

impl Shape {
    /// Shift and Alt choose the colour, as on Lichess.
    pub fn begin(square: Square, event: &MouseEvent) -> Shape {
        let colour = ["green", "red", "blue", "yellow"]
            [usize::from(event.shift_key() || event.ctrl_key()) + 2 * usize::from(event.alt_key())];
        Shape { from: square, to: square, colour }
    }

    pub fn arrow(legal: Move, colour: &'static str) -> Shape {
        // In Chess960 a king can castle without leaving its square.
        let to = if legal.from() == Some(landing(legal)) { legal.to() } else { landing(legal) };
        Shape { from: legal.from().unwrap_or(to), to, colour }
    }

    /// Drawing a shape again rubs it out, or changes its colour.
    pub fn toggle_in(self, shapes: &mut Vec<Shape>) {
        let was_there = shapes.contains(&self);
        shapes.retain(|other| (other.from, other.to) != (self.from, self.to));
        shapes.extend((!was_there).then_some(self));
    }

    fn outline(self, orientation: Side) -> String {
        let centre = |square| <[u8; 2]>::from(cell_of(square, orientation)).map(|index| f64::from(index) + 0.5);
        let ([x, y], [to_x, to_y]) = (centre(self.from), centre(self.to));
        if self.from == self.to {
            return format!(
                "M{x} {y}m-.47 0a.47.47 0 1 0 .94 0a.47.47 0 1 0-.94 0m.08 0a.39.39 0 1 1 .78 0a.39.39 0 1 1-.78 0"
            );
        }
        let length = (to_x - x).hypot(to_y - y);
        let (along_x, along_y, neck) = ((to_x - x) / length, (to_y - y) / length, length - HEAD_LENGTH);
        let corners =
            [(0.0, 0.08), (neck, 0.08), (neck, 0.3), (length, 0.0), (neck, -0.3), (neck, -0.08), (0.0, -0.08)];
        let place = |(along, across): (f64, f64)| {
            format!("{:.2} {:.2}", x + along * along_x - across * along_y, y + along * along_y + across * along_x)
        };
        format!("M{}Z", corners.map(place).join("L"))
    }
}

pub fn layer(shapes: impl Fn() -> Vec<Shape> + Send + 'static, orientation: Signal<Side>) -> AnyView {
    let path = move |shape: Shape| view! { <path class=shape.colour d=shape.outline(orientation.get()) /> };
    view! { <svg class="shapes" viewBox="0 0 8 8" aria-hidden="true">{move || shapes().into_iter().map(path).collect_view()}</svg> }.into_any()
}
