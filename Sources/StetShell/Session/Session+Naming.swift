import StetDrafts
import StetEngine
import StetStore
import StetValues

/// How a row is named in what is printed.
extension Session {
  /// The KEY of a row: `3`, or `new1` while it is unsaved.
  func key(_ id: RowID, _ record: Record?, in table: Table) -> String {
    guard let number = id.nameNumber else {
      return record.map { Spelling.key(of: $0, in: table) } ?? "?"
    }
    return "new\(number > store.unsavedNumberOffset ? number - store.unsavedNumberOffset : number)"
  }

  /// A row's key, and the text by which people are most likely to know it.
  func caption(of record: Record, in table: Table) -> String {
    let label = table.namingFields(of: record).first.map {
      ": " + DisplayWidth.shortened(text(of: $0, in: record), to: 60)
    }
    return "\(Spelling.name(table.name)) \(Spelling.key(of: record, in: table))\(label ?? "")"
  }

  /// "item 3".
  func mention(_ change: RowChange, in table: Table) -> String {
    "\(Spelling.name(table.name)) \(key(change.address.id, change.baseline ?? change.current, in: table))"
  }
}

extension Table {
  /// The fields whose texts are most likely to be a row's name, the likeliest first.
  func namingFields(of record: Record) -> [Field] {
    let texts = fields.filter { field in
      field.form.base == .text && field.form != .json(.binary) && !record[field.column].isNull
        && !keyFields.contains { $0.column == field.column }
    }
    let names = texts.filter { field in
      ["name", "title"].contains(where: field.name.lowercased().holds)
    }
    return names.isEmpty ? Array(texts.prefix(1)) : names
  }
}
