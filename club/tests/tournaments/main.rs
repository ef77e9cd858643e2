#![allow(clippy::unwrap_used)]

mod on_screen;
mod over_the_board;

use kempelen_club::{Error, Member};
use kempelen_game::tournaments::{
    Command, PairingView, PersonId, SectionView, Settings, TournamentId, TournamentView, Warning,
};
use kempelen_testing::Site;

/// A tournament, as its organiser.
struct Desk {
    id: TournamentId,
    organiser: Member,
}

impl Desk {
    async fn create(site: &Site, organiser: &Member, settings: Settings) -> Desk {
        let settings = Settings { name: "Club <night>".to_owned(), ..settings };
        Desk { id: site.club.tournaments().create(organiser, settings).await.unwrap(), organiser: organiser.clone() }
    }

    async fn ask_as(&self, site: &Site, member: &Member, command: Command) -> Result<Vec<Warning>, Error> {
        site.club.tournaments().command(member, self.id, command, false).await
    }

    async fn ask(&self, site: &Site, command: Command) -> Result<Vec<Warning>, Error> {
        self.ask_as(site, &self.organiser, command).await
    }

    /// Whatever the warnings.
    async fn insist(&self, site: &Site, command: Command) {
        site.club.tournaments().command(&self.organiser, self.id, command, true).await.unwrap();
    }

    async fn refusal(&self, site: &Site, command: Command) -> String {
        self.ask(site, command).await.unwrap_err().to_string()
    }

    async fn view(&self, site: &Site) -> TournamentView {
        site.club.tournaments().news(Some(&self.organiser), self.id, None).await.unwrap().view.unwrap()
    }

    async fn section(&self, site: &Site) -> SectionView {
        self.view(site).await.sections.remove(0)
    }

    async fn person(&self, site: &Site, name: &str) -> PersonId {
        self.view(site).await.sections.iter().flat_map(|it| &it.entrants).find(|it| it.details.name == name).unwrap().id
    }

    async fn pending(&self, site: &Site) -> Vec<PairingView> {
        self.section(site).await.pairings.into_iter().filter(|pairing| pairing.outcome.is_none()).collect()
    }

    /// Names and points, from the top.
    async fn table(&self, site: &Site) -> Vec<String> {
        let entrants = self.section(site).await.entrants.into_iter().filter(|entrant| entrant.rank.is_some());
        entrants.map(|entrant| format!("{} {}", entrant.details.name, entrant.points)).collect()
    }
}
