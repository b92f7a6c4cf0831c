CREATE TABLE artist(id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT);
CREATE TABLE album(
  id INTEGER PRIMARY KEY,
  title TEXT NOT NULL,
  artist INTEGER NOT NULL REFERENCES artist ON DELETE CASCADE);
INSERT INTO artist VALUES (1, 'Nina Simone', NULL), (2, 'Miles Davis', 'US'), (3, 'Simone, Nina', 'US');
INSERT INTO album VALUES
  (1, 'Little Girl Blue', 1), (2, 'Kind of Blue', 2), (3, 'Pastel Blues', 3), (4, 'Baltimore', 3);
