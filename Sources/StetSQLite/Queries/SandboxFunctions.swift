import CStetSQLite
import StetDrafts
import StetEngine
import StetSQL

/// SQL functions whose results depend on the sandbox that calls them.
final class SandboxFunctions {
  /// Set while users' SQL runs. At other times, as in a save, the functions tell of the connection.
  var caller: StackView?
  let forms: FormFunctions = FormFunctions()
  let feed: RowFeed = RowFeed()

  func define(on connection: Connection) {
    forms.define(on: connection)
    feed.define(on: connection)
    connection.define(function: UserSQL.readfile, flags: SQLITE_DIRECTONLY) { [self] arguments in
      guard arguments.count == 1, let path = arguments[0].string, let read = caller?.readFile else {
        throw Refusal(.readfileArguments)
      }
      return .blob(try read(path))
    }
    let (handle, standIns) = (connection.handle, connection.standIns)
    connection.define(function: SQLTokens.repeater) { standIns.repeating($0.first ?? .null) }
    connection.define(function: "last_insert_rowid", flags: SQLITE_INNOCUOUS) { [self] _ in
      try caller.map { standIns.shown(try $0.lastInsertedRowid()) }
        ?? .integer(sqlite3_last_insert_rowid(handle))
    }
    for (name, count) in [("changes", sqlite3_changes), ("total_changes", sqlite3_total_changes)] {
      connection.define(function: name, flags: SQLITE_INNOCUOUS) { [self] _ in
        guard caller?.stack.hasChanges != true else {
          throw Refusal(.pendingChangesUncounted(function: name))
        }
        return .integer(Int64(count(handle)))
      }
    }
  }
}

extension StackView {
  func lastInsertedRowid() throws -> Value {
    for draft in stack.drafts.reversed() {
      let insert = try draft.lastEdit {
        try $0.isInsert && catalog.stored($0.address.table).rowidColumn != nil
      }
      guard let insert, let column = try catalog.stored(insert.address.table).rowidColumn else {
        continue
      }
      // A key that was yet to be assigned may have been given since.
      let record =
        insert.numberAwaitingKey(in: column) == nil
        ? nil : stack.netChange(at: insert.address)?.current
      return (record ?? insert.current)?[column] ?? .null
    }
    return .integer(lastSavedRowid)
  }
}
