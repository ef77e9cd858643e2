-- A game of checkers has its first position here, and any ballot that led to it. A game of chess has neither.
ALTER TABLE games ADD COLUMN checkers_start TEXT;
ALTER TABLE games ADD COLUMN ballot TEXT;
ALTER TABLE site ADD COLUMN checkers BIGINT NOT NULL DEFAULT 1;
