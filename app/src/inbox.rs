//! What waits for the member, as their socket last told it. That socket is also what makes them online.

use kempelen_game::GameId;
use kempelen_game::club::{Challenge, MemberNews};
use kempelen_game::view::PlayerView;
use leptos::prelude::*;

use crate::browser::socket::Socket;
use crate::viewer;

/// A visitor's stays empty.
#[derive(Clone, Copy, Default)]
pub struct Inbox {
    /// Those that the member has made or been sent.
    pub challenges: RwSignal<Vec<Challenge>>,
    /// Games in which the member has yet to move, and that this tab has not shown.
    pub unseen_games: RwSignal<Vec<GameId>>,
    /// The game that one of the challenges has just become, or that a tournament has begun.
    pub begun: RwSignal<Option<GameId>>,
    pub rated_game: RwSignal<Option<GameId>>,
    /// Notifications.
    pub unread: RwSignal<usize>,
    /// Who has just declined a challenge.
    pub decliner: RwSignal<Option<String>>,
    pub has_session_ended: RwSignal<bool>,
    seen_games: StoredValue<Vec<GameId>>,
}

pub fn provide() {
    let inbox = Inbox::default();
    provide_context(inbox);
    if let Some(viewer) = viewer::member() {
        let socket = Socket::new();
        socket.keep_open(format!("/socket/member?viewer={}", viewer.id), move |news| inbox.hear(socket, news));
    }
}

impl Inbox {
    pub fn get() -> Inbox {
        expect_context()
    }

    /// How many things need the member's answer.
    pub fn waiting(self) -> usize {
        let sent_to_viewer = self.challenges.read().iter().filter(|challenge| !is_viewer(&challenge.from)).count();
        sent_to_viewer + self.unseen_games.read().len()
    }

    /// While this holds, pages give no help.
    pub fn is_in_rated_game(self) -> Memo<bool> {
        Memo::new(move |_| self.rated_game.read().is_some())
    }

    pub fn mark_seen(self, game: GameId) {
        self.seen_games.write_value().push(game);
        self.unseen_games.write().retain(|&other| other != game);
    }

    fn hear(self, socket: Socket, news: MemberNews) {
        match news {
            MemberNews::State { mut challenges, mut starting, summons, rated_game, unread } => {
                // However long this tab was asleep, a challenge that it showed and that is now a game was accepted.
                let accepted =
                    self.challenges.read_untracked().iter().map(|known| known.id).find(|id| starting.contains(id));
                challenges.retain(|challenge| !starting.contains(&challenge.id));
                starting.retain(|game| !self.seen_games.read_value().contains(game));
                let accepted = accepted.or(summons.filter(|game| starting.contains(game)));
                self.challenges.set(challenges);
                self.unseen_games.set(starting);
                self.rated_game.set(rated_game);
                self.unread.set(unread);
                if accepted.is_some() {
                    self.begun.set(accepted);
                }
            }
            MemberNews::Declined { challenge } => self.decliner.set(challenge.to.map(|to| to.identity.to_string())),
            MemberNews::SessionEnded => {
                socket.close();
                self.challenges.set(Vec::new());
                self.unseen_games.set(Vec::new());
                self.has_session_ended.set(true);
            }
            MemberNews::Pong => {}
        }
    }
}

pub fn is_viewer(player: &PlayerView) -> bool {
    viewer::member().is_some_and(|viewer| viewer.name == player.identity.to_string())
}
