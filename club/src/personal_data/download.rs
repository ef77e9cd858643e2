//! A member's download of their own data. It is written as it is read, since a bot can have any amount.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use kempelen_game::UserId;
use serde::Serialize;
use serde_json::{Value, json};

use super::PersonalData;
use crate::archive::{CheckersExport, Export};
use crate::games::{GameCursor, GameFilter};
use crate::{Error, Member, ratings};

const ROWS_AT_ONCE: i64 = 1000;

impl PersonalData {
    /// The pieces of one JSON object, with games as PGN or PDN. Their links begin with `site`.
    pub async fn download(
        self: &Arc<Self>,
        member: &Member,
        site: String,
    ) -> Result<impl Stream<Item = Result<String, Error>> + Send + use<>, Error> {
        let small_parts = json!({
            "version": 1,
            "profile": self.profiles.card_of(member.id).await?,
            "account": self.accounts.account(member).await?,
            "challenges": self.challenges.of_member(member).await?,
            "boards": self.boards.places_of(member.id).await?,
            "imports": self.archive.imports(member).await?,
            "impressions": self.opponents.impressions_of(member.id).await?,
            "opponents_trained_on_you": self.engines.names_trained_on(member.id).await?,
            "tournaments": self.tournaments.data_of(member.id).await?,
            "slow_games": self.correspondence.data_of(member.id).await?,
            "training": self.training.data_of(member.id).await?,
            "lessons": self.studies.data_of(member.id).await?,
            "inbox": self.inbox.data_of(member.id).await?,
            "reports": self.reports.filed_by(member.id).await?,
            "contributions": self.analysis.contributions_of(member.id).await?,
        });
        let mut opening = small_parts.to_string();
        // The lists follow in the same object, so its closing brace has to wait.
        opening.pop();
        let games = self.games.of_user(member.id, GameFilter::default()).await?;
        Ok(text(opening)
            .chain(list("rating_changes", self.clone().rating_changes(member.id)))
            .chain(list("chat", self.clone().chat_lines(member.id)))
            .chain(list("games", games_as_pgn(games, site)))
            .chain(list("imported_games", imported_games(self.archive.export_own(member).await?)))
            .chain(list("imported_checkers_games", imported_checkers(self.archive.export_own_checkers(member).await?)))
            .chain(list("studies", self.clone().studies_as_pgn(member.id, self.studies.owned_by(member.id).await?)))
            .chain(text("}".to_owned())))
    }

    fn rating_changes(self: Arc<Self>, user: UserId) -> impl Batches {
        stream::try_unfold((self, None), move |(data, last)| async move {
            let mut entries = ratings::ledger(data.store.pool(), user, last.as_ref(), ROWS_AT_ONCE).await?;
            Ok((!entries.is_empty()).then(|| (values(&entries), (data, entries.pop()))))
        })
    }

    fn studies_as_pgn(self: Arc<Self>, user: UserId, ids: Vec<i64>) -> impl Batches {
        stream::iter(ids).then(move |id| {
            let studies = self.studies.clone();
            async move { Ok(vec![studies.pgn(crate::limits::Source::Member(user), id).await?.into()]) }
        })
    }

    fn chat_lines(self: Arc<Self>, user: UserId) -> impl Batches {
        stream::try_unfold((self, None), move |(data, last)| async move {
            let mut lines = data.chat.written_by(user, last.as_ref(), ROWS_AT_ONCE).await?;
            Ok((!lines.is_empty()).then(|| (values(&lines), (data, lines.pop()))))
        })
    }
}

/// Batches of a list's items.
trait Batches: Stream<Item = Result<Vec<Value>, Error>> + Send {}

impl<S: Stream<Item = Result<Vec<Value>, Error>> + Send> Batches for S {}

fn values(items: &[impl Serialize]) -> Vec<Value> {
    items.iter().map(|item| json!(item)).collect()
}

fn text(text: String) -> impl Stream<Item = Result<String, Error>> {
    stream::iter([Ok(text)])
}

/// A further field of the object.
fn list(name: &'static str, batches: impl Batches) -> impl Stream<Item = Result<String, Error>> {
    let mut is_first = true;
    let items = batches.map_ok(move |batch| {
        let write = |item: &Value| format!("{}{item}", if std::mem::take(&mut is_first) { "" } else { "," });
        batch.iter().map(write).collect()
    });
    text(format!(r#","{name}":["#)).chain(items).chain(text("]".to_owned()))
}

fn games_as_pgn(cursor: GameCursor, site: String) -> impl Batches {
    stream::try_unfold((cursor, site), |(mut cursor, site)| async move {
        let games = cursor.next_batch().await?;
        let batch = games.iter().map(|game| game.pgn(&site, true).map(Value::from)).collect::<Result<Vec<_>, _>>()?;
        Ok((!batch.is_empty()).then_some((batch, (cursor, site))))
    })
}

fn imported_games(export: Export) -> impl Batches {
    stream::try_unfold(export, |mut export| async move {
        Ok(export.next_games().await?.map(|games| (values(&games), export)))
    })
}

fn imported_checkers(export: CheckersExport) -> impl Batches {
    stream::try_unfold(export, |mut export| async move {
        Ok(export.next_games().await?.map(|games| (values(&games), export)))
    })
}
