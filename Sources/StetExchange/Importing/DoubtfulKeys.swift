import StetDrafts
import StetValues

/// The keys that found no row, and that could be damaged copies of ones that would have.
struct DoubtfulKeys {
  private typealias Signature = [DamagedCopy.Likeness]
  private struct Doubt {
    let key: Record
    let cells: [DamagedCopy]
    let line: Int
  }

  private let fields: [Field]
  private var doubts: [Signature: [Doubt]] = [:]
  private var digitCounts: [Set<Int>]

  init(in fields: [Field]) {
    self.fields = fields
    digitCounts = fields.map { _ in [] }
  }

  var isEmpty: Bool { doubts.isEmpty }

  mutating func add(_ key: Record, cells: [DamagedCopy], line: Int) {
    let likenesses = cells.map(\.likenesses)
    guard likenesses.contains(where: { !$0.isEmpty }) else { return }
    for (position, cell) in cells.enumerated() {
      if let count = cell.keptDigits { digitCounts[position].insert(count) }
    }
    let choices = likenesses.enumerated().map { $1.isEmpty ? [.exact(key[$0])] : $1 }
    for signature in Self.combinations(of: choices) {
      doubts[signature, default: []].append(Doubt(key: key, cells: cells, line: line))
    }
  }

  /// Throws if one of them is a copy of this key.
  func refuseCopy(of stored: Record) throws {
    let choices = fields.indices.map {
      DamagedCopy.likenesses(of: stored[$0], in: fields[$0], digitCounts: digitCounts[$0])
    }
    for doubt in Self.combinations(of: choices).compactMap({ doubts[$0] }).joined()
    where doubt.key != stored
      && fields.indices.allSatisfy({
        doubt.key[$0] == stored[$0] || doubt.cells[$0].isCopy(of: stored[$0])
      })
    {
      let typed = doubt.cells.map(\.mention).joined(separator: ",")
      throw Refusal(
        line: doubt.line,
        .damagedKey(cell: typed, key: stored.values.map(\.mention).joined(separator: ",")))
    }
  }

  private static func combinations(of choices: [[DamagedCopy.Likeness]]) -> [Signature] {
    choices.reduce([[]]) { starts, next in starts.flatMap { start in next.map { start + [$0] } } }
  }
}
