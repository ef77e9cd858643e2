ALTER TABLE users ADD COLUMN suspended INTEGER NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN muted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN bot INTEGER NOT NULL DEFAULT 0;
-- A deleted account keeps its row, with no name or password, so that its games stay whole.
ALTER TABLE users ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;
-- JSON, in which a missing key has its default.
ALTER TABLE users ADD COLUMN preferences TEXT NOT NULL DEFAULT '{}';
ALTER TABLE sessions ADD COLUMN device TEXT NOT NULL DEFAULT '';

CREATE TABLE api_tokens (
    token_hash BLOB PRIMARY KEY,
    user_id INTEGER NOT NULL REFERENCES users (id),
    description TEXT NOT NULL,
    -- Comma-separated.
    scopes TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX api_tokens_by_user ON api_tokens (user_id);

-- Links that work once: a password reset for a user, or with no user an invitation to sign up.
CREATE TABLE account_links (
    token_hash BLOB PRIMARY KEY,
    user_id INTEGER REFERENCES users (id),
    expires_at INTEGER NOT NULL
) STRICT;

-- How another process tells the server that a user's connections may have to close.
CREATE TABLE access_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL
) STRICT;

-- One row.
CREATE TABLE site (
    registration TEXT NOT NULL
) STRICT;
INSERT INTO site (registration) VALUES ('open');

CREATE TABLE audit_log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- None for the command line.
    admin_id INTEGER REFERENCES users (id),
    action TEXT NOT NULL,
    -- The member it was done to. They are not named in the action, so that deleting them removes the name.
    subject_id INTEGER REFERENCES users (id),
    created_at INTEGER NOT NULL
) STRICT;

-- Seeks, invitation links and direct challenges. The id becomes the game's.
CREATE TABLE challenges (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    from_user INTEGER NOT NULL REFERENCES users (id),
    to_user INTEGER REFERENCES users (id),
    -- JSON: the challenge as pages are told of it.
    details TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX challenges_from ON challenges (from_user);
CREATE INDEX challenges_to ON challenges (to_user);

CREATE TABLE chat_lines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game_id TEXT NOT NULL REFERENCES games (id),
    room TEXT NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users (id),
    text TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX chat_lines_by_game ON chat_lines (game_id);
CREATE INDEX chat_lines_by_user ON chat_lines (user_id);

-- Time odds: this side starts with this time instead of the base.
ALTER TABLE games ADD COLUMN odds_side TEXT;
ALTER TABLE games ADD COLUMN odds_clock INTEGER;
ALTER TABLE games ADD COLUMN paused INTEGER NOT NULL DEFAULT 0;
ALTER TABLE games ADD COLUMN saved_at INTEGER;

-- These hold all that a profile counts, so it reads no game that it does not list.
DROP INDEX games_by_white;
DROP INDEX games_by_black;
CREATE INDEX games_by_white ON games (white_user, created_at, id, result, black_user, black_level, board_id);
CREATE INDEX games_by_black ON games (black_user, created_at, id, result, white_user, white_level, board_id);
CREATE INDEX unfinished_by_white ON games (white_user) WHERE finished_at IS NULL;
CREATE INDEX unfinished_by_black ON games (black_user) WHERE finished_at IS NULL;
CREATE INDEX ratings_ranked ON ratings (speed, rating);
