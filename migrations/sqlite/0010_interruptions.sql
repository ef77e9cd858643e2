-- Who has not been back since a board interrupted the game: 'white', 'black' or 'both'.
ALTER TABLE games ADD COLUMN awaited_side TEXT;

-- The person at a board is logged too when they work its robot, but their name does not outlast their account.
ALTER TABLE audit_log ADD COLUMN keeps_name INTEGER NOT NULL DEFAULT 1;
