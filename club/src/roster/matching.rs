//! Tells which member each row of a roster is. Where that is in doubt it says so, and never guesses.

use std::collections::{HashMap, HashSet};

use kempelen_game::UserId;
use kempelen_game::club::MemberDetails;

use super::sheet::Row;
use crate::text::name_key;

pub struct Account {
    pub id: UserId,
    pub name: String,
    pub details: MemberDetails,
}

/// For each row its account, None for a new member, or why it is left out.
///
/// Anyone can sign up under any name, so only an account that the club has approved is taken for a row's.
pub fn match_rows<'a>(rows: &[Row], accounts: &'a [Account]) -> Vec<Result<Option<&'a Account>, String>> {
    let by_username: HashMap<String, &Account> =
        accounts.iter().map(|account| (account.name.to_lowercase(), account)).collect();
    let named = |row: &Row| by_username.get(&row.username.to_lowercase()).copied();
    let claimed: HashSet<UserId> = rows.iter().filter_map(named).map(|account| account.id).collect();
    let mut unclaimed = HashMap::<String, Vec<&Account>>::new();
    for account in accounts.iter().filter(|account| account.details.approved && !claimed.contains(&account.id)) {
        unclaimed.entry(name_key(&account.details.real_name)).or_default().push(account);
    }
    let keys: Vec<String> = rows.iter().map(|row| name_key(&row.details.real_name)).collect();

    let match_row = |(row, key): (&Row, &String)| {
        row.problem.clone().map_or(Ok(()), Err)?;
        let others = rows.iter().zip(&keys).filter(|(other, _)| other.line != row.line && other.problem.is_none());
        let mut namesakes = Vec::new();
        for (other, other_key) in others {
            let has_same_username = !row.username.is_empty() && row.username.eq_ignore_ascii_case(&other.username);
            let is_namesake = other_key == key && !key.is_empty();
            if !has_same_username && !is_namesake {
                continue;
            } else if (&other.username, &other.details) == (&row.username, &row.details) {
                if other.line < row.line {
                    return Err(format!("It repeats row {}.", other.line));
                }
            } else if has_same_username
                || !differ(&row.username, &other.username) && !differ(&row.details.email, &other.details.email)
            {
                return Err(format!(
                    "Row {} may be the same person. Give each their own email or username.",
                    other.line
                ));
            } else {
                namesakes.push(other);
            }
        }
        match named(row) {
            Some(account) if !account.details.approved => Err(format!(
                "Someone has signed up as {}. If that is them, approve the account and import again.",
                account.name
            )),
            Some(account) if differ(key, &name_key(&account.details.real_name)) => {
                Err(format!("The account {} is {}'s.", account.name, account.details.real_name))
            }
            Some(account) => Ok(Some(account)),
            None if key.is_empty() => Ok(None),
            None => by_real_name(row, &namesakes, unclaimed.get(key).map_or(&[], Vec::as_slice)),
        }
    };
    rows.iter().zip(&keys).map(match_row).collect()
}

/// Nothing differs from what is not given.
fn differ(one: &str, other: &str) -> bool {
    !one.is_empty() && !other.is_empty() && !one.eq_ignore_ascii_case(other)
}

/// `namesakes` are the file's other rows of that name.
fn by_real_name<'a>(row: &Row, namesakes: &[&Row], accounts: &[&'a Account]) -> Result<Option<&'a Account>, String> {
    let has_email_of = |account: &Account, row: &Row| {
        !row.details.email.is_empty() && row.details.email.eq_ignore_ascii_case(&account.details.email)
    };
    if let [account] = accounts.iter().filter(|account| has_email_of(account, row)).collect::<Vec<_>>()[..] {
        return Ok(Some(account));
    }
    let left: Vec<&Account> = accounts
        .iter()
        .copied()
        .filter(|account| !namesakes.iter().any(|other| has_email_of(account, other)))
        .collect();
    match left[..] {
        [] => Ok(None),
        [account] if namesakes.is_empty() && !differ(&row.details.email, &account.details.email) => Ok(Some(account)),
        _ => Err(format!(
            "It is not clear whether this is the member {}. If so, put that under a heading Username. If not, list both.",
            left.iter().map(|account| account.name.as_str()).collect::<Vec<_>>().join(" or ")
        )),
    }
}
