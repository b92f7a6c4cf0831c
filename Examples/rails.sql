-- A schema as Rails makes it: few foreign keys, and attachments that name their owner's class.
CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT NOT NULL, email TEXT UNIQUE);
CREATE TABLE traces(id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL, name TEXT);
CREATE TABLE attachments(id INTEGER PRIMARY KEY, name TEXT, record_type TEXT NOT NULL, record_id INTEGER NOT NULL);
INSERT INTO users VALUES (1, 'Ann', 'ann@example.org'), (2, 'Bob', 'bob@example.org');
INSERT INTO traces VALUES (1, 2, 'Coast walk');
INSERT INTO attachments VALUES (1, 'avatar.png', 'User', 1), (2, 'walk.gpx', 'Trace', 1);
