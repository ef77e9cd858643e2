//! What a name and a password must look like, and how passwords are kept.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};

use crate::limits::Source;
use crate::pools::{Class, Pool, Priority};
use crate::{ClubRule, Error, Invalid, Resource};

const NAME_CHARS: std::ops::RangeInclusive<usize> = 2..=20;
const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=256;
/// Names that would pass for the site itself, or that are routes of the Lichess API.
const RESERVED_NAMES: [&str; 5] = ["ai", "anonymous", "guest", "kempelen", "open"];
/// Only an admin's name may hold one of these words.
const STAFF_WORDS: [&str; 9] =
    ["admin", "admins", "administrator", "moderator", "mod", "official", "staff", "support", "kempelen"];

/// Each hash takes 19 MiB. The queue is a few seconds of hashing, and logins beyond that are told to come back.
const HASHING: Class = Class { work: Resource::PasswordChecks, at_once: 2, waiting: 128, waiting_each: 64 };

/// A name that is fit for URLs and PGN, and cannot imitate another with look-alike letters.
pub struct Name(String);

impl Name {
    /// Spaces around the name are dropped, since phone keyboards add them.
    pub fn new(text: &str) -> Result<Name, Error> {
        let name = text.trim();
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-')) {
            Err(Error::Invalid(Invalid::NameLetters))
        } else if !NAME_CHARS.contains(&name.len()) {
            Err(Invalid::NameLength { least: *NAME_CHARS.start(), most: *NAME_CHARS.end() }.into())
        } else if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            Err(Error::Invalid(Invalid::NameStart))
        } else if RESERVED_NAMES.iter().any(|reserved| reserved.eq_ignore_ascii_case(name)) {
            Err(Error::Invalid(Invalid::NameReserved))
        } else {
            Ok(Name(name.to_owned()))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Names are unique regardless of case.
    pub fn key(&self) -> String {
        self.0.to_ascii_lowercase()
    }

    /// The same for names that are easily mistaken for each other. The index `users_by_look` must agree with it.
    pub fn look(&self) -> String {
        look(&self.0)
    }

    /// For a name that is about to be taken. Those taken under earlier rules still log in.
    pub fn require_honest(&self, is_for_admin: bool) -> Result<(), Error> {
        // In capitals an I is an I again.
        let blurred = |text: &str| look(text).replace('i', "l");
        let is_among = |word: &str, known: &[&str]| known.iter().any(|known| blurred(known) == blurred(word));
        let mut words = self.words();
        words
            .extend([self.0.replace(['_', '-'], ""), self.0.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned()]);
        if is_among(&self.0, &RESERVED_NAMES) && self.0.len() > 2 {
            Err(Invalid::NameReserved.into())
        } else if !is_for_admin && words.iter().any(|word| is_among(word, &STAFF_WORDS)) {
            Err(ClubRule::NameOfStaff.into())
        } else {
            Ok(())
        }
    }

    /// "ClubAdmin_2" has Club, Admin and 2.
    pub fn words(&self) -> Vec<String> {
        let (mut spaced, mut previous) = (String::new(), ' ');
        for c in self.0.chars() {
            if previous.is_ascii_lowercase() && (c.is_ascii_uppercase() || matches!(c, '2'..='9')) {
                spaced.push(' ');
            }
            spaced.push(c);
            previous = c;
        }
        spaced.split([' ', '_', '-']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }
}

fn look(name: &str) -> String {
    let letters = name.replace('I', "l").to_ascii_lowercase().replace('1', "l").replace('0', "o").replace('-', "_");
    letters.replace("rn", "m").replace("vv", "w").trim_end_matches('_').to_owned()
}

/// Argon2id, with the library's default cost, which is OWASP's recommendation.
pub struct Passwords(Pool<Argon2<'static>>);

impl Passwords {
    pub fn new() -> Passwords {
        Passwords(Pool::new(Priority::Awaited, HASHING))
    }

    pub async fn hash(&self, source: Source, password: &str) -> Result<String, Error> {
        if !PASSWORD_CHARS.contains(&password.chars().count()) {
            let (least, most) = PASSWORD_CHARS.into_inner();
            return Err(Invalid::PasswordLength { least, most }.into());
        }
        let password = password.to_owned();
        let hashed = self.0.run(source, move |argon| argon.hash_password(password.as_bytes())).await?;
        hashed.map(|hash| hash.to_string()).map_err(|_| Error::Busy)
    }

    pub async fn verify(&self, source: Source, password: &str, stored: String) -> Result<bool, Error> {
        let password = password.to_owned();
        let matches = move |argon: &mut Argon2| {
            PasswordHash::new(&stored).is_ok_and(|hash| argon.verify_password(password.as_bytes(), &hash).is_ok())
        };
        self.0.run(source, matches).await
    }
}
