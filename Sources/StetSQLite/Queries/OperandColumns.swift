import CSQLite
import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// The columns that the names in some SQL stand for, as SQLite's authorizer tells them.
struct OperandColumns {
  struct Source {
    let field: Field
    let table: Table
  }

  /// Where some SQL is to run.
  struct Frame {
    /// The table whose fields it can name outside a subquery.
    var table: Table?
    /// What the authorizer calls that table, if not by its name.
    var alias: String?
    /// The whole statement, given the SQL.
    var statement: (String) -> String = { $0 }
  }

  private let sql: SandboxSQL
  private let frame: Frame
  private let tokens: SQLTokens
  private var byName: [Range<Int>: Source] = [:]
  private var reads: [(table: String, column: String)]?
  /// Words that looked like names, but stand where SQLite takes no value: `OR IGNORE`, `ON CONFLICT`.
  private(set) var keywords: Set<Range<Int>> = []

  init(of names: [Range<Int>], in finder: ComparisonFinder, frame: Frame, of sql: SandboxSQL) throws
  {
    (self.sql, self.frame, tokens) = (sql, frame, finder.tokens)
    let queries = tokens.indices.compactMap(finder.inside).filter(finder.isQuery)
    var unknown: [Range<Int>] = []
    for name in Set(names).sorted(by: { $0.lowerBound < $1.lowerBound }) {
      guard let table = frame.table, !queries.contains(where: { $0.overlaps(name) }) else {
        unknown.append(name)
        continue
      }
      byName[name] = try tokens.name(at: name.upperBound - 1).flatMap { try source($0, in: table) }
    }
    guard !unknown.isEmpty, try !probe(unknown) else { return }
    // If the SQL itself is at fault, running it as it stands will say so.
    if try probe([]) { try probeApart(unknown) } else { keywords = Set(unknown) }
  }

  /// Nil for an alias, or a column of a subquery.
  subscript(operand: Operand) -> Source? { operand.name.flatMap { byName[$0] } }

  /// Every column that the statement reads.
  mutating func all() throws -> [Source] {
    if reads == nil { _ = try probe([]) }
    return try (reads ?? []).compactMap(source)
  }

  /// One word that is no name must not hide what the others are.
  private mutating func probeApart(_ names: [Range<Int>]) throws {
    guard names.count > 1 else { return keywords.formUnion(names) }
    let middle = names.count / 2
    for half in [Array(names[..<middle]), Array(names[middle...])] where try !probe(half) {
      try probeApart(half)
    }
  }

  /// SQLite reports a function just before the columns in its arguments, so two of them fence a name in.
  /// False if it does not take the SQL so.
  private mutating func probe(_ names: [Range<Int>]) throws -> Bool {
    let functions = (0...names.count).map { sql.functions.probe($0, on: sql.connection) }
    let numbers = Dictionary(zip(functions, 0...)) { first, _ in first }
    var wrappings = Wrappings()
    for (name, function) in zip(names, functions) {
      wrappings.wrap(name, "\(function)(", ", \(functions[names.count])())")
    }
    var (current, found): (Int?, [Int: (String, String)]) = (nil, [:])
    var (reads, seen): ([(String, String)], Set<[String]>) = ([], [])
    let watcher = SQLGuard()
    watcher.observe = { request in
      if request.action == SQLITE_FUNCTION { current = request.detail.flatMap { numbers[$0] } }
      guard request.action == SQLITE_READ, let table = request.subject, let column = request.detail
      else { return }
      if let current, current < names.count { found[current] = (table, column) }
      if seen.insert([table, column]).inserted { reads.append((table, column)) }
    }
    do {
      let text = frame.statement(wrappings.applied(to: tokens))
      _ = try watcher.watch(sql.connection) { try Statement(text, on: sql.connection) }
    } catch let error as DatabaseError where error.isAboutSQL {
      if names.isEmpty { self.reads = reads }
      return false
    }
    self.reads = reads
    for (number, read) in found { byName[names[number]] = try source(read) }
    return true
  }

  private func source(_ read: (table: String, column: String)) throws -> Source? {
    let table =
      read.table == frame.alias ? frame.table : try sql.overlays.usableTable(named: read.table)
    return try table.flatMap { try source(read.column, in: $0) }
  }

  /// A view has no values of its own, so its column has the form of the one that it copies.
  private func source(_ name: String, in table: Table) throws -> Source? {
    guard let field = table.field(named: name) else { return nil }
    guard table.stored.kind == .view, field.declaredForm == nil else {
      return Source(field: field, table: table)
    }
    let query = "SELECT \(field.name.asName) FROM \(table.name.asName)"
    return try Statement(query, on: sql.connection).origin(ofColumn: 0).flatMap(source)
  }
}
