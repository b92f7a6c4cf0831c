import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// The fields that the names in some SQL stand for.
///
/// In a filter or an expression, a name outside every subquery can only be a field of the table at hand.
/// About all other names SQLite is asked, through a `NameProbe`.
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
    /// The table that a statement changes, or the field that gets an expression's value.
    var writtenTable: Table?
    var writtenField: Field?
    /// The whole statement, given the SQL.
    var statement: (String) -> String = { $0 }
  }

  /// Words that looked like names, but stand where SQLite takes no value: `OR IGNORE`, `ON CONFLICT`.
  private(set) var keywords: Set<Range<Int>> = []
  private let sql: SandboxSQL
  private let frame: Frame
  private let probe: NameProbe
  private var sourcesByName: [Range<Int>: Source] = [:]
  /// Nil until SQLite has been asked.
  private var reads: [NameProbe.ColumnName]?

  init(of names: [Range<Int>], in finder: ComparisonFinder, frame: Frame, of sql: SandboxSQL) throws
  {
    let tokens = finder.tokens
    self.sql = sql
    self.frame = frame
    probe = NameProbe(
      tokens: tokens, statement: frame.statement, functions: sql.functions,
      connection: sql.connection)

    let subqueries = tokens.indices.compactMap(finder.inside).filter(finder.isQuery)
    var unknown: [Range<Int>] = []
    for name in Set(names).sorted(by: { $0.lowerBound < $1.lowerBound }) {
      guard let table = frame.table, !subqueries.contains(where: name.overlaps) else {
        unknown.append(name)
        continue
      }
      guard let fieldName = tokens.name(at: name.upperBound - 1) else { continue }
      sourcesByName[name] = try source(named: fieldName, in: table)
    }
    if !unknown.isEmpty { try resolve(unknown) }
  }

  /// Nil for an alias, or a column of a subquery.
  subscript(operand: Operand) -> Source? { operand.name.flatMap { sourcesByName[$0] } }

  /// Every column that the statement reads.
  mutating func all() throws -> [Source] {
    if reads == nil { _ = try ask(about: []) }
    return try (reads ?? []).compactMap(source)
  }

  // MARK: Asking SQLite

  private mutating func resolve(_ names: [Range<Int>]) throws {
    if try ask(about: names) { return }
    guard try ask(about: []) else {
      // The SQL itself is at fault, and running it as it stands will say so.
      keywords = Set(names)
      return
    }
    try resolveInHalves(names)
  }

  /// One word that is no name spoils the probe of all that are asked with it, so they are asked in
  /// halves. In `UPDATE OR IGNORE t SET n = 1 WHERE a > b`, the three words `IGNORE`, `a` and `b` fail
  /// together. `a` and `b` then pass, and `IGNORE` fails alone, which shows that it is a keyword.
  private mutating func resolveInHalves(_ spoiled: [Range<Int>]) throws {
    guard spoiled.count > 1 else { return keywords.formUnion(spoiled) }
    let middle = spoiled.count / 2
    for half in [Array(spoiled[..<middle]), Array(spoiled[middle...])] {
      if try !ask(about: half) { try resolveInHalves(half) }
    }
  }

  /// Takes in what SQLite says of some names. Returns false if it does not take them all for values.
  private mutating func ask(about names: [Range<Int>]) throws -> Bool {
    let answer = try probe.ask(about: names)
    if answer.isAccepted || names.isEmpty { reads = answer.reads }
    guard answer.isAccepted else { return false }
    for (name, column) in answer.columnsByName { sourcesByName[name] = try source(of: column) }
    return true
  }

  // MARK: From a column to its field

  private func source(of read: NameProbe.ColumnName) throws -> Source? {
    let table =
      read.table == frame.alias ? frame.table : try sql.overlays.usableTable(named: read.table)
    guard let table else { return nil }
    return try source(named: read.column, in: table)
  }

  /// A view has no values of its own, so its column has the form of the one that it copies.
  private func source(named name: String, in table: Table) throws -> Source? {
    guard let field = table.field(named: name) else { return nil }
    guard table.stored.kind == .view, field.declaredForm == nil else {
      return Source(field: field, table: table)
    }
    let query = "SELECT \(field.name.asName) FROM \(table.name.asName)"
    guard let origin = try Statement(query, on: sql.connection).origin(ofColumn: 0) else {
      return nil
    }
    return try source(of: NameProbe.ColumnName(table: origin.table, column: origin.column))
  }
}
