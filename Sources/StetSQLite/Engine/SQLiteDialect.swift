import StetDrafts
import StetEngine
import StetSQL
import StetValues

struct SQLiteDialect: Dialect {
  var capabilities: Capabilities {
    Capabilities(
      convertsValuesAsItStores: false, distinguishesNamesByCase: false,
      comparesTextWithNumbers: true, suspendsForeignKeys: true, writesRowByRow: true,
      hasExactTextFiles: false, answersOverNetwork: false, locksWholeDatabase: true)
  }

  func converting(_ value: Value, to affinity: Affinity) throws -> Value {
    try affinity.applied(to: value)
  }

  /// SQLite finds a reference by the parent's affinity, but an action's rows by the child's, so an
  /// untyped '1' is left behind by the integer 1.
  func actionReaches(_ child: Record, from parent: Record, by key: ForeignKey) throws -> Bool {
    try zip(key.childColumns, key.parentColumns).allSatisfy { column, source in
      let (value, wanted) = (child[column], parent[source])
      guard value != wanted, source != key.parent.rowidColumn else { return true }
      let collation = key.parent.columns[source].collation
      return try collation.fold(key.child.columns[column].affinity.applied(to: wanted))
        == collation.fold(value)
    }
  }

  func query(parsing text: String) throws -> RowQuery { try RowQuery(parsing: text, in: .sqlite) }
  func lookalike(_ typed: [UInt8], in table: Table) -> Lookalike? {
    table.lookalike(typed, in: .sqlite)
  }
  func spelling(ofName name: String) -> String { name.asReadableName }
  func literal(_ value: Value) -> String { value.sqlLiteral }

  /// SQLite reads to the millisecond, and the text itself settles the rest.
  func sortKey(ofDateText expression: String) -> String {
    "(coalesce(strftime('%Y-%m-%d %H:%M:%f', \(expression)), '') || \(expression))"
  }

  func sortKey(ofBytesIn expression: String) -> String { "\(expression) COLLATE BINARY" }

  func condition(matching record: Record, in fields: [Field]) -> String {
    fields.map { field in
      let value = record[field.column]
      var literal = value.sqlLiteral
      // A date in another style would also find the same moment in the column's own.
      if let form = field.form.date, case .text(let text) = value,
        let style = text.withUnsafeBufferPointer({ WrittenDate($0)?.style }), style != form.style
      {
        literal = "cast(\(literal) as text)"
      }
      return "\(field.name.asReadableName) is \(literal)"
    }.joined(separator: " and ")
  }

  func condition(referringTo parents: [Record], by key: ForeignKey, in table: Table) -> String {
    let names = key.childColumns.map { table.mention(columns: [$0]).asReadableName }
    let collations = zip(key.childKey.terms, key.childColumns).map {
      $0.collation == key.child.columns[$1].collation ? "" : " " + $0.collation.sql
    }
    let keys = parents.map { parent in key.parentColumns.map { parent[$0].sqlLiteral } }
    guard parents.count > 1 else {
      return names.indices.map { "\(names[$0]) = \(keys[0][$0])\(collations[$0])" }
        .joined(separator: " and ")
    }
    let subject = zip(names, collations).map(+).commaSeparated
    return names.count == 1
      ? "\(subject) in (\(keys.joined().commaSeparated))"
      : "(\(subject)) in (values \(keys.map { "(\($0.commaSeparated))" }.commaSeparated))"
  }
}
