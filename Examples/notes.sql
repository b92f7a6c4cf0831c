-- A full-text index with no triggers to keep it up to date, so that done stops and done! is needed.
CREATE TABLE note(id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE VIRTUAL TABLE note_search USING fts5(body, content='note', content_rowid='id');
INSERT INTO note VALUES (1, 'Buy flour');
INSERT INTO note_search(note_search) VALUES ('rebuild');
