//! The squares as the camera takes them to lie, over its picture, with corners that an admin can move.

use icondata_lu as icons;
use kempelen_game::boards::{BoardRequest, Camera};
use kempelen_game::senses::{Grid, Sensed};
use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;

use super::stills;
use crate::robot::feed::Feed;
use crate::robot::senses;
use crate::widgets::{button, primary_button};

const CORNER_NAMES: [&str; 4] = ["a1", "h1", "h8", "a8"];
/// Where the handles wait while no board has been found.
const FIRST_GUESS: Grid = Grid([[2500, 8500], [7500, 8500], [7500, 1500], [2500, 1500]]);
/// An arrow key moves a corner by about two of the camera's pixels.
const KEY_STEP: f32 = 0.0025;

pub fn card(feed: Feed) -> AnyView {
    let has_sight = feed.part(|board| board.senses.equipment.sight);
    (move || has_sight.get().then(|| content(feed))).into_any()
}

fn content(feed: Feed) -> AnyView {
    let (asker, draft) = (feed.asker(), RwSignal::new(None::<Grid>));
    let found = feed.part(|board| board.senses.grid);
    Effect::watch(
        move || found.get(),
        move |found, _, _| _ = draft.write().take_if(|draft| Some(*draft) == *found),
        false,
    );
    let grid = Memo::new(move |_| draft.get().or(found.get()).unwrap_or(FIRST_GUESS));
    let camera = feed.part(|board| board.camera);
    // Stills are fetched by the browser's clock, so they begin only once the page runs there.
    let has_stills = RwSignal::new(false);
    Effect::new(move || has_stills.set(camera.get() == Camera::Live { is_bridges: true }));
    let matches = feed.part(|board| board.senses.sensed == Sensed::Matches);
    let mark = move |grid| asker.ask(BoardRequest::MarkGrid { grid });
    let search = move || {
        draft.set(None);
        mark(None);
    };
    view! {
        <section class="card stack">
            <h2>"Reading moves"</h2>
            {move || has_stills.get().then(|| editor(feed, grid, draft))}
            <p class="muted">
                "The lines should follow the squares. Drag each handle to the outer corner of its square, and turn the \
                 grid until a1 is at White's left hand."
            </p>
            <div class="buttons">
                {button(icons::LuRotateCcw, "Turn", move || draft.set(Some(grid.get_untracked().turned())))}
                {button(icons::LuSearch, "Find the board", search)}
                {move || draft.read().is_some().then(|| primary_button(icons::LuCheck, "Use these corners", move || mark(draft.get_untracked())))}
            </div>
            <p role="status">{move || matches.get().then_some("The camera sees the pieces where they belong.")}</p>
            {senses::trouble(feed)}
            {senses::repair(feed, asker)}
            {asker.problem()}
        </section>
    }
    .into_any()
}

fn editor(feed: Feed, grid: Memo<Grid>, draft: RwSignal<Option<Grid>>) -> AnyView {
    let frame = NodeRef::<Div>::new();
    let handle = move |(index, name): (usize, &'static str)| {
        let put = move |place: [f32; 2]| {
            let mut corners = grid.get_untracked().shares();
            corners[index] = place.map(|share| share.clamp(0.0, 1.0));
            draft.set(Some(Grid::from_shares(corners)));
        };
        let grab =
            |event: PointerEvent| _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
        let drag = move |event: PointerEvent| {
            let is_held = event_target::<web_sys::Element>(&event).has_pointer_capture(event.pointer_id());
            if let Some(area) = frame.get_untracked().filter(|_| is_held).map(|frame| frame.get_bounding_client_rect())
            {
                let (x, y) = (f64::from(event.client_x()) - area.left(), f64::from(event.client_y()) - area.top());
                put([(x / area.width()) as f32, (y / area.height()) as f32]);
            }
        };
        let nudge = move |event: KeyboardEvent| {
            let [x, y] = grid.get_untracked().shares()[index];
            put(match event.key().as_str() {
                "ArrowLeft" => [x - KEY_STEP, y],
                "ArrowRight" => [x + KEY_STEP, y],
                "ArrowUp" => [x, y - KEY_STEP],
                "ArrowDown" => [x, y + KEY_STEP],
                _ => return,
            });
            event.prevent_default();
        };
        let style = move || {
            let [x, y] = grid.get().0[index].map(|place| place.clamp(0, Grid::SCALE as i16));
            format!("left:calc({x}% / 100);top:calc({y}% / 100)")
        };
        view! {
            <button type="button" aria-label=format!("Corner {name}") style=style on:pointerdown=grab on:pointermove=drag on:keydown=nudge>
                {name}
            </button>
        }
    };
    view! {
        <div class="grid-editor" node_ref=frame>
            {stills(feed, "What the camera sees", RwSignal::new(None))}
            <svg viewBox="0 0 10000 10000" preserveAspectRatio="none" aria-hidden="true"><path d=move || lines(grid.get()) /></svg>
            {CORNER_NAMES.into_iter().enumerate().map(handle).collect_view()}
        </div>
    }
    .into_any()
}

/// The lines between the squares, in perspective, as an SVG path.
fn lines(grid: Grid) -> String {
    if !grid.is_convex() {
        return String::new();
    }
    // Each corner is weighted by the triangle of the other three, which makes the blend a projection.
    let corners = grid.0.map(|corner| corner.map(f32::from));
    let weights: [f32; 4] = std::array::from_fn(|own| {
        let [[ax, ay], [bx, by], [cx, cy]] = [1, 2, 3].map(|step| corners[(own + step) % 4]);
        ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)).abs()
    });
    let along = |from: usize, to: usize, eighths: u8| {
        let (near, far) = (weights[from] * f32::from(8 - eighths), weights[to] * f32::from(eighths));
        let [x, y] =
            [0, 1].map(|axis| ((corners[from][axis] * near + corners[to][axis] * far) / (near + far)).round() as i32);
        format!("{x} {y}")
    };
    (0..=8).map(|n| format!("M{}L{}M{}L{}", along(0, 1, n), along(3, 2, n), along(0, 3, n), along(1, 2, n))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_line_passes_where_the_diagonals_cross() {
        // The diagonals of this trapezium cross at a height of 3000, two thirds of the way up.
        let path = lines(Grid([[1000, 9000], [9000, 9000], [7000, 0], [3000, 0]]));
        assert!(path.contains("M5000 9000L5000 0M2333 3000L7667 3000"), "{path}");
    }
}
