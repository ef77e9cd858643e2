//! The search page's board, and what was played from its position.

use kempelen_archive::view::{Explored, ExploredMove, Search, Tally};
use kempelen_archive::{read_position, write_position};
use kempelen_game::Side;
use leptos::prelude::*;
use shakmaty::{Chess, Move, Position};

use super::calls::Answer;
use super::search_state::Page;
use super::{counted, editor, grouped, results, search_address};
use crate::board::{ChessBoard, Control};
use crate::browser;
use crate::problem::Problem;
use crate::widgets::icon_button;

const TRAIL_KEY: &str = "explorer trail";
/// A narrower part of the bar has no room for its number.
const LABELLED_PERCENT: u64 = 14;

pub fn panel(page: Page) -> AnyView {
    let fen = Memo::new(move |_| page.search.read().fen.clone());
    let position = Memo::new(move |_| position_of(&fen.read()));
    // The positions that led here, which the tab keeps. Coming back to one drops those after it.
    let trail = RwSignal::new(Vec::<String>::new());
    Effect::new(move |earlier: Option<()>| {
        let mut kept: Vec<String> =
            browser::recall_in_tab(TRAIL_KEY).iter().flat_map(|kept| kept.split('\n')).map(str::to_owned).collect();
        match kept.iter().position(|other| *other == *fen.read()) {
            Some(place) => kept.truncate(place),
            None if earlier.is_none() => kept.clear(),
            None => {}
        }
        kept.push(fen.get());
        browser::remember_in_tab(TRAIL_KEY, &kept.join("\n"));
        trail.set(kept);
    });
    let previous = move || trail.read().iter().nth_back(1).cloned();
    let last_move = Memo::new(move |_| {
        let before = position_of(&previous()?);
        before.legal_moves().into_iter().find(|&legal| after(&before, legal) == position.get())
    });
    let show = move |fen: String| page.change(|search| search.fen = fen);
    let show_position = Callback::new(move |new: Chess| show(write_position(&new)));
    let find_pieces =
        Callback::new(move |pieces| page.change(|search| (search.pieces, search.fen) = (pieces, String::new())));
    let on_move = Callback::new(move |legal| show_position.run(after(&position.get_untracked(), legal)));
    let control = Memo::new(move |_| Control::Move(position.read().turn()));
    let (orientation, is_editing) = (RwSignal::new(Side::White), RwSignal::new(false));
    let take_back = move || untrack(previous).into_iter().for_each(show);
    let board = move || {
        match is_editing.get() {
        true => editor::editor(position.get_untracked(), orientation, is_editing, "Find games", show_position, Some(find_pieces)),
        false => view! {
            <ChessBoard position last_move orientation control on_move />
            <div class="card stepper">
                {icon_button(icondata_lu::LuArrowUpDown, "Flip the board", move || orientation.update(|side| *side = !*side))}
                {icon_button(icondata_lu::LuChevronFirst, "Start position", move || show(String::new()))}
                {icon_button(icondata_lu::LuChevronLeft, "Take back", take_back)}
                <button type="button" class="button" on:click=move |_| is_editing.set(true)>"Set up a position"</button>
            </div>
        }
        .into_any(),
    }
    };
    view! { <section class="archive-explorer" aria-label="Opening explorer">{board} {page.answered(moves)}</section> }
        .into_any()
}

fn position_of(fen: &str) -> Chess {
    read_position(&fen.replace('_', " ")).unwrap_or_default()
}

fn after(position: &Chess, legal: Move) -> Chess {
    let mut position = position.clone();
    position.play_unchecked(legal);
    position
}

fn moves(_: Page, answer: Result<Answer, Problem>) -> AnyView {
    let Ok(Answer { search, explored, found }) = answer else { return ().into_any() };
    let explored = match explored {
        Ok(explored) => explored,
        Err(reason) => return view! { <p class="notice">{reason}</p> }.into_any(),
    };
    let link = |ExploredMove { san, fen, .. }| {
        let target = search_address(&Search { fen, page: String::new(), ..search.clone() });
        view! { <a href=target data-noscroll="">{san}</a> }.into_any()
    };
    // A short list of results already shows them.
    let games = (found.total > 2 * explored.top_games.len() as u64).then(|| top_games(&explored, &search.fen));
    (table(explored, link), games).into_any()
}

pub fn top_games(explored: &Explored, fen: &str) -> AnyView {
    view! { <div class="top-games"><h2>"Top games"</h2> {results::games(&explored.top_games, fen)}</div> }.into_any()
}

/// `choice` draws the link or the button that plays a move.
pub fn table(explored: Explored, choice: impl Fn(ExploredMove) -> AnyView) -> AnyView {
    let row = |played: ExploredMove| {
        let figures = figures(played.tally, played.transposed);
        view! { <tr><th scope="row">{choice(played)}</th> {figures}</tr> }
    };
    let reasons = [
        explored
            .moves
            .iter()
            .any(|played| played.transposed > 0)
            .then(|| "After + are games that get there by another order of moves.".to_owned()),
        (explored.other_starts > 0).then(|| {
            format!("Not counted: {} of Chess960 or from a set-up position.", counted(explored.other_starts, "game"))
        }),
    ];
    let reasons =
        reasons.into_iter().flatten().map(|reason| view! { <small class="reason">{reason}</small> }).collect_view();
    let opening = explored.opening.map(|opening| format!("{} {}", opening.eco, opening.name));
    view! {
        <div class="card archive-moves" data-repeatable>
            <h2>{opening.unwrap_or_else(|| "Moves played".to_owned())}</h2>
            <div class="rows" tabindex="0" role="group" aria-label="Moves played">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">"Move"</th>
                            <th scope="col">"Games"</th>
                            <th scope="col">"White / draw / Black"</th>
                            <th scope="col">"Rating"</th>
                        </tr>
                    </thead>
                    <tbody>{explored.moves.into_iter().map(row).collect_view()}</tbody>
                    <tfoot><tr><th scope="row">"All"</th> {figures(explored.tally, 0)}</tr></tfoot>
                </table>
            </div>
            {reasons}
        </div>
    }
    .into_any()
}

fn figures(Tally { games, white, draws, black, mean_rating }: Tally, transposed: u64) -> AnyView {
    let decided = (white + draws + black).max(1);
    let percents = [white, draws, black].map(|count| (100 * count + decided / 2) / decided);
    let part = |(class, percent): (&'static str, u64)| {
        let label = (percent >= LABELLED_PERCENT).then(|| format!("{percent}%"));
        view! { <span class=class style=format!("flex-grow:{percent}")>{label}</span> }
    };
    let [white, draws, black] = percents;
    view! {
        <td>{grouped(games)} {(transposed > 0).then(|| view! { <small class="transposed">{format!("+{}", grouped(transposed))}</small> })}</td>
        <td>
            <div class="score" role="img" aria-label=format!("White won {white}%, {draws}% were drawn, Black won {black}%")>
                {["white", "draw", "black"].into_iter().zip(percents).map(part).collect_view()}
            </div>
        </td>
        <td>{mean_rating}</td>
    }
    .into_any()
}
