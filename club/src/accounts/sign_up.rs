//! New accounts: by signing up, on the command line, and by the one-time link that creates a new site's admin.

use kempelen_archive::index::folded;
use kempelen_game::UserId;
use kempelen_game::club::{Detail, MemberDetails, Registration, Welcome};

use super::credentials::Name;
use super::links::{self, Link};
use super::sessions::{self, Device};
use super::{Accounts, MEMBER_APPLIED};
use crate::limits::Source;
use crate::store::{Columns, Dialect, Transaction};
use crate::{ClubRule, Error, Forbidden, Invalid, audit, secret, time};

/// Room for a number, within the longest name.
const SUGGESTED_CHARS: usize = 16;
const JUNIORS_NAMES: [&str; 4] = ["Knight", "Bishop", "Rook", "Pawn"];

/// What someone says of themselves as they sign up.
#[derive(Clone, Copy)]
pub struct Newcomer<'a> {
    pub name: &'a str,
    pub real_name: &'a str,
}

impl<'a> From<&'a str> for Newcomer<'a> {
    fn from(name: &'a str) -> Newcomer<'a> {
        Newcomer { name, real_name: "" }
    }
}

/// How far the club vouches for a new account.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    Waiting,
    Unknown,
    Approved,
    Admin,
}

/// A checked name and a hashed password. Hashing is slow, so it is done before any transaction begins.
struct NewUser {
    name: Name,
    password_hash: String,
}

impl Accounts {
    /// Creates an account on the authority of whoever runs the command line.
    pub async fn add_user(&self, name: &str, password: &str, admin: bool) -> Result<(), Error> {
        let user = self.new_user(Source::Site, name, password).await?;
        let mut transaction = self.store.begin_write().await?;
        let id = user.insert(&mut transaction, if admin { Trust::Admin } else { Trust::Approved }).await?;
        audit::record_about(&mut *transaction, None, if admin { "created the admin" } else { "created" }, Some(id))
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn registration(&self) -> Result<Registration, Error> {
        let row = sqlx::query("SELECT registration FROM site").fetch_one(self.db()).await?;
        Ok(row.variant("registration")?.unwrap_or(Registration::Closed))
    }

    /// Returns the token of the account's first session. If the site approves its members, that opens nothing until then.
    pub async fn sign_up<'a>(
        &self,
        invitation: Option<&str>,
        newcomer: impl Into<Newcomer<'a>>,
        password: &str,
        from: Device,
    ) -> Result<String, Error> {
        let Newcomer { name, real_name } = newcomer.into();
        self.sign_ups.spend(&from.address.into())?;
        let (trust, invitee) = self.admit(invitation).await?;
        if trust == Trust::Waiting && real_name.trim().is_empty() {
            return Err(ClubRule::RealNameMissing.into());
        }
        let user = self.new_user(from.address.into(), name, password).await?;
        let mut transaction = self.store.begin_write().await?;
        lock_names(&mut transaction).await?;
        super::lock(&mut transaction, invitee).await?;
        if let Some(invitation) = invitation {
            links::redeem(&mut transaction, invitation).await?;
        }
        let id = match invitee {
            Some(invitee) => self.take_over(&mut transaction, invitee, &user).await.map(|()| invitee)?,
            None => user.insert(&mut transaction, trust).await?,
        };
        if invitee.is_none() && !real_name.trim().is_empty() {
            self.set_detail(&mut transaction, id, Detail::RealName(real_name.to_owned())).await?;
        }
        if trust == Trust::Waiting {
            self.outbox.publish(&mut transaction, MEMBER_APPLIED, id).await?;
        }
        sessions::begin(transaction, id, &from).await
    }

    /// Succeeds if signing up is possible now.
    pub async fn check_invitation(&self, invitation: Option<&str>) -> Result<Welcome, Error> {
        Ok(match self.admit(invitation).await? {
            (_, Some(invitee)) => {
                let MemberDetails { real_name, junior, .. } =
                    super::details_of(&mut *self.db().acquire().await?, invitee).await?;
                Welcome::Invitee { name: self.get(invitee).await?.name, real_name, junior }
            }
            (Trust::Waiting, None) => Welcome::Applicant,
            (_, None) => Welcome::Anyone,
        })
    }

    /// With the account that is waiting for them, if the invitation is a personal one.
    async fn admit(&self, invitation: Option<&str>) -> Result<(Trust, Option<UserId>), Error> {
        // A spent link is refused even where none is needed, or a junior's would make a second account, of an adult.
        let link = match invitation {
            Some(token) => Some(links::look_up(self.db(), token).await?),
            None => None,
        };
        match (self.registration().await?, link) {
            (_, Some(Link::Reset(_))) => Err(links::SPENT),
            (_, Some(Link::Invitation(invitee))) => Ok((Trust::Approved, Some(invitee))),
            (Registration::Closed, _) => Err(Forbidden::RegistrationClosed.into()),
            (_, Some(Link::ForAnyone)) => Ok((Trust::Approved, None)),
            (Registration::Open, None) => Ok((Trust::Unknown, None)),
            (Registration::Approval, None) => Ok((Trust::Waiting, None)),
            (Registration::Invitation, None) => Err(Forbidden::NeedsInvitation.into()),
        }
    }

    /// Gives an invited account the name and password that its member has chosen.
    async fn take_over(&self, transaction: &mut Transaction, invitee: UserId, user: &NewUser) -> Result<(), Error> {
        let details = super::details_of(transaction, invitee).await?;
        let (letters, real_name) = (user.name.key().replace(['_', '-'], ""), folded(&details.real_name));
        let family_name = real_name.split(' ').rfind(|word| word.len() > 2);
        if details.junior && family_name.is_some_and(|word| letters.contains(word)) {
            return Err(ClubRule::NameGivesAway.into());
        }
        user.name.require_honest(false)?;
        require_free(transaction, &user.name, Some(invitee)).await?;
        let set =
            sqlx::query("UPDATE users SET name = $1, name_key = $2, password_hash = $3, created_at = $4 WHERE id = $5");
        let set = set.bind(user.name.as_str()).bind(user.name.key()).bind(&user.password_hash).bind(time::wall().0);
        set.bind(invitee.0).execute(&mut **transaction).await?;
        Ok(self.end_all_access(transaction, invitee).await?)
    }

    /// Makes an account that nobody can log in to until they have used an invitation. The caller has [locked](lock_names)
    /// the names. Without a `name` it gets one that is made from the real name, or for a junior one that says nothing.
    pub(crate) async fn add_invitee(
        &self,
        transaction: &mut Transaction,
        name: Option<&str>,
        details: &MemberDetails,
    ) -> Result<UserId, Error> {
        let invitee = |name: &str| Ok::<_, Error>(NewUser { name: Name::new(name)?, password_hash: String::new() });
        if let Some(name) = name {
            return invitee(name)?.insert(transaction, Trust::Approved).await;
        }
        let capitalised = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
        let mut stem: String = folded(&details.real_name).split_whitespace().map(capitalised).collect();
        stem.truncate(SUGGESTED_CHARS);
        let mut name = stem.clone();
        loop {
            if details.junior || stem.len() < 2 {
                name = format!(
                    "{}{}",
                    JUNIORS_NAMES[rand::random_range(0..JUNIORS_NAMES.len())],
                    rand::random_range(2000..10_000)
                );
            }
            match async { invitee(&name)?.insert(transaction, Trust::Approved).await }.await {
                Err(Error::Invalid(Invalid::Club(ClubRule::NameOfStaff))) => stem.clear(),
                Err(Error::Invalid(_)) => name = format!("{stem}{}", rand::random_range(2..10_000)),
                outcome => return outcome,
            }
        }
    }

    pub async fn check_setup_link(&self, token: &str) -> Result<(), Error> {
        let link = sqlx::query(
            "SELECT 1 FROM setup_links WHERE token_hash = $1 AND NOT EXISTS (SELECT 1 FROM users WHERE admin = 1)",
        );
        link.bind(secret::hash(token))
            .fetch_optional(self.db())
            .await?
            .map(drop)
            .ok_or(Forbidden::SpentSetupLink.into())
    }

    /// Returns a new link's token if the site has no admin. Earlier links stop working.
    pub async fn new_setup_link(&self) -> Result<Option<String>, Error> {
        let token = secret::generate();
        let mut transaction = self.store.begin_write().await?;
        sqlx::query("DELETE FROM setup_links").execute(&mut *transaction).await?;
        let added = sqlx::query(
            "INSERT INTO setup_links (token_hash) SELECT $1 WHERE NOT EXISTS (SELECT 1 FROM users WHERE admin = 1)",
        )
        .bind(secret::hash(&token))
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok((added.rows_affected() == 1).then_some(token))
    }

    /// Uses the link up, creates the admin, and returns the token of their first session.
    pub async fn create_first_admin(
        &self,
        link_token: &str,
        name: &str,
        password: &str,
        device: Device,
    ) -> Result<String, Error> {
        self.sign_ups.spend(&device.address.into())?;
        let user = self.new_user(device.address.into(), name, password).await?;
        let mut transaction = self.store.begin_write().await?;
        let used = sqlx::query(
            "DELETE FROM setup_links WHERE token_hash = $1 AND NOT EXISTS (SELECT 1 FROM users WHERE admin = 1)",
        )
        .bind(secret::hash(link_token))
        .execute(&mut *transaction)
        .await?;
        if used.rows_affected() == 0 {
            return Err(Error::Forbidden(Forbidden::SpentSetupLink));
        }
        let id = user.insert(&mut transaction, Trust::Admin).await?;
        sessions::begin(transaction, id, &device).await
    }

    async fn new_user(&self, source: Source, name: &str, password: &str) -> Result<NewUser, Error> {
        Ok(NewUser { name: Name::new(name)?, password_hash: self.passwords.hash(source, password).await? })
    }
}

/// Whoever gives out a name does this first, before locking any member.
pub(crate) async fn lock_names(transaction: &mut Transaction) -> sqlx::Result<()> {
    Dialect::of(transaction).lock_name(transaction, "names").await
}

/// Fails if anyone but `owner` has the name, or one that looks like it.
async fn require_free(transaction: &mut Transaction, name: &Name, owner: Option<UserId>) -> Result<(), Error> {
    let holders = sqlx::query_scalar(
        "SELECT name_key FROM users WHERE id <> $3 AND (name_key = $1 OR rtrim(replace(replace(replace(replace(replace(
                lower(replace(name, 'I', 'l')), '1', 'l'), '0', 'o'), '-', '_'), 'rn', 'm'), 'vv', 'w'), '_') = $2)",
    );
    let holders = holders.bind(name.key()).bind(name.look()).bind(owner.map_or(0, |owner| owner.0));
    let holders: Vec<String> = holders.fetch_all(&mut **transaction).await?;
    match holders[..] {
        [] => Ok(()),
        _ if holders.contains(&name.key()) => Err(Invalid::NameTaken.into()),
        _ => Err(ClubRule::NameLooksTaken.into()),
    }
}

impl NewUser {
    async fn insert(&self, transaction: &mut Transaction, trust: Trust) -> Result<UserId, Error> {
        self.name.require_honest(trust == Trust::Admin)?;
        lock_names(transaction).await?;
        require_free(transaction, &self.name, None).await?;
        let id = sqlx::query_scalar(
            "INSERT INTO users (name, name_key, password_hash, admin, approved, waiting, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
        )
        .bind(self.name.as_str())
        .bind(self.name.key())
        .bind(&self.password_hash)
        .bind(i64::from(trust == Trust::Admin))
        .bind(i64::from(matches!(trust, Trust::Approved | Trust::Admin)))
        .bind(i64::from(trust == Trust::Waiting))
        .bind(time::wall().0);
        Ok(UserId(id.fetch_one(&mut **transaction).await?))
    }
}
