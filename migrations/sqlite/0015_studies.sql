-- A nonce is the random number of the request that made the row, which makes a repeated request harmless.
CREATE TABLE studies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner INTEGER NOT NULL REFERENCES users (id),
    nonce INTEGER NOT NULL,
    name TEXT NOT NULL,
    audience TEXT NOT NULL DEFAULT 'private',
    -- JSON: where the leader's board stands.
    spot TEXT,
    led_at INTEGER NOT NULL DEFAULT 0,
    changed_at INTEGER NOT NULL,
    UNIQUE (owner, nonce)
) STRICT;

CREATE TABLE study_members (
    study_id INTEGER NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users (id),
    can_edit INTEGER NOT NULL,
    PRIMARY KEY (study_id, user_id)
) STRICT;
CREATE INDEX study_members_by_user ON study_members (user_id);

CREATE TABLE study_groups (
    study_id INTEGER NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    group_name TEXT NOT NULL,
    can_edit INTEGER NOT NULL,
    PRIMARY KEY (study_id, group_name)
) STRICT;

CREATE TABLE chapters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    study_id INTEGER NOT NULL REFERENCES studies (id) ON DELETE CASCADE,
    nonce INTEGER NOT NULL,
    place INTEGER NOT NULL,
    name TEXT NOT NULL,
    mode TEXT NOT NULL,
    side TEXT NOT NULL,
    is_deleted INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL,
    -- Those of the latest edits, with spaces between.
    edit_nonces TEXT NOT NULL DEFAULT '',
    pgn TEXT NOT NULL
) STRICT;
CREATE INDEX chapters_by_study ON chapters (study_id);

-- What can be brought back: a whole chapter, or a line that began at this ply and had this rank among its alternatives.
CREATE TABLE study_deletions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chapter_id INTEGER NOT NULL REFERENCES chapters (id) ON DELETE CASCADE,
    description TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    ply INTEGER NOT NULL DEFAULT 0,
    line_rank INTEGER NOT NULL DEFAULT 0,
    line_pgn TEXT
) STRICT;
CREATE INDEX study_deletions_by_chapter ON study_deletions (chapter_id);

CREATE TABLE chapter_results (
    chapter_id INTEGER NOT NULL REFERENCES chapters (id) ON DELETE CASCADE,
    user_id INTEGER NOT NULL REFERENCES users (id),
    mistakes INTEGER NOT NULL,
    game_id TEXT,
    PRIMARY KEY (chapter_id, user_id)
) STRICT;

-- A lesson has a study, or the ids of puzzles with commas between.
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    coach INTEGER NOT NULL REFERENCES users (id),
    nonce INTEGER NOT NULL,
    group_name TEXT NOT NULL,
    study_id INTEGER REFERENCES studies (id) ON DELETE CASCADE,
    motif TEXT,
    puzzles TEXT NOT NULL DEFAULT '',
    set_at INTEGER NOT NULL,
    UNIQUE (coach, nonce)
) STRICT;
