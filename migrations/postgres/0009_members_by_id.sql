-- Who may queue at a board that admits only named members. Its settings used to list their names.
CREATE TABLE board_invitations (
    board_id BIGINT NOT NULL REFERENCES boards (id),
    user_id BIGINT NOT NULL REFERENCES users (id),
    PRIMARY KEY (board_id, user_id)
);
-- PostgreSQL's JSON refuses the escape for a zero byte, which no member's name holds.
INSERT INTO board_invitations (board_id, user_id)
SELECT DISTINCT boards.id, users.id
FROM boards, jsonb_array_elements_text(replace(settings, '\u0000', '\u0001')::jsonb #> '{admission,names}') listed
JOIN users ON name_key = lower(listed) AND deleted = 0;
UPDATE boards SET settings = jsonb_set(replace(settings, '\u0000', '\u0001')::jsonb, '{admission,names}', '[]', false)::text;
ALTER TABLE board_queue RENAME COLUMN wish TO request;

-- What a member was called, once their account has been deleted.
ALTER TABLE audit_log ADD COLUMN admin_name TEXT;
ALTER TABLE audit_log ADD COLUMN subject_name TEXT;
UPDATE audit_log SET action = 'deleted' WHERE action = 'deleted an account, now';

-- At most one row, of JSON. Without it, the shipped baseline is used.
CREATE TABLE fair_play_baseline (
    id BIGINT PRIMARY KEY,
    baseline TEXT NOT NULL
);
INSERT INTO fair_play_baseline (id, baseline) SELECT 1, fair_play_baseline FROM site WHERE fair_play_baseline IS NOT NULL;
ALTER TABLE site DROP COLUMN fair_play_baseline;
