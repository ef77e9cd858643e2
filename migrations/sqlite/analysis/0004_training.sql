-- The deeper searches behind a review's marks. A suspect and its check are JSON.
CREATE TABLE review_checks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    review INTEGER NOT NULL REFERENCES reviews (id) ON DELETE CASCADE,
    suspect TEXT NOT NULL,
    outcome TEXT,
    -- Its place within its review. The lowest goes first, so that reviews advance side by side.
    turn INTEGER NOT NULL,
    leased_until INTEGER NOT NULL DEFAULT 0,
    UNIQUE (review, suspect)
) STRICT;
CREATE INDEX review_checks_waiting ON review_checks (turn, id) WHERE outcome IS NULL;

-- A subject is a game's id, or `archive-` and that of one in the archive, which then has a collection.
CREATE TABLE puzzle_searches (
    subject TEXT PRIMARY KEY,
    collection INTEGER,
    turn INTEGER NOT NULL,
    leased_until INTEGER NOT NULL DEFAULT 0,
    is_done INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX puzzle_searches_waiting ON puzzle_searches (turn) WHERE is_done = 0;
CREATE INDEX puzzle_searches_by_collection ON puzzle_searches (collection) WHERE collection IS NOT NULL;

CREATE TABLE puzzles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Its subject and ply, or if it was imported a hash of its position and moves.
    name TEXT NOT NULL UNIQUE,
    -- The moves are in UCI, and the first is the opponent's.
    fen TEXT NOT NULL,
    moves TEXT NOT NULL,
    -- A bit for each motif.
    motifs INTEGER NOT NULL,
    rating INTEGER NOT NULL,
    plays INTEGER NOT NULL DEFAULT 0,
    subject TEXT,
    ply INTEGER,
    collection INTEGER
) STRICT;
CREATE INDEX puzzles_by_rating ON puzzles (rating, id, motifs, collection);
CREATE INDEX puzzles_by_subject ON puzzles (subject) WHERE subject IS NOT NULL;
CREATE INDEX puzzles_by_collection ON puzzles (collection) WHERE collection IS NOT NULL;

CREATE TABLE puzzle_attempts (
    user_id INTEGER NOT NULL,
    puzzle INTEGER NOT NULL REFERENCES puzzles (id) ON DELETE CASCADE,
    first_attempt TEXT NOT NULL,
    -- How often it has been solved when it was due, since it was last failed.
    streak INTEGER NOT NULL,
    due_at INTEGER,
    PRIMARY KEY (user_id, puzzle)
) STRICT;
CREATE INDEX puzzle_attempts_by_puzzle ON puzzle_attempts (puzzle);

CREATE TABLE puzzle_ratings (
    user_id INTEGER PRIMARY KEY,
    rating INTEGER NOT NULL,
    attempts INTEGER NOT NULL
) STRICT;

-- A day is counted from the Unix epoch.
CREATE TABLE daily_puzzles (
    day INTEGER PRIMARY KEY,
    puzzle INTEGER NOT NULL REFERENCES puzzles (id) ON DELETE CASCADE
) STRICT;

CREATE TABLE game_insights (
    user_id INTEGER NOT NULL,
    game_id TEXT NOT NULL,
    played_at INTEGER NOT NULL,
    facts TEXT NOT NULL,
    PRIMARY KEY (user_id, game_id)
) STRICT;
CREATE INDEX game_insights_by_game ON game_insights (game_id);
