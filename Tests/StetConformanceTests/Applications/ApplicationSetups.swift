extension Setup {
  /// As Rails makes it: few foreign keys, and attachments that name their owner's class.
  static let rails: Setup = """
    CREATE TABLE users(id KEY, name TEXT NOT NULL);
    CREATE TABLE traces(id KEY, user_id BIGINT, name TEXT);
    CREATE TABLE attachments(id KEY, name TEXT, record_type TEXT NOT NULL, record_id BIGINT NOT NULL);
    CREATE INDEX attachments_record ON attachments(record_type, record_id);
    INSERT INTO users VALUES (1, 'Ann'), (2, 'Bob'), (3, 'Cy');
    INSERT INTO traces VALUES (1, 2, 'walk');
    INSERT INTO attachments VALUES (1, 'avatar', 'User', 1), (2, 'gpx', 'Trace', 1), (3, 'photo', 'User', 2)
    """

  /// As Django makes it, with a generic relation whose `object_id` is text.
  static let django: Setup = """
    CREATE TABLE django_content_type(id KEY, app_label TEXT NOT NULL, model TEXT NOT NULL, UNIQUE(app_label, model));
    CREATE TABLE auth_user(id KEY, username TEXT NOT NULL);
    CREATE TABLE blog_post(id KEY, title TEXT);
    CREATE TABLE notes_note(id KEY, body TEXT, object_id TEXT NOT NULL,
      content_type_id INTEGER NOT NULL REFERENCES django_content_type DEFERRABLE INITIALLY DEFERRED);
    INSERT INTO django_content_type VALUES (4, 'auth', 'user'), (7, 'blog', 'post');
    INSERT INTO auth_user VALUES (1, 'ann'), (2, 'bob');
    INSERT INTO blog_post VALUES (1, 'Hello');
    INSERT INTO notes_note VALUES (1, 'on ann', '1', 4), (2, 'on the post', '1', 7), (3, 'damaged', 'x', 4)
    """
}
