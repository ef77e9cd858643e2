//! The form for a new tournament, and for changing one.

use kempelen_game::tournaments::{Command, Format, Mode, Repeat, Section, Settings, TournamentId};
use kempelen_game::{Millis, TimeControl};
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_navigate, use_params_map};

use super::{calls, import, times};
use crate::problem::{Problem, when_loaded};
use crate::submission::{Submission, whole_number};
use crate::widgets::{choice, icon_button, select, switch};

type Text = RwSignal<String>;

const USUAL_NOTICE: Millis = Millis::minutes(10);

/// What is typed.
#[derive(Clone, Copy)]
struct Fields {
    name: Text,
    description: Text,
    /// These two are places in the lists of all.
    mode: Text,
    format: Text,
    starts_at: Text,
    repeat_days: Text,
    rounds: Text,
    minutes: Text,
    clock: Text,
    tie_breaks: Text,
    half_point_byes: Text,
    seconds_between_rounds: Text,
    days_for_a_round: Text,
    rated: RwSignal<bool>,
    chess960: RwSignal<bool>,
    allows_berserk: RwSignal<bool>,
    has_three_for_a_win: RwSignal<bool>,
    /// Each one's name, and its limits of rating and age.
    sections: RwSignal<Vec<[Text; 3]>>,
}

fn text(value: impl ToString) -> Text {
    RwSignal::new(value.to_string())
}

fn optional_text(value: Option<impl ToString>) -> Text {
    text(value.map(|value| value.to_string()).unwrap_or_default())
}

impl Fields {
    fn of(settings: &Settings) -> Fields {
        let section = |it: &Section| [text(&it.name), optional_text(it.rated_under), optional_text(it.aged_under)];
        Fields {
            name: text(&settings.name),
            description: text(&settings.description),
            mode: text(settings.mode as usize),
            format: text(settings.format as usize),
            starts_at: text(""),
            repeat_days: optional_text(settings.repeat.as_ref().map(|repeat| repeat.days)),
            rounds: text(settings.rounds),
            minutes: text(settings.minutes),
            clock: text(settings.time_control.map_or("5+3".to_owned(), TimeControl::label)),
            tie_breaks: text(&settings.tie_breaks),
            half_point_byes: text(settings.half_point_byes),
            seconds_between_rounds: text(settings.seconds_between_rounds),
            days_for_a_round: text(settings.days_for_a_round),
            rated: RwSignal::new(settings.rated),
            chess960: RwSignal::new(settings.chess960),
            allows_berserk: RwSignal::new(settings.allows_berserk),
            has_three_for_a_win: RwSignal::new(settings.has_three_for_a_win),
            sections: RwSignal::new(settings.sections.iter().map(section).collect()),
        }
    }

    fn mode(self) -> Mode {
        Mode::ALL[self.mode.read().parse().unwrap_or(0)]
    }

    fn format(self) -> Format {
        Format::ALL[self.format.read().parse().unwrap_or(0)]
    }

    fn read(self, seen: &Settings) -> Result<Settings, Problem> {
        fn number<N: TryFrom<i64>>(label: &str, field: Text, usual: N) -> Result<N, Problem> {
            Ok(whole_number(label, &field.read())?.unwrap_or(usual))
        }
        let section = |[name, rating, age]: [Text; 3]| {
            let (rated_under, aged_under) =
                (whole_number("A rating", &rating.read())?, whole_number("An age", &age.read())?);
            Ok::<_, Problem>(Section { name: name.get(), rated_under, aged_under })
        };
        // The field has no seconds, so one that was left alone must not move the start.
        let typed_start = self.starts_at.get();
        let starts_at = if typed_start == times::to_field(seen.starts_at) {
            Some(seen.starts_at)
        } else {
            times::from_field(&typed_start)
        };
        let time_control = TimeControl::from_label(&self.clock.read().replace(' ', ""));
        if time_control.is_none() && self.mode() != Mode::OverTheBoard {
            return Err(Problem::new("A clock is minutes and seconds a move, such as 5+3.".to_owned()));
        }
        Ok(Settings {
            name: self.name.get(),
            description: self.description.get(),
            format: self.format(),
            mode: self.mode(),
            starts_at: starts_at.ok_or(Problem::new("Give the day and time of the start.".to_owned()))?,
            repeat: self.repeat_days.read().parse().ok().map(|days| Repeat { days, time_zone: times::time_zone() }),
            rounds: number("The number of rounds", self.rounds, seen.rounds)?,
            minutes: number("The length", self.minutes, seen.minutes)?,
            time_control,
            chess960: self.chess960.get(),
            allows_berserk: self.allows_berserk.get(),
            rated: self.rated.get(),
            tie_breaks: self.tie_breaks.get(),
            has_three_for_a_win: self.has_three_for_a_win.get(),
            half_point_byes: number("The number of byes", self.half_point_byes, 0)?,
            seconds_between_rounds: number("The pause", self.seconds_between_rounds, seen.seconds_between_rounds)?,
            days_for_a_round: number("The number of days", self.days_for_a_round, seen.days_for_a_round)?,
            sections: self.sections.get().into_iter().map(section).collect::<Result<_, _>>()?,
        })
    }
}

#[component]
pub fn FormPage() -> impl IntoView {
    let params = use_params_map();
    when_loaded(Resource::new(move || params.read().get("id"), calls::load_settings), |(id, seen)| form(id, seen))
}

fn input(label: &'static str, field: Text, mode: &'static str) -> AnyView {
    view! { <label class="field">{label} <input inputmode=mode autocomplete="off" value=field.get_untracked() bind:value=field /></label> }.into_any()
}

fn only(when: impl Fn() -> bool + Send + 'static, content: AnyView) -> AnyView {
    view! { <div hidden=move || !when()>{content}</div> }.into_any()
}

fn form(id: Option<TournamentId>, seen: Settings) -> AnyView {
    let (fields, submission, navigate) = (Fields::of(&seen), Submission::new(), use_navigate());
    let start = id.map(|_| seen.starts_at);
    Effect::new(move || {
        fields.starts_at.set(times::to_field(start.unwrap_or_else(|| times::wall_clock() + USUAL_NOTICE)))
    });
    submission.on_success(move |id: TournamentId| navigate(&format!("/tournaments/{id}"), Default::default()));
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let (settings, seen) = (untrack(|| fields.read(&seen)), Box::new(seen.clone()));
        submission.send(async move {
            let Some(id) = id else { return calls::create(settings?).await };
            calls::send_command(id, Command::Configure { seen, settings: Box::new(settings?) }, true).await.map(|_| id)
        });
    };
    // An arena is only played online, so choosing one chooses the other.
    Effect::watch(
        move || fields.format() == Format::Arena,
        move |&is, _, _| is.then(|| fields.mode.set((Mode::Online as usize).to_string())),
        false,
    );
    let modes = Mode::ALL.map(|mode| choice("mode", (mode as usize).to_string(), fields.mode, mode.name().into_any()));
    let formats = Format::ALL
        .map(|format| choice("format", (format as usize).to_string(), fields.format, format.name().into_any()));
    let repeats =
        [("", "Never"), ("1", "Every day"), ("7", "Every week"), ("14", "Every two weeks"), ("28", "Every four weeks")];
    let repeats = repeats.map(|(days, label)| (days.to_owned(), label.to_owned())).to_vec();
    let (is_arena, is_on_screen) =
        (move || fields.format() == Format::Arena, move || fields.mode() != Mode::OverTheBoard);
    let title = if id.is_some() { "Edit the tournament" } else { "New tournament" };
    view! {
        <Title text=title />
        <div class="page tournament-form">
            <form class="card stack" on:submit=save>
                <h1>{title}</h1>
                <label class="field">"Name" <input required maxlength="80" value=fields.name.get_untracked() bind:value=fields.name /></label>
                <fieldset class="choices"><legend>"Played"</legend> {modes}</fieldset>
                <fieldset class="choices"><legend>"Format"</legend> {formats}</fieldset>
                <div class="tiles">
                    <label class="field">"Start" <input type="datetime-local" required bind:value=fields.starts_at /></label>
                    {select("Repeat", fields.repeat_days, repeats.into())}
                    {only(move || fields.format().has_chosen_rounds(), input("Rounds", fields.rounds, "numeric"))}
                    {only(is_arena, input("Length in minutes", fields.minutes, "numeric"))}
                    {only(is_on_screen, input("Clock", fields.clock, "text"))}
                    {only(move || fields.mode() == Mode::ByArrangement, input("Days for a round", fields.days_for_a_round, "numeric"))}
                </div>
                {switch("Rated", fields.rated)}
                {only(move || !is_on_screen(), sections(fields))}
                <details class="more">
                    <summary>"More options"</summary>
                    <div class="stack">
                        <label class="field">"Description" <textarea rows="3" maxlength="2000" bind:value=fields.description></textarea></label>
                        {only(move || !is_arena(), view! { {input("Tie-breaks", fields.tie_breaks, "text")} <small>"FIDE's codes, such as BH/C1, BH, SB, DE. Leave it empty for the usual ones."</small> }.into_any())}
                        {only(move || fields.format() == Format::Swiss, input("Half-point byes that a player may ask for", fields.half_point_byes, "numeric"))}
                        {only(move || fields.mode() == Mode::Online && !is_arena(), input("Seconds between rounds", fields.seconds_between_rounds, "numeric"))}
                        {only(move || !is_arena(), switch("Three points for a win, and one for a draw", fields.has_three_for_a_win))}
                        {only(is_arena, switch("Allow berserk: half the clock, for an extra point", fields.allows_berserk))}
                        {only(is_on_screen, switch("Chess960", fields.chess960))}
                    </div>
                </details>
                {submission.problem()}
                <button class="button primary wide">{if id.is_some() { "Save" } else { "Create" }}</button>
            </form>
            {id.is_none().then(import::card)}
        </div>
    }
    .into_any()
}

fn sections(fields: Fields) -> AnyView {
    let owner = Owner::current().unwrap_or_default();
    let add = move |_| fields.sections.write().push(owner.with(|| [(); 3].map(|()| text(""))));
    let row = move |[name, rating, age]: [Text; 3]| {
        view! {
            <div class="field-row section-fields">
                {input("Section", name, "text")} {input("Rated under", rating, "numeric")} {input("Aged under", age, "numeric")}
                {icon_button(icondata_lu::LuX, "Remove this section", move || fields.sections.write().retain(|it| it[0] != name))}
            </div>
        }
    };
    view! {
        <div class="stack">
            <For each=move || fields.sections.get() key=|section| section[0] children=row />
            <div class="buttons"><button type="button" class="button" on:click=add>"Add a section"</button></div>
            <small hidden=move || fields.sections.read().is_empty()>"A player goes into the narrowest section that admits them, so leave one with no limit."</small>
        </div>
    }
    .into_any()
}
