-- One row. Every change takes its lock and the next revision, so revisions are numbered in commit order.
CREATE TABLE archive_log (
    revision INTEGER NOT NULL,
    next_game INTEGER NOT NULL
) STRICT;
INSERT INTO archive_log VALUES (0, 1);

CREATE TABLE archive_collections (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    -- The user whose own collection it is. The club's have none.
    owner INTEGER UNIQUE,
    public INTEGER NOT NULL,
    -- Games played on the site go here.
    site INTEGER NOT NULL,
    games INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Up to about a thousand games, compressed together. A game's id is its block's plus its slot.
CREATE TABLE archive_blocks (
    id INTEGER PRIMARY KEY,
    collection INTEGER NOT NULL REFERENCES archive_collections (id),
    -- Of its last change. Indexes catch up by reading the blocks with a later revision than their own.
    revision INTEGER NOT NULL,
    slots INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    fingerprints BLOB NOT NULL,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX archive_blocks_by_revision ON archive_blocks (revision);
CREATE INDEX archive_blocks_by_collection ON archive_blocks (collection, id);
CREATE INDEX archive_blocks_by_collection_and_revision ON archive_blocks (collection, revision);

-- A row outlives the deletion of its game from the archive, so that the game does not come back.
CREATE TABLE archive_site_games (
    game_id TEXT PRIMARY KEY,
    archive_id INTEGER NOT NULL
) STRICT;

CREATE TABLE archive_imports (
    id INTEGER PRIMARY KEY,
    owner INTEGER NOT NULL,
    -- The progress that its owner is shown, as JSON.
    report TEXT NOT NULL,
    cancelled INTEGER NOT NULL DEFAULT 0,
    -- A running import that stops updating this has lost its server.
    updated_at INTEGER NOT NULL
) STRICT;
CREATE INDEX archive_imports_by_owner ON archive_imports (owner, id);
