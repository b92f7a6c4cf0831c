import StetEngine
import StetSQL
import StetValues

extension Trigger {
  /// What the text of a CREATE TRIGGER tells.
  init(name: String, sql: String) {
    self.init(name: name)
    let tokens = SQLTokens(sql)
    guard let on = tokens.firstIndex(ofKeywords: "on") else { return }
    if let update = (0..<on).first(where: { tokens.has("update", at: $0) }) {
      event = .update((update..<on).dropFirst(2).compactMap(tokens.name))
    } else if (0..<on).contains(where: { tokens.has("delete", at: $0) }) {
      event = .delete
    }
    isBefore = !(0..<on).contains { tokens.has("after", at: $0) }
    reads = tokens.tablesRead
    isConditional = tokens.indices.contains { index in
      ["when", "iif", "if"].contains { tokens.has($0, at: index) }
    }
    oldColumns = Set(
      tokens.indices.filter {
        tokens.has(".", at: $0) && tokens.name(at: $0 - 1)?.lowercased() == "old"
      }
      .compactMap { tokens.name(at: $0 + 1)?.folded })
    let body = tokens.indices.dropFirst(tokens.firstIndex(ofKeywords: "begin") ?? 0)
    mentions = Set(body.compactMap { tokens.name(at: $0)?.folded })
    for statement in (on..<tokens.count).split(whereSeparator: { tokens.has(";", at: $0) }) {
      writes += Self.writes(of: statement, in: tokens)
    }
  }

  private static func writes(of statement: Range<Int>, in tokens: SQLTokens) -> [Touch] {
    func first(_ word: String) -> Int? {
      statement.first { tokens[$0].depth == 0 && tokens.has(word, at: $0) }
    }
    if let table = first("into").flatMap({ tokens.name(at: $0 + 1) }) {
      // A conflict clause, here or on the table, can make an insert update or delete.
      let events: [Event] = [.insert, .delete] + (first("update") == nil ? [] : [.update([])])
      return events.map { Touch(table: table, event: $0) }
    }
    if let table = first("delete").flatMap({ tokens.name(at: $0 + 2) }) {
      return [Touch(table: table, event: .delete)]
    }
    guard let set = first("set"), let table = tokens.name(at: set - 1) else { return [] }
    let end = max(set + 1, first("where") ?? statement.upperBound)
    let assigned = tokens.items(in: set + 1..<end).flatMap { item in
      item.prefix { !tokens.has("=", at: $0) }.compactMap(tokens.name)
    }
    var write = Touch(table: table, event: .update(assigned))
    write.summaries = tokens.summaries(afterSetAt: set, of: table)
    let condition = (end..<statement.upperBound).dropFirst().compactMap(tokens.name)
    let isRow = { (name: String) in ["new", "old"].contains(name.lowercased()) }
    if statement.upperBound - end == 6, condition.count == 3,
      let row = condition.firstIndex(where: isRow),
      row < 2, tokens.has("=", at: end + (row == 0 ? 4 : 2)),
      Set(condition.filter { !isRow($0) }.map(\.folded)).count == 1
    {
      write.ownRowColumn = condition[2]
    }
    return [write]
  }
}

extension SQLTokens {
  /// The names that stand where a table is read.
  var tablesRead: [String] {
    var depthsInFrom: Set<Int> = []
    var names: [String] = []
    for index in indices {
      let depth = self[index].depth
      var precedesTable = has("join", at: index) || has("in", at: index)
      if has("from", at: index) || (has("(", at: index) && depthsInFrom.contains(depth)) {
        depthsInFrom.insert(has("(", at: index) ? depth + 1 : depth)
        precedesTable = true
      } else if has(")", at: index) {
        depthsInFrom.remove(depth + 1)
      } else if [";", "where", "select", "group", "order"].contains(where: { has($0, at: index) }) {
        depthsInFrom.remove(depth)
      } else if has(",", at: index) {
        precedesTable = depthsInFrom.contains(depth)
      }
      guard precedesTable, let name = name(at: index + (has(".", at: index + 2) ? 3 : 1)) else {
        continue
      }
      names.append(name)
    }
    return names
  }
}
