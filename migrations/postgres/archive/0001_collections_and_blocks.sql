-- One row. Every change takes its lock and the next revision, so revisions are numbered in commit order.
CREATE TABLE archive_log (
    revision BIGINT NOT NULL,
    next_game BIGINT NOT NULL
);
INSERT INTO archive_log VALUES (0, 1);

CREATE TABLE archive_collections (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    -- The user whose own collection it is. The club's have none.
    owner BIGINT UNIQUE,
    public BIGINT NOT NULL,
    -- Games played on the site go here.
    site BIGINT NOT NULL,
    games BIGINT NOT NULL DEFAULT 0,
    bytes BIGINT NOT NULL DEFAULT 0
);

-- Up to about a thousand games, compressed together. A game's id is its block's plus its slot.
CREATE TABLE archive_blocks (
    id BIGINT PRIMARY KEY,
    collection BIGINT NOT NULL REFERENCES archive_collections (id),
    -- Of its last change. Indexes catch up by reading the blocks with a later revision than their own.
    revision BIGINT NOT NULL,
    slots BIGINT NOT NULL,
    weight BIGINT NOT NULL,
    digest BIGINT NOT NULL,
    fingerprints BYTEA NOT NULL,
    data BYTEA NOT NULL
);
-- Neither would gain from being compressed again.
ALTER TABLE archive_blocks ALTER fingerprints SET STORAGE EXTERNAL, ALTER data SET STORAGE EXTERNAL;
CREATE INDEX archive_blocks_by_revision ON archive_blocks (revision);
CREATE INDEX archive_blocks_by_collection ON archive_blocks (collection, id);
CREATE INDEX archive_blocks_by_collection_and_revision ON archive_blocks (collection, revision);

-- A row outlives the deletion of its game from the archive, so that the game does not come back.
CREATE TABLE archive_site_games (
    game_id TEXT PRIMARY KEY,
    archive_id BIGINT NOT NULL
);

CREATE TABLE archive_imports (
    id BIGINT PRIMARY KEY,
    owner BIGINT NOT NULL,
    -- The progress that its owner is shown, as JSON.
    report TEXT NOT NULL,
    cancelled BIGINT NOT NULL DEFAULT 0,
    -- A running import that stops updating this has lost its server.
    updated_at BIGINT NOT NULL
);
CREATE INDEX archive_imports_by_owner ON archive_imports (owner, id);
