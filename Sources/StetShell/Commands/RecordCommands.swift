import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Command {
  static let erase: Command = Command(
    name: "erase", group: .record,
    syntaxes: [
      Syntax(
        "erase [TABLE] KEY",
        "Delete a record and all that cannot exist without it. An ON DELETE action is followed. Otherwise a "
          + "required reference deletes its row, and an optional one becomes null. Outside a sandbox this opens one. "
          + "delete takes only the row itself, with what ON DELETE says."
      ),
      Syntax("erase [TABLE] where EXPR", "The same for all the records that match."),
    ], example: ["erase person 2", "diff", "done"]
  ) { session, arguments in
    let (table, matches): (Table, Matches)
    if let chosen = try session.matches(&arguments) {
      (table, matches) = chosen
    } else {
      let found = try session.row(&arguments)
      table = found.table
      matches = Matches(rows: [found.row])
    }
    try session.printTally(
      of: session.staging(in: table) { try session.store.erase(matches, in: table) })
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
    if !step.violations.allSatisfy(\.concernsOnlyThisRole) {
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
          + "tables too. Outside a sandbox this opens one. To bring a record from another database, use copy."
      )
    ],
    example: ["clone person 2 with recipe", "set name Edna R. Lewis", "done"]
  ) { session, arguments in
    let first = try arguments.require("the key")
    let second = arguments.next?.isKeyword("with") == true ? nil : try arguments.word()
    let (table, row) = try session.row(first, second)
    var (children, followed): ([Table], [Relationship]) = ([], [])
    if arguments.take(keyword: "with") {
      let relationships = try session.store.copyableRelationships(of: row, in: table)
      repeat {
        guard let name = try arguments.keyPart() else {
          throw arguments.misfit("a table is missing")
        }
        if let named = relationships.first(where: { $0.name.lowercased() == name.text.lowercased() }
        ) {
          followed.append(named)
        } else {
          children.append(try session.table(name))
        }
      } while arguments.take(symbol: ",")
    }
    try arguments.end()
    let opens = session.isAtTopLevel
    let step = try session.staging(in: table) {
      try session.store.clone(row, in: table, with: children, and: followed)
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
        "Join the selected record to that record of the table NAME, through a junction table. In an Apple store, NAME is a relationship to many."
      )
    ],
    example: ["edit playlist 1", "link track 7"]
  ) { session, arguments in
    try session.changeLink(&arguments, session.store.join, inModel: session.store.link)
  }

  static let unlink: Command = Command(
    name: "unlink", group: .record,
    syntaxes: [
      Syntax(
        "unlink NAME KEY",
        "Remove the link between the selected record and that record of the table NAME. Neither is deleted."
      )
    ],
    example: ["edit playlist 1", "unlink track 3"]
  ) { session, arguments in
    try session.changeLink(&arguments, session.store.part, inModel: session.store.unlink)
  }

  static let move: Command = Command(
    name: "move", group: .record,
    syntaxes: [
      Syntax(
        "move NAME KEY to N",
        "In an Apple store, put that member of the selected record's ordered relationship NAME in place N, from 1."
      )
    ], example: ["edit Person 1", "move pets 1 to 1"]
  ) { session, arguments in
    let (name, key) = try (arguments.require("the relationship"), arguments.require("the key"))
    guard arguments.take(keyword: "to"), let position = try session.number(&arguments) else {
      throw arguments.misfit("the place is missing")
    }
    try arguments.end()
    try session.requireSandbox()
    guard try !session.store.selectedTable().isPlain else {
      throw Refusal(.unordered(name: name.text))
    }
    let member = try session.row(key, of: session.store.relationship(named: name.text).member)
    try session.printTally(of: session.store.move(member, named: name.text, to: position))
  }
}

extension Session {
  fileprivate func changeLink(
    _ arguments: inout Arguments, _ inJunction: (Row, Link) throws -> Step,
    inModel: (Row, String) throws -> Step
  ) throws {
    let (name, key) = try (arguments.require("the table"), arguments.require("the key"))
    try arguments.end()
    try requireSandbox()
    let table = try store.selectedTable()
    guard table.isPlain else {
      return try printTally(
        of: inModel(row(key, of: store.relationship(named: name.text).member), name.text))
    }
    let link = try store.link(named: name.text, from: table)
    try printTally(of: inJunction(row(key, of: link.target), link))
  }
}
