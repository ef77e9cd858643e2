//! TRF files: a tournament that was begun in another program, and a section's report.

use std::collections::HashSet;

use kempelen_game::tournaments::{Attendance, Details, Format, Outcome, PersonId, Settings, Stage, TournamentId};
use kempelen_tournament::trf::{self, Edition};
use kempelen_tournament::{Color, Entry, Player, Score, Scoring, System, Tournament};

use super::Tournaments;
use super::event::{Entrant, Event, Fide, Pairing, Table, checked, checked_details};
use super::people::find_or_add;
use super::privacy;
use crate::text::name_key;
use crate::{Error, Member, Missing, TournamentRule, time};

impl Tournaments {
    /// Dates of birth are only for organisers.
    pub async fn report(
        &self,
        viewer: Option<&Member>,
        id: TournamentId,
        section: usize,
        edition: Edition,
    ) -> Result<String, Error> {
        let mut event = self.current(id).await?.event.clone();
        if event.settings.format == Format::Arena {
            return Err(TournamentRule::ArenaHasNoTrf.into());
        } else if section >= event.settings.section_count() {
            return Err(Error::NotFound(Missing::Page));
        } else if event.paired_rounds(section) == 0 {
            event.seed(section);
        }
        let Table { mut tournament, people } = event.table(section);
        let hidden = self.accounts.hidden_from(viewer).await?;
        let (next, is_private) =
            (event.paired_rounds(section), viewer.is_none_or(|it| it.require_organiser().is_err()));
        for (player, person) in tournament.players.iter_mut().zip(people) {
            player.birth_date = std::mem::take(&mut player.birth_date).chars().filter(|_| !is_private).collect();
            let name = player.name.clone();
            privacy::mask(
                &hidden,
                &mut player.name,
                &mut event.entrant(person)?.person.member.clone().map(|(_, name)| name),
            );
            if player.name != name {
                player.fide_id = Default::default();
            }
            // So that another program can pair the next round.
            if event.entrant(person)?.attendance == Attendance::Withdrawn
                && event.stage != Stage::Finished
                && event.has_more_rounds(section)
            {
                player.set(next, player.entry(next));
            }
        }
        let start = jiff::Timestamp::from_millisecond(event.settings.starts_at.0).unwrap_or_default();
        tournament.notes = vec![("042".to_owned(), start.strftime("%Y/%m/%d").to_string())];
        Ok(trf::write(&tournament, edition))
    }

    pub async fn import(&self, member: &Member, file: &[u8]) -> Result<TournamentId, Error> {
        member.require_organiser()?;
        let tournament = trf::read(&kempelen_archive::decode(file)).map_err(TournamentRule::from)?;
        let mut event = Event::new(settings_of(&tournament)?, (member.id, member.name.clone()));
        let (paired, mut keys) = (tournament.paired_rounds(), HashSet::new());
        let mut transaction = self.begin_creation(member).await?;
        for (seed, player) in tournament.players.iter().enumerate() {
            let is_ambiguous = player.name.is_empty() || !keys.insert(name_key(&player.name));
            let name = if is_ambiguous { format!("{} ({})", player.name, player.number) } else { player.name.clone() };
            let birth_year = player
                .birth_date
                .split(|it: char| !it.is_ascii_digit())
                .filter_map(|it| it.parse().ok())
                .find(|it| (1900..=2200).contains(it));
            let details = checked_details(Details {
                name,
                rating: player.rating.filter(|it| (100..=3500).contains(it)),
                birth_year,
            })?;
            let Player { sex, title, federation, fide_id: id, birth_date, .. } = player.clone();
            let person =
                find_or_add(&mut transaction, &details, &Fide { sex, title, federation, id, birth_date }, None).await?;
            // The file does not say who has left, so it is whoever is to miss the next round with no point.
            let has_left = player.rounds.get(paired) == Some(&Some(Entry::Absent(Score::Loss)));
            let attendance = if has_left { Attendance::Withdrawn } else { Attendance::Present };
            event.entrants.push(Entrant {
                person,
                section: 0,
                rating: details.rating,
                attendance,
                seed: Some(seed),
                final_rank: None,
            });
        }
        event.pairings = pairings_of(&tournament, &event.entrants.iter().map(|it| it.person.id).collect::<Vec<_>>())?;
        event.initial_color = tournament.initial_color;
        event.stage = if paired == 0 { Stage::Scheduled } else { Stage::Running };
        event.settle();
        let twin =
            sqlx::query("SELECT 1 FROM tournaments WHERE name = $1 AND stage <> 'finished'").bind(&event.settings.name);
        if twin.fetch_optional(&mut *transaction).await?.is_some() {
            return Err(
                TournamentRule::Unimportable("the name of a tournament that is under way here".to_owned()).into()
            );
        }
        let id = self.insert(&mut transaction, &event).await?;
        self.outbox.commit(transaction).await?;
        Ok(id)
    }
}

fn settings_of(tournament: &Tournament) -> Result<Settings, TournamentRule> {
    let lacking = [
        (
            ![Scoring::default(), Table::THREE_FOR_A_WIN].contains(&tournament.scoring),
            "points other than 1, ½, 0 or 3, 1, 0",
        ),
        (!tournament.accelerations.is_empty(), "accelerated pairings"),
        (!tournament.forbidden.is_empty(), "forbidden pairs"),
        // Their later rounds follow from a draw that may not be ours.
        (tournament.system == System::Knockout && tournament.paired_rounds() > 0, "a knockout that has begun"),
        (
            tournament.system.is_round_robin() && !follows_the_berger_tables(tournament),
            "a round robin that is not by the Berger tables",
        ),
    ];
    if let Some((_, what)) = lacking.into_iter().find(|(is_so, _)| *is_so) {
        return Err(TournamentRule::Unimportable(what.to_owned()));
    }
    let longest = tournament.players.iter().map(|player| player.rounds.len()).max().unwrap_or(0);
    let settings = Settings {
        name: Some(tournament.name.chars().take(80).collect::<String>())
            .filter(|it| !it.is_empty())
            .unwrap_or("Imported tournament".to_owned()),
        format: match tournament.system {
            System::Swiss => Format::Swiss,
            System::RoundRobin => Format::RoundRobin,
            System::DoubleRoundRobin => Format::DoubleRoundRobin,
            System::Knockout => Format::Knockout,
            System::Keizer => Format::Keizer,
        },
        starts_at: time::wall(),
        rounds: tournament.planned_rounds.unwrap_or(Settings::default().rounds).max(longest),
        tie_breaks: tournament.tie_breaks.iter().map(ToString::to_string).collect::<Vec<_>>().join(","),
        has_three_for_a_win: tournament.scoring == Table::THREE_FOR_A_WIN,
        ..Settings::default()
    };
    checked(settings, None)
}

/// One that is over need not.
fn follows_the_berger_tables(tournament: &Tournament) -> bool {
    let agrees = |round: usize| {
        let meets = |&[white, black]: &[usize; 2]| tournament.players[white].entry(round).opponent() == Some(black);
        tournament.pair(round).is_ok_and(|pairing| pairing.games.iter().all(meets))
    };
    tournament.pair(tournament.paired_rounds()).is_err() || (0..tournament.paired_rounds()).all(agrees)
}

fn pairings_of(tournament: &Tournament, people: &[PersonId]) -> Result<Vec<Pairing>, TournamentRule> {
    let mut pairings = Vec::new();
    for round in 0..tournament.players.iter().map(|player| player.rounds.len()).max().unwrap_or(0) {
        let mut boards = 1..;
        // A file has no boards, so they go by the table before the round.
        for player in tournament.standings(round).into_iter().map(|standing| standing.player) {
            let ours = tournament.players[player].entry(round);
            let Some(opponent) = ours.opponent() else {
                let bye = match ours {
                    Entry::PairingBye => Some(Outcome::PairingBye),
                    Entry::Absent(Score::Win) => Some(Outcome::FullBye),
                    _ => (ours.score() == Some(Score::Draw)).then_some(Outcome::HalfBye),
                };
                pairings.extend(bye.map(|bye| Pairing::bye(0, round, people[player], bye)));
                continue;
            };
            let theirs = tournament.players[opponent].entry(round);
            if pairings.iter().rev().take_while(|it| it.round == round).any(|it| it.side_of(people[player]).is_some()) {
                continue;
            }
            let is_black = matches!(
                ours,
                Entry::Game { color: Color::Black, .. } | Entry::Forfeit { color: Some(Color::Black), .. }
            );
            let [(white, for_white), (black, for_black)] =
                if is_black { [(opponent, theirs), (player, ours)] } else { [(player, ours), (opponent, theirs)] };
            let outcome = match (ours.played().is_some(), for_white.score().zip(for_black.score())) {
                (_, None) => None,
                (true, Some((Score::Win, Score::Loss))) => Some(Outcome::WhiteWins),
                (true, Some((Score::Draw, Score::Draw))) => Some(Outcome::Draw),
                (true, Some((Score::Loss, Score::Win))) => Some(Outcome::BlackWins),
                (true, _) => {
                    return Err(TournamentRule::Unimportable(format!(
                        "a game in round {} that gave less than a point",
                        round + 1
                    )));
                }
                (false, Some((white, black))) => Some(Outcome::forfeit(kempelen_game::BySide {
                    white: white == Score::Win,
                    black: black == Score::Win,
                })),
            };
            let is_rated = !matches!(ours, Entry::Game { is_rated: false, .. });
            pairings.push(Pairing {
                outcome,
                is_rated,
                ..Pairing::game(0, round, boards.next().unwrap_or(0), [people[white], people[black]])
            });
        }
    }
    Ok(pairings)
}
