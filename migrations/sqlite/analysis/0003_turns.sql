-- Within a priority the lowest turn goes first. Each asker's positions count up from the turn that is being served.
ALTER TABLE analysis_jobs ADD COLUMN turn INTEGER NOT NULL DEFAULT 0;
DROP INDEX analysis_jobs_in_turn;
CREATE INDEX analysis_jobs_in_turn ON analysis_jobs (priority, leased_until, turn, id);
