//! The bridge's requests to the site, which carry what its WebSocket is not made for.

use std::{io, time::Duration};

use ureq::{
    Agent,
    http::{HeaderValue, header},
    tls::{RootCerts, TlsConfig},
};

/// Enough for a still on a poor line.
const REQUEST_LIMIT: Duration = Duration::from_secs(10);
/// An answer to an offer is a few kilobytes.
const LARGEST_REPLY_BYTES: u64 = 64 * 1024;

/// Posts to a site with a token.
pub struct Http {
    agent: Agent,
    site: String,
    bearer: HeaderValue,
}

impl Http {
    pub fn new(site: String, bearer: HeaderValue) -> Self {
        Self::trusting(RootCerts::WebPki, site, bearer)
    }

    fn trusting(authorities: RootCerts, site: String, bearer: HeaderValue) -> Self {
        // No proxy and no redirect, as with the WebSocket: the token goes to the site alone.
        let config = Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
        let tls = TlsConfig::builder()
            .root_certs(authorities)
            .unversioned_rustls_crypto_provider(super::cryptography().into());
        let agent = config.tls_config(tls.build()).timeout_global(Some(REQUEST_LIMIT)).build().new_agent();
        Self { agent, site, bearer }
    }

    /// Returns the body of a successful reply. A refusal that asking again cannot cure is of the kind `InvalidInput`.
    pub async fn post(&self, path: &str, content_type: &str, body: Vec<u8>) -> io::Result<String> {
        let request = self.agent.post(format!("{}{path}", self.site));
        let request = request.header(header::AUTHORIZATION, &self.bearer).content_type(content_type);
        let exchange = move || {
            let mut reply = request.send(&body)?;
            let text = reply.body_mut().with_config().limit(LARGEST_REPLY_BYTES).read_to_string()?;
            Ok((reply.status(), text))
        };
        let (status, text) = tokio::task::spawn_blocking(exchange).await?.map_err(ureq::Error::into_io)?;
        if status.is_success() {
            return Ok(text);
        }
        let refusal = serde_json::from_str::<serde_json::Value>(&text).unwrap_or_default();
        let reason = refusal["error"].as_str().unwrap_or_default().escape_debug();
        let is_passing = status.is_server_error() || matches!(status.as_u16(), 408 | 429);
        let kind = if is_passing { io::ErrorKind::Other } else { io::ErrorKind::InvalidInput };
        Err(io::Error::new(kind, format!("the site answered {status}. {reason}")))
    }
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, Write},
        net::TcpListener,
        sync::Arc,
    };

    use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};
    use ureq::tls::Certificate;

    use super::*;

    #[tokio::test]
    async fn the_token_goes_over_tls_to_a_trusted_site_only() {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(crate::uplink::cryptography().into());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = Arc::new(config.with_single_cert(vec![identity.cert.der().clone()], key).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (site, bearer) =
            (format!("https://{}", listener.local_addr().unwrap()), HeaderValue::from_static("secret"));
        let serve = move |()| {
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), listener.accept().unwrap().0);
            let lines = (&mut stream).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| line != "offer").collect();
            _ = stream.write_all(b"HTTP/1.1 201 Created\r\ncontent-length: 6\r\n\r\nanswer");
            request.contains("authorization: secret")
        };
        let server = std::thread::spawn(move || [(); 2].map(serve));

        let refusal = Http::new(site.clone(), bearer.clone()).post("/", "text/plain", b"offer\n".into()).await;
        assert!(refusal.unwrap_err().to_string().contains("UnknownIssuer"));
        let authorities = RootCerts::new_with_certs(&[Certificate::from_der(identity.cert.der()).to_owned()]);
        let reply = Http::trusting(authorities, site, bearer).post("/", "text/plain", b"offer\n".into()).await;
        assert_eq!((reply.unwrap().as_str(), server.join().unwrap()), ("answer", [false, true]));
    }
}
