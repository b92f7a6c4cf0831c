import StetDrafts
import StetEngine
import StetValues

/// Stops a write that rests on something which a trigger or an action of the same save has changed.
/// A sandbox does not show triggers' work, so the command would have done otherwise in SQL.
struct Staleness {
  let firesTriggers: Bool
  private let watch: SaveWatch
  private var target: WriteTarget { watch.target }
  private var catalog: Catalog { target.catalog }
  /// The rows whose cascades the sandbox has shown.
  private var foreseen: [RowAddress: RowChange] = [:]
  /// By table, the columns that changed unseen before the present command.
  private var unseen: [TableID: ColumnSet] = [:]
  private var command: Int = -1

  init(watch: SaveWatch, firesTriggers: Bool) {
    (self.watch, self.firesTriggers) = (watch, firesTriggers)
  }

  mutating func expect(_ groups: [ChangeGroup], from writes: [Write]) {
    guard firesTriggers, writes.contains(where: { $0.inputs?.tables.isEmpty == false }) else {
      return
    }
    watch.indirectChanges = []
    for change in groups.changes where change.origin.isCascade {
      foreseen[change.address] = change
    }
  }

  /// `found` is the row as it now is, or nil if it has gone.
  mutating func requireFresh(_ write: Write, expecting expected: Record?, found: Record?) throws {
    let table = try catalog.stored(write.change.address.table)
    if watch.indirectChanges != nil { try requireFreshTables(for: write) }
    guard let expected, expected != found else { return }
    guard let found else {
      // SQL would now delete whichever row has taken the key.
      if write.change.isDelete, try target.reader(table).record(table.id(of: expected)) == nil {
        return
      }
      throw Refusal(.rowRemovedBySave(row: try catalog.mention(write.change)))
    }
    guard write.change.origin.retraction == nil else { return }
    let changed = ColumnSet(found.columns(differingFrom: expected))
    // A statement chooses all its rows before it writes the first.
    let isByOwnCommand = watch.entry(at: write.change.address)?.command == write.command
    if changed.intersects(ColumnSet(table.keyColumns)), firesTriggers || !isByOwnCommand {
      throw Refusal(.rowMovedBySave(row: try catalog.mention(write.change)))
    }
    guard firesTriggers else { return }
    let stale = (write.inputs?.row ?? []).compactMap(table.column(named:)).sorted().filter {
      changed.contains($0) && (!isByOwnCommand || !write.change.isDelete)
        && !table.followsUnsavedKey($0, in: write.change.baseline)
    }
    guard !stale.isEmpty else { return }
    let names = try catalog.table(showing: found, in: table).mention(columns: stale)
    throw Refusal(.staleFields(names: names, row: try catalog.mention(write.change)))
  }

  private mutating func requireFreshTables(for write: Write) throws {
    if command != write.command { try takeInIndirectChanges() }
    command = write.command
    for (name, columns) in (write.inputs?.tables ?? [:]).sorted(by: { $0.key < $1.key }) {
      guard let table = try catalog.stored(named: name), let changed = unseen[table.id],
        changed.contains(table.columns.count) || (columns.contains("*") && !changed.isEmpty)
          || columns.compactMap(table.column(calledInSQL:)).contains(where: changed.contains)
      else { continue }
      throw Refusal(.staleTable(name: table.name, row: try catalog.mention(write.change)))
    }
  }

  /// A row that comes or goes counts as one more column, which every reader of the table reads.
  private mutating func takeInIndirectChanges() throws {
    for (index, before) in watch.indirectChanges ?? [] {
      let entry = watch.entries[index]
      let (now, predicted) = (try watch.record(of: entry), entry.address.flatMap { foreseen[$0] })
      var columns = [entry.table.columns.count]
      if let before, let now {
        columns = now.columns(differingFrom: before).filter { predicted?.current?[$0] != now[$0] }
      } else if now == nil && predicted?.isDelete == true {
        continue
      }
      unseen[entry.table.id, default: ColumnSet()].formUnion(ColumnSet(columns))
    }
    watch.indirectChanges = []
  }
}
