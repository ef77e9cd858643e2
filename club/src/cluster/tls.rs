//! Encrypts calls with nothing to set up. Each node makes a certificate as it starts, and the database vouches for it.

use std::io;
use std::sync::Arc;

use tokio::net::TcpStream;
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::{PrivatePkcs8KeyDer, ServerName};
use tokio_rustls::rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio_rustls::{TlsAcceptor, TlsConnector, TlsStream};

/// Every node has the same, since a caller trusts only the one certificate.
const NAME: &str = "kempelen";

pub struct Identity {
    /// As DER.
    pub certificate: Vec<u8>,
    acceptor: TlsAcceptor,
}

impl Identity {
    pub fn generate() -> io::Result<Identity> {
        let made = rcgen::generate_simple_self_signed([NAME.to_owned()]).map_err(io::Error::other)?;
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        let config = ServerConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()
            .and_then(|config| config.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key.into()))
            .map_err(io::Error::other)?;
        Ok(Identity { certificate: made.cert.der().to_vec(), acceptor: Arc::new(config).into() })
    }

    pub async fn accept(&self, stream: TcpStream) -> io::Result<TlsStream<TcpStream>> {
        stream.set_nodelay(true)?;
        Ok(self.acceptor.accept(stream).await?.into())
    }
}

pub async fn connect(address: &str, certificate: &[u8]) -> io::Result<TlsStream<TcpStream>> {
    let mut trusted = RootCertStore::empty();
    trusted.add(certificate.into()).map_err(io::Error::other)?;
    let config = ClientConfig::builder_with_provider(cryptography())
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .with_root_certificates(trusted)
        .with_no_client_auth();
    let (stream, name) = (TcpStream::connect(address).await?, ServerName::try_from(NAME).map_err(io::Error::other)?);
    stream.set_nodelay(true)?;
    Ok(TlsConnector::from(Arc::new(config)).connect(name, stream).await?.into())
}

#[allow(deprecated, reason = "the other provider is a large C library to build on a Raspberry Pi")]
pub fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_caller_takes_only_the_certificate_that_it_was_given() {
        let [own, other] = [(); 2].map(|()| Identity::generate().unwrap());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        for (expected, is_taken) in [(&own, true), (&other, false)] {
            let answer = async { own.accept(listener.accept().await.unwrap().0).await };
            assert_eq!(tokio::join!(connect(&address, &expected.certificate), answer).0.is_ok(), is_taken);
        }
    }
}
