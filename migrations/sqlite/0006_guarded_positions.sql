-- While a rated game is in progress: the Polyglot hash of the position on its board, and the plies played.
ALTER TABLE games ADD COLUMN guarded_position INTEGER;
ALTER TABLE games ADD COLUMN guarded_ply INTEGER;
CREATE INDEX games_guarded ON games (guarded_position) WHERE guarded_position IS NOT NULL;
