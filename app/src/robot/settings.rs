//! The form for a board's settings.

use kempelen_game::TimeControl;
use kempelen_game::boards::{Admission, BoardRequest, BoardSettings, OpeningHours};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::feed::Feed;
use super::queue::clock_label;
use crate::submission::whole_number;
use crate::widgets::switch;

/// The settings as they are typed.
#[derive(Clone, Copy)]
struct Draft {
    is_restricted: RwSignal<bool>,
    names: RwSignal<String>,
    clocks: RwSignal<String>,
    longest: RwSignal<String>,
    has_hours: RwSignal<bool>,
    days: [RwSignal<bool>; 7],
    opens: RwSignal<String>,
    closes: RwSignal<String>,
    time_zone: RwSignal<String>,
}

impl Draft {
    fn of(settings: BoardSettings) -> Draft {
        let usual = OpeningHours { days: [true; 7], opens: 9 * 60, closes: 22 * 60, time_zone: "UTC".to_owned() };
        let hours = settings.hours.clone().unwrap_or(usual);
        Draft {
            is_restricted: RwSignal::new(settings.admission != Admission::Members),
            names: RwSignal::new(match settings.admission {
                Admission::Members => String::new(),
                Admission::Named { names } => names.join(", "),
            }),
            clocks: RwSignal::new(settings.time_controls.into_iter().map(clock_label).collect::<Vec<_>>().join(", ")),
            longest: RwSignal::new(settings.longest_game_minutes.to_string()),
            has_hours: RwSignal::new(settings.hours.is_some()),
            days: hours.days.map(RwSignal::new),
            opens: RwSignal::new(OpeningHours::time_of_day(hours.opens)),
            closes: RwSignal::new(OpeningHours::time_of_day(hours.closes)),
            time_zone: RwSignal::new(hours.time_zone),
        }
    }

    fn read(self) -> Result<BoardSettings, String> {
        let hours = || -> Result<OpeningHours, String> {
            Ok(OpeningHours {
                days: self.days.map(|day| day.get()),
                opens: read_time(&self.opens.get())?,
                closes: read_time(&self.closes.get())?,
                time_zone: self.time_zone.get().trim().to_owned(),
            })
        };
        Ok(BoardSettings {
            admission: match self.is_restricted.get() {
                true => Admission::Named { names: items(&self.names.get()).map(str::to_owned).collect() },
                false => Admission::Members,
            },
            hours: self.has_hours.get().then(hours).transpose()?,
            time_controls: read_clocks(&self.clocks.get())?,
            longest_game_minutes: whole_number("The longest game", &self.longest.get())
                .ok()
                .flatten()
                .ok_or("The longest game is a whole number of minutes.")?,
        })
    }
}

pub fn card(feed: Feed) -> AnyView {
    let (asker, draft) = (feed.asker(), Draft::of(feed.board.read_untracked().settings.clone()));
    // What the form began with or last saved, against which the server finds what has been changed here.
    let (seen, sent) = (StoredValue::new(feed.board.read_untracked().settings.clone()), StoredValue::new(None));
    Effect::new(move || {
        if let Some(saved) = asker.success().and_then(|_| sent.get_value()) {
            seen.set_value(saved);
        }
    });
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        match untrack(|| draft.read()) {
            Ok(settings) => {
                sent.set_value(Some(settings.clone()));
                asker.ask(BoardRequest::Configure { seen: Box::new(seen.get_value()), settings: Box::new(settings) });
            }
            Err(error) => asker.refuse(error),
        }
    };
    let field = |label: &'static str, kind: &'static str, value: RwSignal<String>, hint: &'static str| {
        view! { <label class="field">{label} <input type=kind bind:value=value /> <small>{hint}</small></label> }
            .into_any()
    };
    let days = OpeningHours::day_names().into_iter().zip(draft.days).map(|(name, on)| switch(name, on)).collect_view();
    let is_saved = move || asker.success().is_some() && draft.read().is_ok_and(|typed| Some(typed) == sent.get_value());
    view! {
        <section class="card stack">
            <h2>"Settings"</h2>
            <form on:submit=save>
                {field("Clocks on offer", "text", draft.clocks, "Minutes+seconds, like 5+3, 15+10, untimed.")}
                {field("Longest game, in minutes", "number", draft.longest, "A longer one is finished on screen.")}
                {switch("Only named members may play", draft.is_restricted)}
                <div hidden=move || !draft.is_restricted.get()>{field("Names", "text", draft.names, "Admins always may.")}</div>
                {switch("Keep opening hours", draft.has_hours)}
                <div class="stack" hidden=move || !draft.has_hours.get()>
                    <div class="buttons">{days}</div>
                    <div class="pair">{field("Opens", "time", draft.opens, "")} {field("Closes", "time", draft.closes, "")}</div>
                    {field("Time zone", "text", draft.time_zone, "Like Europe/Vienna.")}
                </div>
                {asker.problem()}
                <button class="button primary">{move || if is_saved() { "Saved" } else { "Save" }}</button>
            </form>
        </section>
    }
    .into_any()
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', ' ']).filter(|item| !item.is_empty())
}

fn read_clocks(text: &str) -> Result<Vec<Option<TimeControl>>, String> {
    let tight = text.split('+').map(str::trim).collect::<Vec<_>>().join("+");
    let read = |item: &str| match item.eq_ignore_ascii_case("untimed") {
        true => Ok(None),
        false => TimeControl::from_label(item)
            .map(Some)
            .ok_or(format!("{item} is not a clock. Write minutes+seconds, like 5+3.")),
    };
    items(&tight).map(read).collect()
}

fn read_time(text: &str) -> Result<u16, String> {
    let minute = |(hour, minute): (&str, &str)| {
        Some(u16::from(hour.parse::<u8>().ok()?) * 60 + u16::from(minute.parse::<u8>().ok()?))
    };
    text.split_once(':').and_then(minute).ok_or_else(|| "Give the opening hours like 18:30.".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_are_read_as_admins_type_them() {
        let expected = ["300+3", "30+0", "600+0", "90+1"].map(|text| text.parse().ok());
        assert_eq!(read_clocks("5 + 3, ½+0;10 1.5+1, Untimed,").unwrap(), [&expected[..], &[None]].concat());
        assert!(read_clocks("5+3, blitz").unwrap_err().starts_with("blitz is not a clock"));
    }
}
