//! A game that another server owns. One link carries it for all of this server's visitors.

use std::time::Duration;

use kempelen_game::view::{GameId, GameView};
use kempelen_game::{Millis, Side};
use serde::{Deserialize, Serialize};

use super::live::{Attendance, Command, Directive, Presence, Request, Role};
use super::post::Post;
use crate::cluster::{Call, Link, Replies, Server, Verdict};
use crate::{Club, Error, time};

/// While a player is connected through a mirror, it reports its connections at least this often.
const PULSE: Duration = Duration::from_millis(200);
/// A mirror that is silent for longer has stalled, and may be holding that player's move.
const LONGEST_SILENCE: Millis = Millis(500);

#[derive(Serialize, Deserialize)]
enum ToOwner {
    Command(Command),
    /// The connections to this mirror.
    Presence(Presence),
}

#[derive(Serialize, Deserialize)]
enum FromOwner {
    /// With the connections to all servers.
    Edition(Box<GameView>, Presence),
    Presence(Presence),
    Verdict(Verdict<()>),
}

/// Succeeds when nobody here needs the game any more.
pub async fn run(club: &Club, owner: &Server, post: &mut Post) -> Result<(), Error> {
    let mut link = club.0.cluster.call(owner, Call::Game(post.id)).await?;
    let (mut news, mut replies) = (Some(link.expect().await?), Replies::new());
    let mut desertion = std::pin::pin!(club.0.cluster.desertion(&link));
    let mut pulse = tokio::time::interval(PULSE);
    pulse.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    post.presence.mark_changed();
    loop {
        match news.take() {
            Some(FromOwner::Edition(view, everywhere)) => post.publish(*view, Role::Mirror(everywhere)),
            Some(FromOwner::Presence(everywhere)) => _ = post.role.send_replace(Role::Mirror(everywhere)),
            Some(FromOwner::Verdict(verdict)) => replies.answer(verdict),
            None => {}
        }
        let has_a_player = post.presence.borrow().has_a_player();
        tokio::select! {
            _ = pulse.tick(), if has_a_player => post.presence.mark_changed(),
            message = link.receive() => news = Some(message?),
            request = post.requests.recv() => {
                let Some(Request { command, reply }) = request else { return Ok(()) };
                replies.push(reply);
                link.send(&ToOwner::Command(command)).await?;
            }
            Ok(()) = post.presence.changed() => {
                let here = *post.presence.borrow_and_update();
                link.send(&ToOwner::Presence(here)).await?;
            }
            () = &mut desertion => return Err(Error::Busy),
        }
    }
}

impl Club {
    /// The owner's end of a mirror's link.
    pub(crate) async fn serve_game_mirror(&self, id: GameId, link: &mut Link) -> Result<(), Error> {
        let live = self.live_game(id).await?;
        let (mut editions, mut presence, mut role) =
            (live.editions.clone(), live.presence.subscribe(), live.role.clone());
        let (mut attendance, mut verdict) = (Attendance::new(live.clone()), None);
        let (mut there, mut heard_at) = (Presence::default(), time::steady());
        editions.mark_changed();
        while *role.borrow_and_update() == Role::Owner {
            // An edition goes before the verdict, so that whoever asked finds the command's effect in the game.
            let news = tokio::select! {
                biased;
                Ok(()) = editions.changed() => {
                    FromOwner::Edition(Box::new(editions.borrow_and_update().view()), *presence.borrow_and_update())
                }
                Some(verdict) = async { verdict.take() } => FromOwner::Verdict(verdict),
                Ok(()) = role.changed() => continue,
                message = link.receive() => {
                    match message? {
                        ToOwner::Command(command) => verdict = Some(live.send(command).await.into()),
                        ToOwner::Presence(now) if now != there => {
                            there = now;
                            attendance.set(there);
                        }
                        ToOwner::Presence(_) => {}
                    }
                    heard_at = time::steady();
                    continue;
                }
                () = time::sleep_until(there.has_a_player().then_some(heard_at + LONGEST_SILENCE)) => {
                    let now = time::steady();
                    let silence = now - std::mem::replace(&mut heard_at, now);
                    for side in Side::BOTH.into_iter().filter(|&side| there.players[side] > 0) {
                        live.send(Command::Direct(Directive::Excuse(side, silence))).await?;
                    }
                    continue;
                }
                Ok(()) = presence.changed() => FromOwner::Presence(*presence.borrow_and_update()),
            };
            link.send(&news).await?;
        }
        Ok(())
    }
}
