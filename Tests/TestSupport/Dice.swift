import Foundation

/// Seeded choices that every part of one trial draws from.
package final class Dice {
  private var generator: SeededGenerator

  /// `STET_SEEDS` raises their number, and `STET_FIRST_SEED` moves them.
  package static func seeds(count: Int) -> Range<Int> {
    let number = { ProcessInfo.processInfo.environment[$0].flatMap(Int.init) }
    let first = number("STET_FIRST_SEED") ?? 0
    return first..<first + (number("STET_SEEDS") ?? count)
  }

  package init(seed: Int) {
    generator = SeededGenerator(seed: seed)
  }

  package func number(_ range: ClosedRange<Int>) -> Int { .random(in: range, using: &generator) }
  package func oneIn(_ count: Int) -> Bool { number(1...count) == 1 }
  package func pick<Option>(from options: [Option]) -> Option {
    options[number(0...options.count - 1)]
  }
  package func pick(_ options: String...) -> String { pick(from: options) }
}
