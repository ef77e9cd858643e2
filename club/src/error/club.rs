use serde::{Deserialize, Serialize};

/// The rules of members' details, rosters, slow games and the club's own pages.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum ClubRule {
    #[error("That name could pass for the club's staff. Choose another.")]
    NameOfStaff,
    #[error("That name looks too much like another member's.")]
    NameLooksTaken,
    #[error("Choose a name that is not your real one, so that strangers cannot tell who you are.")]
    NameGivesAway,
    #[error("Give your real name, so that an admin can tell who is asking.")]
    RealNameMissing,
    #[error("{what} is one line of up to {most} characters.")]
    Line { what: String, most: usize },
    #[error("{0} is missing.")]
    Missing(String),
    #[error("\"{0}\" is not an email address.")]
    Email(String),
    #[error("A member can be in {most} groups.")]
    Groups { most: usize },
    #[error("No member is called {0}.")]
    UnknownGuardian(String),
    #[error("A guardian is another member, and no junior.")]
    UnfitGuardian,
    #[error("Only a junior can have a guardian.")]
    GuardianOfAdult,
    #[error("Juniors, guardians, organisers and admins are always approved.")]
    AlwaysApproved,
    #[error("You cannot block or report yourself.")]
    Oneself,
    #[error("This site sends no mail. Ask an admin for a link that sets a new password.")]
    NoMail,

    #[error("That is a workbook. In the spreadsheet program, save it as CSV, and use that file.")]
    RosterIsWorkbook,
    #[error("No column of names was found. Put a heading such as Name, or First name and Last name, above them.")]
    RosterWithoutNames,
    #[error("Two columns say the same: \"{0}\" and \"{1}\". Remove or rename one.")]
    RosterColumnsAlike(String, String),
    #[error("A roster may have {rows} rows, in {kib} KiB.")]
    RosterSize { rows: usize, kib: usize },

    #[error("A slow game has 1 to {most} days for each move, and no other clock.")]
    Days { most: u8 },
    #[error("Moves can be planned in a slow game that is under way, while it is the opponent's turn.")]
    NothingToPlan,
    #[error("The game has moved on meanwhile, so the plan was not changed.")]
    PlanOvertaken,
    #[error("A planned line is up to {most} legal moves of each side, and ends with your own.")]
    PlannedLine { most: usize },
    #[error("You have {0} days of holiday left.")]
    HolidayTooLong(i64),

    #[error("A colour is written like #1f6b4a.")]
    Colour,
    #[error("A logo is a PNG or JPEG of up to {pixels} pixels a side.")]
    Logo { pixels: u32 },
    #[error("The text may have {most} characters.")]
    TextLength { most: usize },
    #[error("Nothing was saved, since another admin has changed this meanwhile. Copy your text, and reload the page.")]
    EditOvertaken,
    #[error("Give a date and a time, and a length of up to {days} days.")]
    EntryTime { days: u32 },
    #[error("A weekly entry ends after its first date, and within {years} years.")]
    EntryRepeat { years: i16 },
    #[error("This browser's push service cannot be used: it is not at a public HTTPS address.")]
    PushEndpoint,
    #[error("This browser's keys for push messages cannot be read.")]
    PushKeys,
    #[error("Daily backups are turned off on this server.")]
    BackupsOff,
    #[error("The backup failed: {0}.")]
    BackupFailed(String),
}
