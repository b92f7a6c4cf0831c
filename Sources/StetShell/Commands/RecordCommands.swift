import StetDrafts
import StetStore

extension Command {
  static let erase: Command = Command(
    name: "erase", group: .record,
    syntaxes: [
      Syntax(
        "erase [TABLE] KEY",
        "Delete a record and all that cannot exist without it. An ON DELETE action is followed. Otherwise a "
          + "required reference deletes its row, and an optional one becomes null. Outside a sandbox this opens one."
      ),
      Syntax("erase [TABLE] where EXPR", "The same for all the records that match."),
    ], example: ["erase person 2", "diff", "done"]
  ) { session, arguments in
    let (table, rows): (Table, [Row])
    if let filter = try session.filter(&arguments) {
      table = filter.table
      rows = try session.store.rows(in: table, RowQuery(where: filter.condition))
    } else {
      let found = try session.row(&arguments)
      (table, rows) = (found.table, [found.row])
    }
    try session.printTally(
      of: session.staging(in: table) { try session.store.erase(rows, in: table) })
  }

  static let merge: Command = Command(
    name: "merge", group: .record,
    syntaxes: [
      Syntax(
        "merge [TABLE] KEY into KEY",
        "Point every reference to the first record at the second, and delete the first. A row of a junction "
          + "table that would exist twice is dropped. Outside a sandbox this opens one.")
    ],
    example: ["merge person 3 into 2", "diff", "done"]
  ) { session, arguments in
    var words: [Word] = []
    while let word = try arguments.word() { words.append(word) }
    if words.count == 5, words[0].text.lowercased() == words[3].text.lowercased() {
      words.remove(at: 3)
    }
    guard (3...4).contains(words.count), words[words.count - 2].isKeyword("into") else {
      throw arguments.misfit("two keys are needed, with into between them")
    }
    let (table, source) = try session.row(
      words[words.count - 3], in: words.count == 4 ? words[0] : nil)
    let target = try session.row(words[words.count - 1], of: table)
    var step = try session.staging(in: table) {
      try session.store.merge(source, into: target, in: table)
    }
    if !step.violations.isEmpty {
      step.warnings.append(
        "some rows now clash; edit or delete each by the key that is named here, or undo")
    }
    try session.printTally(of: step)
  }

  static let clone: Command = Command(
    name: "clone", group: .record,
    syntaxes: [
      Syntax(
        "clone [TABLE] KEY [with CHILD,…]",
        "Add a record with the same values and a fresh key, and select it. with copies its rows in those "
          + "tables too. Outside a sandbox this opens one.")
    ],
    example: ["clone person 2 with recipe", "set name Edna R. Lewis", "done"]
  ) { session, arguments in
    let first = try arguments.require("the key")
    let second = arguments.next?.isKeyword("with") == true ? nil : try arguments.word()
    let (table, row) = try session.row(first, second)
    var children: [Table] = []
    if arguments.take(keyword: "with") {
      let relationships = try session.store.collections(of: row, in: table)
      repeat {
        guard let name = try arguments.keyPart() else {
          throw arguments.misfit("a table is missing")
        }
        let relationship = relationships.first { $0.name.lowercased() == name.text.lowercased() }
        children.append(try relationship?.table ?? session.table(name))
      } while arguments.take(symbol: ",")
    }
    try arguments.end()
    let opens = session.isAtTopLevel
    let step = try session.staging(in: table) {
      try session.store.clone(row, in: table, with: children)
    }
    if opens { session.store.use(session.store.stack.selection?.tableName) }
    for copy in step.changes.prefix(1) {
      try session.say(
        "added \(session.mention(copy, in: table)), a copy of \(session.key(row.id, row.record, in: table))",
        [("key", JSON(session.key(copy.address.id, nil, in: table)))])
    }
    try step.changes.count > 1 ? session.printTally(of: step) : session.printConsequences(of: step)
  }

  static let link: Command = Command(
    name: "link", group: .record,
    syntaxes: [
      Syntax(
        "link NAME KEY",
        "Join the selected record to that record of the table NAME, through a junction table.")
    ],
    example: ["edit playlist 1", "link track 7"]
  ) { session, arguments in
    let (link, target) = try session.linkAndTarget(&arguments)
    try session.printTally(of: session.store.join(target, by: link))
  }

  static let unlink: Command = Command(
    name: "unlink", group: .record,
    syntaxes: [
      Syntax(
        "unlink NAME KEY", "Part the selected record from that record of the table NAME. Both stay."
      )
    ],
    example: ["edit playlist 1", "unlink track 3"]
  ) { session, arguments in
    let (link, target) = try session.linkAndTarget(&arguments)
    try session.printTally(of: session.store.part(target, by: link))
  }
}

extension Session {
  fileprivate func linkAndTarget(_ arguments: inout Arguments) throws -> (Link, Row) {
    let (name, key) = try (arguments.require("the table"), arguments.require("the key"))
    try arguments.end()
    try requireSandbox()
    let link = try store.link(named: name.text, from: store.selectedTable())
    return (link, try row(key, of: link.target))
  }
}
