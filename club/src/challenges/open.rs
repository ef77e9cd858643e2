//! Challenges that someone makes for two others, as an organiser does.

use kempelen_game::club::{Challenge, ChallengeKind};
use kempelen_game::{BySide, Side, Terms};

use super::Challenges;
use super::record::Pending;
use crate::games::terms;
use crate::{Error, Forbidden, Invalid, Member};

impl Challenges {
    /// `players` are the names of the only two who may join.
    pub async fn open(&self, member: &Member, players: Option<BySide<&str>>, terms: Terms) -> Result<Challenge, Error> {
        let mut pending = self.draft(member, ChallengeKind::Open, None, terms::settle(terms)?).await?;
        if let Some(names) = players {
            let (white, black) = (
                self.accounts.visible_user(names.white, Some(member)).await?,
                self.accounts.visible_user(names.black, Some(member)).await?,
            );
            if white == black {
                return Err(Invalid::OwnOpponent.into());
            }
            pending.challenge.reserved_for = Some(BySide { white, black });
        }
        self.post(pending, None).await
    }

    /// Makes it the member's own challenge, under the same id.
    pub(super) async fn join_first(&self, member: &Member, open: Pending, wanted: Option<Side>) -> Result<(), Error> {
        let Challenge { id, terms, reserved_for, .. } = open.challenge.clone();
        let (kind, opponent, side) = match reserved_for {
            None => (ChallengeKind::Link, None, wanted),
            Some(players) => {
                let side = players.find(|&player| player == member.id).ok_or(Forbidden::OthersChallenge)?;
                (ChallengeKind::Direct, Some(players[!side]), Some(side))
            }
        };
        let mut own = self.draft(member, kind, opponent, Terms { side, ..terms }).await?;
        own.challenge.id = id;
        self.post(own, Some(open)).await.map(drop)
    }
}
