//! The club's name, logo, colour and time zone, and whether its site is for members only.

use std::io::Cursor;
use std::sync::{Arc, Mutex, PoisonError};

use image::imageops::FilterType;
use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use jiff::tz::TimeZone;
use kempelen_game::club::{ClubProfile, ClubSetting};
use kempelen_game::{Millis, Timestamp};
use sqlx::Row;

use crate::limits::Source;
use crate::platform::Platform;
use crate::pools::{Class, Pool, Priority};
use crate::store::{Columns, Store, Transaction};
use crate::{ClubRule, Error, Invalid, Principal, Resource, audit, text, time};

/// Every request asks for the profile. This is how soon a server notices another process's change to it.
const FRESH_FOR: Millis = Millis::seconds(1);
const MAX_NAME_CHARS: usize = 60;
/// The largest icon that a phone asks for.
const LOGO_PIXELS: u32 = 512;
const MAX_UPLOADED_PIXELS: u32 = 4_096;
const RESIZING: Class = Class { work: Resource::Uploads, at_once: 1, waiting: 4, waiting_each: 4 };

pub struct Identity {
    store: Store,
    known: Mutex<Option<(Timestamp, Arc<ClubProfile>)>>,
    resizers: Pool,
}

impl Identity {
    pub(crate) fn new(platform: &Platform) -> Arc<Identity> {
        let resizers = Pool::new(Priority::Awaited, RESIZING);
        Arc::new(Identity { store: platform.store.clone(), known: Mutex::default(), resizers })
    }

    /// While the database is away it is the last one read, so that games in memory can still be watched.
    pub async fn profile(&self) -> Result<Arc<ClubProfile>, Error> {
        let known = {
            let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
            match &mut *known {
                Some((read_at, profile)) if time::steady() - *read_at < FRESH_FOR => return Ok(profile.clone()),
                known => known.as_ref().map(|(_, profile)| profile.clone()),
            }
        };
        self.read_again().await.or_else(|failure| known.ok_or(failure))
    }

    pub(crate) async fn time_zone(&self) -> Result<TimeZone, Error> {
        Ok(TimeZone::get(&self.profile().await?.time_zone).unwrap_or(TimeZone::UTC))
    }

    /// What links begin with, as a server was last told. It is empty if none was.
    pub async fn address(&self) -> Result<String, Error> {
        Ok(sqlx::query_scalar("SELECT address FROM club_profile").fetch_one(self.store.pool()).await?)
    }

    pub async fn set_address(&self, address: &str) -> Result<(), Error> {
        let set = sqlx::query("UPDATE club_profile SET address = $1 WHERE address <> $1").bind(address);
        Ok(set.execute(&mut *self.store.writer().await?).await.map(drop)?)
    }

    /// A square PNG.
    pub async fn logo(&self) -> Result<Option<Vec<u8>>, Error> {
        Ok(sqlx::query_scalar("SELECT logo FROM club_profile").fetch_one(self.store.pool()).await?)
    }

    /// Without a file, it removes the logo.
    pub async fn set_logo(&self, principal: &Principal, file: Option<Vec<u8>>) -> Result<(), Error> {
        principal.require_admin()?;
        let unfit = || ClubRule::Logo { pixels: MAX_UPLOADED_PIXELS };
        let logo = match file {
            Some(file) => Some(self.resizers.run(Source::Site, move |()| as_logo(&file)).await?.ok_or_else(unfit)?),
            None => None,
        };
        let mut transaction = self.store.begin_write().await?;
        let set = sqlx::query("UPDATE club_profile SET logo = $1, revision = revision + 1");
        set.bind(logo).execute(&mut *transaction).await?;
        audit::record(&mut *transaction, principal.user(), "changed the club's logo").await?;
        transaction.commit().await?;
        self.read_again().await.map(drop)
    }

    /// Returns the deed, for the audit log. [`Identity::read_again`] follows the commit.
    pub(crate) async fn set(&self, transaction: &mut Transaction, setting: ClubSetting) -> Result<&'static str, Error> {
        let (update, deed) = match setting {
            ClubSetting::Name(name) => {
                let name = text::required_line("The club's name", &name, MAX_NAME_CHARS)?;
                (sqlx::query("UPDATE club_profile SET name = $1").bind(name), "named the club")
            }
            ClubSetting::Colour(colour) => {
                let digits =
                    colour.strip_prefix('#').filter(|it| it.len() == 6 && it.chars().all(|c| c.is_ascii_hexdigit()));
                digits.ok_or(ClubRule::Colour)?;
                let update = sqlx::query("UPDATE club_profile SET colour = $1, revision = revision + 1");
                (update.bind(colour), "changed the club's colour")
            }
            ClubSetting::TimeZone(typed) => {
                let zone = TimeZone::get(typed.trim()).ok();
                let name = zone.as_ref().and_then(TimeZone::iana_name).ok_or(Invalid::TimeZone(typed))?;
                (
                    sqlx::query("UPDATE club_profile SET time_zone = $1").bind(name.to_owned()),
                    "set the club's time zone",
                )
            }
            ClubSetting::MembersOnly(is_so) => (
                sqlx::query("UPDATE club_profile SET members_only = $1").bind(i64::from(is_so)),
                if is_so { "closed the site to visitors" } else { "opened the site to visitors" },
            ),
        };
        update.execute(&mut **transaction).await?;
        Ok(deed)
    }

    pub(crate) async fn read_again(&self) -> Result<Arc<ClubProfile>, Error> {
        let asked_at = time::steady();
        let row = sqlx::query(
            "SELECT name, colour, time_zone, members_only, revision, (SELECT COUNT(logo) FROM club_profile) AS has_logo
             FROM club_profile",
        );
        let row = row.fetch_one(self.store.pool()).await?;
        let profile = Arc::new(ClubProfile {
            name: row.try_get("name")?,
            colour: row.try_get("colour")?,
            time_zone: row.try_get("time_zone")?,
            members_only: row.flag("members_only")?,
            has_logo: row.flag("has_logo")?,
            revision: row.try_get("revision")?,
        });
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if known.as_ref().is_none_or(|(read_at, _)| *read_at <= asked_at) {
            *known = Some((asked_at, profile.clone()));
        }
        Ok(profile)
    }
}

/// Drawing it anew also drops whatever else the file held, such as where a photo was taken.
fn as_logo(file: &[u8]) -> Option<Vec<u8>> {
    let (mut reader, mut limits) = (ImageReader::new(Cursor::new(file)).with_guessed_format().ok()?, Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_UPLOADED_PIXELS), Some(MAX_UPLOADED_PIXELS));
    reader.limits(limits);
    let fitted = reader.decode().ok()?.resize(LOGO_PIXELS, LOGO_PIXELS, FilterType::Triangle).into_rgba8();
    let (mut square, margin) = (RgbaImage::new(LOGO_PIXELS, LOGO_PIXELS), |side| i64::from(LOGO_PIXELS - side) / 2);
    image::imageops::replace(&mut square, &fitted, margin(fitted.width()), margin(fitted.height()));
    let mut png = Cursor::new(Vec::new());
    square.write_to(&mut png, ImageFormat::Png).ok().map(|()| png.into_inner())
}
