import StetDrafts

enum Collation: Hashable {
  case binary, nocase, rtrim
  /// One that only the application has.
  case missing(String)

  init(_ name: String?) {
    switch name?.uppercased() {
    case nil, "BINARY": self = .binary
    case "NOCASE": self = .nocase
    case "RTRIM": self = .rtrim
    default: self = .missing(name ?? "")
    }
  }

  var missingName: String? {
    if case .missing(let name) = self { name } else { nil }
  }

  /// A missing collation is read as bytes, and never used to write.
  var sql: String {
    self == .nocase ? "COLLATE NOCASE" : self == .rtrim ? "COLLATE RTRIM" : "COLLATE BINARY"
  }

  /// One value for all those that compare as equal.
  func fold(_ value: Value) -> Value {
    switch (value, self) {
    case (.real(let number), _): Int64(exactly: number).map(Value.integer) ?? value
    case (.text(let bytes), .nocase): .text(bytes.map(\.asciiLowercased))
    case (.text(let bytes), .rtrim):
      .text(Array(bytes[..<(bytes.lastIndex { $0 != UInt8(ascii: " ") }.map { $0 + 1 } ?? 0)]))
    default: value
    }
  }

  /// SQLite's order in a UTF-8 database: NULL, numbers, text, blobs.
  func precedes(_ left: Value, _ right: Value) -> Bool {
    switch (fold(left), fold(right)) {
    case (.integer(let left), .integer(let right)): left < right
    case (.real(let left), .real(let right)): left < right
    // Folding has left only reals that have a fraction or lie beyond every integer.
    case (.integer(let left), .real(let right)): Double(left) <= right && right > -0x1p63
    case (.real(let left), .integer(let right)): left < Double(right)
    case (.text(let left), .text(let right)), (.blob(let left), .blob(let right)):
      left.lexicographicallyPrecedes(right)
    case (_, .null), (.blob, _), (.text, .integer), (.text, .real): false
    default: true
    }
  }
}

/// Terms by which rows are matched: those of a unique index, or of one side of a foreign key.
final class KeyPattern {
  struct Term {
    let sql: String
    /// Nil for an expression.
    let column: Int?
    let collation: Collation
    /// Applied before comparing, as a parent key's affinity is to a child's value.
    var affinity: Affinity?
  }

  let terms: [Term]
  /// The WHERE clause of a partial index.
  let predicate: String?
  /// The columns on which a row's key depends.
  let inputs: ColumnSet
  /// The terms' columns, if the key can be read straight from a record.
  let columns: [Int]?
  /// Finds the saved rows that have a key. `TableFile` prepares it when first needed.
  var finder: Statement?

  init(terms: [Term], predicate: String? = nil, in table: StoredTable) {
    self.terms = terms
    self.predicate = predicate
    let plain = terms.compactMap(\.column)
    columns = plain.count == terms.count && predicate == nil ? plain : nil
    var inputs = ColumnSet(plain)
    for sql in terms.filter({ $0.column == nil }).map(\.sql) + [predicate].compactMap(\.self) {
      inputs.formUnion(table.inputs(of: sql))
    }
    self.inputs = inputs
  }

  convenience init(columns: [Int], collations: [Collation]? = nil, in table: StoredTable) {
    let terms = zip(columns, collations ?? columns.map { table.columns[$0].collation }).map {
      Term(sql: table.columns[$0].name.asName, column: $0, collation: $1)
    }
    self.init(terms: terms, in: table)
  }

  /// Equal for values that match, and nil if one is NULL, which matches nothing.
  func key(from values: [Value], builder: RecordBuilder) throws -> Record? {
    if values.contains(where: \.isNull) { return nil }
    let coerced = try zip(terms, values).map { try $0.affinity?.applied(to: $1) ?? $1 }
    for (term, value) in zip(terms, coerced) { builder.append(term.collation.fold(value)) }
    return builder.finish()
  }
}
