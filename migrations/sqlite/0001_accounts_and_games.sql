-- Times are milliseconds since the Unix epoch, and flags are 0 or 1.

CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    -- The name in lower case.
    name_key TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    admin INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE sessions (
    token_hash BLOB PRIMARY KEY,
    user_id INTEGER NOT NULL REFERENCES users (id),
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_user ON sessions (user_id);

-- The link that creates the first admin.
CREATE TABLE setup_links (
    token_hash BLOB PRIMARY KEY
) STRICT;

CREATE TABLE games (
    id TEXT PRIMARY KEY,
    -- Each side is a user or a level of the engine. Ratings are those at the start.
    white_user INTEGER REFERENCES users (id),
    white_level INTEGER,
    white_rating INTEGER,
    white_provisional INTEGER NOT NULL,
    black_user INTEGER REFERENCES users (id),
    black_level INTEGER,
    black_rating INTEGER,
    black_provisional INTEGER NOT NULL,
    start_fen TEXT,
    chess960 INTEGER NOT NULL,
    -- In seconds, as in PGN: '180+2'.
    time_control TEXT,
    rated INTEGER NOT NULL,
    -- Space-separated UCI moves, each followed in a timed game by the mover's clock: 'e2e4:180000'.
    moves TEXT NOT NULL DEFAULT '',
    white_clock INTEGER,
    black_clock INTEGER,
    result TEXT,
    reason TEXT,
    rematch TEXT REFERENCES games (id),
    -- Counts the saves, so that a stale owner cannot overwrite a newer state.
    revision INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    finished_at INTEGER
) STRICT;
CREATE INDEX games_by_white ON games (white_user, created_at);
CREATE INDEX games_by_black ON games (black_user, created_at);
CREATE INDEX games_unfinished ON games (created_at) WHERE finished_at IS NULL;
CREATE INDEX games_finished ON games (finished_at) WHERE finished_at IS NOT NULL;

CREATE TABLE ratings (
    user_id INTEGER NOT NULL REFERENCES users (id),
    speed TEXT NOT NULL,
    rating INTEGER NOT NULL,
    peak INTEGER NOT NULL,
    games INTEGER NOT NULL,
    PRIMARY KEY (user_id, speed)
) STRICT;

-- The ledger: one row for each member in each rated game.
CREATE TABLE rating_changes (
    game_id TEXT NOT NULL REFERENCES games (id),
    user_id INTEGER NOT NULL REFERENCES users (id),
    speed TEXT NOT NULL,
    rating_before INTEGER NOT NULL,
    change INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (game_id, user_id)
) STRICT;
CREATE INDEX rating_changes_by_user ON rating_changes (user_id, speed, created_at);

-- Games whose copy in the archive has to be made, changed or removed.
CREATE TABLE archive_outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game_id TEXT NOT NULL REFERENCES games (id)
) STRICT;
