CREATE TABLE product(
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  category TEXT NOT NULL,
  price REAL NOT NULL CHECK (price > 0));
INSERT INTO product VALUES
  (1, 'Assam', 'tea', 4.2), (2, 'Sencha', 'tea', 6.0), (3, 'Mocha', 'coffee', 8.5);
