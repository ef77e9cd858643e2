//! How members find each other: seeks, invitation links, and direct and open challenges.

mod open;
mod record;

use std::sync::Arc;
use std::time::Duration;

use kempelen_game::club::{Challenge, ChallengeAnswer, ChallengeKind, NotificationKind};
use kempelen_game::view::{Identity, PlayerView};
use kempelen_game::{BySide, GameId, Millis, Terms, UserId};
use sqlx::AnyPool;

use self::record::{Pending, select_pending};
use crate::accounts::{self, Accounts, Hidden, MEMBER_BARRED, MEMBER_BLOCKED};
use crate::cluster::Cluster;
use crate::games::{Entrant, Games, Origin, new_game_id, require_room_for_a_game, side_or_lot, terms};
use crate::inbox::News;
use crate::limits::{Rate, RateLimit};
use crate::notices::{Notice, Notices};
use crate::outbox::{Outbox, Runs};
use crate::platform::Platform;
use crate::store::{self, Download, MemberColumn, OnDeletion, Store, Transaction};
use crate::tasks::Tasks;
use crate::{Error, Forbidden, Invalid, Member, Missing, Resource, time};

/// A link may be sent by mail, while the others are for someone who is there now.
const LINK_LIFETIME: Millis = Millis::days(1);
const LIFETIME: Millis = Millis::minutes(30);
const SLOW_LIFETIME: Millis = Millis::days(14);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(30);
const MAX_OPEN: i64 = 10;
const LISTED_SEEKS: usize = 50;

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("challenges", "from_user", OnDeletion::ByOutbox, Download::Key("challenges")),
    MemberColumn::new("challenges", "to_user", OnDeletion::ByOutbox, Download::Key("challenges")),
];

pub struct Challenges {
    store: Store,
    tasks: Tasks,
    cluster: Arc<Cluster>,
    outbox: Arc<Outbox>,
    accounts: Arc<Accounts>,
    notices: Arc<Notices>,
    games: Arc<Games>,
    seeking: tokio::sync::Mutex<()>,
    posted: RateLimit<UserId>,
}

impl Challenges {
    pub(crate) fn new(
        platform: &Platform,
        accounts: &Arc<Accounts>,
        notices: &Arc<Notices>,
        games: &Arc<Games>,
    ) -> Arc<Challenges> {
        let challenges = Arc::new(Challenges {
            store: platform.store.clone(),
            tasks: platform.tasks.clone(),
            cluster: platform.cluster.clone(),
            outbox: platform.outbox.clone(),
            accounts: accounts.clone(),
            notices: notices.clone(),
            games: games.clone(),
            seeking: tokio::sync::Mutex::default(),
            posted: RateLimit::new(Resource::Challenges, Rate::one_in(5, 20)),
        });
        // A server does it, since only a server can tell the other parties.
        platform.outbox.subscribe(
            MEMBER_BARRED,
            "withdraw challenges",
            Runs::InServer,
            &challenges,
            Challenges::withdraw_barred,
        );
        platform.outbox.subscribe(
            MEMBER_BLOCKED,
            "withdraw blocked challenges",
            Runs::InServer,
            &challenges,
            Challenges::withdraw_barred,
        );
        challenges
    }

    pub(crate) fn start(self: &Arc<Self>) {
        self.tasks.every(EXPIRY_INTERVAL, "withdraw expired challenges", self, Challenges::withdraw_expired);
    }

    /// Challenges a member by name, or with no name makes a link that anyone can accept.
    pub async fn challenge(&self, member: &Member, opponent: Option<&str>, terms: Terms) -> Result<Challenge, Error> {
        let terms = terms::settle(terms)?;
        let Some(name) = opponent else {
            return self.post(self.draft(member, ChallengeKind::Link, None, terms).await?, None).await;
        };
        let opponent = self.accounts.visible_user(name, Some(member)).await?;
        if opponent == member.id {
            return Err(Invalid::OwnOpponent.into());
        }
        self.post(self.draft(member, ChallengeKind::Direct, Some(opponent), terms).await?, None).await
    }

    /// Accepts the oldest seek that fits, or else posts one. Either way the id is that of the game to be.
    pub async fn seek(&self, member: &Member, terms: Terms) -> Result<GameId, Error> {
        let terms = terms::settle(terms)?;
        require_room_for_a_game(self.db(), member.id, terms.days.is_some()).await?;
        // Two who seek at the same moment must find each other, not both wait.
        let _alone = (self.seeking.lock().await, self.cluster.lock("seeks").await?);
        self.notices.exchange_online().await?;
        for seek in self.pending_seeks().await? {
            let theirs = &seek.challenge.terms;
            let sides_fit =
                terms.side.is_none() || terms.side == theirs.side.map(|side| !side) || theirs.side.is_none();
            let is_same_game =
                *theirs == Terms { side: theirs.side, rating_range: theirs.rating_range, ..terms.clone() };
            let fits =
                sides_fit && is_same_game && terms.own_clock.is_none() && terms.admit(seek.challenge.from.rating);
            if seek.from == member.id && *theirs == terms {
                return Ok(seek.challenge.id);
            }
            if seek.from != member.id && fits && self.is_attended(&seek) {
                let side = terms.side.map_or(seek.challenge.side, |own| !own);
                match self.accept(member, Pending { challenge: Challenge { side, ..seek.challenge }, ..seek }).await {
                    // Its maker has left, or cannot take another game.
                    Err(Error::NotFound(_) | Error::Full(..) | Error::Suspended | Error::Deleted) => {}
                    Err(
                        Error::Invalid(Invalid::OutsideRatingRange { .. }) | Error::Forbidden(Forbidden::CannotMeet),
                    ) => {}
                    paired => return paired,
                }
            }
        }
        Ok(self.post(self.draft(member, ChallengeKind::Seek, None, terms).await?, None).await?.id)
    }

    /// Accepting twice gives the one game.
    pub async fn answer(&self, member: &Member, id: GameId, answer: ChallengeAnswer) -> Result<(), Error> {
        let is_acceptance = matches!(answer, ChallengeAnswer::Accept | ChallengeAnswer::Join { .. });
        let mut outcome = self.answer_pending(member, id, answer.clone()).await;
        // Another player may have joined an open challenge in the same moment, which replaces it.
        if is_acceptance && matches!(outcome, Err(Error::NotFound(_))) {
            outcome = self.answer_pending(member, id, answer).await;
        }
        match outcome {
            Err(Error::NotFound(_)) if is_acceptance && self.is_playing(member, id).await => Ok(()),
            outcome => outcome,
        }
    }

    async fn is_playing(&self, member: &Member, id: GameId) -> bool {
        self.games.stored(id).await.is_ok_and(|game| game.users().find(|&user| user == Some(member.id)).is_some())
    }

    async fn answer_pending(&self, member: &Member, id: GameId, answer: ChallengeAnswer) -> Result<(), Error> {
        let pending = self.pending(id).await?;
        let (is_maker, is_addressee) = (pending.from == member.id, pending.to == Some(member.id));
        let is_open = pending.challenge.kind == ChallengeKind::Open;
        let notice = match answer {
            ChallengeAnswer::Join { side } if is_open => return self.join_first(member, pending, side).await,
            ChallengeAnswer::Accept if is_open => return self.join_first(member, pending, None).await,
            ChallengeAnswer::Join { .. } if is_maker => return Ok(()),
            ChallengeAnswer::Accept | ChallengeAnswer::Join { .. }
                if is_addressee || (pending.to.is_none() && !is_maker) =>
            {
                return self.accept(member, pending).await.map(drop);
            }
            ChallengeAnswer::Decline { reason } if is_addressee => Notice::Declined(pending.challenge.clone(), reason),
            ChallengeAnswer::Cancel if is_maker => Notice::Canceled(pending.challenge.clone()),
            _ => return Err(Error::Forbidden(Forbidden::OthersChallenge)),
        };
        let mut transaction = self.store.begin_write().await?;
        pending.delete(&mut *transaction).await?;
        self.commit_and_tell(transaction, vec![(pending, notice)]).await
    }

    /// Whether the challenge could start without its maker losing by it. Only a clock makes that a hurry.
    pub async fn can_start(&self, id: GameId) -> Result<bool, Error> {
        let Pending { challenge, from, .. } = self.pending(id).await?;
        if !self.notices.is_online(from) {
            self.notices.exchange_online().await?;
        }
        Ok(challenge.kind == ChallengeKind::Open
            || challenge.terms.time_control.is_none()
            || self.notices.is_online(from))
    }

    pub async fn find(&self, id: GameId, viewer: Option<&Member>) -> Result<Challenge, Error> {
        let (mut challenge, hidden) = (self.pending(id).await?.challenge, self.accounts.hidden_from(viewer).await?);
        [&mut challenge.from].into_iter().chain(&mut challenge.to).for_each(|player| hidden.mask_player(player));
        Ok(challenge)
    }

    /// Those that the member has made or been sent, oldest first.
    pub async fn of_member(&self, member: &Member) -> Result<Vec<Challenge>, Error> {
        let query = sqlx::query_as(select_pending!("AND (from_user = $2 OR to_user = $2)"));
        let pending: Vec<Pending> = query.bind(time::wall().0).bind(member.id.0).fetch_all(self.db()).await?;
        Ok(pending.into_iter().map(|pending| pending.challenge).collect())
    }

    pub(crate) async fn seeks(&self, kind: kempelen_game::GameKind, hidden: &Hidden) -> Result<Vec<Challenge>, Error> {
        let seeks = self.pending_seeks().await?.into_iter();
        let present = seeks.filter(|seek| self.is_attended(seek) && !hidden.has_user(seek.from));
        Ok(present.map(|seek| seek.challenge).filter(|seek| seek.terms.kind == kind).take(LISTED_SEEKS).collect())
    }

    /// A slow game can begin without its maker.
    fn is_attended(&self, seek: &Pending) -> bool {
        seek.challenge.terms.days.is_some() || self.notices.is_online(seek.from)
    }

    async fn withdraw_expired(self: Arc<Self>) -> Result<(), Error> {
        let any = sqlx::query("SELECT 1 FROM challenges WHERE expires_at <= $1 LIMIT 1").bind(time::wall().0);
        if any.fetch_optional(self.db()).await?.is_none() {
            return Ok(());
        }
        let mut transaction = self.store.begin_write().await?;
        let expired = sqlx::query_as("DELETE FROM challenges WHERE expires_at <= $1 RETURNING *").bind(time::wall().0);
        let expired = expired.fetch_all(&mut *transaction).await?;
        self.commit_and_tell(transaction, cancellations(expired)).await
    }

    /// It looks at who is barred or blocked now, since a member may have been reinstated meanwhile.
    async fn withdraw_barred(self: Arc<Self>, _: Vec<UserId>) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        let barred = sqlx::query_as(
            "DELETE FROM challenges WHERE EXISTS (
                 SELECT 1 FROM users WHERE users.id IN (from_user, to_user) AND (suspended = 1 OR deleted = 1)
             ) OR EXISTS (
                SELECT 1 FROM blocks WHERE user_id IN (from_user, to_user) AND blocked_user IN (from_user, to_user)
             ) RETURNING *",
        );
        let barred = barred.fetch_all(&mut *transaction).await?;
        self.commit_and_tell(transaction, cancellations(barred)).await
    }

    async fn draft(
        &self,
        member: &Member,
        kind: ChallengeKind,
        to: Option<UserId>,
        terms: Terms,
    ) -> Result<Pending, Error> {
        self.posted.spend(&member.id)?;
        let addressee = match to {
            Some(to) => Some(self.player(to, &terms).await?),
            None => None,
        };
        let from = self.player(member.id, &terms).await?;
        let (id, side) = (new_game_id(), side_or_lot(terms.side));
        let challenge = Challenge { id, kind, from, to: addressee, side, terms, reserved_for: None };
        Ok(Pending { challenge, from: member.id, to })
    }

    async fn post(&self, pending: Pending, replaced: Option<Pending>) -> Result<Challenge, Error> {
        let challenge = pending.challenge.clone();
        let is_slow = challenge.terms.days.is_some();
        let lifetime = match challenge.kind {
            _ if is_slow => SLOW_LIFETIME,
            ChallengeKind::Link | ChallengeKind::Open => LINK_LIFETIME,
            ChallengeKind::Seek | ChallengeKind::Direct => LIFETIME,
        };
        let mut transaction = self.store.begin_write().await?;
        accounts::lock(&mut transaction, pending.parties()).await?;
        for user in pending.parties() {
            accounts::require_active(&mut *transaction, user).await?;
        }
        if let Some(to) = pending.to {
            accounts::require_may_meet(&mut transaction, pending.from, to).await?;
            News::new(NotificationKind::Challenge, challenge.id, 0).tell(&self.outbox, &mut transaction, to).await?;
        }
        if !challenge.terms.kind.is_chess() {
            accounts::require_checkers(&mut *transaction).await?;
            if let Some((user, player)) = pending.to.zip(challenge.to.as_ref())
                && !accounts::takes_checkers(&mut *transaction, user).await?
            {
                return Err(Invalid::TakesNoCheckers(player.identity.to_string()).into());
            }
        }
        // A bot that is sent a challenge accepts it, and must not then be refused.
        for (user, player) in
            pending.parties().zip([&challenge.from].into_iter().chain(&challenge.to)).filter(|_| pending.to.is_some())
        {
            require_room_for_a_game(&mut *transaction, user, is_slow).await.map_err(|error| match error {
                Error::Full(most, _) => Invalid::PlayerIsBusy { name: player.identity.to_string(), most }.into(),
                failure => failure,
            })?;
        }
        let mut news = Vec::new();
        if let Some(replaced) = replaced {
            replaced.delete(&mut *transaction).await?;
            news = cancellations(vec![replaced]);
        }
        let open = sqlx::query_scalar("SELECT COUNT(*) FROM challenges WHERE from_user = $1").bind(pending.from.0);
        let open: i64 = open.fetch_one(&mut *transaction).await?;
        if open >= MAX_OPEN {
            return Err(Error::Full(MAX_OPEN, Resource::OpenChallenges));
        }
        pending.insert(&mut *transaction, time::wall() + lifetime).await?;
        news.push((pending, Notice::Challenged(challenge.clone())));
        self.commit_and_tell(transaction, news).await?;
        Ok(challenge)
    }

    async fn player(&self, id: UserId, terms: &Terms) -> Result<PlayerView, Error> {
        let account = self.accounts.get(id).await?;
        let entrant = Entrant::Member { id, name: account.name.clone() };
        let rating = entrant.rating(&mut *self.db().acquire().await?, terms).await?;
        Ok(PlayerView { identity: Identity::Member { name: account.name }, rating, bot: account.bot })
    }

    async fn accept(&self, member: &Member, pending: Pending) -> Result<GameId, Error> {
        let Challenge { id, kind, side, terms, from, .. } = &pending.challenge;
        let has_left = || *kind == ChallengeKind::Seek && !self.is_attended(&pending);
        if has_left() {
            self.notices.exchange_online().await?;
        }
        if has_left() {
            return Err(Error::NotFound(Missing::Challenge));
        }
        if let Some((least, most)) = terms.rating_range
            && !terms.admit(self.player(member.id, terms).await?.rating)
        {
            return Err(Invalid::OutsideRatingRange { least, most }.into());
        }
        // Whoever is challenged did not ask for the game, and its maker has paid for it already.
        let asker = pending.to.is_none().then_some(member.id);
        let maker = Entrant::Member { id: pending.from, name: from.identity.to_string() };
        let (entrants, rules) = (BySide::seated(*side, maker, member.into()), terms::rules(terms, *side));

        // Whoever deletes the row has the game, so two who accept at once make one.
        let mut transaction = self.store.begin_write().await?;
        accounts::lock(&mut transaction, [pending.from, member.id]).await?;
        pending.delete(&mut *transaction).await?;
        self.games.create(&mut transaction, Origin::Challenge(*id), entrants, rules, asker).await?;
        // Nobody wants a second live game to begin during their first.
        let seeks = sqlx::query_as("SELECT * FROM challenges WHERE kind = 'seek' AND from_user IN ($1, $2)");
        let mut spare_seeks: Vec<Pending> =
            seeks.bind(pending.from.0).bind(member.id.0).fetch_all(&mut *transaction).await?;
        spare_seeks.retain(|seek| terms.days.is_none() && seek.challenge.terms.days.is_none());
        for seek in &spare_seeks {
            sqlx::query("DELETE FROM challenges WHERE id = $1")
                .bind(seek.challenge.id.as_str())
                .execute(&mut *transaction)
                .await?;
        }
        self.commit_and_tell(transaction, cancellations(spare_seeks)).await?;
        self.games.start_now(*id).await;
        Ok(*id)
    }

    async fn commit_and_tell(&self, transaction: Transaction, news: Vec<(Pending, Notice)>) -> Result<(), Error> {
        let notices = self.notices.clone();
        let tell = move || news.into_iter().for_each(|(pending, notice)| notices.send(pending.parties(), notice));
        Ok(store::commit_then(transaction, tell).await?)
    }

    async fn pending(&self, id: GameId) -> Result<Pending, Error> {
        let query = sqlx::query_as(select_pending!("AND id = $2")).bind(time::wall().0).bind(id.as_str());
        query.fetch_optional(self.db()).await?.ok_or(Error::NotFound(Missing::Challenge))
    }

    async fn pending_seeks(&self) -> sqlx::Result<Vec<Pending>> {
        sqlx::query_as(select_pending!("AND kind = 'seek'")).bind(time::wall().0).fetch_all(self.db()).await
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }
}

fn cancellations(withdrawn: Vec<Pending>) -> Vec<(Pending, Notice)> {
    let cancellation = |pending: Pending| {
        let notice = Notice::Canceled(pending.challenge.clone());
        (pending, notice)
    };
    withdrawn.into_iter().map(cancellation).collect()
}
