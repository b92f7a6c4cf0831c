import CStetSQLite
import StetDrafts
import StetValues

extension Connection {
  /// Prepares SQL that holds a file's own expression, such as a DEFAULT or a CHECK. SQLite would take
  /// that for stet's, and so let it call the functions that it keeps for direct use.
  func statement(fromSchema sql: String) throws -> Statement {
    var called: Set<[UInt8]> = []
    let statement = try authorizing { request in
      if request.action == SQLITE_FUNCTION, let name = request.detail { called.insert(name.folded) }
      return true
    } _: {
      try Statement(sql, on: self)
    }
    guard !called.isEmpty else { return statement }
    if directOnlyFunctions == nil {
      directOnlyFunctions = try rows("PRAGMA function_list")
        .filter { ($0.last?.integer ?? 0) & Int64(SQLITE_DIRECTONLY) != 0 }.compactMap(
          \.first?.string)
    }
    guard let name = directOnlyFunctions?.first(where: { called.contains($0.folded) }) else {
      return statement
    }
    throw Refusal(.unsafeSchema(cause: "unsafe use of \(name)()"))
  }
}
