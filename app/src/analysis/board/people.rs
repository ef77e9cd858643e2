//! What people of a chosen rating would play in the position on the board.

use std::time::Duration;

use kempelen_game::engines::LikelyMove;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos::task::spawn_local;

use crate::analysis::workspace::Workspace;
use crate::archive::cursor::Cursor;
use crate::browser;
use crate::inbox::Inbox;
use crate::problem::Problem;

/// Positions that are stepped past faster than this are not asked about.
const SETTLING: Duration = Duration::from_millis(100);
/// The network looks no further back.
const RECENT_MOVES: usize = 4;
const RATINGS: std::ops::RangeInclusive<u16> = 800..=2400;

/// `moves` lead from `fen` to the position, in UCI with spaces between.
#[server(prefix = "/data", endpoint = "likely-moves", input = GetUrl)]
async fn likely_moves(fen: String, moves: Option<String>, rating: u16) -> Result<Vec<LikelyMove>, Problem> {
    use crate::request;
    let moves = moves.iter().flat_map(|moves| moves.split_whitespace()).map(str::parse).collect::<Result<_, _>>();
    let moves = moves.map_err(|_| Problem::from_server_fn_error(ServerFnErrorErr::Args("moves".to_owned())))?;
    Ok(request::club().opponents().likely_moves(&request::principal(), &fen, moves, rating).await?)
}

/// A position a few moves back, and the moves since.
fn lead_up(cursor: Cursor) -> (String, String) {
    let (steps, mut moves) = (cursor.steps.get(), Vec::new());
    let mut at = cursor.at.get().min(steps.len() - 1);
    while at != 0 && moves.len() < RECENT_MOVES && steps[at].uci != "0000" {
        moves.insert(0, steps[at].uci.as_str());
        at = steps[at].parent;
    }
    (steps[at].fen.clone(), moves.join(" "))
}

pub fn panel(workspace: Workspace, is_open: RwSignal<bool>) -> AnyView {
    let (rating, is_playing) = (RwSignal::new("1500".to_owned()), Inbox::get().is_in_rated_game());
    let question = Memo::new(move |_| (lead_up(workspace.cursor), rating.get().parse().unwrap_or(0), is_playing.get()));
    let answer = RwSignal::new(None);
    let is_stale = Memo::new(move |_| answer.read().as_ref().is_none_or(|(asked, _)| *asked != *question.read()));
    let ask = move |asked: ((String, String), u16, bool)| async move {
        let ((fen, moves), rating, _) = asked.clone();
        let likely = likely_moves(fen, Some(moves), rating).await;
        if question.try_get_untracked().as_ref() == Some(&asked) {
            answer.set(Some((asked, likely)));
        }
    };
    Effect::new(move || {
        let wanted = question.get();
        // Opening it again asks again, which is the way out after a failure.
        if is_open.get() {
            browser::once_settled(SETTLING, move || spawn_local(ask(wanted)));
        }
    });
    let row = move |LikelyMove { uci, san, percent }| {
        let play = move |_| {
            if let (Ok(uci), false) = (uci.parse(), is_stale.get_untracked()) {
                workspace.play(&[uci]);
            }
        };
        view! {
            <li>
                <button type="button" on:click=play>
                    <strong>{san}</strong>
                    <meter max="100" value=percent aria-hidden="true"></meter>
                    <span>{format!("{}%", percent.round() as u32)}</span>
                </button>
            </li>
        }
    };
    let content = move || {
        Some(match answer.get()?.1 {
            Err(problem) => view! { <p class="problem">{problem.error}</p> }.into_any(),
            Ok(moves) if moves.is_empty() => view! { <small>"There is no move to make."</small> }.into_any(),
            Ok(moves) => view! { <ol>{moves.into_iter().map(row).collect_view()}</ol> }.into_any(),
        })
    };
    let option = |rating: u16| view! { <option value=rating selected=rating == 1500>{rating}</option> };
    view! {
        <section class="explorer people" class:stale=is_stale aria-label="What people would play" hidden=move || !is_open.get()>
            <label class="field">
                "People who are rated" <select bind:value=rating>{RATINGS.step_by(100).map(option).collect_view()}</select>
            </label>
            {content}
        </section>
    }
    .into_any()
}
