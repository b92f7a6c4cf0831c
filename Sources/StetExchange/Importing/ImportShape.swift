import StetDrafts
import StetStore
import StetValues

/// Where the fields that some rows of a file give belong in the table.
final class ImportShape {
  let fields: [Field]
  let columns: [Int]
  /// The positions of the fields that match rows, or none unless all are given.
  let match: [Int]
  /// The positions of the key's fields, which no import changes.
  let key: [Int]
  /// The positions of the other fields, and their columns.
  let rest: (positions: [Int], columns: [Int])
  /// The positions at which `new1` can only name an unsaved row.
  let references: [Int]

  init(_ fields: [Field], for request: ImportRequest, of store: Store) throws {
    let columns = fields.map(\.column)
    func positions(of wanted: [Field]) -> [Int] {
      let given = wanted.compactMap { columns.firstIndex(of: $0.column) }
      return given.count == wanted.count ? given : []
    }
    let match = positions(of: request.matchingFields)
    let key = fields.indices.filter { request.isKey(fields[$0]) }
    let others = fields.indices.filter {
      !match.contains($0) && (match.isEmpty || !key.contains($0))
    }
    self.fields = fields
    self.columns = columns
    self.match = match
    self.key = key
    rest = (others, others.map { columns[$0] })
    references = try fields.indices.filter {
      try store.holdsAssignedKeys(fields[$0], in: request.table)
    }
  }
}

extension Record {
  var holdsNull: Bool {
    var found = false
    forEachCell { found = found || $1.isNull }
    return found
  }

  /// A key, for a message.
  var mention: String {
    String(values.map { ValueText.text($0, as: .untyped) }.joined(separator: ",").prefix(40))
  }
}
