//! Those who enter tournaments. A name is one person from event to event, so that their club rating follows them.

use std::sync::Arc;

use kempelen_game::UserId;
use kempelen_game::club::ANONYMOUS;
use kempelen_game::elo::RatingPool;
use kempelen_game::tournaments::{Details, PersonId, Settings, TournamentId, Warning};
use serde_json::json;
use sqlx::{AnyConnection, AssertSqlSafe};

use super::event::{Fide, Person};
use super::storage::{PERSON, touch_events_of};
use super::{Author, RECORD_CHANGED, RESULTS_CHANGED, Tournaments};
use crate::store::{Dialect, Transaction};
use crate::text::name_key;
use crate::{Error, Member, Missing, TournamentRule, accounts, ratings};

async fn with_user(db: &mut AnyConnection, user: UserId) -> sqlx::Result<Option<Person>> {
    sqlx::query_as(AssertSqlSafe(format!("{PERSON} WHERE user_id = $1"))).bind(user.0).fetch_optional(db).await
}

async fn named(db: &mut AnyConnection, name: &str) -> sqlx::Result<Option<Person>> {
    let query = format!("{PERSON} WHERE people.name_key = $1 ORDER BY people.id LIMIT 1");
    sqlx::query_as(AssertSqlSafe(query)).bind(name_key(name)).fetch_optional(db).await
}

/// Finds the member's own person, or without a member the one of that name, or adds them. What is known of them stays.
pub async fn find_or_add(
    transaction: &mut Transaction,
    details: &Details,
    fide: &Fide,
    user: Option<UserId>,
) -> Result<Person, Error> {
    Dialect::of(transaction).lock_name(transaction, "people").await?;
    let known = match user {
        Some(user) => with_user(transaction, user).await?,
        None => named(transaction, &details.name).await?,
    };
    let id: i64 = match known {
        Some(known) => known.id.0,
        None => {
            let insert =
                sqlx::query_scalar("INSERT INTO people (name, name_key, user_id) VALUES ($1, $2, $3) RETURNING id");
            let insert = insert.bind(&details.name).bind(name_key(&details.name)).bind(user.map(|user| user.0));
            insert.fetch_one(&mut **transaction).await?
        }
    };
    sqlx::query(
        "UPDATE people SET birth_year = COALESCE(birth_year, $2), fide = COALESCE($4, fide),
                           first_rating = CASE WHEN club_games = 0 
             THEN COALESCE($3, first_rating, (SELECT starting_rating FROM users WHERE users.id = people.user_id))
             ELSE first_rating END
         WHERE id = $1",
    )
    .bind(id)
    .bind(details.birth_year.map(i64::from))
    .bind(details.rating.map(i64::from))
    .bind((*fide != Fide::default()).then(|| json!(fide).to_string()))
    .execute(&mut **transaction)
    .await?;
    let query = sqlx::query_as(AssertSqlSafe(format!("{PERSON} WHERE people.id = $1")));
    Ok(query.bind(id).fetch_one(&mut **transaction).await?)
}

/// On screen their rating at that speed, and over the board the club's.
async fn rating_for(db: &mut AnyConnection, person: &Person, settings: &Settings) -> sqlx::Result<Option<u16>> {
    let rating: Option<i64> = match settings.time_control.zip(person.user()) {
        Some((control, user)) => {
            let standings = ratings::standings(db, user).await?;
            standings
                .iter()
                .find(|(pool, _)| *pool == RatingPool::Online(control.speed()))
                .map(|(_, it)| it.rating.0.into())
        }
        None => {
            let rating = sqlx::query_scalar("SELECT COALESCE(club_rating, first_rating) FROM people WHERE id = $1");
            rating.bind(person.id.0).fetch_one(db).await?
        }
    };
    Ok(rating.map(|rating| rating.clamp(1, 9_999) as u16))
}

impl Tournaments {
    pub(super) async fn member_as_entrant(
        &self,
        id: TournamentId,
        user: UserId,
    ) -> Result<(Person, Option<u16>), Error> {
        let details = accounts::details_of(&mut *self.db().acquire().await?, user).await?;
        let name = match details.approved && !details.real_name.is_empty() {
            true => details.real_name,
            false => self.accounts.get(user).await?.name,
        };
        self.as_entrant(id, &Details { name, ..Details::default() }, Some(user)).await
    }

    pub(super) async fn named_as_entrant(
        &self,
        id: TournamentId,
        details: Details,
    ) -> Result<(Person, Option<u16>), Error> {
        let is_on_screen = self.current(id).await?.event.settings.is_on_screen();
        // Over the board the name of someone who has played before is theirs, whoever has since signed up under it.
        let is_known = !is_on_screen && named(&mut *self.db().acquire().await?, &details.name).await?.is_some();
        let member = match self.accounts.user_with_real_name(&details.name).await? {
            Some(user) => Ok(user),
            None => self.accounts.user_named(&details.name).await,
        };
        match member {
            Ok(user) if !is_known => self.as_entrant(id, &details, Some(user)).await,
            Err(Error::NotFound(_)) if is_on_screen => Err(TournamentRule::MembersOnly.into()),
            Ok(_) | Err(Error::NotFound(_)) => self.as_entrant(id, &details, None).await,
            Err(failure) => Err(failure),
        }
    }

    async fn as_entrant(
        &self,
        id: TournamentId,
        details: &Details,
        user: Option<UserId>,
    ) -> Result<(Person, Option<u16>), Error> {
        let (shown, mut transaction) = (self.current(id).await?, self.store.begin_write().await?);
        if let Some(user) = user {
            accounts::lock(&mut transaction, [user]).await?;
            accounts::require_active(&mut *transaction, user).await?;
        }
        let person = find_or_add(&mut transaction, details, &Fide::default(), user).await?;
        let rating = details.rating.or(rating_for(&mut transaction, &person, &shown.event.settings).await?);
        transaction.commit().await?;
        Ok((person, rating))
    }

    /// The name and year hold in all their tournaments, and the rating in this one. Only what differs from `seen` is set.
    pub(super) async fn amend(
        &self,
        id: TournamentId,
        author: Author,
        person: PersonId,
        seen: Details,
        Details { name, rating, birth_year }: Details,
    ) -> Result<Vec<Warning>, Error> {
        self.current(id).await?.event.entrant(person)?;
        let mut transaction = self.store.begin_write().await?;
        if name != seen.name {
            if named(&mut transaction, &name).await?.is_some_and(|other| other.id != person) {
                return Err(TournamentRule::NameTaken.into());
            }
            let key = if name == ANONYMOUS { String::new() } else { name_key(&name) };
            let rename = sqlx::query("UPDATE people SET name = $2, name_key = $3 WHERE id = $1");
            rename.bind(person.0).bind(&name).bind(key).execute(&mut *transaction).await?;
        }
        if birth_year != seen.birth_year {
            let set = sqlx::query("UPDATE people SET birth_year = $2 WHERE id = $1");
            set.bind(person.0).bind(birth_year.map(i64::from)).execute(&mut *transaction).await?;
        }
        if rating != seen.rating {
            // In their only tournament it is also what their club rating starts from.
            let set = sqlx::query(
                "UPDATE people SET first_rating = $2 WHERE id = $1 AND (SELECT COUNT(*) FROM entrants WHERE person_id = $1) = 1",
            );
            set.bind(person.0).bind(rating.map(i64::from)).execute(&mut *transaction).await?;
        }
        self.commit_change_to(transaction, person).await?;
        let set_rating = move |event: &mut super::Event| {
            event
                .entrant_mut(person)
                .map(|entrant| entrant.rating = if rating == seen.rating { entrant.rating } else { rating })
        };
        self.change(id, author, set_rating).await
    }

    pub(super) async fn link(
        &self,
        id: TournamentId,
        author: Author,
        person: PersonId,
        member: &str,
    ) -> Result<Vec<Warning>, Error> {
        let shown = self.current(id).await?;
        shown.event.entrant(person)?;
        if shown.event.settings.is_on_screen() {
            return Err(TournamentRule::OnlyOverTheBoard.into());
        }
        let user = if member.is_empty() { None } else { Some(self.accounts.user_named(member).await?) };
        let mut transaction = self.store.begin_write().await?;
        if let Some(user) = user {
            accounts::lock_existing(&mut transaction, user).await?;
            if let Some(twin) = with_user(&mut transaction, user).await?.filter(|twin| twin.id != person)
                && merge(&mut transaction, &twin, person).await?
                && !author.accepts_warnings
            {
                return Ok(vec![Warning::Merged(twin.name)]);
            }
        }
        let link = sqlx::query("UPDATE people SET user_id = $2 WHERE id = $1");
        link.bind(person.0).bind(user.map(|user| user.0)).execute(&mut *transaction).await?;
        self.commit_change_to(transaction, person).await.map(|()| Vec::new())
    }

    async fn commit_change_to(&self, mut transaction: Transaction, person: PersonId) -> Result<(), Error> {
        for pairing in touch_events_of(&mut transaction, person).await? {
            self.outbox.publish(&mut transaction, RECORD_CHANGED, pairing).await?;
        }
        self.outbox.publish(&mut transaction, RESULTS_CHANGED, TournamentId(0)).await?;
        Ok(self.outbox.commit(transaction).await?)
    }

    /// Their results stay, under no name.
    pub(super) async fn erase(self: Arc<Self>, users: Vec<UserId>) -> Result<(), Error> {
        self.clone().withdraw_barred(users.clone()).await?;
        for user in users {
            let mut transaction = self.store.begin_write().await?;
            let touch = sqlx::query("UPDATE tournaments SET revision = revision + 1 WHERE organiser_id = $1");
            touch.bind(user.0).execute(&mut *transaction).await?;
            let erase = sqlx::query_scalar(
                "UPDATE people SET name = $2, name_key = '', user_id = NULL, birth_year = NULL, fide = '{}' WHERE user_id = $1 RETURNING id",
            );
            match erase.bind(user.0).bind(ANONYMOUS).fetch_all(&mut *transaction).await?.pop() {
                Some(person) => self.commit_change_to(transaction, PersonId(person)).await?,
                None => transaction.commit().await?,
            }
        }
        Ok(())
    }

    /// The names that an organiser may want to enter: members, and those who have played before.
    pub async fn known_names(&self, member: &Member) -> Result<Vec<String>, Error> {
        member.require_organiser()?;
        let names = sqlx::query_scalar(
            "SELECT name FROM people WHERE name_key <> '' 
             UNION SELECT CASE WHEN real_name <> '' AND approved = 1 THEN real_name ELSE name END FROM users
             WHERE deleted + suspended + waiting = 0
             ORDER BY name LIMIT 3000",
        );
        Ok(names.fetch_all(self.db()).await?)
    }
}

/// Gives all that `twin` has played to `person`, and says whether that was anything.
async fn merge(transaction: &mut Transaction, twin: &Person, person: PersonId) -> Result<bool, Error> {
    let shared = sqlx::query(
        "SELECT 1 FROM entrants WHERE person_id = $1 AND tournament_id IN (SELECT tournament_id FROM entrants WHERE person_id = $2)",
    );
    if shared.bind(twin.id.0).bind(person.0).fetch_optional(&mut **transaction).await?.is_some() {
        return Err(TournamentRule::BothEntered(twin.name.clone()).into());
    }
    touch_events_of(transaction, twin.id).await?;
    let mut moved = 0;
    for (table, column) in [
        ("entrants", "person_id"),
        ("pairings", "white_person"),
        ("pairings", "black_person"),
        ("tournament_log", "person_id"),
    ] {
        let update = sqlx::query(AssertSqlSafe(format!("UPDATE {table} SET {column} = $2 WHERE {column} = $1")));
        moved += update.bind(twin.id.0).bind(person.0).execute(&mut **transaction).await?.rows_affected();
    }
    let removal = sqlx::query("DELETE FROM people WHERE id = $1").bind(twin.id.0).execute(&mut **transaction).await?;
    if removal.rows_affected() == 0 { Err(Error::NotFound(Missing::Entrant)) } else { Ok(moved > 0) }
}
