//! How members find each other: seeks, invitation links and direct challenges.

mod record;

use std::time::Duration;

use kempelen_game::club::{Challenge, ChallengeAnswer, ChallengeKind, Terms};
use kempelen_game::view::GameId;
use kempelen_game::{BySide, Millis};

use self::record::{Pending, select_pending};
use crate::accounts::{self, UserId};
use crate::games::{Entrant, new_game_id, require_room_for_a_game, side_or_lot, terms};
use crate::limits::{Rate, RateLimit};
use crate::notices::Notice;
use crate::{Club, Error, Member, time};

/// A link may be sent by mail, while the others are for someone who is there now.
const LINK_LIFETIME: Millis = Millis::days(1);
const LIFETIME: Millis = Millis::minutes(30);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(30);
const MAX_OPEN: i64 = 10;
const LISTED_SEEKS: usize = 50;

pub struct Challenges {
    seeking: tokio::sync::Mutex<()>,
    posted: RateLimit<UserId>,
}

impl Challenges {
    pub fn new() -> Challenges {
        Challenges { seeking: tokio::sync::Mutex::default(), posted: RateLimit::new("challenges", Rate::one_in(5, 20)) }
    }
}

impl Club {
    /// Challenges a member by name, or with no name makes a link that anyone can accept.
    pub async fn challenge(&self, member: &Member, opponent: Option<&str>, terms: Terms) -> Result<Challenge, Error> {
        let terms = terms::settle(terms)?;
        let Some(name) = opponent else { return self.post(member, ChallengeKind::Link, None, terms).await };
        let id = self.user_named(name).await?;
        if id == member.id {
            return Err(Error::invalid("You cannot play yourself."));
        }
        let opponent = Entrant::Member { id, name: self.card_of(id).await?.name };
        self.post(member, ChallengeKind::Direct, Some(opponent), terms).await
    }

    /// Accepts the oldest seek that fits, or else posts one. Either way the id is that of the game to be.
    pub async fn seek(&self, member: &Member, terms: Terms) -> Result<GameId, Error> {
        let terms = terms::settle(terms)?;
        require_room_for_a_game(self.db(), member.id).await?;
        // Two who seek at the same moment must find each other, not both wait.
        let _alone = (self.0.challenges.seeking.lock().await, self.0.cluster.lock_seeks().await?);
        self.exchange_presence().await?;
        for seek in self.pending_seeks().await? {
            let theirs = &seek.challenge.terms;
            let sides_fit =
                terms.side.is_none() || terms.side == theirs.side.map(|side| !side) || theirs.side.is_none();
            let fits =
                sides_fit && terms.own_clock.is_none() && *theirs == Terms { side: theirs.side, ..terms.clone() };
            if seek.from == member.id && *theirs == terms {
                return Ok(seek.challenge.id);
            }
            if seek.from != member.id && fits && self.0.notices.is_online(seek.from) {
                let side = terms.side.map_or(seek.challenge.side, |own| !own);
                match self.accept(member, Pending { challenge: Challenge { side, ..seek.challenge }, ..seek }).await {
                    // Its maker has left, or cannot take another game.
                    Err(Error::NotFound(_) | Error::Full(..) | Error::Suspended | Error::Deleted) => {}
                    paired => return paired,
                }
            }
        }
        Ok(self.post(member, ChallengeKind::Seek, None, terms).await?.id)
    }

    pub async fn answer_challenge(&self, member: &Member, id: GameId, answer: ChallengeAnswer) -> Result<(), Error> {
        let pending = self.pending(id).await?;
        let (is_maker, is_addressee) = (pending.from == member.id, pending.to == Some(member.id));
        let notice = match answer {
            ChallengeAnswer::Accept if is_addressee || (pending.to.is_none() && !is_maker) => {
                return self.accept(member, pending).await.map(drop);
            }
            ChallengeAnswer::Decline { reason } if is_addressee => Notice::Declined(pending.challenge.clone(), reason),
            ChallengeAnswer::Cancel if is_maker => Notice::Canceled(pending.challenge.clone()),
            _ => return Err(Error::Forbidden("That challenge is not yours to answer in that way.")),
        };
        pending.delete(&mut *self.writer().await?).await?;
        self.notify(pending.parties(), notice);
        Ok(())
    }

    pub async fn find_challenge(&self, id: GameId) -> Result<Challenge, Error> {
        Ok(self.pending(id).await?.challenge)
    }

    /// Those that the member has made or been sent, oldest first.
    pub async fn challenges_of(&self, member: &Member) -> Result<Vec<Challenge>, Error> {
        let query = sqlx::query_as(select_pending!("AND (from_user = $2 OR to_user = $2)"));
        let pending: Vec<Pending> = query.bind(time::wall().0).bind(member.id.0).fetch_all(self.db()).await?;
        Ok(pending.into_iter().map(|pending| pending.challenge).collect())
    }

    pub(crate) async fn seeks(&self) -> Result<Vec<Challenge>, Error> {
        let present = self.pending_seeks().await?.into_iter().filter(|seek| self.0.notices.is_online(seek.from));
        Ok(present.map(|seek| seek.challenge).take(LISTED_SEEKS).collect())
    }

    pub(crate) async fn expire_challenges(self) {
        loop {
            tokio::time::sleep(EXPIRY_INTERVAL).await;
            let expired = sqlx::query_as("SELECT * FROM challenges WHERE expires_at <= $1").bind(time::wall().0);
            self.withdraw(expired.fetch_all(self.db()).await.unwrap_or_default()).await;
        }
    }

    async fn post(
        &self,
        member: &Member,
        kind: ChallengeKind,
        to: Option<Entrant>,
        terms: Terms,
    ) -> Result<Challenge, Error> {
        self.0.challenges.posted.spend(&member.id)?;
        let addressee = match &to {
            Some(to) => Some(self.player(to, terms.time_control).await?),
            None => None,
        };
        let from = self.player(&member.into(), terms.time_control).await?;
        let challenge =
            Challenge { id: new_game_id(), kind, from, to: addressee, side: side_or_lot(terms.side), terms };
        let pending = Pending { challenge, from: member.id, to: to.and_then(|to| to.user()) };
        let lifetime = if kind == ChallengeKind::Link { LINK_LIFETIME } else { LIFETIME };

        let mut transaction = self.0.store.begin_write().await?;
        accounts::lock(&mut transaction, pending.parties().into_iter().flatten()).await?;
        for user in pending.parties().into_iter().flatten() {
            accounts::require_active(&mut *transaction, user).await?;
        }
        let open = sqlx::query_scalar("SELECT COUNT(*) FROM challenges WHERE from_user = $1").bind(member.id.0);
        let open: i64 = open.fetch_one(&mut *transaction).await?;
        if open >= MAX_OPEN {
            return Err(Error::Full(MAX_OPEN, "open challenges"));
        }
        pending.insert(&mut *transaction, time::wall() + lifetime).await?;
        transaction.commit().await?;
        self.notify(pending.parties(), Notice::Challenged(pending.challenge.clone()));
        Ok(pending.challenge)
    }

    async fn accept(&self, member: &Member, pending: Pending) -> Result<GameId, Error> {
        let Challenge { id, kind, side, terms, from, .. } = &pending.challenge;
        let has_left = || *kind == ChallengeKind::Seek && !self.0.notices.is_online(pending.from);
        if has_left() {
            self.exchange_presence().await?;
        }
        if has_left() {
            return Err(Error::NotFound("challenge"));
        }
        let maker = Entrant::Member { id: pending.from, name: from.identity.to_string() };
        let mut game =
            self.new_game(BySide::seated(*side, maker, member.into()), terms::rules(terms, *side), None).await?;
        game.info.id = *id;

        // Whoever deletes the row has the game, so two who accept at once make one.
        let mut transaction = self.0.store.begin_write().await?;
        accounts::lock(&mut transaction, game.members()).await?;
        pending.delete(&mut *transaction).await?;
        self.store_new_game(&mut transaction, &game, Some(member.id)).await?;
        transaction.commit().await?;
        self.live_game(*id).await?;

        let mut spare_seeks = self.pending_seeks().await?;
        spare_seeks.retain(|seek| [pending.from, member.id].contains(&seek.from));
        self.withdraw(spare_seeks).await;
        Ok(*id)
    }

    async fn withdraw(&self, challenges: Vec<Pending>) {
        for pending in challenges {
            let delete = async { pending.delete(&mut *self.writer().await?).await };
            if delete.await.is_ok() {
                self.notify(pending.parties(), Notice::Canceled(pending.challenge.clone()));
            }
        }
    }

    async fn pending(&self, id: GameId) -> Result<Pending, Error> {
        let query = sqlx::query_as(select_pending!("AND id = $2")).bind(time::wall().0).bind(id.as_str());
        query.fetch_optional(self.db()).await?.ok_or(Error::NotFound("challenge"))
    }

    async fn pending_seeks(&self) -> sqlx::Result<Vec<Pending>> {
        sqlx::query_as(select_pending!("AND kind = 'seek'")).bind(time::wall().0).fetch_all(self.db()).await
    }
}
