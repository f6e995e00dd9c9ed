CREATE TABLE loans (
  loan_id   TEXT PRIMARY KEY,
  member_id INTEGER NOT NULL,
  state     TEXT NOT NULL DEFAULT 'out' CHECK (state IN ('out', 'returned', 'written-off')),
  fine      INTEGER NOT NULL DEFAULT 0
);

-- Each row is mailed to the member, so an event that took effect twice would show here.
CREATE TABLE receipts (
  loan_id   TEXT NOT NULL REFERENCES loans,
  member_id INTEGER NOT NULL,
  fine      INTEGER NOT NULL
);
