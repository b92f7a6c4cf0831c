import StetDrafts
import StetValues

/// The columns of a file that name no field. One that holds something may be a misspelling, unless there
/// is no field left that it could mean.
struct ExtraColumns {
  private let matcher: FieldMatcher
  private var names: [[UInt8]] = []
  private var known: Set<[UInt8]> = []

  private static let namedColumnLimit: Int = 5

  init(_ matcher: FieldMatcher) {
    self.matcher = matcher
  }

  mutating func skip(_ name: [UInt8]) {
    if matcher.takesAllFields, known.insert(name).inserted { names.append(name) }
  }

  /// Whether a column that holds something can be skipped beside these fields.
  func areHarmless(beside given: [Int]) -> Bool {
    !matcher.takesAllFields || matcher.requiredForWholeRow.isSubset(of: given)
  }

  var warnings: [String] {
    let shown = names.prefix(Self.namedColumnLimit).map {
      $0.withUnsafeBufferPointer(ValueText.excerpt)
    }
    return shown.map { "skipped the column \($0), which names no field" }
      + (names.count > shown.count
        ? ["skipped \(names.count - shown.count) more such columns"] : [])
  }
}
