//! Gets and renews a certificate by ACME, proving the name by a file on port 80.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use instant_acme::{
    Account, AuthorizationStatus, ChallengeType, Identifier, NewAccount, NewOrder, Order, OrderStatus, Problem,
    RetryPolicy,
};
use jiff::Timestamp;
use kempelen_club::Club;
use kempelen_game::club::Duty;
use tempfile::NamedTempFile;

use super::certificate::{Certificate, Current};

/// Let's Encrypt allows five failures an hour.
const FIRST_RETRY: Duration = Duration::from_secs(120);
/// Also how often the date is looked at, since a sleep does not notice the clock being set.
const LONGEST_WAIT: Duration = Duration::from_secs(3_600);
const ATTEMPT_LIMIT: Duration = Duration::from_secs(180);
const PATIENCE: RetryPolicy = RetryPolicy::new().timeout(Duration::from_secs(90));

/// What to answer for each token of the order under way.
#[derive(Clone, Default)]
pub struct Answers(Arc<Mutex<HashMap<String, String>>>);

impl Answers {
    pub fn lock(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Acme {
    pub domain: String,
    pub directory: url::Url,
    /// A private authority's own certificate.
    pub root: Option<PathBuf>,
    /// Holds this authority's account and certificates.
    pub folder: PathBuf,
    pub answers: Answers,
}

impl Acme {
    fn file(&self) -> PathBuf {
        self.folder.join(format!("{}.pem", self.domain))
    }

    pub fn stored(&self) -> Option<Certificate> {
        let pem = std::fs::read(self.file()).ok()?;
        Certificate::read(&pem, &pem).ok()
    }

    pub async fn keep_current(self, club: Club, current: Arc<Current>) {
        let mut retry = FIRST_RETRY;
        loop {
            let left = current
                .get()
                .ok()
                .and_then(|it| Duration::try_from(it.renewal_due().duration_since(Timestamp::now())).ok());
            if let Some(left) = left {
                tokio::time::sleep(left.min(LONGEST_WAIT)).await;
                continue;
            }
            let attempt = tokio::time::timeout(ATTEMPT_LIMIT, self.obtain()).await;
            let outcome = attempt.unwrap_or_else(|_| Err(anyhow!("{} does not answer", self.directory)));
            let outcome = outcome.map_err(|error| format!("cannot get a certificate for {}: {error:#}", self.domain));
            self.answers.lock().clear();
            current.set(outcome.clone());
            club.health().note(Duty::Certificate, outcome.clone().map(drop)).await;
            match outcome {
                // One that is due as it comes means that this machine's clock is wrong, and must not be asked for in a loop.
                Ok(certificate) if certificate.renewal_due() > Timestamp::now() => {
                    tracing::info!("got a certificate for {}, good until {}", self.domain, certificate.expires);
                    retry = FIRST_RETRY;
                }
                _ => {
                    tokio::time::sleep(retry).await;
                    retry = (2 * retry).min(LONGEST_WAIT);
                }
            }
        }
    }

    async fn obtain(&self) -> Result<Certificate> {
        let (account, names) = (self.account().await?, [Identifier::Dns(self.domain.clone())]);
        let mut order = account.new_order(&NewOrder::new(&names)).await.map_err(|error| self.explain(error))?;
        let mut authorizations = order.authorizations();
        while let Some(authorization) = authorizations.next().await {
            let mut authorization = authorization?;
            if authorization.status == AuthorizationStatus::Pending {
                let mut challenge =
                    authorization.challenge(ChallengeType::Http01).context("the authority offers no test by HTTP")?;
                self.answers.lock().insert(challenge.token.clone(), challenge.key_authorization().as_str().to_owned());
                challenge.set_ready().await?;
            }
        }
        let status = order.poll_ready(&PATIENCE).await;
        if !matches!(status, Ok(OrderStatus::Ready)) {
            match (failed_test(&mut order).await, status) {
                (Some(problem), _) => return Err(self.explain(problem.into())),
                (None, Err(error)) => return Err(self.explain(error)),
                (None, Ok(_)) => bail!("the authority has refused the order"),
            }
        }
        let key = order.finalize().await.map_err(|error| self.explain(error))?;
        let pem = format!("{key}\n{}", order.poll_certificate(&PATIENCE).await.map_err(|error| self.explain(error))?);
        let certificate = Certificate::read(pem.as_bytes(), pem.as_bytes())?;
        write_secret(&self.file(), pem.as_bytes())?;
        Ok(certificate)
    }

    async fn account(&self) -> Result<Account> {
        let builder = self.root.as_ref().map_or_else(Account::builder, Account::builder_with_root);
        let (builder, file) = (
            builder.context("cannot read the certificates that vouch for the authority")?,
            self.folder.join("account.json"),
        );
        let unreachable = |error| self.explain(error).context(format!("cannot use {}", self.directory));
        if let Ok(stored) = std::fs::read(&file) {
            let stored =
                serde_json::from_slice(&stored).with_context(|| format!("{} is damaged; delete it", file.display()))?;
            return builder.from_credentials(stored).await.map_err(unreachable);
        }
        let terms = NewAccount { contact: &[], terms_of_service_agreed: true, only_return_existing: false };
        let (account, credentials) =
            builder.create(&terms, self.directory.to_string(), None).await.map_err(unreachable)?;
        write_secret(&file, &serde_json::to_vec(&credentials)?)?;
        Ok(account)
    }

    /// Adds what the admin can do about it. The kinds are those of RFC 8555, section 6.7.
    fn explain(&self, error: instant_acme::Error) -> anyhow::Error {
        let instant_acme::Error::Api(Problem { r#type: kind, detail, .. }) = error else { return error.into() };
        let (domain, detail) = (&self.domain, detail.unwrap_or_default());
        // Some authorities count a name that they cannot resolve as a failed connection.
        let kind = kind.as_deref().and_then(|kind| kind.rsplit(':').next());
        let advice = match if detail.contains("could not resolve") { Some("dns") } else { kind } {
            Some("dns") => {
                format!("DNS has no address for {domain}; add an A or AAAA record with this machine's public address")
            }
            Some("connection") => {
                format!(
                    "port 80 of {domain} cannot be reached; open or forward ports 80 and 443, and check the name's DNS records"
                )
            }
            Some("unauthorized" | "incorrectResponse") => {
                format!(
                    "another server answers on port 80 of {domain}; check its DNS records, and where the router sends that port"
                )
            }
            Some("caa") => format!("a CAA record in the DNS of {domain} forbids this authority"),
            Some("rateLimited") => "the authority has been asked too often, so it will be tried again later".to_owned(),
            Some("accountDoesNotExist") => {
                format!("the authority has forgotten the account; delete {}", self.folder.display())
            }
            _ => "the authority refuses".to_owned(),
        };
        anyhow!("{advice} ({detail})")
    }
}

async fn failed_test(order: &mut Order) -> Option<Problem> {
    let mut authorizations = order.authorizations();
    let mut authorization = authorizations.next().await?.ok()?;
    authorization.refresh().await.ok()?.challenges.iter().find_map(|challenge| challenge.error.clone())
}

/// The file appears whole or not at all, and only its owner can read it.
fn write_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().context("it has no folder")?;
        std::fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        anyhow::Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
