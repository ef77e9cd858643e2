//! A slow game's conditional moves, and holidays.

use kempelen_game::club::{Holiday, Plan, PlanChange};
use kempelen_game::{AnyLine, GameId, MoveCode, Ply, Side};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;

use crate::board::checkers::CheckersBoard;
use crate::board::{ChessBoard, Control};
use crate::pages::{counted, date};
use crate::problem::{Problem, when_loaded};
#[cfg(feature = "ssr")]
use crate::request::{club, require_member};
use crate::submission::{Submission, whole_number};
use crate::widgets::{field, icon_button};

#[server(prefix = "/data", endpoint = "plan", input = GetUrl)]
async fn load_plan(id: String) -> Result<Plan, Problem> {
    let id = id.parse().map_err(|_| kempelen_club::Error::NotFound(kempelen_club::Missing::Game))?;
    Ok(club().correspondence().plan(&require_member()?, id).await?)
}

#[server(prefix = "/form", endpoint = "plan", input = Json, client = crate::client::PageClient)]
async fn change_plan(id: GameId, change: PlanChange) -> Result<(), Problem> {
    Ok(club().correspondence().change_plan(&require_member()?, id, change).await?)
}

#[server(prefix = "/form", endpoint = "holiday", client = crate::client::PageClient)]
async fn take_holiday(days: u16) -> Result<Holiday, Problem> {
    let (club, member) = (club(), require_member()?);
    club.correspondence().take_holiday(&member, days).await?;
    Ok(club.correspondence().holiday(&member).await?)
}

pub fn holiday_card(first: Holiday) -> AnyView {
    let (holiday, days, submission) = (RwSignal::new(first), RwSignal::new("7".to_owned()), Submission::new());
    submission.on_success(move |fresh| holiday.set(fresh));
    let begin = move |event: SubmitEvent| {
        event.prevent_default();
        let typed = days.get_untracked();
        submission.send(async move {
            let days = whole_number("The number of days", &typed)?.filter(|&days| days > 0);
            take_holiday(days.ok_or(Problem::new("Say for how many days.".to_owned()))?).await
        });
    };
    let state = move || {
        match holiday.get().until {
        Some(until) => view! {
            <p role="status">{format!("You are on holiday until {}.", date(until))}</p>
            <button type="button" class="button" on:click=move |_| submission.send(take_holiday(0))>"I am back"</button>
        }
        .into_any(),
        None => view! { <form on:submit=begin>{field("Days away, from now", "number", "", days)} <button class="button">"Start a holiday"</button></form> }.into_any(),
    }
    };
    let left = move || counted(holiday.get().days_left.unsigned_abs(), "day");
    view! {
        <section class="card stack">
            <h2>"Holiday"</h2>
            <p class="muted">"No slow game is lost on time during a holiday, or on the day after. You have " {left} " left."</p>
            {state} {submission.problem()}
        </section>
    }
    .into_any()
}

#[component]
pub fn PlanPage() -> impl IntoView {
    let params = use_params_map();
    when_loaded(Resource::new(move || params.read().get("id").unwrap_or_default(), load_plan), page)
}

fn after(plan: &Plan, moves: &[MoveCode]) -> AnyLine {
    let mut line = plan.game.any_line().unwrap_or_default();
    moves.iter().for_each(|&code| _ = line.play(code));
    line
}

/// Such as "12… Nf6 13. e5".
fn written(plan: &Plan, moves: &[MoveCode]) -> String {
    let (line, from) = (after(plan, moves), plan.game.moves.len());
    let numbered =
        |(ply, text): (usize, String)| match line.mover_at(Ply(ply)) == plan.game.info.rules.kind().sides()[0] {
            true => format!("{}.\u{a0}{text}", line.number_at(Ply(ply))),
            false if ply == from => format!("{}…\u{a0}{text}", line.number_at(Ply(ply))),
            false => text,
        };
    line.notation().into_iter().enumerate().skip(from).map(numbered).collect::<Vec<_>>().join(" ")
}

fn page(first: Plan) -> AnyView {
    let (id, side, title) = (first.game.info.id, first.side, first.game.info.title());
    let (plan, moves, submission) = (RwSignal::new(first), RwSignal::new(Vec::<MoveCode>::new()), Submission::new());
    let line = Memo::new(move |_| after(&plan.read(), &moves.read()));
    let can_plan = Memo::new(move |_| {
        plan.with(|it| {
            it.game.info.rules.days.is_some() && it.game.status.ending.is_none() && after(it, &[]).turn() != side
        })
    });
    let send = move |sent: Vec<MoveCode>, is_wanted| {
        let from = Ply(plan.read_untracked().game.moves.len());
        submission.send(async move {
            let outcome = change_plan(id, PlanChange { from, moves: sent, is_wanted }).await;
            if let Ok(fresh) = load_plan(id.to_string()).await {
                if fresh.game.moves.len() != from.0 || is_wanted && outcome.is_ok() {
                    moves.try_set(Vec::new());
                }
                plan.try_set(fresh);
            }
            outcome
        });
    };
    let save = move |_| match moves.read_untracked().len() {
        count if count > 0 && count % 2 == 0 => send(moves.get_untracked(), true),
        _ => submission.refuse("Play your opponent's move and then your answer."),
    };
    let row = move |saved: Vec<MoveCode>| {
        let text = written(&plan.read_untracked(), &saved);
        view! { <li><span>{text}</span> {icon_button(icondata_lu::LuX, "Remove this line", move || send(saved.clone(), false))}</li> }
    };
    let advice = move || match can_plan.get() {
        true => "Play a move for your opponent, and your answer. If they play it, your answer is made for you.",
        false => "Moves can be planned in a slow game, while it is your opponent's turn.",
    };
    view! {
        <Title text="Conditional moves" />
        <div class="page plan">
            {board(line, side, can_plan, move |code| moves.write().push(code))}
            <section class="card stack">
                <h1>"Conditional moves"</h1>
                <p class="muted">{advice}</p>
                <strong role="status">{move || written(&plan.read(), &moves.read())}</strong>
                <div class="buttons" hidden=move || !can_plan.get()>
                    <button type="button" class="button" on:click=move |_| _ = moves.write().pop()>"Step back"</button>
                    <button type="button" class="button primary" on:click=save>"Save the line"</button>
                </div>
                {submission.problem()}
                <ul class="rows">{move || plan.get().lines.into_iter().map(row).collect_view()}</ul>
                <a class="button" href=format!("/{id}")>{format!("Back to {title}")}</a>
            </section>
        </div>
    }
    .into_any()
}

fn board(
    line: Memo<AnyLine>,
    orientation: Side,
    may_move: Memo<bool>,
    play: impl Fn(MoveCode) + Send + Sync + 'static,
) -> AnyView {
    if line.read_untracked().chess().is_some() {
        let line = Memo::new(move |_| line.read().chess().cloned().unwrap_or_default());
        let control =
            Memo::new(move |_| if may_move.get() { Control::Move(line.read().turn().into()) } else { Control::Watch });
        return view! {
            <ChessBoard
                position=Memo::new(move |_| line.read().position().clone())
                last_move=Memo::new(move |_| line.with(|line| line.move_into(line.ply())))
                orientation
                control
                on_move=Callback::new(move |legal| play(line.with_untracked(|line| line.uci(legal)).into()))
            />
        }
        .into_any();
    }
    view! {
        <CheckersBoard
            position=Memo::new(move |_| line.read().checkers().map_or(kempelen_checkers::Position::START, |line| line.position()))
            last_move=Memo::new(move |_| line.read().checkers().and_then(|line| line.move_into(line.ply())))
            orientation
            may_move
            shows_numbers=true
            on_move=Callback::new(move |legal: kempelen_checkers::Move| play(legal.into()))
            on_hint=Callback::new(drop)
        />
    }
    .into_any()
}
