import TestSupport
import Testing

/// Random commands run on stet and on a stack of whole copies, which must always agree.
@Suite struct ModelConformance {
  @Test(arguments: Backend.engines, 1...12)
  func stetAgreesWithAStackOfCopies(backend: Backend, seed: Int) throws {
    let bench = try Bench(
      backend,
      """
      CREATE TABLE t(id KEY, n INTEGER NOT NULL CHECK (n >= 0));
      INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, 4)
      """)
    let shell = try bench.shell(printsJSON: true)
    var model = Model(random: SeededGenerator(seed: seed))
    var lines: [String] = []
    for _ in 0..<150 {
      let (line, succeeds) = model.randomCommand()
      lines.append(line)
      let story = Comment(rawValue: lines.suffix(25).joined(separator: "\n"))
      try #require((shell.error(line) == "") == succeeds, story)
      let all = model.rows.sorted { $0.key < $1.key }
      let some = all.filter { $0.value > 2 }.sorted { $0.value > $1.value }
      try #require(shell.run("list") == json(all), story)
      try #require(shell.run("list where n > 2 order by n desc, id") == json(some), story)
      try #require(shell.run("count where n > 2") == "{\"count\":\(some.count)}", story)
      try #require(shell.prompt.filter("[*!".contains) == model.marks, story)
      let saved = model.saved.sorted { $0.key < $1.key }.map { "\($0.key)|\($0.value)" }
      try #require(bench.rows("SELECT * FROM t ORDER BY id") == saved, story)
    }
  }

  private func json(_ rows: [(key: Int, value: Int)]) -> String {
    rows.map { "{\"id\":\($0.key),\"n\":\($0.value)}" }.joined(separator: "\n")
  }
}

private struct Model {
  typealias Rows = [Int: Int]

  struct Sandbox {
    let start: Rows
    var rows: Rows
    var selected: [Int]
    var past: [Rows] = []
    var future: [Rows] = []

    var isValid: Bool { rows.allSatisfy { $0.value >= 0 || start[$0.key] == $0.value } }
  }

  var random: SeededGenerator
  var saved: Rows = [1: 1, 2: 2, 3: 3, 4: 4]
  var stack: [Sandbox] = []
  var lastID: Int = 4

  var rows: Rows { stack.last?.rows ?? saved }
  var marks: String {
    stack.map { "[" + (!$0.isValid ? "!" : $0.rows != $0.start ? "*" : "") }.joined()
  }

  /// Applies a command, and returns it and whether it should succeed.
  mutating func randomCommand() -> (line: String, succeeds: Bool) {
    let id = Int.random(in: max(1, lastID - 6)...lastID, using: &random)
    let number = Int.random(in: -1...6, using: &random)
    switch Int.random(in: 0..<16, using: &random) {
    case 0: return ("edit", open(on: []))
    case 1, 2: return ("edit \(id)", rows[id] != nil && open(on: [id]))
    case 3:
      let ids = Array(rows.filter { $0.value <= number }.keys)
      return ("edit where n <= \(number)", !ids.isEmpty && open(on: ids))
    case 4, 5: return ("set n \(number)", changeSelection { _ in number })
    case 6: return ("set n := n + \(number)", changeSelection { $0 + number })
    case 7:
      lastID += 1
      let new = lastID
      return (
        "add id=\(new) n=\(number)", (!stack.isEmpty || number >= 0) && step { $0[new] = number }
      )
    case 8: return ("delete \(id)", rows[id] != nil && step { $0[id] = nil })
    case 9: return ("undo", travel(from: \.past, to: \.future))
    case 10: return ("redo", travel(from: \.future, to: \.past))
    case 11: return ("cancel", stack.popLast() != nil)
    case 12:
      if stack.isEmpty { _ = open(on: []) }
      return (
        "sql update t set n = n + 1 where id >= \(id)",
        step { rows in
          for key in rows.keys where key >= id { rows[key]? += 1 }
        }
      )
    default:
      guard let top = stack.last, top.isValid else { return ("done", false) }
      stack.removeLast()
      return ("done", step { $0 = top.rows })
    }
  }

  private mutating func open(on ids: [Int]) -> Bool {
    stack.append(Sandbox(start: rows, rows: rows, selected: ids))
    return true
  }

  private mutating func changeSelection(_ value: (Int) -> Int) -> Bool {
    let ids = stack.last?.selected.filter { rows[$0] != nil } ?? []
    return !ids.isEmpty && step { rows in for id in ids { rows[id] = rows[id].map(value) } }
  }

  private mutating func step(_ change: (inout Rows) -> Void) -> Bool {
    var changed = rows
    change(&changed)
    guard let top = stack.indices.last else {
      saved = changed
      return true
    }
    if changed != rows {
      stack[top].past.append(rows)
      (stack[top].rows, stack[top].future) = (changed, [])
    }
    return true
  }

  private mutating func travel(
    from source: WritableKeyPath<Sandbox, [Rows]>, to target: WritableKeyPath<Sandbox, [Rows]>
  ) -> Bool {
    guard let top = stack.indices.last, let next = stack[top][keyPath: source].popLast() else {
      return false
    }
    let current = rows
    stack[top][keyPath: target].append(current)
    stack[top].rows = next
    return true
  }
}
