import TestSupport

/// Seeded choices that every part of one trial draws from.
final class Dice {
  private var generator: SeededGenerator

  init(seed: Int) {
    generator = SeededGenerator(seed: seed)
  }

  func number(_ range: ClosedRange<Int>) -> Int { .random(in: range, using: &generator) }
  func oneIn(_ count: Int) -> Bool { number(1...count) == 1 }
  func pick<Option>(from options: [Option]) -> Option { options[number(0...options.count - 1)] }
  func pick(_ options: String...) -> String { pick(from: options) }
}
