//! Changes to a study other than to its moves.

use kempelen_learning::study::{Audience, Command, Right};
use sqlx::AssertSqlSafe;

use super::chapters::{self, ChapterRecord, Draft};
use super::following::Signal;
use super::{MAX_NAME_CHARS, Studies, access, deletions, sharing};
use crate::store::{Transaction, variant_name};
use crate::{Error, Member, audit, text};

impl Studies {
    /// Returns the chapter that it has added or brought back.
    pub async fn command(&self, member: &Member, id: i64, command: Command) -> Result<Option<i64>, Error> {
        let needed = match command {
            Command::Restore { deletion } => return self.restore(member, id, deletion).await,
            // An admin can take down whatever they can see.
            Command::Delete if member.admin => Right::Read,
            Command::Rename { .. }
            | Command::SetAudience { .. }
            | Command::Share { .. }
            | Command::Unshare { .. }
            | Command::Delete => Right::Own,
            _ => Right::Edit,
        };
        let mut transaction = self.store.begin_write().await?;
        let (card, mut added) = (access::lock(&mut transaction, member, id, needed).await?, None);
        match command {
            Command::Rename { name } => {
                let name = text::required_line("The study's name", &name, MAX_NAME_CHARS)?;
                sqlx::query("UPDATE studies SET name = $1 WHERE id = $2")
                    .bind(name)
                    .bind(id)
                    .execute(&mut *transaction)
                    .await?;
            }
            Command::SetAudience { audience } => {
                if audience != Audience::Private && member.is_junior {
                    return Err(crate::LearningRule::JuniorsAudience.into());
                }
                let set = sqlx::query("UPDATE studies SET audience = $1 WHERE id = $2");
                set.bind(variant_name(audience)).bind(id).execute(&mut *transaction).await?;
            }
            Command::Share { guest, can_edit } => {
                sharing::share(&mut transaction, member, id, &guest, can_edit).await?
            }
            Command::Unshare { guest } => sharing::unshare(&mut transaction, id, &guest).await?,
            Command::Delete => {
                if card.right != Right::Own {
                    audit::record(&mut *transaction, Some(member.id), &format!("deleted study {id}")).await?;
                }
                sqlx::query("DELETE FROM studies WHERE id = $1").bind(id).execute(&mut *transaction).await?;
            }
            Command::AddChapter { nonce, name, fen } => {
                added = Some(chapters::add(&mut transaction, id, nonce, vec![Draft::of_position(&name, &fen)?]).await?);
            }
            Command::RenameChapter { chapter, name } => {
                let name = text::required_line("The chapter's name", &name, MAX_NAME_CHARS)?;
                set_column(&mut transaction, id, chapter, "name", Some(name)).await?;
            }
            Command::SetMode { chapter, mode } => {
                set_column(&mut transaction, id, chapter, "mode", variant_name(mode)).await?
            }
            Command::SetSide { chapter, side } => {
                set_column(&mut transaction, id, chapter, "side", variant_name(side)).await?
            }
            Command::MoveChapter { chapter, before } => {
                chapters::move_before(&mut transaction, id, chapter, before).await?
            }
            Command::DeleteChapter { chapter } => deletions::delete_chapter(&mut transaction, id, chapter).await?,
            Command::Restore { .. } => unreachable!("it has a transaction of its own"),
        }
        self.commit_and_tell(transaction, id, vec![Signal::Changed]).await?;
        Ok(added)
    }
}

async fn set_column(
    transaction: &mut Transaction,
    study: i64,
    chapter: i64,
    column: &'static str,
    value: Option<String>,
) -> Result<(), Error> {
    let chapter = ChapterRecord::load(&mut **transaction, study, chapter).await?;
    let set = sqlx::query(AssertSqlSafe(format!("UPDATE chapters SET {column} = $1 WHERE id = $2")));
    set.bind(value).bind(chapter.id).execute(&mut **transaction).await?;
    Ok(())
}
