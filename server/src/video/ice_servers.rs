//! The STUN and TURN servers that clients are told of.

use std::time::Duration;

use axum::http::HeaderValue;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use ring::hmac;

/// A TURN server looks at the date only as a connection is made, and each viewer gets a new password for each.
const PASSWORD_LIFETIME: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct IceServer {
    url: String,
    login: Login,
}

#[derive(Clone)]
enum Login {
    NotNeeded,
    /// Short-lived passwords are made from it, as coturn's `static-auth-secret` expects.
    Secret(String),
    Password {
        user: String,
        password: String,
    },
}

impl IceServer {
    /// `is_address` checks the `HOST:PORT`.
    pub fn parse(text: &str, is_address: impl Fn(&str) -> bool) -> Result<IceServer, String> {
        let advice = || "write stun:HOST:PORT or turn:SECRET@HOST:PORT, with no spaces, quotes or ;<>\\".to_owned();
        let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\;<>".contains(&byte));
        let (scheme, rest) = text.split_once(':').filter(|_| is_plain).ok_or_else(advice)?;
        let (login, server) = rest.rsplit_once('@').unwrap_or(("", rest));
        let login = match (scheme, login.is_empty(), login.rsplit_once(':')) {
            ("stun" | "stuns", true, _) => Login::NotNeeded,
            ("turn" | "turns", false, None) => Login::Secret(login.to_owned()),
            ("turn" | "turns", _, Some((user, password))) => {
                Login::Password { user: user.into(), password: password.into() }
            }
            _ => return Err(advice()),
        };
        let address = server.split('?').next().unwrap_or_default();
        if is_address(address) { Ok(IceServer { url: format!("{scheme}:{server}"), login }) } else { Err(advice()) }
    }

    pub fn has_lasting_password(&self) -> bool {
        matches!(self.login, Login::Password { .. })
    }

    /// The `Link` header that names it (RFC 9725, section 4.6). A lasting password is only for a board's own publisher.
    pub fn link(&self, is_publisher: bool, now: Timestamp) -> Option<HeaderValue> {
        let login = match &self.login {
            Login::NotNeeded => None,
            Login::Password { .. } if !is_publisher => return None,
            Login::Password { user, password } => Some((user.clone(), password.clone())),
            Login::Secret(secret) => {
                let user = format!("{}:kempelen", (now + PASSWORD_LIFETIME).as_second());
                let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, secret.as_bytes());
                let password = BASE64_STANDARD.encode(hmac::sign(&key, user.as_bytes()));
                Some((user, password))
            }
        };
        let login = login.map(|(user, password)| format!("; username=\"{user}\"; credential=\"{password}\""));
        format!("<{}>; rel=\"ice-server\"{}", self.url, login.unwrap_or_default()).parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(text: &str, is_publisher: bool) -> Option<HeaderValue> {
        IceServer::parse(text, |_| true).unwrap().link(is_publisher, Timestamp::from_second(1_800_000_000).unwrap())
    }

    #[test]
    fn a_viewer_gets_only_a_password_that_expires() {
        assert_eq!(link("stun:example.org", false).unwrap(), r#"<stun:example.org>; rel="ice-server""#);
        // As `printf 1800000600:kempelen | openssl dgst -sha1 -hmac north -binary | base64` gives it.
        assert_eq!(
            link("turn:north@example.org", false).unwrap(),
            r#"<turn:example.org>; rel="ice-server"; username="1800000600:kempelen"; credential="KMyZKbV/lvaHh80/iBUtA6voU9I=""#
        );
        let lasting = "turn:ann:p@ss@example.org:443?transport=tcp";
        assert_eq!(link(lasting, false), None);
        assert_eq!(
            link(lasting, true).unwrap(),
            r#"<turn:example.org:443?transport=tcp>; rel="ice-server"; username="ann"; credential="p@ss""#
        );
    }
}
