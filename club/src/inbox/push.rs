//! Web Push: messages encrypted for one browser (RFC 8291), and signed by the site (RFC 8292).

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use futures_util::{StreamExt, stream};
use kempelen_game::club::{Notification, NotificationKind};
use kempelen_game::{Millis, UserId};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};
use serde_json::json;
use ureq::http::Request;
use url::Url;
use web_push_native::p256::PublicKey;
use web_push_native::{Auth, WebPushBuilder};

use super::Inbox;
use super::push_client::{Delivery, PushSettings};
use crate::store::{damaged, from_row};
use crate::{ClubRule, Error, Member, accounts, keys, time};

const MAX_ENDPOINT_BYTES: usize = 2_000;
const AUTH_BYTES: usize = 16;
/// A push service that fails is tried for this long. The inbox has the notification anyway.
const RETRIED_FOR: Millis = Millis::minutes(5);
/// RFC 8292 allows a day.
const SIGNATURE_LIFETIME: Millis = Millis::minutes(12 * 60);
const MEMBERS_AT_ONCE: usize = 8;
/// A member's browsers beyond these get nothing, so that no member can keep the sender busy.
const MAX_BROWSERS: i64 = 10;

struct Subscription {
    endpoint: String,
    public_key: Vec<u8>,
    auth: Vec<u8>,
}

from_row!(Subscription { endpoint, public_key, auth });

/// How long the push service may keep it for a phone that is off.
fn lifetime(kind: NotificationKind) -> Millis {
    match kind {
        NotificationKind::BoardFree => Millis::seconds(45),
        NotificationKind::Challenge | NotificationKind::Paired => Millis::minutes(30),
        _ => Millis::days(1),
    }
}

impl Inbox {
    /// A server does this before it starts.
    pub fn set_up_push(&self, settings: PushSettings) {
        self.client.set_up(settings);
    }

    async fn signing_key(&self) -> Result<EcdsaKeyPair, Error> {
        let make =
            || EcdsaKeyPair::generate_pkcs8(&ES256, &SystemRandom::new()).expect("the system gives random numbers");
        let stored = keys::get(&self.store, "push", || make().as_ref().to_vec()).await?;
        Ok(EcdsaKeyPair::from_pkcs8(&ES256, &stored, &SystemRandom::new())
            .map_err(|fault| damaged(fault.to_string()))?)
    }

    pub(super) async fn push_key(&self) -> Result<String, Error> {
        Ok(BASE64.encode(self.signing_key().await?.public_key()))
    }

    pub(super) async fn is_push_on(&self, member: &Member) -> sqlx::Result<bool> {
        let own = sqlx::query("SELECT 1 FROM push_subscriptions WHERE user_id = $1 AND session_hash = $2");
        Ok(own.bind(member.id.0).bind(&member.credential_hash).fetch_optional(self.db()).await?.is_some())
    }

    pub(super) async fn start_push(
        &self,
        member: &Member,
        endpoint: &str,
        public_key: &str,
        auth: &str,
    ) -> Result<(), Error> {
        let endpoint = Url::parse(endpoint)
            .ok()
            .filter(|url| endpoint.len() <= MAX_ENDPOINT_BYTES && self.client.may_post_to(url));
        let endpoint = endpoint.ok_or(ClubRule::PushEndpoint)?;
        let decode = |text: &str| BASE64.decode(text.trim_end_matches('=')).ok();
        let public_key =
            decode(public_key).filter(|key| PublicKey::from_sec1_bytes(key).is_ok()).ok_or(ClubRule::PushKeys)?;
        let auth = decode(auth).filter(|auth| auth.len() == AUTH_BYTES).ok_or(ClubRule::PushKeys)?;
        let mut transaction = self.store.begin_write().await?;
        accounts::lock_existing(&mut transaction, member.id).await?;
        let earlier =
            sqlx::query("DELETE FROM push_subscriptions WHERE endpoint = $1 OR user_id = $2 AND session_hash = $3");
        earlier
            .bind(endpoint.as_str())
            .bind(member.id.0)
            .bind(&member.credential_hash)
            .execute(&mut *transaction)
            .await?;
        sqlx::query("INSERT INTO push_subscriptions (endpoint, user_id, session_hash, public_key, auth) VALUES ($1, $2, $3, $4, $5)")
            .bind(endpoint.as_str())
            .bind(member.id.0)
            .bind(&member.credential_hash)
            .bind(public_key)
            .bind(auth)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub(super) async fn stop_push(&self, member: &Member) -> Result<(), Error> {
        let stop = sqlx::query("DELETE FROM push_subscriptions WHERE user_id = $1 AND session_hash = $2");
        stop.bind(member.id.0).bind(&member.credential_hash).execute(&mut *self.store.writer().await?).await?;
        Ok(())
    }

    pub(super) async fn push(self: Arc<Self>, mut users: Vec<UserId>) -> Result<(), Error> {
        users.sort_unstable();
        users.dedup();
        let pushes = stream::iter(users).map(|user| self.clone().push_to(user));
        pushes.buffer_unordered(MEMBERS_AT_ONCE).collect::<Vec<_>>().await.into_iter().collect()
    }

    async fn push_to(self: Arc<Self>, user: UserId) -> Result<(), Error> {
        let browsers = sqlx::query_as(
            "SELECT endpoint, public_key, auth FROM push_subscriptions JOIN sessions ON token_hash = session_hash
             WHERE push_subscriptions.user_id = $1 ORDER BY created_at DESC LIMIT $2",
        );
        let browsers: Vec<Subscription> = browsers.bind(user.0).bind(MAX_BROWSERS).fetch_all(self.db()).await?;
        if browsers.is_empty() {
            return Ok(());
        }
        let (key, club) = (self.signing_key().await?, self.identity.profile().await?);
        for (notification, is_pushed) in self.current(user).await?.into_iter().rev() {
            if is_pushed || notification.is_read || time::wall() - notification.at > RETRIED_FOR {
                continue;
            }
            let words = json!({
                "title": club.shown_name(),
                "body": notification.words(),
                "path": notification.path(),
                "icon": club.icon_path(192),
            });
            let mut sending = Vec::new();
            for browser in &browsers {
                sending.push(self.send(browser, self.request(browser, &key, &notification, words.to_string())));
            }
            let reached = futures_util::future::try_join_all(sending).await?;
            if !reached.contains(&true) {
                return Err(Error::Busy);
            }
            let mark = sqlx::query("UPDATE notifications SET is_pushed = 1 WHERE id = $1 AND created_at = $2");
            mark.bind(notification.id).bind(notification.at.0).execute(&mut *self.store.writer().await?).await?;
        }
        Ok(())
    }

    /// False if it is worth trying again.
    async fn send(&self, browser: &Subscription, request: Option<Request<Vec<u8>>>) -> Result<bool, Error> {
        let delivery = match request {
            Some(request) => self.client.post(request).await,
            None => Delivery::Gone,
        };
        if delivery == Delivery::Gone {
            let forget = sqlx::query("DELETE FROM push_subscriptions WHERE endpoint = $1").bind(&browser.endpoint);
            forget.execute(&mut *self.store.writer().await?).await?;
        }
        Ok(delivery != Delivery::Failed)
    }

    /// None if the subscription is of no use.
    fn request(
        &self,
        browser: &Subscription,
        key: &EcdsaKeyPair,
        notification: &Notification,
        words: String,
    ) -> Option<Request<Vec<u8>>> {
        let endpoint = Url::parse(&browser.endpoint).ok().filter(|url| self.client.may_post_to(url))?;
        let auth = Auth::from(<[u8; AUTH_BYTES]>::try_from(browser.auth.as_slice()).ok()?);
        let builder = WebPushBuilder::new(
            endpoint.as_str().parse().ok()?,
            PublicKey::from_sec1_bytes(&browser.public_key).ok()?,
            auth,
        );
        let mut request = builder.with_valid_duration(lifetime(notification.kind).to_duration()).build(words).ok()?;
        let claims = json!({
            "aud": endpoint.origin().ascii_serialization(),
            "exp": (time::wall() + SIGNATURE_LIFETIME).0 / 1000,
            "sub": self.client.contact(),
        });
        let signed =
            format!("{}.{}", BASE64.encode(r#"{"typ":"JWT","alg":"ES256"}"#), BASE64.encode(claims.to_string()));
        let signature = BASE64.encode(key.sign(&SystemRandom::new(), signed.as_bytes()).ok()?);
        let authorization = format!("vapid t={signed}.{signature}, k={}", BASE64.encode(key.public_key()));
        request.headers_mut().insert("authorization", authorization.parse().ok()?);
        request.headers_mut().insert("urgency", "high".parse().ok()?);
        Some(request)
    }
}
