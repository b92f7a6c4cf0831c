import StetDrafts
import StetEngine
import StetValues
import Synchronization

extension Affinity {
  /// What a column of this affinity stores when it is given `value`.
  package func applied(to value: Value) throws -> Value {
    if value.withCell(keeps) { return value }
    switch (value, self) {
    case (.integer(let number), .real): return .real(Double(number))
    // Whole reals are stored as integers, which have no negative zero.
    case (.real, .real): return .real(0)
    case (.real(let number), .integer), (.real(let number), .numeric):
      return Int64(exactly: number).flatMap { $0 == .min ? nil : .integer($0) } ?? value
    case (.text(let bytes), _) where bytes.first.map({ $0 > UInt8(ascii: "9") }) ?? true:
      return value
    default: return try Self.judge.withLock { try $0.convert(value, to: self) }
    }
  }

  private static let judge: Mutex<TextConverter> = Mutex(TextConverter())
}

/// Leaves conversions between text and numbers to SQLite, whose digits and limits are its own.
private struct TextConverter {
  private var connection: Connection?

  mutating func convert(_ value: Value, to affinity: Affinity) throws -> Value {
    let scratch = try connection ?? Connection(path: ":memory:")
    if connection == nil {
      try scratch.execute(
        "CREATE TABLE t(t TEXT, r REAL, n NUMERIC); INSERT INTO t DEFAULT VALUES; BEGIN")
      connection = scratch
    }
    let column = affinity == .text ? "t" : affinity == .real ? "r" : "n"
    return try Interruption.deferring {
      try scratch.run("UPDATE t SET \(column) = ?", [value])
      return try scratch.cached("SELECT \(column) FROM t").firstRow()?[0] ?? value
    }
  }
}
