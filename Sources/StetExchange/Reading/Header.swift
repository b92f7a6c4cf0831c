import StetDrafts
import StetValues

/// The row of a sheet, or of a CSV or TSV file, that says which field each column holds.
struct Header {
  /// It is the row, among so many at the top, that names the most fields.
  static let rowsSearched: Int = 30

  /// For each column up to the last that names a field, that field's position in the matcher.
  private(set) var fields: [Int?] = []
  let warnings: [String]
  /// What to say if a column that names no field holds something. Nil where that does no harm.
  private var extras: [Int: Refusal?] = [:]

  init(names: [[UInt8]], onLine line: Int, matcher: FieldMatcher) throws {
    try matcher.requireMappedColumns(among: names, line: line)
    var unknown = ExtraColumns(matcher)
    let isHarmless = unknown.areHarmless(beside: names.compactMap(matcher.index))
    var seen: Set<Int> = []
    for name in names {
      let index = matcher.index(of: name)
      if let index, !seen.insert(index).inserted { throw matcher.repeated(index, line: line) }
      if index == nil && !name.allSatisfy({ $0 == 32 }) {
        unknown.skip(name)
        extras[fields.count] = .some(isHarmless ? nil : matcher.unknown(name, line: line))
      } else if index == nil && !matcher.takesAllFields {
        extras[fields.count] = .some(nil)
      }
      fields.append(index)
    }
    warnings = unknown.warnings
    while let last = fields.last, last == nil { fields.removeLast() }
  }

  /// How well a row would serve as the header.
  static func fieldCount(among names: [[UInt8]], matcher: FieldMatcher) -> Int {
    Set(names.compactMap(matcher.index)).count
  }

  static func note(skipping count: Int) -> [String] {
    count == 0 ? [] : ["skipped \(counted(count, "row")) above the header"]
  }

  @inline(__always) func field(ofColumn column: Int) -> Int? {
    column < fields.count ? fields[column] : nil
  }

  /// For a cell that holds something and has no field. Throws `nameless` if its column has no name either.
  func passOver(column: Int, nameless: @autoclosure () -> Refusal) throws {
    guard let extra = extras[column] else { throw nameless() }
    if let refusal = extra { throw refusal }
  }
}
