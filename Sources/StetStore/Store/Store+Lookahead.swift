import StetDrafts
import StetEngine
import StetValues

/// A change to one row that a script is about to make.
package struct ExpectedEdit {
  package let table: Table
  /// Nil for a new row.
  package let key: [Value]?
  package var assignments: [(field: Field, value: Value)] = []
  package var isDelete: Bool = false

  package init(in table: Table, key: [Value]?) {
    self.table = table
    self.key = key
  }
}

/// A patch changes one row at a time, and on a server each question about a row is a round trip. So its
/// next changes are first tried all together in a rehearsal, and the answers are kept for the real ones.
///
/// An answer that has gone stale does no more harm than an `edit` a moment earlier: the save compares each
/// row again under its lock, and never looks at the memo.
extension Store {
  /// A change that fails here is simply not prepared for. It fails again in its turn, with its line.
  package func askAhead(about edits: [ExpectedEdit]) throws -> Memo {
    let memo = Memo()
    let copy = rehearsal()
    copy.view.memo = memo
    copy.view.apply(.push(nil, currentTable: nil))
    // The rows are found first, while no other table's cascade has reached them.
    let visits = try Self.byTable(edits.filter { $0.key != nil }).map { table, edits in
      (table, try Self.unlessRefused { try copy.visits(by: edits, in: table) } ?? [])
    }
    for (table, edits) in Self.byTable(edits.filter { $0.key == nil }) {
      try Self.unlessRefused { try copy.rehearse(inserts: edits, into: table) }
    }
    for (table, visits) in visits {
      try Self.unlessRefused { try copy.rehearse(visits, in: table) }
    }
    return memo
  }

  /// Lets `body` use what `askAhead` has found out.
  package func remembering(_ memo: Memo?, _ body: () throws -> Void) rethrows {
    view.memo = memo
    defer { view.memo = nil }
    try body()
  }

  private typealias Visit = (edit: ExpectedEdit, id: RowID)

  /// In the order in which the tables first come.
  private static func byTable(_ edits: [ExpectedEdit]) -> [(Table, [ExpectedEdit])] {
    var seen: Set<ObjectIdentifier> = []
    return edits.map(\.table).filter { seen.insert(ObjectIdentifier($0)).inserted }.map { table in
      (table, edits.filter { $0.table === table })
    }
  }

  private static func unlessRefused<Result>(_ body: () throws -> Result) throws -> Result? {
    do { return try body() } catch is Refusal { return nil }
  }

  private func visits(by edits: [ExpectedEdit], in table: Table) throws -> [Visit] {
    let keys = try stored(
      edits.compactMap { $0.key.map(Record.init) }, in: table.keyFields, of: table)
    return zip(edits, try rows(in: table, keys: keys)).compactMap { edit, row in
      row.map { (edit, $0.id) }
    }
  }

  private func rehearse(inserts: [ExpectedEdit], into table: Table) throws {
    _ = try change(table) { builder in
      for edit in inserts {
        try builder.insert(
          Record(edit.assignments.map(\.value)), into: edit.assignments.map(\.field.column))
      }
    }
  }

  private func rehearse(_ visits: [Visit], in table: Table) throws {
    func present(where isWanted: (ExpectedEdit) -> Bool) throws -> [(edit: ExpectedEdit, row: Row)]
    {
      var seen: Set<RowID> = []
      let wanted = visits.filter { isWanted($0.edit) && seen.insert($0.id).inserted }
      return zip(wanted, try view.records(wanted.map(\.id), in: table.stored)).compactMap {
        visit, record in
        record.map { (visit.edit, Row(visit.id, $0)) }
      }
    }
    // A script sets one field after the other, and each state of the row is judged.
    for step in 0..<(visits.map(\.edit.assignments.count).max() ?? 0) {
      _ = try change(table) { builder in
        for (edit, row) in try present(where: { step < $0.assignments.count }) {
          let (field, value) = edit.assignments[step]
          try builder.update(row, with: Record([value]), in: [field.column])
        }
      }
    }
    _ = try change(table) { builder in
      for (_, row) in try present(where: \.isDelete) { try builder.delete(row) }
    }
  }
}
