//! The board, and beside it the engine, the moves and the explorer.

use kempelen_analysis::Score;
use kempelen_archive::read_position;
use kempelen_archive::view::{Explored, Step};
use kempelen_game::Side;
use leptos::prelude::*;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Move, Position};

use super::{edits, explorer, people};
use crate::analysis::engine::bar::{Balance, bar, best_score};
use crate::analysis::engine::panel::Panel;
use crate::analysis::review::Review;
use crate::analysis::workspace::Workspace;
use crate::archive::cursor::Cursor;
use crate::archive::{notation, result_text};
use crate::board::{ChessBoard, Control, Shape, placed_after};

/// PGN's numbers for `!`, `?`, `!!`, `??`, `!?` and `?!`.
const JUDGEMENTS: std::ops::RangeInclusive<u8> = 1..=6;

pub fn table_and_tools(workspace: Workspace, explored: Option<Explored>, review: Option<Review>) -> AnyView {
    let cursor = workspace.cursor;
    let Cursor { position, last_move, orientation, step, .. } = cursor;
    let engine = Panel::new(position, Callback::new(move |moves: Vec<UciMove>| workspace.play(&moves)));
    let balance = Memo::new(move |_| {
        Balance::of(&position.read(), best_score(engine.evaluator).or_else(|| recorded_score(&step.read())))
    });
    let hints = Signal::derive(move || {
        let better = || better_move(&cursor.steps.read(), &step.read()).map(|legal| Shape::arrow(legal, "green"));
        let explained = review.and_then(Review::arrows).unwrap_or_else(|| better().into_iter().collect());
        [notation::shapes(&step.read().comment), explained, engine.arrows()].concat()
    });
    let control = Memo::new(move |_| Control::Move(position.read().turn()));
    let on_move = Callback::new(move |legal: Move| workspace.play(&[legal.to_uci(CastlingMode::Chess960)]));
    let seat =
        move |side| move || workspace.heading.with(|heading| heading.has_players().then(|| heading.seat(side, cursor)));
    let judgement = move || {
        let glyph = step.read().glyphs.iter().copied().find(|glyph| JUDGEMENTS.contains(glyph))?;
        let place = placed_after(last_move.get()?, orientation.get());
        Some(
            view! { <span class="judgement" data-glyph=glyph style=place aria-hidden="true">{notation::sign(glyph)}</span> },
        )
    };
    let result = move || workspace.result().known().map(|result| result_text(result.as_str())).unwrap_or_default();
    let (is_exploring, shows_people) = (RwSignal::new(review.is_none()), RwSignal::new(false));
    view! {
        <div class="table">
            <div class="archive-table">
                {seat(Side::Black)}
                <ChessBoard position last_move orientation control on_move hints>
                    {bar(balance, orientation.into())}
                    {judgement}
                </ChessBoard>
                {seat(Side::White)}
            </div>
            {review.map(Review::strip)}
        </div>
        <section class="card tools" aria-label="Analysis">
            {review.map(Review::moments)}
            {engine.view(balance)}
            {notation::moves(cursor, Signal::derive(result))}
            {edits::buttons(workspace, is_exploring, shows_people)}
            {explorer::panel(workspace, is_exploring, explored)}
            {people::panel(workspace, shows_people)}
            {cursor.stepper()}
        </section>
    }
    .into_any()
}

fn recorded_score(step: &Step) -> Option<Score> {
    step.score().map(|score| match score {
        kempelen_archive::Score::Centipawns(lead) => Score::Centipawns(lead),
        kempelen_archive::Score::Mate(moves) => Score::Mate(moves),
    })
}

/// The alternative that a judged move's comment names, as in "Blunder. Nf3 was best."
fn better_move(steps: &[Step], step: &Step) -> Option<Move> {
    let is_named = |other: &Step| other.san != step.san && step.comment.split(' ').any(|word| word == other.san);
    let mut others = steps.iter().filter(|other| other.opens_variation && other.parent == step.parent);
    let better = others.find(|other| !step.glyphs.is_empty() && is_named(other))?;
    better.uci.parse::<UciMove>().ok()?.to_move(&read_position(&steps[step.parent].fen).ok()?).ok()
}
