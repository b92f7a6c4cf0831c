import StetDrafts
import StetEngine
import StetValues

/// A draft's rows as the server has them once they are written.
struct ReadBack: SaveObserver {
  let catalog: Catalog
  /// The draft's rows, with all that only the server could fill in.
  private(set) var expected: [ChangeGroup] = []
  /// By table, how many rows that should be there are not.
  private(set) var missing: [TableID: Int] = [:]
  private var rows: [(address: RowAddress, row: ObservedRow)] = []
  private var places: [RowAddress: Int] = [:]

  init(of groups: [ChangeGroup], after attempt: Attempt) throws {
    catalog = attempt.saved.catalog
    for group in groups { try read(group, after: attempt) }
  }

  func row(at address: RowAddress) -> ObservedRow? { places[address].map { rows[$0].row } }

  func forEachRow(except known: (RowAddress) -> Bool, _ body: (ObservedRow) throws -> Void) throws {
    for (address, row) in rows where !known(address) { try body(row) }
  }

  private mutating func read(_ group: ChangeGroup, after attempt: Attempt) throws {
    let (table, relation) = (group.table, try attempt.schema.relation(of: group.table))
    let reader = TableReader(relation: relation, server: attempt.schema.server)
    var changes = try attempt.keys.filled(group).changes
    func keys(_ version: (RowChange) -> Record?) -> [Record?] {
      changes.map { change in
        version(change).map { attempt.key(of: $0, at: change.address, in: table) }
      }
    }
    let final = keys(\.current)
    var afters = try final.answering(reader.records(withKeys:))
    // A delete or a cascade that did not come about has left the row under its old key, unless another has that.
    let taken = Set(final.compactMap(\.self))
    let old = zip(keys(\.baseline), afters).map { key, after in
      after == nil && key.map(taken.contains) == false ? key : nil
    }
    for case let (place, record?) in try old.answering(reader.records(withKeys:)).enumerated() {
      afters[place] = record
    }

    let expressions = SchemaExpressions(of: relation, on: attempt.schema.server)
    for (place, after) in afters.enumerated() {
      let change = changes[place]
      if change.isDelete && after != nil && !change.origin.isCascade {
        throw Refusal(
          .skipped(rows: try catalog.mention(change), hasRowSecurity: relation.hasRowSecurity))
      }
      if change.current != nil && after == nil { missing[table.id, default: 0] += 1 }
      if let after, let current = change.current {
        let filledIn = try after.columns(differingFrom: current).filter { column in
          try table.columns[column].generator != nil
            || (change.isInsert
              && (table.primaryKey.contains(column)
                || (current[column].isNull
                  && (relation.setOnInsert.contains(column) || expressions.isFilledBySave(column)))))
        }
        if !filledIn.isEmpty {
          changes[place].current = current.taking(ColumnSet(filledIn), from: after)
        }
      }
      places[change.address] = rows.count
      rows.append((change.address, ObservedRow(in: table, before: change.baseline, after: after)))
    }
    expected.append(ChangeGroup(table: table, changes: changes))
  }
}
