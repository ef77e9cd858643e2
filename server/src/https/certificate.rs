//! The certificate that connections are answered with, which can be replaced while the server runs.

use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use kempelen_club::cluster::cryptography;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::{ClientHello, ResolvesServerCert};
use tokio_rustls::rustls::sign::CertifiedKey;

#[derive(Clone, Debug)]
pub struct Certificate {
    key: Arc<CertifiedKey>,
    begins: Timestamp,
    pub expires: Timestamp,
}

impl Certificate {
    /// Both are PEM, and may be the same text.
    pub fn read(chain: &[u8], key: &[u8]) -> Result<Certificate> {
        let chain = CertificateDer::pem_slice_iter(chain)
            .collect::<Result<Vec<_>, _>>()
            .context("the certificate is not PEM")?;
        ensure!(!chain.is_empty(), "the file holds no certificate in PEM");
        let (_, own) = x509_parser::parse_x509_certificate(&chain[0]).context("the certificate cannot be read")?;
        let [begins, expires] =
            [own.validity().not_before, own.validity().not_after].map(|at| Timestamp::from_second(at.timestamp()));
        let key = PrivateKeyDer::from_pem_slice(key)
            .context("the key's file holds no private key in PEM, or it is encrypted")?;
        let key = CertifiedKey::from_der(chain, key, &cryptography()).context("the key is not this certificate's")?;
        Ok(Certificate { key: Arc::new(key), begins: begins?, expires: expires? })
    }

    /// With a third of its life left, as Let's Encrypt advises.
    pub fn renewal_due(&self) -> Timestamp {
        self.expires - self.expires.duration_since(self.begins) / 3
    }
}

/// The certificate in use, or why there is none.
#[derive(Debug)]
pub struct Current(RwLock<Result<Certificate, String>>);

impl Current {
    pub fn new(first: Result<Certificate, String>) -> Arc<Current> {
        Arc::new(Current(RwLock::new(first)))
    }

    pub fn get(&self) -> Result<Certificate, String> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// A failure does not take the place of a certificate.
    pub fn set(&self, next: Result<Certificate, String>) {
        let mut current = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if next.is_ok() || current.is_err() {
            *current = next;
        }
    }

    pub fn acceptor(self: &Arc<Self>) -> Result<TlsAcceptor> {
        let config = ServerConfig::builder_with_provider(cryptography()).with_safe_default_protocol_versions()?;
        let mut config = config.with_no_client_auth().with_cert_resolver(self.clone());
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config).into())
    }
}

impl ResolvesServerCert for Current {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.get().ok().map(|certificate| certificate.key)
    }
}
