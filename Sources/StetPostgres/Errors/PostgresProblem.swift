import StetDrafts
import StetValues

/// What can stand in the way only on PostgreSQL.
package enum PostgresProblem: Cause {
  // The library and the connection
  case noLibrary(cause: String)
  case oldLibrary
  case oldServer(version: String)
  /// With no cause where libpq's words could quote a password.
  case badURI(cause: String?)
  case unknownParameter(name: String)
  case unreachable(cause: String?)
  case lost
  case otherDatabase
  case nameless
  case unanswered(receipt: Int64)
  case rolledBack
  case onlyForFiles(String)

  // What the server reports
  case denied(message: String)
  case readOnly(message: String)
  case deadlock
  case lockHeld
  case reported(message: String)

  // Values
  case unfit(field: String, type: String, text: String, cause: String?)
  case notALabel(field: String, text: String, labels: [String])
  case notALabelInSQL(message: String, labels: [String])
  case outOfRange(field: String, type: String, text: String)
  case tooLong(field: String, type: String, text: String)
  case wouldChange(field: String, type: String, text: String, stored: String)
  case blob(field: String, type: String)
  case looseAmount(field: String, text: String)

  // Users' SQL
  case unreadable(table: String)
  case writes(message: String)
  case functionWithEffects(name: String)
  case outOfAgentsReach(name: String)
  case matchedTwice(row: String)
  case ungrouped(message: String)
  case hidesPendingRows(name: String, table: String)
  case viewUnderOwnPolicy(view: String, table: String)
  case comparesStoredValues(field: String, other: String)
  case readsAwaitedValue(field: String)
  case zonedTimeBesideUTC(field: String)
  case sharedKey(row: String)
  case rowOfInheritor(row: String, inheritor: String)
  case twoNames(table: String, inheritor: String)

  // Saving
  case skipped(rows: String, hasRowSecurity: Bool)
  case lostTrack(table: String)
  case changedUnlocked(row: String)

  package var description: String {
    switch self {
    case .noLibrary(let cause):
      "PostgreSQL needs its client library, libpq (\(cause)); install it, as with apt install libpq5"
    case .oldLibrary: "this libpq is older than 14; install a newer one"
    case .oldServer(let version):
      "stet needs PostgreSQL 13 or later, and the server is \(version); use psql there"
    case .badURI(let cause):
      "the URI cannot be read\(cause.map { " (\($0))" } ?? ""); write postgres://USER@HOST:PORT/DATABASE, \(Self.escapes)"
    case .unknownParameter(let name):
      "libpq has no parameter \(name); leave it out of the URI"
        + (name.lowercased().hasSuffix("schema") ? ", or write options=-csearch_path%3DNAME" : "")
    case .unreachable(let cause?): "\(cause); check the URI and the server"
    case .unreachable(nil): "the connection failed; check the URI and the server, \(Self.escapes)"
    case .lost: "the connection to the server was lost; try again, which reconnects"
    case .otherDatabase:
      "the URI now leads to another database; keep any changes with diff sql, and start stet again"
    case .nameless:
      "this role may not call pg_control_system(), by which stet finds a database's history; give --history PATH or --no-history"
    case .unanswered(let receipt):
      "the connection was lost during the commit, and it is not known whether that went through; "
        + "once the server is back, refresh finds out, and so does select pg_xact_status('\(receipt)')"
    case .rolledBack:
      "the connection was lost during the commit, and the server says that nothing was saved; done tries again"
    case .onlyForFiles(let what): "\(what) is for SQLite files; leave it out for a server"

    case .denied(let message):
      "\(message); connect as a role that may, or hand the changes over with propose or patch"
    case .readOnly(let message):
      "the role or the server is read-only (\(message)); keep the changes with patch, or cancel"
    case .deadlock: "the server broke off a deadlock with another writer; try again"
    case .lockHeld:
      "another transaction has locked a row or a table that this needs; try again, or wait longer with --timeout"
    case .reported(let message): "\(message); mend that, and try again"

    case .unfit(let field, let type, let text, let cause):
      "\(field) takes \(type), not \(text)\(cause.map { " (\($0))" } ?? ""); write it as PostgreSQL does"
    case .notALabel(let field, let text, let labels):
      "\(field) cannot be \(text); its values are \(ValueText.choices(labels))"
    case .notALabelInSQL(let message, let labels):
      "\(message); its values are \(ValueText.choices(labels))"
    case .outOfRange(let field, let type, let text):
      "\(field) cannot hold \(text): it is past the range of \(type); give a smaller number"
    case .tooLong(let field, let type, let text):
      "\(text) is too long for \(field), which is \(type); shorten it"
    case .wouldChange(let field, let type, let text, let stored):
      "\(field) is \(type), which would keep \(text) as \(stored); give a value that fits"
    case .looseAmount(let field, let text):
      "\(field) takes money, and \(text) can be read in two ways; write a plain number, such as 1234.50"
    case .blob(let field, let type): "\(field) takes \(type), not a blob; put text in double quotes"

    case .unreadable(let table): "this role may not read \(table); connect as one that may"
    case .writes(let message):
      "that would write outside the sandbox (\(message)); stage one plain statement, and leave a sequence to its field's default"
    case .functionWithEffects(let name):
      "\(name)() has effects outside the sandbox; use psql for that"
    case .outOfAgentsReach(let name):
      "\(name) is not available under --mcp, which reaches only the database's own tables; ask a person"

    case .matchedTwice(let row):
      "the statement gives \(row) two different values, of which PostgreSQL would pick one by chance; narrow the join"
    case .ungrouped(let message):
      "\(message); where a table has pending rows, put the table's name before each of its fields, or add them to the GROUP BY"
    case .hidesPendingRows(let name, let table):
      "\(name) would not show the pending changes to \(table); read \(table) itself, or save first"
    case .viewUnderOwnPolicy(let view, let table):
      "\(view) reads \(table) under its owner's row security, which a sandbox cannot do; read \(table) itself, or save first"
    case .comparesStoredValues(let field, let other):
      "\(field) has a declared form, and would be compared with \(other) as it is stored; compare it with a value in quotes, or convert it in SQL"
    case .readsAwaitedValue(let field):
      "that reads \(field), which a new row gets only at the save; save the row first"
    case .zonedTimeBesideUTC(let field):
      "\(field) is declared to be in UTC, but the server would turn a time with a zone into the connection's; write it as in now() at time zone 'UTC'"
    case .sharedKey(let row):
      "\(row) is the key of several rows, since other tables inherit from that one; edit the row under the name of such a table, or with psql"
    case .rowOfInheritor(let row, let inheritor):
      "\(row) is stored in \(inheritor), and stet can record this change only there; make it in \(inheritor)"
    case .twoNames(let table, let inheritor):
      "\(inheritor) inherits from \(table), and this draft changes one row under both names; undo one of those changes"

    case .skipped(let rows, let hasRowSecurity):
      "not saved: \(hasRowSecurity ? "row security or " : "")a trigger or a rule skipped the change to \(rows); take that change back"
    case .changedUnlocked(let row):
      "\(row), which this role may not lock, has changed meanwhile; try again"
    case .lostTrack(let table):
      "not saved: stet cannot follow what triggers do to the keys of \(table); use psql for this change"
    }
  }

  private static let escapes: String = "and in a password write @ as %40, / as %2F and & as %26"
}

extension Refusal {
  package init(_ problem: PostgresProblem) {
    self.init(cause: problem)
  }
}

extension Restriction {
  static let view: Restriction = Restriction("is a view", advice: "edit the tables that it reads")
  static let foreignTable: Restriction = Restriction(
    "is a foreign table", advice: "edit it on its own server")
  static let keyless: Restriction = Restriction(
    "has no key that this role can read and that tells its rows apart",
    advice: "give it a primary key, or use psql")
  static let identity: Restriction = Restriction(
    "is always given by the database", advice: "leave it out")

  static func partition(of root: String) -> Restriction {
    Restriction("is a partition of \(root)", advice: "edit that")
  }
}
