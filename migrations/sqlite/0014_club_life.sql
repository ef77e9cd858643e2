-- An account with an empty password hash, and not deleted, has been invited and has not joined yet.
ALTER TABLE users ADD COLUMN real_name TEXT NOT NULL DEFAULT '';
-- Its words in order of the alphabet, without case or accents.
ALTER TABLE users ADD COLUMN real_name_key TEXT NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN email TEXT NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN starting_rating INTEGER;
ALTER TABLE users ADD COLUMN junior INTEGER NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN guardian_id INTEGER REFERENCES users (id);
-- A junior who may write and read more than the preset phrases.
ALTER TABLE users ADD COLUMN free_chat INTEGER NOT NULL DEFAULT 0;
-- The club knows who this is.
ALTER TABLE users ADD COLUMN approved INTEGER NOT NULL DEFAULT 0;
-- Cannot log in until they are approved.
ALTER TABLE users ADD COLUMN waiting INTEGER NOT NULL DEFAULT 0;
-- Where anyone could sign up, nobody has vouched for the members.
UPDATE users SET approved = 1 WHERE admin + organiser > 0 OR (SELECT registration FROM site) <> 'open';
CREATE INDEX users_who_are_juniors ON users (id) WHERE junior = 1;
CREATE INDEX users_by_guardian ON users (guardian_id) WHERE guardian_id IS NOT NULL;
CREATE INDEX users_by_email ON users (lower(email));
CREATE INDEX users_by_look ON users (
    rtrim(replace(replace(replace(replace(replace(lower(replace(name, 'I', 'l')), '1', 'l'), '0', 'o'), '-', '_'), 'rn', 'm'), 'vv', 'w'), '_')
);

CREATE TABLE member_groups (
    user_id INTEGER NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    PRIMARY KEY (user_id, name)
) STRICT;

CREATE TABLE blocks (
    user_id INTEGER NOT NULL REFERENCES users (id),
    blocked_user INTEGER NOT NULL REFERENCES users (id),
    PRIMARY KEY (user_id, blocked_user)
) STRICT;

-- One row.
CREATE TABLE club_profile (
    name TEXT NOT NULL DEFAULT '',
    colour TEXT NOT NULL DEFAULT '',
    time_zone TEXT NOT NULL DEFAULT 'UTC',
    members_only INTEGER NOT NULL DEFAULT 0,
    -- The site's public address, as a server was last given it. Commands print links with it.
    address TEXT NOT NULL DEFAULT '',
    -- A square PNG.
    logo BLOB,
    -- Is in the pictures' addresses, so that browsers fetch new ones.
    revision INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO club_profile (revision) VALUES (0);

-- Keys that the site makes for itself when it first needs them.
CREATE TABLE site_keys (
    purpose TEXT PRIMARY KEY,
    secret BLOB NOT NULL
) STRICT;

-- How the last backup, certificate or mail went.
CREATE TABLE health (
    duty TEXT PRIMARY KEY,
    succeeded_at INTEGER,
    problem TEXT
) STRICT;

-- A post of news, or one of the club's pages.
CREATE TABLE articles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page TEXT UNIQUE,
    title TEXT NOT NULL,
    markdown TEXT NOT NULL,
    revision INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE calendar_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    place TEXT NOT NULL,
    -- By the club's own clock, as in '2027-01-05T19:00', so that summer time moves nothing.
    starts TEXT NOT NULL,
    minutes INTEGER NOT NULL,
    -- The last day of a weekly entry, or empty.
    weekly_until TEXT NOT NULL,
    -- Space-separated days on which it does not take place.
    skipped TEXT NOT NULL DEFAULT '',
    revision INTEGER NOT NULL
) STRICT;

CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- None for a visitor.
    reporter_id INTEGER REFERENCES users (id),
    subject_id INTEGER REFERENCES users (id),
    game_id TEXT REFERENCES games (id),
    reason TEXT NOT NULL,
    note TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    closed_at INTEGER
) STRICT;

-- The chat as it was when the report was made.
CREATE TABLE report_lines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    report_id INTEGER NOT NULL REFERENCES reports (id),
    user_id INTEGER NOT NULL REFERENCES users (id),
    text TEXT NOT NULL,
    said_at INTEGER NOT NULL
) STRICT;
CREATE INDEX report_lines_by_report ON report_lines (report_id);

-- A game with so many days for each move has no time control.
ALTER TABLE games ADD COLUMN days INTEGER;
-- Who has offered these, in such a game.
ALTER TABLE games ADD COLUMN draw_offer TEXT;
ALTER TABLE games ADD COLUMN takeback_offer TEXT;
CREATE INDEX games_live ON games (created_at) WHERE finished_at IS NULL AND days IS NULL;

-- Conditional moves.
CREATE TABLE planned_lines (
    game_id TEXT NOT NULL REFERENCES games (id),
    user_id INTEGER NOT NULL REFERENCES users (id),
    -- Space-separated, from the game's first move.
    moves TEXT NOT NULL,
    -- The moves before this one have been played. A takeback to before it ends the plan.
    next_ply INTEGER NOT NULL
) STRICT;
CREATE INDEX planned_lines_by_game ON planned_lines (game_id);

CREATE TABLE holidays (
    user_id INTEGER NOT NULL REFERENCES users (id),
    starts_at INTEGER NOT NULL,
    ends_at INTEGER NOT NULL,
    PRIMARY KEY (user_id, starts_at)
) STRICT;

-- They hold no names, which are looked up when one is shown.
CREATE TABLE notifications (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users (id),
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    -- Such as the ply or the round. The same occasion is told once.
    occasion INTEGER NOT NULL,
    is_read INTEGER NOT NULL DEFAULT 0,
    is_pushed INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    UNIQUE (user_id, kind, subject)
) STRICT;

CREATE TABLE push_subscriptions (
    endpoint TEXT PRIMARY KEY,
    user_id INTEGER NOT NULL REFERENCES users (id),
    -- It ends with this session, since whoever uses the browser next is someone else.
    session_hash BLOB NOT NULL,
    public_key BLOB NOT NULL,
    auth BLOB NOT NULL
) STRICT;
CREATE INDEX push_subscriptions_by_user ON push_subscriptions (user_id);

-- Letters are written as they are sent, so no link's secret is stored.
CREATE TABLE mail_queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id INTEGER NOT NULL REFERENCES users (id),
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    retry_at INTEGER NOT NULL DEFAULT 0
) STRICT;
