CREATE TABLE customer(
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, email TEXT UNIQUE, settings JSON,
  referrer INTEGER REFERENCES customer);
CREATE TABLE product(sku TEXT PRIMARY KEY, name TEXT NOT NULL, price REAL NOT NULL);
CREATE TABLE invoice(id INTEGER PRIMARY KEY, customer INTEGER NOT NULL REFERENCES customer, state TEXT NOT NULL);
CREATE TABLE line(
  invoice INTEGER REFERENCES invoice, product TEXT REFERENCES product, qty INTEGER NOT NULL,
  PRIMARY KEY(invoice, product));
CREATE TABLE wish(customer INTEGER REFERENCES customer, product TEXT REFERENCES product, PRIMARY KEY(customer, product));
INSERT INTO customer VALUES
  (1, 'Corner Cafe', 'cafe@example.org', '{"theme":{"name":"dark","size":12},"rate":1.50}', NULL),
  (2, 'Harbour Books', 'books@example.org', '{}', 1),
  (3, 'harbour books ltd', NULL, '{}', NULL);
INSERT INTO product VALUES ('0041', 'Hinge', 2.5), ('0042', 'Latch', 3.75), ('0043', 'Handle', 12);
INSERT INTO invoice VALUES (10, 1, 'paid'), (11, 1, 'open'), (12, 2, 'paid'), (13, 3, 'open');
INSERT INTO line VALUES (10, '0041', 4), (10, '0042', 1), (11, '0043', 2), (12, '0041', 10), (13, '0042', 3);
INSERT INTO wish VALUES (1, '0043'), (2, '0043'), (3, '0043'), (3, '0041');
