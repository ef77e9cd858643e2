//! The club's news, pages and calendar.

mod calendar;
mod markdown;

use std::sync::Arc;

use kempelen_game::Timestamp;
use kempelen_game::club::{Article, ClubhouseEdit, ClubhouseView, Noticeboard, ShownArticle};
use sqlx::Row;
use sqlx::any::AnyRow;

use crate::identity::Identity;
use crate::paging::Paging;
use crate::platform::Platform;
use crate::store::{Columns, Dialect, Store, Transaction, variant_name};
use crate::{ClubRule, Error, Principal, audit, text, time};

const MAX_TITLE_CHARS: usize = 100;
const MAX_TEXT_CHARS: usize = 20_000;
const LISTED_OCCASIONS: usize = 12;
const ON_THE_NOTICEBOARD: usize = 2;

pub struct Clubhouse {
    store: Store,
    identity: Arc<Identity>,
}

impl Clubhouse {
    pub(crate) fn new(platform: &Platform, identity: &Arc<Identity>) -> Arc<Clubhouse> {
        Arc::new(Clubhouse { store: platform.store.clone(), identity: identity.clone() })
    }

    /// `page` is that of the news.
    pub async fn view(&self, principal: &Principal, page: u32) -> Result<ClubhouseView, Error> {
        let (db, paging) = (self.store.pool(), Paging::new(page));
        let pages = sqlx::query("SELECT * FROM articles WHERE page IS NOT NULL").fetch_all(db).await?;
        let mut pages = pages.iter().map(read_article).collect::<sqlx::Result<Vec<_>>>()?;
        pages.sort_by_key(|shown| shown.article.page.map(|page| page as usize));
        let news = sqlx::query("SELECT * FROM articles WHERE page IS NULL ORDER BY id DESC LIMIT $1 OFFSET $2");
        let news = news.bind(paging.limit()).bind(paging.offset()).fetch_all(db).await?;
        Ok(ClubhouseView {
            pages,
            news: paging.page(news.iter().map(read_article).collect::<sqlx::Result<_>>()?),
            occasions: self.occasions(time::wall(), LISTED_OCCASIONS, true).await?,
            entries: if principal.is_admin() { self.entries().await? } else { Vec::new() },
            // A member's address has the key in any case, so that it outlasts the site being closed to visitors.
            feed_path: match principal.member().filter(|member| member.is_approved) {
                None if !self.identity.profile().await?.members_only => "/calendar.ics".to_owned(),
                _ => format!("/calendar.ics?key={}", self.feed_key().await?),
            },
        })
    }

    /// The home page lists the tournaments by themselves.
    pub(crate) async fn noticeboard(&self) -> Result<Noticeboard, Error> {
        let headlines = sqlx::query_as("SELECT id, title FROM articles WHERE page IS NULL ORDER BY id DESC LIMIT $1");
        let headlines = headlines.bind(ON_THE_NOTICEBOARD as i64).fetch_all(self.store.pool()).await?;
        Ok(Noticeboard { headlines, next: self.occasions(time::wall(), ON_THE_NOTICEBOARD, false).await? })
    }

    /// Adding the same thing twice adds it once.
    pub async fn edit(&self, principal: &Principal, edit: ClubhouseEdit) -> Result<(), Error> {
        principal.require_admin()?;
        let mut transaction = self.store.begin_write().await?;
        Dialect::of(&transaction).lock_name(&mut transaction, "clubhouse").await?;
        let deed = match edit {
            ClubhouseEdit::SaveArticle { article } => {
                save_article(&mut transaction, article).await.map(|()| "wrote a post or page")?
            }
            ClubhouseEdit::SaveEntry { entry } => {
                calendar::save_entry(&mut transaction, entry).await.map(|()| "changed the calendar")?
            }
            ClubhouseEdit::SkipDay { id, day, skipped } => {
                calendar::skip_day(&mut transaction, id, &day, skipped).await.map(|()| "changed the calendar")?
            }
            ClubhouseEdit::DeleteArticle { id } => {
                sqlx::query("DELETE FROM articles WHERE id = $1").bind(id).execute(&mut *transaction).await?;
                "deleted a post or page"
            }
            ClubhouseEdit::DeleteEntry { id } => {
                sqlx::query("DELETE FROM calendar_entries WHERE id = $1").bind(id).execute(&mut *transaction).await?;
                "deleted an entry of the calendar"
            }
        };
        audit::record(&mut *transaction, principal.user(), deed).await?;
        Ok(transaction.commit().await?)
    }
}

fn read_article(row: &AnyRow) -> sqlx::Result<ShownArticle> {
    let article = Article {
        id: row.try_get("id")?,
        page: row.variant("page")?,
        title: row.try_get("title")?,
        markdown: row.try_get("markdown")?,
        revision: row.try_get("revision")?,
        created_at: Timestamp(row.try_get("created_at")?),
    };
    Ok(ShownArticle { html: markdown::to_html(&article.markdown), article })
}

async fn save_article(transaction: &mut Transaction, article: Article) -> Result<(), Error> {
    let title = text::required_line("The title", &article.title, MAX_TITLE_CHARS)?;
    let (markdown, page) = (text::paragraphs(&article.markdown, MAX_TEXT_CHARS)?, article.page.and_then(variant_name));
    let same = sqlx::query(
        "SELECT 1 FROM articles WHERE title = $1 AND markdown = $2 AND page IS NOT DISTINCT FROM $3 AND $4 IN (0, id)",
    );
    let same = same.bind(&title).bind(&markdown).bind(page.clone()).bind(article.id);
    if !same.fetch_all(&mut **transaction).await?.is_empty() {
        return Ok(());
    }
    let save = match article.id {
        0 => {
            let add = sqlx::query(
                "INSERT INTO articles (title, markdown, page, revision, created_at) VALUES ($1, $2, $3, 0, $4) ON CONFLICT DO NOTHING",
            );
            add.bind(title).bind(markdown).bind(page).bind(time::wall().0)
        }
        id => {
            let set = sqlx::query(
                "UPDATE articles SET title = $1, markdown = $2, revision = revision + 1 WHERE id = $3 AND revision = $4",
            );
            set.bind(title).bind(markdown).bind(id).bind(article.revision)
        }
    };
    if save.execute(&mut **transaction).await?.rows_affected() == 0 {
        Err(ClubRule::EditOvertaken.into())
    } else {
        Ok(())
    }
}
