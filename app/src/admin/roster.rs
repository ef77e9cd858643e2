//! Bringing members in from a spreadsheet, and their invitations as slips to print.

use kempelen_game::Timestamp;
use kempelen_game::club::{RosterImport, RosterOutcome, RosterRow};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use crate::club_profile;
use crate::files;
use crate::pages::{counted, date};
use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;
use crate::submission::Submission;
use crate::widgets::{icon, switch};

const MAX_KIB: f64 = 500.0;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Slip {
    name: String,
    link: String,
    expires_at: Timestamp,
    /// The link's QR code by rows, with 1 for a dark module.
    code: Vec<String>,
}

#[cfg(feature = "ssr")]
fn slips(invitations: Vec<kempelen_game::club::Invitation>) -> Vec<Slip> {
    let site = request::arrival().map(|arrival| arrival.site).unwrap_or_default();
    let slip = |kempelen_game::club::Invitation { real_name, path, expires_at }| {
        let link = format!("{site}{path}");
        let code = qrcode::QrCode::new(&link)
            .map(|code| code.render().quiet_zone(false).light_color('0').dark_color('1').build());
        Slip { name: real_name, link, expires_at, code: code.unwrap_or_default().lines().map(str::to_owned).collect() }
    };
    invitations.into_iter().map(slip).collect()
}

/// The file is in base64.
#[server(prefix = "/form", endpoint = "roster", input = Json, client = crate::client::PageClient)]
async fn import_roster(file: String, is_preview: bool, by_mail: bool) -> Result<(RosterImport, Vec<Slip>), Problem> {
    use kempelen_club::roster::Mode;

    let mode = match (is_preview, by_mail) {
        (true, _) => Mode::Preview,
        (false, true) => Mode::ImportAndMail,
        (false, false) => Mode::Import,
    };
    let mut import = request::club().roster().import(&request::principal(), files::from_base64(&file)?, mode).await?;
    let slips = slips(std::mem::take(&mut import.invitations));
    Ok((import, slips))
}

#[server(prefix = "/form", endpoint = "invite-again", client = crate::client::PageClient)]
async fn invite_again(by_mail: bool) -> Result<Vec<Slip>, Problem> {
    Ok(slips(request::club().roster().invite_again(&request::principal(), by_mail).await?))
}

/// `more` stands at the foot of the card.
pub fn card(title: &'static str, sends_mail: bool, more: AnyView) -> AnyView {
    let (submission, again, by_mail) = (Submission::new(), Submission::new(), RwSignal::new(sends_mail));
    // The file stays for as long as its preview waits for a decision.
    let (file, read, printed) =
        (RwSignal::new(None::<String>), RwSignal::new(None::<RosterImport>), RwSignal::new(Vec::new()));
    let preview = move |event: leptos::ev::Event| {
        let Some(chosen) = files::take_chosen(&event) else { return };
        read.set(None);
        submission.send(async move {
            let text = files::to_base64(&files::read(chosen, "A roster", MAX_KIB).await?);
            let (import, _) = import_roster(text.clone(), true, false).await?;
            file.try_set(Some(text));
            read.try_set(Some(import));
            Ok(())
        });
    };
    let import = move |_| {
        let Some(text) = file.get_untracked() else { return };
        submission.send(async move {
            let (import, slips) = import_roster(text, false, by_mail.get_untracked()).await?;
            file.try_set(None);
            read.try_set(Some(import));
            printed.try_update(|printed| printed.extend(slips));
            Ok(())
        });
    };
    again.on_success(move |slips| printed.set(slips));
    let has_changes = move || {
        let is_change = |row: &RosterRow| matches!(row.outcome, RosterOutcome::New | RosterOutcome::Updated);
        file.read().is_some() && read.read().as_ref().is_some_and(|read| read.rows.iter().any(is_change))
    };
    view! {
        <section class="card stack">
            <h2>{title}</h2>
            <p class="muted">
                "Save your list of members as CSV. It needs a column of names, and may have email, rating, groups, junior, date of birth and guardian. You see what it would do first."
            </p>
            <label class="field">"The roster" <input type="file" accept=".csv,.tsv,.txt,text/*" on:change=preview /></label>
            {move || read.get().map(|import| table(import, file.read().is_some()))}
            {sends_mail.then(|| switch("Also mail the invitations", by_mail))}
            <button type="button" class="button primary" hidden=move || !has_changes() on:click=import>"Import the roster"</button>
            {submission.problem()}
            <div class="buttons">
                <button type="button" class="button" on:click=move |_| again.send(invite_again(by_mail.get_untracked()))>"New slips for all who have not joined"</button>
                <a class="button" href="/admin/members.csv" download="">{icon(icondata_lu::LuDownload)} "Members as CSV"</a>
            </div>
            <p class="notice" role="status">{move || again.success().filter(Vec::is_empty).map(|_| "Nobody has an invitation open.")}</p>
            {again.problem()} {more}
        </section>
        {move || Some(printed.get()).filter(|slips| !slips.is_empty()).map(sheet)}
    }
    .into_any()
}

fn table(RosterImport { mut rows, ignored_columns, .. }: RosterImport, is_preview: bool) -> AnyView {
    let count = |is_it: fn(&RosterOutcome) -> bool| rows.iter().filter(|row| is_it(&row.outcome)).count();
    let summary = format!(
        "{} {} new, {} updated, {} unchanged, {} left out.",
        if is_preview { "Not imported yet:" } else { "Imported:" },
        count(|it| *it == RosterOutcome::New),
        count(|it| *it == RosterOutcome::Updated),
        count(|it| *it == RosterOutcome::Unchanged),
        count(|it| matches!(it, RosterOutcome::LeftOut(_))),
    );
    let ignored =
        (!ignored_columns.is_empty()).then(|| format!("These columns are not used: {}.", ignored_columns.join(", ")));
    rows.sort_by_key(|row| !matches!(row.outcome, RosterOutcome::LeftOut(_)));
    let row = |RosterRow { line, details, outcome }| {
        let (class, mark, why) = match outcome {
            RosterOutcome::New => ("state", "New", None),
            RosterOutcome::Updated => ("state busy", "Updated", None),
            RosterOutcome::Unchanged => ("muted", "Unchanged", None),
            RosterOutcome::LeftOut(why) => ("state fault", "Left out", Some(why)),
        };
        let junior = details.junior.then(|| {
            if details.guardian.is_empty() { "junior".to_owned() } else { format!("junior, with {}", details.guardian) }
        });
        let facts =
            [format!("Row {line}"), details.email].into_iter().chain(details.starting_rating.map(|it| it.to_string()));
        let facts: Vec<String> = facts.chain(junior).chain(details.groups).filter(|fact| !fact.is_empty()).collect();
        view! { <li><span><strong><bdi>{details.real_name}</bdi></strong> <small>{facts.join(" · ")}</small> {why}</span> <span class=class>{mark}</span></li> }
    };
    view! {
        <p role="status"><strong>{summary}</strong> " " <small>{ignored}</small></p>
        <div class="roster-rows" role="region" aria-label="The roster's rows" tabindex="0"><ul class="rows">{rows.into_iter().map(row).collect_view()}</ul></div>
    }
    .into_any()
}

fn sheet(slips: Vec<Slip>) -> AnyView {
    let (club, count) = (club_profile::get(), counted(slips.len() as u64, "invitation"));
    let slip = move |Slip { name, link, expires_at, code }| {
        let dark: String = code
            .iter()
            .enumerate()
            .flat_map(|(y, row)| row.match_indices('1').map(move |(x, _)| format!("M{x} {y}h1v1h-1z")))
            .collect();
        // A reader needs four light modules all round.
        let frame = format!("-4 -4 {0} {0}", code.len() + 8);
        view! {
            <li class="slip">
                <svg viewBox=frame role="img" aria-label="QR code"><path d=dark /></svg>
                <div>
                    <small>{move || club.read().shown_name().to_owned()}</small>
                    <strong><bdi>{name}</bdi></strong>
                    <small>{format!("Scan this to choose your name and password, by {}. Keep it to yourself.", date(expires_at))}</small>
                    <code>{link}</code>
                </div>
            </li>
        }
    };
    view! {
        <section class="stack slips">
            <header class="page-header">
                <div><h2>{count}</h2> <small>"They are not shown again, but you can make new ones."</small></div>
                <button type="button" class="button primary" on:click=|_| _ = window().print()>{icon(icondata_lu::LuPrinter)} "Print"</button>
            </header>
            <ul>{slips.into_iter().map(slip).collect_view()}</ul>
        </section>
    }
    .into_any()
}
