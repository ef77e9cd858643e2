CREATE TABLE audit_log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- None for the command line.
    admin_id INTEGER REFERENCES users (id),
    action TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
