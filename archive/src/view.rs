//! What pages, the API and the command line ask of the archive, and what they receive.

use serde::{Deserialize, Serialize};

macro_rules! search {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// A search as typed into a form, a URL or a command line. An empty field asks for nothing.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Search {
            $($(#[$doc])* pub $field: String,)*
        }

        impl Search {
            pub const FIELDS: &[&str] = &[$(stringify!($field),)*];

            /// Takes each field from a source such as a URL's query.
            pub fn from_fields(value_of: impl Fn(&str) -> Option<String>) -> Search {
                Search { $($field: value_of(stringify!($field)).unwrap_or_default(),)* }
            }

            /// The fields that are not empty.
            pub fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
                [$((stringify!($field), self.$field.trim()),)*].into_iter().filter(|(_, value)| !value.is_empty())
            }
        }
    };
}

search! {
    /// A player on either side.
    player,
    /// A player on the other side from `player`.
    opponent,
    white,
    black,
    event,
    /// The first day, month or year.
    from,
    /// The last day, month or year.
    to,
    /// Both players are rated at least this.
    min_rating,
    /// Both players are rated at most this.
    max_rating,
    result,
    /// A code, the start of one, or a range such as `B90-B99`.
    eco,
    /// Words of an opening's name.
    opening,
    /// A collection's number or name.
    collection,
    /// A position that the main line reaches.
    fen,
    /// White's and Black's pieces at some point of the main line, such as `KRPvKR`.
    material,
    /// Pieces on squares at the same point, such as `Nd5 pd6`.
    pieces,
    /// `either` also finds the material and the pieces with the colours swapped.
    colours,
    sort,
    /// Counted from 1.
    page,
}

/// One line of a list of games.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameSummary {
    pub id: i64,
    pub collection: i64,
    pub white: String,
    pub black: String,
    pub white_rating: Option<u16>,
    pub black_rating: Option<u16>,
    pub result: String,
    /// As much as is known of `YYYY-MM-DD`.
    pub date: String,
    pub event: String,
    pub eco: String,
    pub opening: String,
    pub plies: u32,
}

/// One page of a search's results.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    pub total: u64,
    pub page: u32,
    pub pages: u32,
    pub games: Vec<GameSummary>,
    /// The games that a large import has stored, and that could not be searched yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unindexed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub eco: String,
    pub name: String,
}

/// How some games ended. Unfinished ones count only in `games`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub games: u64,
    pub white: u64,
    pub draws: u64,
    pub black: u64,
    pub mean_rating: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExploredMove {
    pub san: String,
    pub uci: String,
    /// The position after the move.
    pub fen: String,
    pub tally: Tally,
    /// The further games that reach that position by another move.
    pub transposed: u64,
}

/// What was played from a position. A game that came back to it counts once, with its first choice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explored {
    pub opening: Option<Opening>,
    /// All games that reached the position, with those that ended there.
    pub tally: Tally,
    /// The most played first.
    pub moves: Vec<ExploredMove>,
    /// The games of the highest rated players.
    pub top_games: Vec<GameSummary>,
    /// With no position asked for, the games that are left out since they are Chess960 or were set up.
    pub other_starts: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerName {
    pub name: String,
    pub games: u64,
    /// What the games have, if spellings were merged into this name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spellings: Vec<Spelling>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spelling {
    pub name: String,
    pub games: u64,
}

/// What to know of a player before meeting them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerReport {
    /// Those whom the name matches, the most games first. The figures cover them all.
    pub players: Vec<PlayerName>,
    pub more_players: u64,
    pub white: Repertoire,
    pub black: Repertoire,
    pub first_date: String,
    pub last_date: String,
    pub best_rating: Option<u16>,
}

/// A player's games with one colour. The mean ratings are the opponents'.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repertoire {
    pub tally: Tally,
    /// The most played.
    pub openings: Vec<PlayedOpening>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayedOpening {
    pub name: String,
    pub tally: Tally,
}

/// Two games of a collection that are probably one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lookalike {
    pub original: GameSummary,
    pub copy: GameSummary,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lookalikes {
    pub total: u64,
    pub pairs: Vec<Lookalike>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Collection {
    pub id: i64,
    pub name: String,
    pub public: bool,
    /// A member's own collection, as opposed to one of the club's.
    pub personal: bool,
    /// The games played on the site go into it.
    pub site: bool,
    /// Of chess.
    pub games: u64,
    pub checkers_games: u64,
    /// The viewer may rename and delete it, and correct its games.
    pub manageable: bool,
    /// Its games show in the viewer's searches.
    pub searchable: bool,
}

/// A game to view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredGame {
    pub id: i64,
    pub collection: Collection,
    pub opening: Option<Opening>,
    pub tags: Vec<(String, String)>,
    pub result: String,
    pub steps: Vec<Step>,
    /// It is past the limits on a game's size, and only its first part is here.
    pub is_abridged: bool,
}

/// A position of a game's tree, with the move that led to it. A game's steps are in the order of its PGN, and the first
/// is the start. A page carries thousands, so empty fields are left out of its JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// The step that the move was played from.
    pub parent: usize,
    /// The next move of the same line.
    pub next: Option<usize>,
    /// Zero in the main line.
    #[serde(skip_serializing_if = "is_default")]
    pub depth: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub opens_variation: bool,
    /// `12.` or `12…`.
    pub number: String,
    pub san: String,
    pub uci: String,
    pub fen: String,
    #[serde(skip_serializing_if = "is_default")]
    pub glyphs: Vec<u8>,
    #[serde(skip_serializing_if = "is_default")]
    pub comment_before: String,
    #[serde(skip_serializing_if = "is_default")]
    pub comment: String,
    #[serde(skip_serializing_if = "is_default")]
    pub clock_seconds: Option<u64>,
    /// Beyond the whole seconds.
    #[serde(skip_serializing_if = "is_default")]
    pub clock_millis: u32,
    /// `+0.31` or `#-3`.
    #[serde(skip_serializing_if = "is_default")]
    pub eval: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub eval_depth: Option<u16>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! import_counts {
    ($($(#[$doc:meta])* $field:ident: $label:literal,)*) => {
        /// What became of everything that an import was given. All but the first three are left out of JSON when zero.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct ImportCounts {
            pub imported: u64,
            pub duplicates: u64,
            pub rejected: u64,
            $($(#[$doc])* #[serde(skip_serializing_if = "is_default")] pub $field: u64,)*
        }

        impl ImportCounts {
            /// The rarer counts that are not zero, each with its label.
            pub fn further(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$(($label, self.$field),)*].into_iter().filter(|&(_, count)| count > 0)
            }
        }

        impl std::ops::AddAssign for ImportCounts {
            fn add_assign(&mut self, other: ImportCounts) {
                self.imported += other.imported;
                self.duplicates += other.duplicates;
                self.rejected += other.rejected;
                $(self.$field += other.$field;)*
            }
        }
    };
}

import_counts! {
    /// Those of the duplicates whose annotations or tags were added to the stored game.
    enriched: "Duplicates that added notes or tags",
    /// Of those imported.
    checkers: "Of them, games of checkers",
    marked_deleted: "Marked as deleted in their database",
    deleted_before: "Left out, as they were deleted here",
    skipped_files: "Files without games",
    unreadable_files: "Files that cannot be read to their end",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Running,
    Done,
    Cancelled,
    Failed,
}

/// An import that runs, or ran, in the background.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportJob {
    pub id: i64,
    pub file: String,
    /// `None` until a new collection has its first game.
    pub collection: Option<i64>,
    pub state: JobState,
    pub percent: u8,
    pub counts: ImportCounts,
    /// Why the first of the rejected games were skipped.
    pub rejections: Vec<String>,
    /// The first of the other things to tell: encodings, skipped files, and text that was kept as a comment.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The games of the collection that look like copies of others, at the end.
    #[serde(default)]
    pub lookalikes: u64,
    pub failure: Option<String>,
}
