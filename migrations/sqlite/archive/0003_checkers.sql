ALTER TABLE archive_collections ADD COLUMN checkers_games INTEGER NOT NULL DEFAULT 0;

-- These take their ids from the same count as the games of chess.
CREATE TABLE checkers_games (
    id INTEGER PRIMARY KEY,
    collection INTEGER NOT NULL REFERENCES archive_collections (id),
    -- A hash of the PDN, or for a game played here its id.
    fingerprint BLOB NOT NULL,
    black TEXT NOT NULL,
    white TEXT NOT NULL,
    -- What it takes of its collection's quota.
    bytes INTEGER NOT NULL,
    pdn TEXT NOT NULL,
    UNIQUE (collection, fingerprint)
) STRICT;
CREATE INDEX checkers_games_by_black ON checkers_games (black);
CREATE INDEX checkers_games_by_white ON checkers_games (white);

-- Where each position of a game's main line first stands.
CREATE TABLE checkers_positions (
    position INTEGER NOT NULL,
    game INTEGER NOT NULL,
    ply INTEGER NOT NULL,
    PRIMARY KEY (position, game)
) STRICT, WITHOUT ROWID;
CREATE INDEX checkers_positions_by_game ON checkers_positions (game);
