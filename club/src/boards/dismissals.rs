//! What to tell those who have lost their place at a board.

use kempelen_game::boards::Dismissal;
use kempelen_game::view::Identity;
use kempelen_game::{Millis, Timestamp, UserId};

use crate::games::Entrant;
use crate::time;

/// Long enough for a phone that was asleep.
const SHOWN_FOR: Millis = Millis::minutes(30);

/// At most one for each person.
#[derive(Default)]
pub struct Dismissals(Vec<(Entrant, Dismissal, Timestamp)>);

impl Dismissals {
    pub fn add(&mut self, person: Entrant, why: Dismissal) {
        let now = time::steady();
        self.0.retain(|(other, _, at)| *other != person && now - *at < SHOWN_FOR);
        self.0.push((person, why, now));
    }

    pub fn forget(&mut self, user: UserId) {
        self.0.retain(|(person, ..)| person.user() != Some(user));
    }

    pub fn view(&self) -> Vec<(Identity, Dismissal)> {
        let recent = self.0.iter().filter(|(.., at)| time::steady() - *at < SHOWN_FOR);
        recent.map(|(person, why, _)| (person.identity(), why.clone())).collect()
    }
}
