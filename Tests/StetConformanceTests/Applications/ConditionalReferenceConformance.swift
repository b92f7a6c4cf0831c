import TestSupport
import Testing

/// Rows that point at a record by a type and an id are never missed, nor taken for another type's.
@Suite struct ConditionalReferenceConformance {
  private static let ofUsers: String =
    "declare attachments.record_id references users on delete cascade where record_type = 'User'"
  private static let ofTraces: String =
    "declare attachments.record_id references traces on delete cascade where record_type = 'Trace'"
  private static let ofDjangoUsers: String =
    "declare notes_note.object_id references auth_user on delete cascade where content_type_id = "
    + "(select id from django_content_type where app_label = 'auth' and model = 'user')"

  @Test(
    arguments: Backend.engines,
    ["erase users 1", "erase users where id < 3", "merge users 1 into 2"])
  func anUndeclaredPairStopsWithTheLineThatDeclaresIt(backend: Backend, command: String) throws {
    #expect(try Bench(backend, .rails).refuse(command, "done").hasSuffix(Self.ofUsers + "\n"))
  }

  @Test(arguments: Backend.engines)
  func aRecordThatNoPairPointsAtNeedsNoRule(backend: Backend) throws {
    let bench = try Bench(backend, .rails)
    try bench.accept("erase users 3", "done")
    #expect(try bench.rows("SELECT count(*) FROM attachments") == ["3"])
  }

  @Test(arguments: Backend.engines)
  func aPlainDeclarationWouldTakeOtherTypesAlong(backend: Backend) throws {
    let errors = try Bench(backend, .rails).refuse(
      "declare attachments.record_id references users", "erase users 1", "done")
    #expect(errors.contains("names other tables too") && errors.hasSuffix(Self.ofUsers + "\n"))
  }

  @Test(
    arguments: Backend.engines,
    [
      (
        "erase users 1",
        "DELETE FROM attachments WHERE id = 1; DELETE FROM users WHERE id = 1"
      ),
      (
        "edit\ndelete from users where id = 1",
        "DELETE FROM attachments WHERE id = 1; DELETE FROM users WHERE id = 1"
      ),
      (
        "merge users 1 into 2",
        "UPDATE attachments SET record_id = 2 WHERE id = 1; DELETE FROM users WHERE id = 1"
      ),
      (
        "clone users 1 with attachments",
        "INSERT INTO users VALUES (4, 'Ann'); INSERT INTO attachments VALUES (4, 'avatar', 'User', 4)"
      ),
      (
        "edit\nupdate attachments set record_type = 'User' where id = 2\nerase users 1",
        "DELETE FROM attachments WHERE id < 3; DELETE FROM users WHERE id = 1"
      ),
    ])
  func onlyTheRowsOfThatTypeFollow(backend: Backend, example: (commands: String, sql: String))
    throws
  {
    let bench = try Bench(backend, .rails)
    let before = try bench.contents()
    try bench.accept(Self.ofUsers, Self.ofTraces, example.commands, "done")
    #expect(try bench.contents() == bench.contentsOfTwin(after: example.sql))
    try bench.accept(Self.ofUsers, Self.ofTraces, "revert", "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func lookingAndTheRulesGoByTheType(backend: Backend) throws {
    let shell = try Bench(backend, .rails).shell()
    #expect(try shell.run("links users 1").contains("the rule is: " + Self.ofUsers))
    try shell.run(Self.ofUsers, Self.ofTraces)
    #expect(try shell.run("show attachments 1").contains("→ users 1: Ann"))
    #expect(try shell.run("show attachments 2").contains("→ traces 1: walk"))
    #expect(try shell.run("links users 1").hasSuffix("attachments  record_id      1"))
    #expect(try shell.run("list attachments (name) of users 1") == "name\navatar")
    #expect(
      try shell.run("edit attachments 2", "set record_id 3")
        .hasSuffix("invalid: record_id refers to traces 3, which does not exist"))
    #expect(try !shell.run("set record_type User").contains("invalid"))
  }

  @Test(arguments: Backend.engines)
  func aRowThatComesToPointAtTheRecordStopsTheSave(backend: Backend) throws {
    let bench = try Bench(backend, .rails)
    let process = try bench.start(Self.ofUsers, "erase users 1")
    let written = try bench.contents(
      after: "INSERT INTO attachments VALUES (9, 'late', 'User', 1)")
    #expect(try process.finish(with: "done").status == 3)
    #expect(try bench.contents() == written)
  }

  @Test(arguments: Backend.pairs)
  func aCopyBringsThemAlong(here: Backend, there: Backend) throws {
    let (bench, source) = (try Bench(here, .rails), try Bench(there, .rails))
    let before = try bench.contents()
    try bench.application("DELETE FROM attachments WHERE id = 1; DELETE FROM users WHERE id = 1")
    let command = "copy from \(source.asSource) users 1"
    #expect(try bench.refuse(command, "done").hasSuffix(Self.ofUsers + "\n"))
    try bench.accept(Self.ofUsers, command, "done")
    #expect(try bench.contents() == before)
  }

  @Test(arguments: Backend.engines)
  func djangosObjectIdMayBeText(backend: Backend) throws {
    let bench = try Bench(backend, .django)
    #expect(try bench.refuse("erase auth_user 1", "done").hasSuffix(Self.ofDjangoUsers + "\n"))
    let notes = { try bench.rows("SELECT id, object_id FROM notes_note ORDER BY id") }
    try bench.accept(Self.ofDjangoUsers, "merge auth_user 1 into 2", "done")
    #expect(try notes() == ["1|2", "2|1", "3|x"])
    try bench.accept(Self.ofDjangoUsers, "clone auth_user 2 with notes_note", "done")
    #expect(try notes() == ["1|2", "2|1", "3|x", "4|3"])
    try bench.accept(Self.ofDjangoUsers, "erase auth_user 2", "done")
    #expect(try notes() == ["2|1", "3|x", "4|3"])
  }

  @Test(arguments: Backend.engines)
  func aLogOutlivesItsSubject(backend: Backend) throws {
    let bench = try Bench(backend, .rails)
    try bench.accept("declare attachments as log", "erase users 1", "done")
    try bench.accept(Self.ofUsers, "declare attachments as log", "erase users 2", "done")
    #expect(try bench.rows("SELECT count(*) FROM attachments") == ["3"])
  }

  @Test(arguments: Backend.engines, ["erase users 3", "merge users 3 into 2", "links users 3"])
  func aTypeThatHasNoTableIsNeverPassedOverInSilence(backend: Backend, command: String) throws {
    let bench = try Bench(
      backend,
      Setup.rails.adding(
        "ALTER TABLE users ADD type TEXT; INSERT INTO attachments VALUES (4, 'key', 'Admin', 3)"))
    let rule = Self.ofUsers.replacing("'User'", with: "'Admin'")
    let doubt = try bench.run("edit", command, "cancel")
    #expect(
      doubt.status == 0 && doubt.errors.contains("no table is named") && doubt.errors.contains(rule)
    )
    // The row now says that it is of that subclass.
    try bench.application("UPDATE users SET type = 'Admin' WHERE id = 3")
    let finding = try bench.run("edit", command, "cancel")
    #expect(
      finding.status == (command.hasPrefix("links") ? 0 : 1)
        && finding.errors.hasSuffix(rule + "\n"))
    #expect(try bench.run(rule, "edit", command, "cancel").errors == "")
  }

  @Test(arguments: Backend.engines)
  func aNewKeyCanGoIntoText(backend: Backend) throws {
    let commands = "\(Self.ofDjangoUsers)\nclone auth_user 1 with notes_note"
    let sql =
      "INSERT INTO auth_user VALUES (3, 'ann'); INSERT INTO notes_note VALUES (4, 'on ann', '3', 4)"
    let example = Example("a clone", .django, commands, .saved(as: sql))
    try example.checkSave(on: backend)
    try example.checkPatch(on: backend)
  }

  @Test(arguments: Backend.engines)
  func suggestionsAreARulesFile(backend: Backend) throws {
    let bench = try Bench(
      backend,
      Setup.rails.adding(
        """
        CREATE TABLE payments(id KEY, user_id INTEGER, trace_id INTEGER);
        INSERT INTO payments VALUES (1, 1, 70), (2, 50, 71);
        INSERT INTO attachments VALUES (4, 'old', 'Gone', 1)
        """))
    let rules = try bench.accept("declare suggest", "declare")
    #expect(
      rules == """
        # payments.user_id may refer to users, but only 1 of 2 values is there
        declare traces.user_id references users
        # attachments.record_type has the type Gone, for which no table is named
        \(Self.ofTraces)
        \(Self.ofUsers)

        """)
    let flags = ["--rules", try bench.folder.write("rules", bench.accept("declare suggest"))]
    try bench.accept("erase users 2", "done", flags: flags)
    #expect(try bench.rows("SELECT id FROM attachments ORDER BY id") == ["1", "2", "4"])
    #expect(try bench.rows("SELECT user_id FROM traces") == ["NULL"])
    #expect(try !bench.accept("declare suggest", flags: flags).contains("declare "))
  }
}
