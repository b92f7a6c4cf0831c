/// Customers with orders and tags: a cycle, a self-reference, a composite key and a junction.
package enum ShopSchema {
  /// In the conformance suite's SQL.
  package static let sql: String = """
    CREATE TABLE customer(id KEY, name TEXT NOT NULL, email TEXT UNIQUE,
      referrer INTEGER REFERENCES customer, favourite INTEGER REFERENCES LATER orders);
    CREATE TABLE orders(id KEY, customer INTEGER NOT NULL REFERENCES customer, total NUMERIC);
    CREATE TABLE line(orders INTEGER REFERENCES orders, n INTEGER, what TEXT, PRIMARY KEY(orders, n));
    CREATE TABLE remark(id KEY, orders INTEGER NOT NULL, n INTEGER NOT NULL, body TEXT,
      FOREIGN KEY(orders, n) REFERENCES line);
    CREATE TABLE tag(id KEY, word TEXT);
    CREATE TABLE tagging(customer INTEGER REFERENCES customer, tag INTEGER REFERENCES tag, PRIMARY KEY(customer, tag));
    CREATE TABLE visit(id KEY, customer INTEGER, page TEXT);
    INSERT INTO customer VALUES (1, 'Ada', 'ada@example.org', NULL, 10), (2, 'Émile', NULL, 1, 11), (3, 'Cy', NULL, NULL, NULL);
    INSERT INTO orders VALUES (10, 1, 9.5), (11, 1, 20), (12, 2, 3.25);
    INSERT INTO line VALUES (10, 1, 'nail'), (10, 2, 'bolt'), (12, 1, 'nut');
    INSERT INTO remark VALUES (1, 10, 2, 'rusty');
    INSERT INTO tag VALUES (1, 'new'), (2, 'paid'), (3, 'late');
    INSERT INTO tagging VALUES (1, 1), (1, 2), (2, 2);
    INSERT INTO visit VALUES (1, 1, '/ada')
    """
}

extension Workbench {
  /// The shop in a SQLite file, after `more`.
  package static func shop(_ more: String = "") throws -> Workbench {
    try Workbench(
      ShopSchema.sql.replacing("id KEY", with: "id INTEGER PRIMARY KEY")
        .replacing("REFERENCES LATER", with: "REFERENCES") + ";" + more)
  }
}
