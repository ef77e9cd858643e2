//! What a tournament's page shows.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::OnceLock;

use kempelen_game::tournaments::{
    Details, EntrantView, Format, PairingView, PersonId, SectionView, Stage, TournamentCard, TournamentId,
    TournamentNews, TournamentView,
};
use kempelen_game::{GameId, Timestamp};

use super::event::{Entrant, Event, Pairing};
use super::{Tournaments, privacy};
use crate::accounts::Hidden;
use crate::{Error, Member, time};

/// An arena's page has so many from the top, and the viewer.
const ARENA_ROWS: usize = 100;
const LIVE_GAMES: usize = 4;
const LOG_ENTRIES: i64 = 200;

/// One revision, with the tables that are worked out from it when they are first wanted.
pub struct Shown {
    pub event: Event,
    sections: OnceLock<Vec<SectionView>>,
}

impl Shown {
    pub fn new(event: Event) -> Shown {
        Shown { event, sections: OnceLock::new() }
    }

    pub fn sections(&self) -> &[SectionView] {
        self.sections
            .get_or_init(|| (0..self.event.settings.section_count()).map(|it| section_view(&self.event, it)).collect())
    }

    fn live_games(&self) -> Vec<GameId> {
        let ranks: HashMap<PersonId, usize> =
            self.sections()[0].entrants.iter().map(|entrant| entrant.id).zip(0..).collect();
        let mut live: Vec<&Pairing> =
            self.event.pairings.iter().filter(|it| it.is_pending() && it.game.is_some()).collect();
        live.sort_by_key(|it| {
            [Some(it.white), it.black].iter().flatten().filter_map(|person| ranks.get(person)).min().copied()
        });
        live.into_iter().filter_map(|pairing| pairing.game).take(LIVE_GAMES).collect()
    }
}

fn entrant_view(event: &Event, Entrant { person, rating, attendance, .. }: &Entrant) -> EntrantView {
    EntrantView {
        id: person.id,
        details: Details { name: event.shown_name(person).to_owned(), rating: *rating, birth_year: person.birth_year },
        member: person.member.as_ref().map(|(_, name)| name.clone()),
        attendance: *attendance,
        rank: None,
        points: 0.0,
        tie_breaks: Vec::new(),
        sheet: Vec::new(),
        is_on_a_streak: false,
    }
}

fn pairing_view(pairing: &Pairing) -> PairingView {
    let &Pairing {
        id, round, board, white, black, outcome, game, archived, robot_board, ready_until, deadline, ..
    } = pairing;
    PairingView { id, round, board, white, black, outcome, game, archived, robot_board, ready_until, deadline }
}

fn section_view(event: &Event, section: usize) -> SectionView {
    let mut view = SectionView {
        rounds: event.round_names(section),
        has_more_rounds: event.has_more_rounds(section),
        pairings: event.pairings_of(section).map(pairing_view).collect(),
        ..SectionView::default()
    };
    if event.settings.format == Format::Arena {
        let row = |((entrant, sheet), rank): ((&Entrant, kempelen_tournament::arena::Sheet), usize)| EntrantView {
            rank: (event.stage != Stage::Scheduled).then_some(rank),
            points: sheet.total().into(),
            tie_breaks: vec![sheet.performance().map(|rating| rating as f64)],
            is_on_a_streak: sheet.is_on_a_streak(),
            sheet: sheet.points,
            ..entrant_view(event, entrant)
        };
        view.tie_breaks = vec![("Perf".to_owned(), "Performance rating".to_owned())];
        view.entrants = event.arena_table().into_iter().zip(1..).map(row).collect();
        return view;
    }
    view.tie_breaks = event.table(section).tournament.tie_breaks.iter().map(|it| (it.to_string(), it.name())).collect();
    let of_section = event.entrants.iter().filter(|entrant| entrant.section == section);
    let mut unranked: HashMap<PersonId, EntrantView> =
        of_section.map(|it| (it.person.id, entrant_view(event, it))).collect();
    for (person, standing) in event.standings(section) {
        let ranked = |it| EntrantView {
            rank: Some(standing.rank),
            points: standing.points,
            tie_breaks: standing.tie_breaks,
            ..it
        };
        view.entrants.extend(unranked.remove(&person).map(ranked));
    }
    let mut unranked: Vec<EntrantView> = unranked.into_values().collect();
    unranked.sort_by_cached_key(|it| (Reverse(it.details.rating), it.details.name.to_lowercase(), it.id));
    view.entrants.extend(unranked);
    view
}

impl Tournaments {
    /// With all of an arena's players and games, and no log.
    pub async fn whole(&self, id: TournamentId, viewer: Option<&Member>) -> Result<TournamentView, Error> {
        let shown = self.current(id).await?;
        Ok(view_for(&shown, None, &self.accounts.hidden_from(viewer).await?, shown.sections().to_vec()))
    }

    /// The game on its top board, or else the last that was played.
    pub async fn featured_game(&self, id: TournamentId) -> Result<Option<GameId>, Error> {
        let shown = self.current(id).await?;
        Ok(shown.live_games().first().copied().or_else(|| shown.event.pairings.iter().rev().find_map(|it| it.game)))
    }

    /// `known` is the revision that the asker has.
    pub async fn news(
        &self,
        viewer: Option<&Member>,
        id: TournamentId,
        known: Option<i64>,
    ) -> Result<TournamentNews, Error> {
        let shown = self.current(id).await?;
        let hidden = self.accounts.hidden_from(viewer).await?;
        let mut news =
            TournamentNews { view: None, chat: self.chat(id, viewer).await?, live: Vec::new(), now: time::wall() };
        if known != Some(shown.event.revision) {
            let you = viewer.and_then(|viewer| shown.event.person_of(viewer.id));
            let sections = match shown.event.settings.format {
                Format::Arena => vec![own_part_of_arena(&shown.sections()[0], you)],
                _ => shown.sections().to_vec(),
            };
            news.view = Some(TournamentView {
                log: self.log(id, &hidden).await?,
                ..view_for(&shown, viewer, &hidden, sections)
            });
        }
        for game in shown.live_games() {
            match self.games.stored(game).await {
                // It is about to be made.
                Err(Error::NotFound(_)) => {}
                game => news.live.push(game?.masked(&hidden).summary(viewer)?),
            }
        }
        Ok(news)
    }

    async fn log(&self, id: TournamentId, hidden: &Hidden) -> sqlx::Result<Vec<(Timestamp, String)>> {
        let entries = sqlx::query_as(
            "SELECT tournament_log.created_at, users.name, deed, person_id, people.name FROM tournament_log
             JOIN users ON users.id = tournament_log.user_id LEFT JOIN people ON people.id = person_id
             WHERE tournament_id = $1 ORDER BY tournament_log.id DESC LIMIT $2",
        );
        let told = |(at, mut author, deed, person, mut name): (i64, String, String, Option<i64>, Option<String>)| {
            hidden.mask_name(&mut author);
            name.iter_mut().for_each(|name| privacy::mask(hidden, name, &mut None));
            let whom =
                person.map(|_| format!(" {}", name.as_deref().unwrap_or("a former entrant"))).unwrap_or_default();
            (Timestamp(at), format!("{author} {deed}{whom}."))
        };
        Ok(entries.bind(id.0).bind(LOG_ENTRIES).fetch_all(self.db()).await?.into_iter().map(told).collect())
    }
}

fn own_part_of_arena(whole: &SectionView, you: Option<PersonId>) -> SectionView {
    let rows =
        whole.entrants.iter().enumerate().filter(|(place, entrant)| *place < ARENA_ROWS || Some(entrant.id) == you);
    let is_own = |pairing: &&PairingView| you.is_some_and(|you| pairing.side_of(you).is_some());
    SectionView {
        tie_breaks: whole.tie_breaks.clone(),
        entrants: rows.map(|(_, entrant)| entrant.clone()).collect(),
        pairings: whole.pairings.iter().filter(is_own).cloned().collect(),
        ..SectionView::default()
    }
}

fn view_for(
    Shown { event, .. }: &Shown,
    viewer: Option<&Member>,
    hidden: &Hidden,
    mut sections: Vec<SectionView>,
) -> TournamentView {
    let (you, can_organise) =
        (viewer.and_then(|it| event.person_of(it.id)), viewer.is_some_and(|it| it.require_organiser().is_ok()));
    for entrant in sections.iter_mut().flat_map(|section| &mut section.entrants).filter(|_| !can_organise) {
        entrant.details.birth_year = None;
        privacy::mask(hidden, &mut entrant.details.name, &mut entrant.member);
    }
    let mut organiser = event.organiser.1.clone();
    hidden.mask_name(&mut organiser);
    let card = TournamentCard {
        id: event.id,
        settings: event.settings.clone(),
        stage: event.stage,
        organiser,
        entrants: event.entrants.len(),
        is_entered: you.is_some(),
        placing: you.and_then(|you| event.entrant(you).ok()?.final_rank),
    };
    TournamentView {
        card,
        revision: event.revision,
        next_round_at: event.next_round_at,
        sections,
        you,
        can_organise,
        log: Vec::new(),
    }
}
