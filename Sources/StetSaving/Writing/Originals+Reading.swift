import StetDrafts
import StetEngine
import StetValues

extension Originals {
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
    let stop = Refusal(
      .staleTable(name: try stored(copy.address.table).name, row: try mention(copy)))
    guard let found, let record = copy.current else { throw stop }
    let changed = ColumnSet(found.columns(differingFrom: expected))
    let (free, bound) = try followingColumns(of: copy, from: shown)
    guard !changed.intersects(bound) else { throw stop }
    return record.taking(changed.intersection(free), from: found)
  }
}
