CREATE TABLE boards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    -- Of the bridge's token. A board without one is out of use.
    token_hash BLOB UNIQUE,
    simulated INTEGER NOT NULL,
    -- What a member needs in order to sit down at the board. It proves only that they are in the room.
    seat_code TEXT NOT NULL,
    -- JSON, in which a missing key has its default.
    settings TEXT NOT NULL DEFAULT '{}',
    -- The game whose position the pieces show, until they are reset.
    game_id TEXT REFERENCES games (id),
    -- 'by_hand' or 'by_robot' while a person is seated. A guest has no user.
    seat TEXT,
    seat_user INTEGER REFERENCES users (id),
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE board_queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    board_id INTEGER NOT NULL REFERENCES boards (id),
    -- A guest has none.
    user_id INTEGER REFERENCES users (id),
    -- JSON: the opponent, the clock and the stakes.
    wish TEXT NOT NULL,
    UNIQUE (board_id, user_id)
) STRICT;

-- A side with neither a user nor a level is a guest at the board.
ALTER TABLE games ADD COLUMN board_id INTEGER REFERENCES boards (id);
-- Falls to 0 if the game is finished on screen.
ALTER TABLE games ADD COLUMN on_board INTEGER NOT NULL DEFAULT 0;
ALTER TABLE games ADD COLUMN seated_side TEXT;
CREATE INDEX games_by_board ON games (board_id, created_at) WHERE board_id IS NOT NULL;
