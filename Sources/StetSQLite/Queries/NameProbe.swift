import CStetSQLite
import StetEngine
import StetSQL

/// Asks SQLite which column each of some names stands for, by compiling SQL that is never run.
///
/// The authorizer reports each column that a statement reads, but not where in the text that is. It also
/// reports each function, just before the columns in its arguments. So two functions that do nothing can
/// fence a name in:
///
///     SELECT 1 FROM a JOIN b USING (id) WHERE at > due
///     SELECT 1 FROM a JOIN b USING (id) WHERE probe_0(at, probe_2()) > probe_1(due, probe_2())
///
/// The reports are `probe_0`, `a.at`, `probe_2`, `probe_1`, `b.due` and `probe_2`. The column between a
/// name's own function and the closing one, `probe_2`, is that name's. An alias has none there.
struct NameProbe {
  /// As the authorizer calls it.
  struct ColumnName: Hashable {
    let table: String
    let column: String
  }

  struct Answer {
    var columnsByName: [Range<Int>: ColumnName] = [:]
    /// Every column that the statement reads, as far as SQLite got with it.
    var reads: [ColumnName] = []
    /// False if SQLite does not take the SQL with these fences in it.
    var isAccepted: Bool = true
  }

  let tokens: SQLTokens
  /// The whole statement, given the SQL that the tokens spell.
  let statement: (String) -> String
  let functions: FormFunctions
  let connection: Connection

  func ask(about names: [Range<Int>]) throws -> Answer {
    let closer = functions.probe(names.count, on: connection)
    var namesByOpener: [String: Range<Int>] = [:]
    var fences = Wrappings()
    for (number, name) in names.enumerated() {
      let opener = functions.probe(number, on: connection)
      namesByOpener[opener] = name
      fences.wrap(name, "\(opener)(", ", \(closer)())")
    }

    var answer = Answer()
    var fencedName: Range<Int>?
    var seen: Set<ColumnName> = []
    let watcher = SQLGuard()
    watcher.observe = { request in
      // Any other function ends the fence, as the closing one does.
      if request.action == SQLITE_FUNCTION {
        fencedName = request.detail.flatMap { namesByOpener[$0] }
      }
      guard request.action == SQLITE_READ, let table = request.subject, let column = request.detail
      else { return }
      let read = ColumnName(table: table, column: column)
      if let fencedName { answer.columnsByName[fencedName] = read }
      if seen.insert(read).inserted { answer.reads.append(read) }
    }
    do {
      let text = statement(fences.applied(to: tokens))
      _ = try watcher.watch(connection) { try Statement(text, on: connection) }
    } catch let error as DatabaseError where error.isAboutSQL {
      answer.isAccepted = false
    }
    return answer
  }
}
