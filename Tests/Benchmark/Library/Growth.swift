import Foundation
import StetKit

private struct Note: Model {
  static let table: String = "note"
  static let rules: [Rule<Note>] = [Rule(\.text, "must not be empty") { !$0.isEmpty }]
  var id: Key<Note>?
  var text: String
}

private struct Topic: Model {
  static let table: String = "topic"
  var name: String
}

/// It is in memory, so that the disk's time does not hide the library's.
private func makeContext() throws -> Context {
  try Context(
    schema: """
      CREATE TABLE note(id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
      CREATE TABLE topic(name TEXT); INSERT INTO topic VALUES ('one'), ('two')
      """)
}

/// Milliseconds for some adds with `canSave` after each, in one sandbox or in a parent and its child by turns.
private func timeAdds(_ count: Int, byTurns: Bool) throws -> Double {
  let parent = try makeContext().sandbox()
  let sandboxes = byTurns ? [parent, try parent.sandbox()] : [parent]
  return try timed {
    for number in 0..<count {
      let sandbox = sandboxes[number % sandboxes.count]
      try sandbox.add(Note(text: "note \(number)"))
      guard sandbox.canSave else { throw Failure(message: "a sound sandbox cannot be saved") }
    }
  }.ms
}

/// Milliseconds for 1,000 saves to a table that none of the lists reads.
private func timeSaves(besideLists count: Int) throws -> Double {
  let context = try makeContext()
  let lists = try (0..<count).map { try context.live(Topic.self, where: "name <> \("\($0)")") }
  return try withExtendedLifetime(lists) {
    try timed { for number in 0..<1000 { try context.add(Note(text: "note \(number)")) } }.ms
  }
}

func measureGrowth() throws {
  let jobs: [(name: String, pair: () throws -> (Double, Double))] = [
    (
      "1,000 adds with canSave after each, and 10,000",
      { try (timeAdds(1000, byTurns: false), timeAdds(10_000, byTurns: false)) }
    ),
    (
      "The same in a parent and its child by turns",
      { try (timeAdds(1000, byTurns: true), timeAdds(10_000, byTurns: true)) }
    ),
    (
      "1,000 saves with no live list, and with 100 on another table",
      { try (timeSaves(besideLists: 0), timeSaves(besideLists: 100)) }
    ),
  ]
  print("\n| Job | The first | The second | Ratio |\n|---|---|---|---|")
  for job in jobs {
    let pairs = try (0..<11).map { _ in try job.pair() }
    let medians = [pairs.map(\.0), pairs.map(\.1), pairs.map { $1 / $0 }].map { $0.sorted()[5] }
    print("| \(job.name) | " + String(format: "%.0f ms | %.0f ms | %.2f× |", arguments: medians))
  }
}
