import StetDrafts
import StetEngine
import StetHistory

/// What `forget` needs to know of a proposal.
extension ProposedChanges {
  /// Whether it changes one of these rows, brings one, or makes or ends a reference to one.
  func concerns(_ keys: RowKeys, in catalog: Catalog) throws -> Bool {
    try commands.joined().contains { row in
      let table = tables[row.table]
      func has(_ key: [Value], in name: String) throws -> Bool {
        try keys.has(Record(key), named: name, keyedBy: Array(key.indices))
      }
      func edits(of names: [String]) -> [ProposedRow.Edit?] {
        names.map { name in row.edits.first { table.columns[$0.column] == name } }
      }
      let ownKey: [Value] =
        switch row.id {
        case .rowid(let rowid): [.integer(rowid)]
        case .key(let key): key.values
        case .unsaved: edits(of: table.keyColumns).map { $0?.new ?? .null }
        }
      if try has(ownKey, in: table.storedName) { return true }
      guard let stored = try catalog.stored(named: table.storedName) else { return false }
      return try catalog.foreignKeys(from: stored).contains { key in
        guard key.parentColumns == key.parent.keyColumns else { return false }
        let reference = edits(of: key.childColumns.map { stored.columns[$0].name })
        return try has(reference.map { $0?.new ?? .null }, in: key.parent.lastingName)
          || has(reference.map { $0?.old ?? .null }, in: key.parent.lastingName)
      }
    }
  }

  /// All in it that could name a person.
  var texts: [String] {
    typedLines
      + commands.joined().flatMap(\.edits).flatMap { [$0.old, $0.new] }.compactMap(\.string)
  }
}
