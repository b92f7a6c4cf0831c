CREATE TABLE stock(
  sku TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  qty INTEGER NOT NULL CHECK (qty >= 0),
  price REAL,
  counted_on DATE);
INSERT INTO stock VALUES
  ('A-01', 'Hinge', 120, 2.5, '2026-11-02'),
  ('A-02', 'Lach', 40, 3.75, '2026-11-02'),
  ('B-07', 'Handle', 15, 12.0, '2026-11-03');
