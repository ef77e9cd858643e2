-- These now hold the number of any engine, and the levels keep theirs.
ALTER TABLE games RENAME COLUMN white_level TO white_engine;
ALTER TABLE games RENAME COLUMN black_level TO black_engine;
-- 1 while the engine's name is kept from its opponent, and 2 once it has been told.
ALTER TABLE games ADD COLUMN blind INTEGER NOT NULL DEFAULT 0;

-- The opponents that the club has trained. One that is removed keeps its row for its games, without its network.
CREATE TABLE trained_engines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    rating INTEGER NOT NULL,
    network BLOB,
    -- The member whose games it has learnt from.
    user_id INTEGER REFERENCES users (id),
    created_at INTEGER NOT NULL
) STRICT;

-- How a game against an engine felt to the member who played it.
CREATE TABLE impressions (
    game_id TEXT PRIMARY KEY REFERENCES games (id),
    user_id INTEGER NOT NULL REFERENCES users (id),
    likeness TEXT,
    difficulty TEXT,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX impressions_by_user ON impressions (user_id);

-- A rating's speed may now name another pool. Games against engines move to their own, and since they have coloured
-- every rating that came after them, the program then works the ledger out again.
UPDATE rating_changes SET speed = 'engines'
WHERE game_id IN (SELECT id FROM games WHERE white_engine IS NOT NULL OR black_engine IS NOT NULL);
CREATE TABLE stale_ratings (
    entries INTEGER NOT NULL
) STRICT;
INSERT INTO stale_ratings (entries) SELECT COUNT(*) FROM rating_changes WHERE speed = 'engines';
