//! What becomes of each column that holds a member's id. A test reads the schemas, and fails on one with no rule.

/// A service lists its own. Backups need no rule, since they copy every table.
#[derive(Clone, Copy, Debug)]
pub struct MemberColumn {
    pub table: &'static str,
    pub column: &'static str,
    pub on_deletion: OnDeletion,
    pub download: Download,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDeletion {
    /// The member's rows go, in the transaction that deletes the account.
    DeleteRows,
    /// This statement runs there, with the member as `$1`.
    Run(&'static str),
    /// The service removes them when the outbox tells it.
    ByOutbox,
    /// For this reason. The id then stands for an account with no name.
    Keep(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Download {
    /// It is under this key of the member's download.
    Key(&'static str),
    /// For this reason.
    Withheld(&'static str),
}

impl MemberColumn {
    pub const fn new(table: &'static str, column: &'static str, on_deletion: OnDeletion, download: Download) -> Self {
        MemberColumn { table, column, on_deletion, download }
    }
}
