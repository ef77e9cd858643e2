//! The bar above and below the board: a player, the material they are up, and their clock.

use kempelen_game::club::ANONYMOUS;
use kempelen_game::view::Identity;
use kempelen_game::{AnyLine, ClockReading, PIECE_VALUES, Side};
use leptos::prelude::*;
use shakmaty::{Board, Color, Position, Role};

use super::clock;
use super::session::Session;
use crate::board::piece_class;
use crate::widgets::player_name;

pub fn seat(session: Session, reading: Memo<Option<ClockReading>>, class: &'static str, side: Signal<Side>) -> AnyView {
    let name = Memo::new(move |_| {
        session.game.with(|game| (game.info.players[side.get()].clone(), game.status.rating_changes[side.get()]))
    });
    let is_away = move || {
        session.status.read().ending.is_none()
            && session.audience.get().is_some_and(|audience| !audience.players[side.get()])
    };
    let lead = Memo::new(move |_| match &*session.line.read() {
        AnyLine::Chess(line) => {
            let (roles, points) = material_lead(line.position_at(session.shown.get()).board(), side.get().into());
            (roles.into_iter().map(|role| piece_class(role.of((!side.get()).into()))).collect(), points)
        }
        AnyLine::Checkers(line) => {
            let count = |side: Side| line.position_at(session.shown.get()).pieces(side.into()).size() as i32;
            let men = count(side.get()) - count(!side.get());
            (vec![format!("piece disc {}", (!side.get()).key()); men.max(0) as usize], men)
        }
    });
    let material = move || {
        let (taken, points) = lead.get();
        (
            taken.into_iter().map(|class| view! { <span class=class></span> }).collect_view(),
            (points > 0).then(|| format!("+{points}")),
        )
    };
    view! {
        <div class=class>
            <div class="who">
                <div>
                    {move || name.with(|(player, change)| match &player.identity {
                        Identity::Member { name } if name != ANONYMOUS => {
                            view! { <a href=format!("/@/{name}")>{player_name(player, *change)}</a> }.into_any()
                        }
                        _ => player_name(player, *change),
                    })}
                    {move || is_away().then(|| view! { <span class="badge">"away"</span> })}
                </div>
                <div class="material">{material}</div>
            </div>
            {clock::face(session, reading, side)}
        </div>
    }
    .into_any()
}

/// The pieces that `color` has more of, and its lead in pawns. Counting what stands keeps promotions right.
fn material_lead(board: &Board, color: Color) -> (Vec<Role>, i32) {
    let surplus =
        |role: Role| board.by_piece(role.of(color)).count() as i32 - board.by_piece(role.of(!color)).count() as i32;
    let roles = PIECE_VALUES.iter().flat_map(|&(role, _)| (0..surplus(role)).map(move |_| role)).collect();
    (roles, PIECE_VALUES.iter().map(|&(role, value)| surplus(role) * value).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_trades_cancel_out() {
        let board = "1n2k3/ppp5/8/8/8/8/P7/R3K3".parse().unwrap();
        assert_eq!(material_lead(&board, Color::White), (vec![Role::Rook], 0));
        assert_eq!(material_lead(&board, Color::Black), (vec![Role::Knight, Role::Pawn, Role::Pawn], 0));
    }
}
