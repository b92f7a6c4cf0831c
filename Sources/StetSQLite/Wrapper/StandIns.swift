import CStetSQLite
import StetDrafts
import StetEngine
import StetValues

/// How SQL sees the key of an unsaved row: as a very large integer that no data holds.
///
/// SQL that stores something is run a second time with other integers. What comes out the same is
/// data, what follows the integer is a copy of the key, and anything else was worked out from a key
/// that is not known yet.
final class StandIns {
  /// The stand-ins are `base + number * step`.
  private struct Series {
    let base: Int64
    let step: Int64

    func number(of integer: Int64, atMost highest: Int) -> Int? {
      guard integer > base, (integer - base).isMultiple(of: step),
        (integer - base) / step <= highest
      else { return nil }
      return Int((integer - base) / step)
    }
  }

  /// The two series differ in length and in every small remainder.
  private static let first: Series = Series(
    base: 9_000_000_000_000_000_000 + .random(in: 0..<1 << 26) * 1_000_000_000, step: 1009)
  private static let second: Series = Series(
    base: first.base - smallPrimes * 272_727_272_727_272 - 1, step: first.step + smallPrimes)
  private static let smallPrimes: Int64 = 2 * 3 * 5 * 7 * 11 * 13

  /// The last unsaved row whose key SQL has read.
  var usedNumber: Int?
  /// No stand-in beyond this one's has been given out, so any such integer is data.
  private var highestNumber: Int = 0
  private var isSecondRun: Bool = false
  private var tape: ArraySlice<Value>?

  private var series: Series { isSecondRun ? Self.second : Self.first }

  func integer(for number: Int) -> Int64 {
    usedNumber = number
    highestNumber = max(highestNumber, number)
    return series.base + Int64(number) * series.step
  }

  private func number(of integer: Int64) -> Int? {
    series.number(of: integer, atMost: highestNumber)
  }

  /// What SQL sees for a value.
  func shown(_ value: Value, as affinity: Affinity = .integer) -> Value {
    guard let number = value.unsavedNumber else { return value }
    return affinity == .text ? Value(String(integer(for: number))) : .integer(integer(for: number))
  }

  /// Makes a column of a record the result of a virtual table's column.
  @inline(__always)
  func give(_ column: Int, of record: Record, in table: StoredTable, to context: OpaquePointer?) {
    record.withCell(at: column) { cell in
      if case .unsavedKey = cell {
        return shown(Value(cell), as: table.columns[column].affinity).withCell {
          $0.give(to: context)
        }
      }
      guard !table.generated.isEmpty, table.followsUnsavedKey(column, in: record) else {
        return cell.give(to: context)
      }
      // What the draft shows here is only a sketch, so nothing may be worked out from it.
      record.forEachUnsavedKey { usedNumber = $1 }
      (isSecondRun ? .integer(series.base) : cell).give(to: context)
    }
  }

  /// The key that a stand-in stands for, or else the cell. Digits count where `affinity` would make
  /// the same of them as of the number.
  func key(or cell: Cell, for affinity: Affinity = .numeric) -> Cell {
    switch cell {
    case .integer(let integer): return number(of: integer).map(Cell.unsavedKey) ?? cell
    case .text(let bytes) where affinity != .blob && (18...19).contains(bytes.count):
      return Int64(String(decoding: bytes, as: UTF8.self)).flatMap(number(of:))
        .map(Cell.unsavedKey) ?? cell
    default: return cell
    }
  }

  /// A query's result for people, with `new1` wherever its stand-in came out. A number close to one
  /// is refused as worked out from it, unless it `isStored` in a column.
  func spelled(_ value: Value, isStored: Bool = false) throws -> Value {
    if case .integer(let integer) = value {
      if let number = number(of: integer) { return Value(UnsavedName.of(number)) }
      guard let usedNumber, !isStored, integer > 0, abs(integer - series.base) < 1 << 40 else {
        return value
      }
      throw Refusal(.workedOutFromKey(subject: "the result", number: usedNumber))
    }
    guard case .text(var bytes) = value else { return value }
    let (start, length) = (String(series.base).utf8.prefix(4), String(series.base).utf8.count)
    for index in bytes.indices.dropLast(length - 1).reversed()
    where index + length <= bytes.count && bytes[index...].starts(with: start) {
      let digits = String(decoding: bytes[index..<index + length], as: UTF8.self)
      guard let number = Int64(digits).flatMap(number(of:)) else { continue }
      bytes.replaceSubrange(index..<index + length, with: UnsavedName.of(number).utf8)
    }
    return .text(bytes)
  }

  /// Calls `run`, and again with other stand-ins if it read any. The second result is nil otherwise.
  func runningTwice<Result>(_ run: () throws -> Result) throws -> (first: Result, second: Result?) {
    (usedNumber, tape) = (nil, [])
    defer { (isSecondRun, tape) = (false, nil) }
    let first = try run()
    guard usedNumber != nil else { return (first, nil) }
    isSecondRun = true
    return (first, try run())
  }

  func repeating(_ value: Value) -> Value {
    guard !isSecondRun else { return tape?.popFirst() ?? value }
    tape?.append(value)
    return value
  }
}
