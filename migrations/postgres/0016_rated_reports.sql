-- Whether a member's casual games count too.
ALTER TABLE fair_play_cases ADD COLUMN with_casual BIGINT NOT NULL DEFAULT 0;
