-- Voiding a game used to leave its players' peaks as they were. A peak is the start plus the greatest gain so far.
UPDATE ratings SET peak = 1500 + (
    SELECT COALESCE(MAX(gain), 0) FROM (
        SELECT SUM(change) OVER (ORDER BY created_at) AS gain FROM rating_changes entry
        WHERE entry.user_id = ratings.user_id AND entry.speed = ratings.speed
    ) gains WHERE gain > 0
) WHERE user_id IN (
    SELECT white_user FROM games WHERE reason = 'voided' UNION SELECT black_user FROM games WHERE reason = 'voided'
);
