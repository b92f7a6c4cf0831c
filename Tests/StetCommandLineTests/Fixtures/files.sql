CREATE TABLE thing(id INTEGER PRIMARY KEY, name TEXT NOT NULL DEFAULT 'unnamed', note TEXT, price REAL,
  sold BOOLEAN, details JSON, added DATETIME, anything);
CREATE TABLE part(id INTEGER PRIMARY KEY, thing INTEGER REFERENCES thing ON DELETE CASCADE, label TEXT);
INSERT INTO thing VALUES
  (1, '=1+1', '''+47', -12.5, 't', '{"a": [1, 2]}', '2026-03-04 14:30:15', x'00FF'),
  (2, '', ' padded ', 1e300, 'f', '"123"', NULL, '12'),
  (3, 'NULL', 'C:\temp', NULL, 't', 'null', '2026-03-05 00:00:00', 1.5),
  (4, 'Łódź', 'two' || char(13, 10) || 'lines' || char(9), 0.1, NULL, '123', NULL, '02134');
INSERT INTO part VALUES (1, 3, 'lid'), (2, 4, 'foot');
