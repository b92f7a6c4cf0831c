import StetDrafts
import StetEngine

/// Brings the changes of a draft in format 1 up to date. That format had the text `new1` for an
/// unsaved row's key, and did not say which values were worked out from others.
struct FormatOneChanges {
  private let catalog: Catalog
  /// The table of each unsaved row whose key the save is to assign.
  private var sources: [Int: TableID] = [:]
  /// For each row, a version from the file or from the history. What that holds is data.
  private var stored: [RowAddress: Record] = [:]

  private static let retractions: [String: Retraction] = [
    "retraction": [], "orphan": .orphan, "trigger": .ofTrigger,
  ]

  init(_ catalog: Catalog) {
    self.catalog = catalog
  }

  mutating func upgrade(_ old: RowChange, origin name: String) throws -> RowChange {
    let table = try catalog.stored(old.address.table)
    var change = old
    if let retraction = Self.retractions[name] {
      change.origin = .retraction(retraction)
      stored[old.address] = old.current
    } else if name == "direct", !old.changedColumns.isEmpty {
      // It may have been `n + 1`, so it is never written over a trigger's work.
      var inputs = Inputs()
      inputs.row = Set(old.changedColumns.ascending.map { table.columns[$0].name })
      change.origin = .computed(inputs)
    }
    if case .unsaved(let number) = old.address.id {
      let rowid = table.rowidColumn.flatMap { old.current?[$0] }
      if rowid.flatMap(UnsavedName.number(spelledBy:)) == number { sources[number] = table.id }
    } else if stored[old.address] == nil {
      stored[old.address] = old.baseline
    }
    change.baseline = try old.baseline.map { try withKeys($0, at: old.address, in: table) }
    change.current = try old.current.map { try withKeys($0, at: old.address, in: table) }
    return change
  }

  private func withKeys(_ record: Record, at address: RowAddress, in table: StoredTable) throws
    -> Record
  {
    var result = record
    try record.forEachCell { column, cell in
      guard case .text(let text) = cell, let number = UnsavedName.number(in: text),
        let source = sources[number],
        column == table.rowidColumn || stored[address]?[column] != Value(cell),
        try catalog.takesName(ofKeyIn: source, column: column, of: table)
      else { return }
      result = result.setting(column, to: Cell.unsavedKey(number))
    }
    return result
  }
}
