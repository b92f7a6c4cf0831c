CREATE TABLE account(id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE, plan TEXT NOT NULL);
INSERT INTO account VALUES
  (1, 'one@example.com', 'trial'), (2, 'two@example.com', 'pro'), (3, 'three@example.com', 'team');
