import StetDrafts
import StetEngine
import StetValues

/// Makes the copies of `clone` from their originals as the save's earlier triggers have left those.
///
/// Say triggers keep `projects.n`, the count of a project's tasks, which is 2:
///
///     delete tasks 2          n is now 1, but the sandbox shows 2
///     clone projects 1        the draft's copy has 2, and the saved one gets 1
struct Originals {
  /// Each row that is going to be copied, as the sandbox showed it at this point of the save.
  private var shown: [RowAddress: Record] = [:]
  private var addresses: Set<RowAddress> = []

  /// Reads the originals, so the script must not have begun. Its first command follows no trigger.
  init(copiedBy script: Script) throws {
    guard script.plan.reach.firesTriggers else { return }
    addresses = Set(script.commands.dropFirst().flatMap(\.writes).compactMap(\.inputs?.original))
    let saved = script.plan.view
    for (table, rows) in Dictionary(grouping: addresses, by: \.table) {
      let records = try saved.savedRecords(rows.map(\.id), in: saved.catalog.stored(table))
      for (address, record) in zip(rows, records) { shown[address] = record }
    }
  }

  /// Call after each command.
  mutating func note(_ command: Script.Command) {
    guard !addresses.isEmpty else { return }
    for edit in command.edits where addresses.contains(edit.address) {
      shown[edit.address] = edit.current
    }
  }

  /// The records that a command's copies must have in place of the draft's.
  func freshCopies(in command: Script.Command, asking sender: BatchSender) throws
    -> [RowAddress: Record]
  {
    guard !addresses.isEmpty else { return [:] }
    var copies: [RowChange] = []
    var originals: [BatchSender.Version] = []
    for write in command.writes where write.change.isInsert {
      guard let address = write.inputs?.original, let record = shown[address] else { continue }
      copies.append(write.change)
      originals.append(BatchSender.Version(address: address, record: record))
    }
    let found = try sender.currentRecords(of: originals)
    let expected = try sender.filled(originals)
    var fresh: [RowAddress: Record] = [:]
    for place in copies.indices where found[place] != expected[place] {
      fresh[copies[place].address] = try sender.catalog.copy(
        copies[place], of: originals[place].record, changedFrom: expected[place], to: found[place])
    }
    return fresh
  }
}

extension Catalog {
  /// `shown` is the original as it was copied, and `expected` the same with its keys filled in.
  fileprivate func copy(
    _ copy: RowChange, of shown: Record, changedFrom expected: Record, to found: Record?
  ) throws -> Record {
    let table = try stored(copy.address.table)
    let stop = Refusal(.staleTable(name: table.name, row: try mention(copy)))
    guard let found, let record = copy.current else { throw stop }
    let fields = try self.table(showing: shown, in: table)
    let references = ColumnSet(try foreignKeys(from: table).flatMap(\.childColumns))
    let readNames = copy.origin.inputs?.row ?? []

    var taken = ColumnSet()
    for column in found.columns(differingFrom: expected)
    where record[column] == shown[column] && table.columns[column].generator == nil {
      if case .nothing = fields.field(at: column)?.copying { continue }
      // A unique value that the engine made for the original, it will make for the copy too.
      let isUnique = table.uniqueKeys.contains { $0.inputs.contains(column) }
      if isUnique && shown[column].isNull { continue }
      // The sandbox has judged the copy's keys, and may have worked other values out from a field.
      guard !isUnique, !references.contains(column), !readNames.contains(table.columns[column].name)
      else { throw stop }
      taken.insert(column)
    }
    return record.taking(taken, from: found)
  }
}
