ALTER TABLE users ADD COLUMN organiser INTEGER NOT NULL DEFAULT 0;

-- Whoever has entered a tournament, with an account or without.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    -- The name's words in order, without case or accents. Empty once the name has been erased.
    name_key TEXT NOT NULL,
    user_id INTEGER UNIQUE REFERENCES users (id),
    birth_year INTEGER,
    -- JSON: what a TRF file said of their title, federation and the like.
    fide TEXT NOT NULL DEFAULT '{}',
    first_rating INTEGER,
    -- These two are worked out from the results over the board.
    club_rating INTEGER,
    club_games INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX people_by_name ON people (name_key);

CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- JSON. The name and the start are repeated, for lists and for games.
    settings TEXT NOT NULL,
    name TEXT NOT NULL,
    starts_at INTEGER NOT NULL,
    counts_for_club_rating INTEGER NOT NULL,
    organiser_id INTEGER NOT NULL REFERENCES users (id),
    stage TEXT NOT NULL,
    initial_color TEXT NOT NULL,
    next_round_at INTEGER,
    -- When time alone next moves it on.
    due_at INTEGER,
    -- Each change names the one that it follows.
    revision INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX tournaments_by_stage ON tournaments (stage, starts_at);
CREATE INDEX tournaments_by_due_at ON tournaments (due_at);

CREATE TABLE entrants (
    tournament_id INTEGER NOT NULL REFERENCES tournaments (id),
    person_id INTEGER NOT NULL REFERENCES people (id),
    section INTEGER NOT NULL,
    rating INTEGER,
    attendance TEXT NOT NULL,
    seed INTEGER,
    final_rank INTEGER,
    PRIMARY KEY (tournament_id, person_id)
) STRICT;
CREATE INDEX entrants_by_person ON entrants (person_id);

-- A game, or with no Black a bye.
CREATE TABLE pairings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tournament_id INTEGER NOT NULL REFERENCES tournaments (id),
    section INTEGER NOT NULL,
    round INTEGER NOT NULL,
    board INTEGER NOT NULL,
    white_person INTEGER NOT NULL REFERENCES people (id),
    black_person INTEGER REFERENCES people (id),
    outcome TEXT,
    rated INTEGER NOT NULL,
    -- An organiser has set the outcome, so that the game's own no longer decides.
    overruled INTEGER NOT NULL,
    -- Chosen before the game is made.
    game_id TEXT,
    -- JSON: what an arena's score needs to know of the game.
    played TEXT,
    robot_board INTEGER,
    white_ready_until INTEGER,
    black_ready_until INTEGER,
    deadline INTEGER,
    -- PGN with no names.
    moves TEXT,
    archive_id INTEGER
) STRICT;
CREATE INDEX pairings_by_tournament ON pairings (tournament_id);
CREATE INDEX pairings_by_game ON pairings (game_id);
CREATE INDEX pairings_by_robot_board ON pairings (robot_board);

CREATE TABLE tournament_log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tournament_id INTEGER NOT NULL REFERENCES tournaments (id),
    user_id INTEGER NOT NULL REFERENCES users (id),
    deed TEXT NOT NULL,
    -- Whom it was done to. Their name is not in the text, so that it can be erased.
    person_id INTEGER,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX tournament_log_by_tournament ON tournament_log (tournament_id, id);

CREATE TABLE tournament_chat (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tournament_id INTEGER NOT NULL REFERENCES tournaments (id),
    user_id INTEGER NOT NULL REFERENCES users (id),
    text TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX tournament_chat_by_tournament ON tournament_chat (tournament_id, id);
CREATE INDEX tournament_chat_by_user ON tournament_chat (user_id);

ALTER TABLE games ADD COLUMN tournament_id INTEGER;
ALTER TABLE games ADD COLUMN tournament_round INTEGER;
ALTER TABLE games ADD COLUMN allows_berserk INTEGER NOT NULL DEFAULT 0;
ALTER TABLE games ADD COLUMN berserk_side TEXT;
