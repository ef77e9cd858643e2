-- Work that must follow a change, written in that change's transaction. There is a row for each subscriber.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subscriber TEXT NOT NULL,
    -- The id of the game or member that has changed.
    subject TEXT NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    retry_at INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX outbox_by_subscriber ON outbox (subscriber, id);

INSERT INTO outbox (subscriber, subject) SELECT 'archive game', game_id FROM archive_outbox ORDER BY id;
-- No connection outlives an upgrade, so nobody is left to hear of the access changes.
DROP TABLE archive_outbox;
DROP TABLE access_changes;

-- Earlier deletions could leave these behind.
INSERT INTO outbox (subscriber, subject) SELECT 'erase from archive', CAST(id AS TEXT) FROM users WHERE deleted = 1;
INSERT INTO outbox (subscriber, subject) SELECT 'erase from analysis', CAST(id AS TEXT) FROM users WHERE deleted = 1;
UPDATE boards SET seat = NULL, seat_user = NULL WHERE seat_user IN (SELECT id FROM users WHERE deleted = 1);

CREATE TABLE timers (
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    due_at INTEGER NOT NULL,
    PRIMARY KEY (kind, subject)
) STRICT;
CREATE INDEX timers_by_time ON timers (due_at);

-- One row: when a server was last known to be running. Timers do not count the time since.
CREATE TABLE heartbeat (
    running_at INTEGER
) STRICT;
INSERT INTO heartbeat (running_at) VALUES (NULL);
