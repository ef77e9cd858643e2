-- Who may queue at a board that admits only named members. Its settings used to list their names.
CREATE TABLE board_invitations (
    board_id INTEGER NOT NULL REFERENCES boards (id),
    user_id INTEGER NOT NULL REFERENCES users (id),
    PRIMARY KEY (board_id, user_id)
) STRICT;
INSERT INTO board_invitations (board_id, user_id)
SELECT DISTINCT boards.id, users.id FROM boards, json_each(settings, '$.admission.names') listed
JOIN users ON name_key = lower(listed.value) AND deleted = 0;
UPDATE boards SET settings = json_replace(settings, '$.admission.names', json('[]'));
ALTER TABLE board_queue RENAME COLUMN wish TO request;

-- What a member was called, once their account has been deleted.
ALTER TABLE audit_log ADD COLUMN admin_name TEXT;
ALTER TABLE audit_log ADD COLUMN subject_name TEXT;
UPDATE audit_log SET action = 'deleted' WHERE action = 'deleted an account, now';

-- At most one row, of JSON. Without it, the shipped baseline is used.
CREATE TABLE fair_play_baseline (
    id INTEGER PRIMARY KEY,
    baseline TEXT NOT NULL
) STRICT;
INSERT INTO fair_play_baseline (id, baseline) SELECT 1, fair_play_baseline FROM site WHERE fair_play_baseline IS NOT NULL;
ALTER TABLE site DROP COLUMN fair_play_baseline;
