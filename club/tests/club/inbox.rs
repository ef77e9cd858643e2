//! Web Push, to a push service on this machine.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use kempelen_club::inbox::PushSettings;
use kempelen_club::{ClubRule, Error, Invalid, Member};
use kempelen_game::club::InboxRequest;
use kempelen_testing::{Site, eventually, on_both_databases, terms, until};
use ring::signature::{ECDSA_P256_SHA256_FIXED, UnparsedPublicKey};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use web_push_native::p256::SecretKey;

on_both_databases!(a_challenge_is_pushed_signed_and_encrypted, a_private_address_is_refused);

const AUTH: [u8; 16] = [3; 16];

fn browser_key() -> SecretKey {
    SecretKey::from_slice(&[7; 32]).unwrap()
}

async fn subscribe(site: &Site, member: &Member, endpoint: String) -> Result<(), Error> {
    let public_key = BASE64.encode(browser_key().public_key().to_sec1_bytes());
    site.club.inbox().ask(member, InboxRequest::StartPush { endpoint, public_key, auth: BASE64.encode(AUTH) }).await
}

/// The headers and the body of the next request, which gets this status.
async fn receive(service: &TcpListener, status: u16) -> (HashMap<String, String>, Vec<u8>) {
    let (mut stream, mut headers) = (BufReader::new(eventually(service.accept()).await.unwrap().0), HashMap::new());
    let mut line = String::new();
    while stream.read_line(&mut line).await.unwrap() > 2 {
        headers.extend(line.trim().split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned())));
        line.clear();
    }
    let mut body = vec![0; headers["content-length"].parse().unwrap()];
    stream.read_exact(&mut body).await.unwrap();
    let answer = format!("HTTP/1.1 {status} x\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
    stream.write_all(answer.as_bytes()).await.unwrap();
    (headers, body)
}

async fn a_challenge_is_pushed_signed_and_encrypted(site: &mut Site) {
    let service = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", service.local_addr().unwrap());
    site.club.inbox().set_up_push(PushSettings { site: None, own_services: vec![origin.clone()] });
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    subscribe(site, &vera, format!("{origin}/vera")).await.unwrap();
    let challenge = site.club.challenges().challenge(&judit, Some("Vera"), terms("300+0", false)).await.unwrap();

    receive(&service, 503).await;
    let (headers, body) = receive(&service, 201).await;
    let words: Value =
        serde_json::from_slice(&web_push_native::decrypt(body, &browser_key(), &AUTH.into()).unwrap()).unwrap();
    assert_eq!(
        (&words["body"], &words["path"]),
        (&"Judit challenges you".into(), &format!("/challenge/{}", challenge.id).into())
    );
    let (token, key) = headers["authorization"].strip_prefix("vapid t=").unwrap().split_once(", k=").unwrap();
    let (signed, signature) = token.rsplit_once('.').unwrap();
    assert_eq!(key, site.club.inbox().view(&vera).await.unwrap().push_key);
    let key = UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, BASE64.decode(key).unwrap());
    key.verify(signed.as_bytes(), &BASE64.decode(signature).unwrap()).unwrap();
    let claims: Value = serde_json::from_slice(&BASE64.decode(signed.split_once('.').unwrap().1).unwrap()).unwrap();
    assert_eq!(claims["aud"], origin);

    site.club.challenges().challenge(&site.member("Nona").await, Some("Vera"), terms("60+0", false)).await.unwrap();
    receive(&service, 410).await;
    until(async || !site.club.inbox().view(&vera).await.unwrap().is_push_on).await;
    assert_eq!(site.club.inbox().unread(&vera).await.unwrap(), 2);
}

async fn a_private_address_is_refused(site: &mut Site) {
    let (vera, own) = (site.member("Vera").await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let port = own.local_addr().unwrap().port();
    for origin in ["https://127.0.0.1", "https://2130706433", "https://[::ffff:127.0.0.1]", "http://localhost"] {
        let refusal = subscribe(site, &vera, format!("{origin}:{port}/")).await;
        assert!(matches!(refusal, Err(Error::Invalid(Invalid::Club(ClubRule::PushEndpoint)))), "{origin}");
    }
}
