-- What a game looked like before it was corrected, merged or deleted, so that importing it again does not undo that.
CREATE TABLE archive_withdrawn (
    collection BIGINT NOT NULL REFERENCES archive_collections (id),
    fingerprint BYTEA NOT NULL,
    revision BIGINT NOT NULL,
    -- The game that stands for it now, unless it was deleted.
    successor BIGINT,
    PRIMARY KEY (collection, fingerprint)
);
CREATE INDEX archive_withdrawn_by_revision ON archive_withdrawn (collection, revision);
CREATE INDEX archive_withdrawn_by_successor ON archive_withdrawn (successor);

-- Games that look alike, and that someone has said are not one game.
CREATE TABLE archive_distinct_games (
    collection BIGINT NOT NULL REFERENCES archive_collections (id),
    earlier BIGINT NOT NULL,
    later BIGINT NOT NULL,
    PRIMARY KEY (collection, earlier, later)
);

-- Spellings that are one player. The games keep their own, so a merge is undone by deleting its row.
CREATE TABLE archive_spellings (
    spelling TEXT PRIMARY KEY,
    name TEXT NOT NULL
);

-- As JSON, written with the games that they count. After a crash the report is behind them.
ALTER TABLE archive_imports ADD COLUMN counts TEXT;
