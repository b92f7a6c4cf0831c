import StetValues

extension SQLiteProblem {
  package var description: String {
    switch self {
    case .diskFull: "the disk is full; free some space and try again"
    case .inputOutput(let message): "\(message); check the disk and its free space, then try again"
    case .notPermitted(let message):
      "\(message); check that you may write to the file and to its folder"
    case .tooBig(let message): "\(message); work with a smaller value"
    case .notDatabase: "not a SQLite database, or an encrypted one; check the path"
    case .unreadableSchema(let version, let message):
      "SQLite \(version) cannot read the schema (\(message)); "
        + "if a newer SQLite wrote the file, run stet with that one, and otherwise the file is damaged"
    case .corrupt(let message): "\(message); try the sqlite3 shell's .recover on a copy"
    case .notRegularFile: "not a regular file; give the path of a SQLite database"
    case .schemaHoldsNUL: "the schema holds a NUL byte; remove it"
    case .schemaFailed(let cause): "the schema's SQL failed: \(cause); correct it"
    case .usedWithoutLocks:
      "the file was opened without locks, since its folder cannot be written, and another "
        + "program has now used it; start stet again"
    case .overwritten:
      "something other than SQLite has written to the file while it was open; see the pending changes with diff, and start stet again"
    case .replaced: "the file has been replaced or removed; start stet again"
    case .replacedAndInUse:
      "the file has been replaced, and the new one is in use; try again once its writer is done"
    case .internalTable(let name): "\(name) is kept by SQLite for itself; read it with sql"
    case .noRoomForRowid(let table):
      "\(table) has too many columns for SQLite to give its rowid as well; give it a primary key"
    case .noRoomForRowidName(let table, let name):
      "\(table) has too many columns for \(name) to work in a sandbox; name its key"
    case .system(let error): error
    case .unusablePath(let error, let isMissing):
      "\(error); check the path" + (isMissing ? ", or make it with --create" : "")
    case .uncreatablePath(let error, let exists):
      "\(error); " + (exists ? "open it without --create" : "check the path")
    case .libraryTooOld(let oldest, let version):
      "stet needs SQLite \(oldest) or later, and this is \(version); \(Self.otherBuild)"
    case .libraryLacks(let builds, let version):
      "stet needs SQLite built \(builds.joined(separator: " and ")), and this \(version) is not; \(Self.otherBuild)"
    case .unsafeSchema(let cause):
      "the file's schema makes \(cause), which SQLite allows only directly; correct the schema"
    case .cannotLoadExtensions: "this SQLite cannot load extensions; \(Self.otherBuild)"
    case .extensionFailed(let path, let cause):
      "the extension \(path) cannot be loaded (\(cause)); give the path of a SQLite extension for this machine"
    case .bareClock(let name, let form): "\(name) is not a word in SQL; write \(form)"
    case .blobAmongUUIDs(let operand):
      "\(operand) is a blob, which equals no text; compare the field itself, or write x'…'"
    case .notADate(let operand, let value):
      "\(operand) has the value \(value), which cannot be compared as a date; "
        + "compare a table's own field, and declare its form if it is not shown as a date"
    case .numberBesideText(let field):
      "\(field) holds numbers as text, which would be compared letter by letter; write cast(\(field) as real), "
        + "or put the number in quotes to compare text"
    case .joinOfForms(let field, let tables):
      "\(tables.joined(separator: " and ")) hold \(field) in different forms, which USING and NATURAL would "
        + "compare as they are stored; join them with ON and ="
    case .compoundOfForms(let fields):
      "\(fields.joined(separator: " and ")) have different forms, which EXCEPT and INTERSECT would "
        + "compare as they are stored; use IN or NOT IN"
    case .shownValueInRow(let field):
      "in a row value, \(field) would be compared as it is stored; compare it on its own"
    case .badPattern(let cause):
      "REGEXP cannot read the pattern (\(cause)); write a POSIX extended one"
    case .foreignEscape(let letter):
      "\\\(letter) has no meaning there in a POSIX pattern; write a class such as [0-9] or [[:alpha:]], or the character itself"
    case .patternTooLarge(let limit):
      "the pattern, with its repeats and ranges written out, is past the limit of \(limit) parts or 100 levels; use * or a shorter one"
    case .pendingChangesUncounted(let function):
      "\(function)() does not count pending changes; status and diff do"
    case .unquotedDot(let quoted): "in SQL a name with a dot goes in quotes; write \(quoted)"
    case .missingCode(let name):
      "this needs the \(name), which SQLite does not have; if it is the application's own, do this there \(Self.loadExtension)"
    case .dateComparison(let field, let form, let advice):
      "\(field) holds \(form), which SQL cannot compare with that; \(advice)"
    case .notStageable:
      "only INSERT, UPDATE and DELETE of a table's rows can be staged; use the sqlite3 shell for that"
    case .conflictClause:
      "REPLACE, UPDATE OR IGNORE and their like cannot be staged; use UPDATE, or INSERT … ON CONFLICT"
    case .savedTable(let name):
      "main.\(name) is the saved table, which only done changes; leave out main."
    case .lastRowidOfManyRows:
      "last_insert_rowid() changes with each row that the statement inserts; write the key, such as new1"
    case .unwritable(let name): "\(name) cannot be written"
    case .functionWithEffects(let name):
      "\(name)() has effects outside the sandbox; \(Self.useShell)"
    case .foreignKeysPragma: "stet always keeps foreign keys; check shows what a draft breaks"
    case .writingPragma(let name):
      "pragma \(name) could change the file or the connection; \(Self.useShell)"
    case .attach: "stet works on one file; \(Self.useShell)"
    case .schemaChange: "a change to the schema cannot be staged; \(Self.useShell)"
    case .indexNeedsCollation(let name):
      "not saved: an index needs the collation \(name), which only its application has; edit it there \(Self.loadExtension)"
    case .lostTrack(let table):
      "not saved: stet cannot follow what triggers do to \(table); use the sqlite3 shell for this change"
    }
  }

  fileprivate static let loadExtension: String =
    "or, if you have that code as a SQLite extension, start stet with --load PATH"
  private static let otherBuild: String = "install another build of libsqlite3, such as Debian's"
  private static let useShell: String = "use the sqlite3 shell for that"
}

extension SQLiteProblem.DateAdvice: CustomStringConvertible {
  package var description: String {
    switch self {
    case .present(let sql): "for the present, write \(sql)"
    case .quotedDate: "write a date as '2026-03-01'"
    }
  }
}

extension Restriction {
  static let rowid: Restriction = Restriction(
    "is SQLite's own number for the row", advice: "leave it out")
  static let hiddenRowid: Restriction = Restriction(
    "has no primary key and hides its rowid", advice: "rename its rowid column")

  static func view(hasSources: Bool) -> Restriction {
    Restriction(
      "is a view",
      advice: hasSources
        ? "edit the tables that it reads" : "change its definition in the sqlite3 shell")
  }

  static func virtualTable(hasSource: Bool) -> Restriction {
    Restriction(
      "is a virtual table, which only its own module can change",
      advice: hasSource
        ? "edit its source table" : "change it in its application or the sqlite3 shell")
  }

  static func part(ofVirtualTable owner: String) -> Restriction {
    Restriction(
      "may be part of the virtual table \(owner), whose module is missing",
      advice: "edit it in its application")
  }

  static func ordered(byCollation name: String) -> Restriction {
    Restriction(
      "is ordered by the collation \(name), which only its application has",
      advice: "edit it there \(SQLiteProblem.loadExtension)")
  }
}
