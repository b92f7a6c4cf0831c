import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

extension Command {
  static let copy: Command = Command(
    name: "copy", group: .record,
    syntaxes: [
      Syntax(
        "copy from SOURCE TABLE KEY [skip TABLE.FIELD,…]",
        "Stage a record as a second database has it, with what erase would delete there and the parents that "
          + "are missing here. SOURCE is @name, a path or a URI. skip leaves out fields, or whole tables. "
          + "Outside a sandbox this opens one. To duplicate a record within this database, use clone."
      ),
      Syntax(
        "copy from SOURCE TABLE [skip TABLE.FIELD,…] where EXPR",
        "The same for all the records that match there."),
    ],
    example: ["erase person 2", "done", "copy from backup.db person 2", "diff", "done"]
  ) { session, arguments in
    guard arguments.take(keyword: "from") else { throw arguments.misfit("from is missing") }
    let name = try arguments.source()
    let table = try session.table(arguments.require("the table"))
    let isByKey = arguments.next?.isKeyword("where") != true && !arguments.startsSkips
    let key = isByKey ? try arguments.require("the key") : nil
    let skips = try arguments.skips()
    let condition = isByKey ? nil : try arguments.condition()
    guard isByKey || condition != nil else { throw arguments.misfit("the key is missing") }
    try arguments.end()
    try table.requireWritable()

    let source = try session.source(named: name)
    let tableThere = try source.store.counterpart(ofTable: table.name)
    let skipped = try inSource { try source.store.skipped(skips) }
    let copy = try session.staging(in: table) {
      try session.store.copy(from: source.store, tableThere, skipping: skipped) {
        try key.map { [try source.rowAsSource($0, of: tableThere)] }
          ?? source.store.rows(in: tableThere, RowQuery(where: condition))
      }
    }
    try session.printTally(of: copy.step)
    for remark in copy.remarks { try session.say(remark.description) }
    try session.print(incoming: [])
  }
}

extension Session {
  fileprivate func rowAsSource(_ key: Word, of table: Table) throws -> Row {
    do { return try row(key, of: table) } catch let refusal as Refusal {
      guard case CommandProblem.noSuchKey(let table, let key) = refusal.cause else { throw refusal }
      throw Refusal(.noSuchKeyInSource(table: table, key: key))
    }
  }
}

extension Arguments {
  /// `skip` alone is a key.
  fileprivate var startsSkips: Bool {
    var ahead = self
    return ahead.take(keyword: "skip") && !ahead.isEmpty
  }

  /// Reads `[skip TABLE.FIELD,…]`, and gives the parts of each name.
  fileprivate mutating func skips() throws -> [[String]] {
    guard take(keyword: "skip") else { return [] }
    var names: [[String]] = []
    repeat {
      var parts: [String] = []
      repeat {
        guard let part = try listedNamePart() else { throw misfit("a field to skip is missing") }
        parts.append(part.text)
      } while take(symbol: ".")
      names.append(parts)
    } while take(symbol: ",")
    return names
  }
}

extension Store {
  fileprivate func skipped(_ names: [[String]]) throws -> Skipped {
    var skipped = Skipped()
    for parts in names {
      // A field that cannot be read is among no table's fields, but may well be skipped.
      if let name = parts.last,
        let table = try findTable(named: parts.dropLast().joined(separator: ".")),
        let column = table.stored.column(named: name)
      {
        skipped.columns[table.name, default: ColumnSet()].insert(column)
        continue
      }
      // A table in a schema that the role may not use cannot be looked up.
      if parts.count == 2, try findTable(named: parts[0]) == nil,
        try findTable(named: parts.joined(separator: ".")) == nil
      {
        skipped.hiddenTables.insert(parts.joined(separator: "."))
        continue
      }
      let (table, field) = try tableAndField(parts)
      if let field {
        skipped.columns[table.name, default: ColumnSet()].insert(field.column)
      } else {
        skipped.tables.insert(table.name)
      }
    }
    return skipped
  }
}
