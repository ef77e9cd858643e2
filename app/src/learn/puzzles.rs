//! The puzzle trainer.

use std::time::Duration;

use kempelen_analysis::tactics::Motif;
use kempelen_game::Side;
use kempelen_learning::drill::{Drill, Phase};
use kempelen_learning::puzzles::{Attempt, PuzzleView, TrainerView, Wish};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::hooks::use_navigate;

use crate::archive::cursor::mover;
use crate::exercise::Exercise;
use crate::inbox::Inbox;
use crate::pages::{address, counted, query};
use crate::problem::{Problem, when_loaded};
#[cfg(feature = "ssr")]
use crate::request::{club, principal, require_member};
use crate::submission::{Submission, insist};
use crate::widgets::select;
use crate::{browser, viewer};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// The server knows what a member has tried, but not what they skipped or a visitor saw.
const REMEMBERED: usize = 50;

#[server(prefix = "/data", endpoint = "puzzle", input = GetUrl)]
async fn load_puzzle(wish: Wish) -> Result<TrainerView, Problem> {
    Ok(club().training().trainer(&principal(), &wish).await?)
}

#[server(prefix = "/form", endpoint = "puzzle-attempt", input = Json, client = crate::client::PageClient)]
async fn report_attempt(id: i64, attempt: Attempt) -> Result<i32, Problem> {
    Ok(club().training().attempt(&require_member()?, id, attempt).await?)
}

#[server(prefix = "/form", endpoint = "find-puzzles", input = Json, client = crate::client::PageClient)]
async fn find_puzzles(collection: i64) -> Result<usize, Problem> {
    Ok(club().training().search_collection(&principal(), collection).await?)
}

#[component]
pub fn PuzzlesPage() -> impl IntoView {
    let (query, is_playing) = (query(), Inbox::get().is_in_rated_game());
    let source = move || {
        let [list, theme, from, game] =
            ["list", "theme", "from", "game"].map(|name| query.read().get(name).unwrap_or_default());
        (Wish { list, theme, from, game, seen: String::new() }, is_playing.get())
    };
    let load = |(wish, _): (Wish, bool)| async { load_puzzle(wish.clone()).await.map(|first| (wish, first)) };
    when_loaded(Resource::new(source, load), page)
}

#[derive(Clone, Copy)]
struct Trainer {
    wish: StoredValue<Wish>,
    view: RwSignal<TrainerView>,
    /// With what the last puzzle changed.
    rating: RwSignal<Option<(i32, Option<i32>)>>,
    seen: StoredValue<Vec<String>>,
    loading: Submission<TrainerView>,
}

fn page((wish, first): (Wish, TrainerView)) -> AnyView {
    let trainer = Trainer {
        wish: StoredValue::new(wish),
        rating: RwSignal::new(first.rating.map(|rating| (rating, None))),
        view: RwSignal::new(first),
        seen: StoredValue::default(),
        loading: Submission::new(),
    };
    trainer.loading.on_success(move |fresh| trainer.view.set(fresh));
    browser::every(POLL_INTERVAL, move || {
        if trainer.view.with_untracked(|view| view.puzzle.is_none() && view.waiting_games > 0) {
            trainer.load_next();
        }
    });
    let puzzle = Memo::new(move |_| trainer.view.read().puzzle.clone());
    let content = move || puzzle.get().map_or_else(|| trainer.nothing_left(), |puzzle| trainer.puzzle(puzzle));
    view! { <Title text="Puzzles" /> {content} }.into_any()
}

impl Trainer {
    fn load_next(self) {
        self.loading.send(load_puzzle(Wish { seen: self.seen.read_value().join(","), ..self.wish.get_value() }));
    }

    fn puzzle(self, puzzle: PuzzleView) -> AnyView {
        let (id, side): (_, Side) = (puzzle.id, !mover(&puzzle.steps[1]));
        let position = address("/analysis", [("fen", puzzle.steps[1].fen.as_str())]);
        let exercise = Exercise::new(Drill::new(puzzle.steps, side.into(), false), side);
        let is_over = move || exercise.phase.get() == Phase::Over;
        // The first thing that goes wrong is sent at once, so that leaving the page does not undo it.
        let attempt = Memo::new(move |earlier: Option<&Option<Attempt>>| {
            let failed = (exercise.drill.read().mistakes > 0).then_some(Attempt::Failed);
            earlier
                .copied()
                .flatten()
                .or(failed)
                .or(exercise.was_helped.get().then_some(Attempt::Hinted))
                .or(is_over().then_some(Attempt::Solved))
        });
        Effect::new(move || {
            attempt
                .get()
                .filter(|_| viewer::member().is_some())
                .into_iter()
                .for_each(|attempt| self.report(id, attempt))
        });
        let next = move |_| {
            self.seen.update_value(|seen| {
                seen.insert(0, id.to_string());
                seen.truncate(REMEMBERED);
            });
            self.rating.update(|rating| *rating = rating.map(|(rating, _)| (rating, None)));
            self.load_next();
        };
        let motifs = puzzle.motifs.iter().map(|motif| format!(" · {}", motif.name())).collect::<String>();
        let source = puzzle.source.map(|(subject, ply)| view! { <a class="link" href=format!("/analysis?game={subject}&ply={ply}")>"The game"</a> });
        view! {
            <div class="trainer" data-puzzle=id>
                {exercise.board()}
                <section class="card stack">
                    <h1>{if puzzle.is_repeat { "Once more" } else { "Puzzle" }} <small>{move || self.standing()}</small></h1>
                    {exercise.verdict("Find the best move.")}
                    <div class="buttons">
                        {exercise.help_button()}
                        <button type="button" class="button" class:primary=is_over on:click=next>{move || if is_over() { "Next puzzle" } else { "Skip" }}</button>
                    </div>
                    {self.loading.problem()}
                    <p class="about" hidden=move || !is_over()>
                        <span class="muted">{format!("Rated {}{motifs}", puzzle.rating)}</span> <a class="link" href=position>"Analyse"</a> {source}
                    </p>
                    {self.choices()}
                </section>
            </div>
        }
        .into_any()
    }

    fn report(self, id: i64, attempt: Attempt) {
        spawn_local(async move {
            if let Ok(now) = insist(|| report_attempt(id, attempt)).await {
                self.rating.try_update(|rating| {
                    *rating = Some((now, rating.map(|(before, _)| now - before).filter(|&change| change != 0)))
                });
            }
        });
    }

    fn standing(self) -> String {
        match self.rating.get() {
            Some((rating, None)) => format!("Your rating: {rating}"),
            Some((rating, Some(change))) => format!("Your rating: {rating} ({change:+})").replace('-', "−"),
            None => "Log in for a rating".to_owned(),
        }
    }

    fn nothing_left(self) -> AnyView {
        let (wish, has_seen_some) = (self.wish.get_value(), !self.seen.read_value().is_empty());
        let is_narrowed = wish != Wish::default();
        let words = move || match self.view.read().waiting_games.unsigned_abs() {
            0 if !wish.game.is_empty() && has_seen_some => "That was this game's last puzzle.".to_owned(),
            0 if !wish.game.is_empty() && viewer::member().is_none() => {
                "No puzzle is known in this game. Members can have it searched.".to_owned()
            }
            0 if !wish.game.is_empty() => "This game has no position with one clearly best move.".to_owned(),
            0 if !wish.list.is_empty() => "You have been through these.".to_owned(),
            0 => "There are no new puzzles of this kind. More are found as games are played here.".to_owned(),
            games => format!("The engine is looking for puzzles, with {} to go.", counted(games, "game")),
        };
        view! {
            <div class="page narrow">
                <h1>"Puzzles"</h1>
                <p class="empty" role="status">{words}</p>
                {self.loading.problem()}
                {is_narrowed.then(|| view! { <a class="button primary" href="/puzzles">"Other puzzles"</a> })}
                <section class="card stack">{self.choices()}</section>
            </div>
        }
        .into_any()
    }

    fn choices(self) -> AnyView {
        let (wish, collections, navigate) =
            (self.wish.get_value(), self.view.get_untracked().collections, use_navigate());
        let managed = collections.iter().find(|it| it.is_manageable && it.id.to_string() == wish.from).map(|it| it.id);
        let (theme, from) = (RwSignal::new(wish.theme), RwSignal::new(wish.from));
        let target = move || address("/puzzles", [("theme", theme.get().as_str()), ("from", from.get().as_str())]);
        Effect::watch(target, move |target, _, _| navigate(target, Default::default()), false);
        let option = |value: &str, name: &str| (value.to_owned(), name.to_owned());
        let themes = [option("", "Any")].into_iter().chain(Motif::ALL.map(|motif| option(motif.theme(), motif.name())));
        let sources = [option("", "Anywhere")].into_iter().chain(viewer::member().map(|_| option("mine", "My games")));
        let sources = sources.chain(collections.into_iter().map(|it| (it.id.to_string(), it.name)));
        let searching = Submission::new();
        searching.on_success(move |games: usize| self.view.write().waiting_games += games as i64);
        let queued = move || {
            searching.success().map(|games| match games {
                0 => "All its games have been searched, or wait for it.".to_owned(),
                games => format!("{} will be searched in the background.", counted(games as u64, "game")),
            })
        };
        let search = managed.map(|id| {
            view! {
                <button type="button" class="button" on:click=move |_| searching.send(find_puzzles(id))>"Search this collection for puzzles"</button>
                <small role="status">{queued}</small>
                {searching.problem()}
            }
        });
        view! {
            <div class="pair">{select("Theme", theme, Signal::stored(themes.collect()))} {select("From", from, Signal::stored(sources.collect()))}</div>
            {search}
        }
        .into_any()
    }
}
