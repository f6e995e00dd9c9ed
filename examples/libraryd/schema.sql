CREATE TABLE loans (
  loan_id   TEXT PRIMARY KEY,
  member_id INTEGER NOT NULL,
  state     TEXT NOT NULL DEFAULT 'out' CHECK (state IN ('out', 'returned')),
  fine      INTEGER NOT NULL DEFAULT 0
);
