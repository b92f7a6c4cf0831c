import StetDrafts
import StetEngine

/// The rows that `clone` copies, as the sandbox showed them at each point of a save. Its earlier triggers
/// may have left them otherwise, and the copies must follow that.
///
/// Say triggers keep `projects.n`, the count of a project's tasks, which is 2:
///
///     delete tasks 2          n is now 1, but the sandbox shows 2
///     clone projects 1        the draft's copy has 2, and the saved one gets 1
struct Originals {
  private(set) var shown: [RowAddress: Record] = [:]
  private(set) var addresses: Set<RowAddress> = []

  /// Reads the originals, so no write must have begun. The first command follows no trigger.
  init(copiedBy commands: some Collection<[Write]>, of plan: WritePlan?) throws {
    guard let plan, plan.reach.firesTriggers else { return }
    addresses = Set(commands.dropFirst().joined().compactMap(\.inputs?.original))
    let saved = plan.view
    for (table, rows) in Dictionary(grouping: addresses, by: \.table) {
      let records = try saved.savedRecords(rows.map(\.id), in: saved.catalog.stored(table))
      for (address, record) in zip(rows, records) { shown[address] = record }
    }
  }

  /// Call after each command.
  mutating func note(_ edits: @autoclosure () -> [RowChange]) {
    guard !addresses.isEmpty else { return }
    for edit in edits() where addresses.contains(edit.address) {
      shown[edit.address] = edit.current
    }
  }
}

extension Catalog {
  /// The columns in which a copy just follows its original, and those in which it cannot follow a change.
  func followingColumns(of copy: RowChange, from shown: Record) throws -> (
    free: ColumnSet, bound: ColumnSet
  ) {
    let table = try stored(copy.address.table)
    let fields = try self.table(showing: shown, in: table)
    let references = ColumnSet(try foreignKeys(from: table).flatMap(\.childColumns))
    let readNames = copy.origin.inputs?.row ?? []
    var free = ColumnSet()
    var bound = ColumnSet()
    for column in table.writableColumns where copy.current?[column] == shown[column] {
      if case .nothing = fields.field(at: column)?.copying { continue }
      // A unique value that the engine made for the original, it will make for the copy too.
      let isUnique = table.uniqueKeys.contains { $0.inputs.contains(column) }
      if isUnique && shown[column].isNull { continue }
      // The sandbox has judged the copy's keys, and may have worked other values out from a field.
      if isUnique || references.contains(column) || readNames.contains(table.columns[column].name) {
        bound.insert(column)
      } else {
        free.insert(column)
      }
    }
    return (free, bound)
  }
}
