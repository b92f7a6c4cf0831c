import StetDrafts
import StetEngine
import StetValues

/// Names and keys as a command line takes them.
package enum Spelling {
  private static let keywords: Set<String> = ["where", "order", "limit", "all", "from"]

  package static func name(_ name: String) -> String {
    let isPlain = name.utf8.allSatisfy { $0 > 32 && !"\"'=:,#\\".utf8.contains($0) }
    let isBare =
      isPlain && !name.isEmpty && !keywords.contains(name.lowercased()) && Int(name) == nil
    return isBare && ValueText.escaped(name) == name ? name : quoted(Array(name.utf8))
  }

  /// The KEY of a saved row.
  package static func key(of record: Record, in table: Table) -> String {
    let values = table.keyFields.map { record[$0.column] }
    if values.contains(where: \.isNull), let rowid = table.rowid(of: record) {
      return "rowid=\(rowid)"
    }
    return key(zip(table.keyFields, values).map { ($0, $1) })
  }

  static func key(_ parts: [(field: Field, value: Value)]) -> String {
    parts.map { field, value in
      let text = ValueText.text(value, as: field.form)
      let isAmbiguous =
        text.utf8.contains { " ,=".utf8.contains($0) } || text.hasPrefix("'")
        || text.hasPrefix("\"")
        || keywords.contains(text.lowercased())
        || (field.affinity != .integer && value.unsavedNumber == nil
          && UnsavedName.number(in: text.lowercased().utf8) != nil)
      return isAmbiguous && ValueReader.unquoted(Array(text.utf8)) == nil
        ? quoted(Array(text.utf8)) : text
    }.joined(separator: ",")
  }

  static func quoted(_ text: [UInt8]) -> String {
    var bytes: [UInt8] = []
    text.withUnsafeBufferPointer { Quoting.appendQuoted($0, to: &bytes) }
    return String(decoding: bytes, as: UTF8.self)
  }
}
