import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Finds the tables, rows and values that a command line names.
extension Session {
  package var currentTableName: String? {
    store.depth > 0 ? store.stack.currentTable : baseTable
  }

  /// The named table, or else the current one.
  func table(_ word: Word?) throws -> Table {
    guard let name = word?.text ?? currentTableName else {
      throw Refusal(.noCurrentTable)
    }
    if name.hasSuffix(";"), try store.findTable(named: name) == nil {
      throw Refusal(.semicolon)
    }
    return try store.table(named: name)
  }

  /// Reads `[TABLE] (FIELD, …)`, if the line goes on so and no table has such a name.
  func nameAndFields(_ arguments: inout Arguments) throws -> (name: Word?, fields: [Word])? {
    guard !arguments.startsClause, arguments.line.contains(UInt8(ascii: "(")) else { return nil }
    var ahead = arguments
    let name = try ahead.nameBeforeList()
    guard let fields = try ahead.fieldList() else { return nil }
    if let whole = arguments.next, whole.typed != name?.typed,
      try store.findTable(named: whole.text) != nil
    {
      return nil
    }
    arguments = ahead
    return (name, fields)
  }

  func fields(named names: [Word], in table: Table) throws -> [Field] {
    var seen: Set<Int> = []
    return try names.map { name in
      let field = try table.requireField(named: name.text)
      guard seen.insert(field.column).inserted else {
        throw Refusal(.repeatedField(name: field.name))
      }
      return field
    }
  }

  /// For a command that takes one record, and was given none.
  func onlySelectedRow(for arguments: Arguments) throws -> (table: Table, row: Row) {
    guard store.stack.selection != nil else { throw arguments.misfit("no record is selected") }
    let rows = store.selectedRows
    guard let row = rows.first else { throw Refusal(.selectionDeleted) }
    guard rows.count == 1 else { throw Refusal(.severalRows(count: rows.count)) }
    return (try store.selectedTable(), row)
  }

  /// Reads `[TABLE] KEY`, which must end the line.
  func row(_ arguments: inout Arguments) throws -> (table: Table, row: Row) {
    let first = try arguments.require("the key")
    let second = try arguments.word()
    guard arguments.isEmpty else {
      throw arguments.misfit("too many words (a key with spaces goes in quotes)")
    }
    return try row(first, second)
  }

  /// The words of `[TABLE] KEY`.
  func row(_ first: Word, _ second: Word?) throws -> (table: Table, row: Row) {
    try row(second ?? first, in: second == nil ? nil : first)
  }

  func row(_ typed: Word, of table: Table) throws -> Row {
    try row(typed, in: Word(typed: Array(Spelling.quoted(Array(table.name.utf8)).utf8))).row
  }

  /// With no `name`, in the current table.
  func row(_ typed: Word, in name: Word?) throws -> (table: Table, row: Row) {
    let key = try parameters.resolving(key: typed)
    if key.typed.first?.asciiLowercased == UInt8(ascii: "n"),
      let unsaved = try store.unsavedRow(named: key.text)
    {
      guard let name else { return unsaved }
      if try table(name).id == unsaved.table.id { return unsaved }
    }
    do {
      let table = try table(name)
      if let editable = try store.editableView(table) {
        return (editable.base, try row(key, through: editable))
      }
      guard
        let row = try lookUp(key, in: table)
          ?? store.clashingRow(in: table, formerKey: values(ofKey: key, in: table))
      else {
        throw Refusal(.noSuchKey(table: table.name, key: key.text))
      }
      return (table, row)
    } catch let error as Refusal {
      guard name == nil, try store.hasTable(named: key.text) else { throw error }
      let named = try store.table(named: key.text)
      throw Refusal(.tableAsKey(name: named.name, spelled: Spelling.name(named.name)))
    }
  }

  /// The view that `[TABLE] KEY` names, if it is one that can be edited.
  func editableView(ofKeyIn arguments: Arguments) throws -> EditableView? {
    var rest = arguments
    let first = try rest.word()
    guard let name = rest.isEmpty ? currentTableName : first?.text else { return nil }
    return try store.findTable(named: name).flatMap(store.editableView)
  }

  private func row(_ key: Word, through editable: EditableView) throws -> Row {
    guard let row = try lookUp(key, in: editable.base),
      try store.count(editable.view, where: store.condition(for: row, in: editable)) > 0
    else { throw Refusal(.noSuchKey(table: editable.view.name, key: key.text)) }
    return row
  }

  private func lookUp(_ key: Word, in table: Table) throws -> Row? {
    guard !table.keyFields.isEmpty else {
      do { try table.requireWritable() } catch {
        throw Refusal(.keyless(cause: error))
      }
      return nil
    }
    if table.isKeyedByRowid, case .integer = table.keyFields[0].form,
      case .integer(let number) = key.typed.withUnsafeBufferPointer(Numeral.init)
    {
      return try store.row(in: table, key: [.integer(number)])
    }
    if key.typed.count > 6, key.typed.starts(with: "rowid=".utf8, by: { $0.asciiLowercased == $1 }),
      let rowid = Int64(key.text.dropFirst(6))
    {
      guard table.hasRowid else { throw Refusal(.noRowid(table: table.name)) }
      return try store.row(in: table, rowid: rowid)
    }
    let read = try values(ofKey: key, in: table)
    // A row whose key is spelled unlike the others' is found by just that spelling.
    if table.keyFields.contains(where: \.form.respellsText) {
      let written = try zip(table.keyFields, parts(ofKey: key, in: table)).map { field, part in
        field.form.respellsText
          ? Value(part.text) : try value(ofKeyPart: part, for: field, in: table)
      }
      if written != read, let row = try store.row(in: table, key: written) { return row }
    }
    return try store.row(in: table, key: read)
  }

  func values(ofKey key: Word, in table: Table) throws -> [Value] {
    try zip(table.keyFields, parts(ofKey: key, in: table)).map {
      try value(ofKeyPart: $1, for: $0, in: table)
    }
  }

  private func parts(ofKey key: Word, in table: Table) throws -> [Word] {
    var parts = [key]
    if table.keyFields.count != 1 {
      var rest = Arguments(key.typed)
      parts = []
      repeat { parts.append(try rest.keyPart() ?? Word(typed: [])) } while rest.take(symbol: ",")
      if !rest.isEmpty { parts = [] }
    }
    guard parts.count == table.keyFields.count else {
      let names = table.keyFields.map(\.name).joined(separator: ",")
      throw Refusal(.incompleteKey(table: table.name, fields: names))
    }
    return parts
  }

  /// A key may be any value that the row holds, even one that `set` would refuse.
  private func value(ofKeyPart part: Word, for field: Field, in table: Table) throws -> Value {
    do { return try value(of: part.typed, for: field, in: table) } catch let refusal as Refusal
      where !(refusal.cause is FormProblem)
    {
      return Value(part.text)
    }
  }

  /// What a field would store for a typed value, which may name an unsaved row.
  func value(of typed: [UInt8], for field: Field, in table: Table) throws -> Value {
    if let key = try store.unsavedKey(typedAs: typed, for: field, in: table) { return key }
    var field = try self.field(field, taking: typed, in: table)
    if patch != nil, field.form.date?.zone != nil { field.form = field.form.inZone(.utc) }
    return try ValueReader.value(of: typed, for: field, now: store.now)
  }

  /// The same for a value that is to be stored, which must not look like a slip.
  func storedValue(of typed: [UInt8], for field: Field, in table: Table, isParameter: Bool = false)
    throws -> Value
  {
    if patch == nil && !isParameter {
      try Slips(in: typed, for: field, of: table).refuse(with: store)
    }
    let value = try value(of: typed, for: field, in: table)
    if patch == nil, let form = field.form.date, form.unit != nil,
      let number = (ValueReader.unquoted(typed) ?? typed).withUnsafeBufferPointer(
        Value.init(digits:))
    {
      try DateReader.requirePlausible(number, for: field, form: form)
    }
    return value
  }

  /// A time of the history, as any other time is shown.
  func shown(_ time: Moment) throws -> String {
    guard let zone = try store.shownZone() else { return time.description }
    var bytes: [UInt8] = []
    zone.append(time.roundedDown(to: Moment.second), to: &bytes)
    return String(decoding: bytes, as: UTF8.self)
  }

  /// The same field, with the form that it has for a typed time.
  func field(_ field: Field, taking typed: [UInt8], in table: Table) throws -> Field {
    let content = ValueReader.unquoted(typed)
    let (isTime, isWritten) = (content ?? typed).withUnsafeBufferPointer {
      (DateReader.isTime($0), WrittenDate($0) != nil)
    }
    // Where there is no other value to follow, text that is written out stays as it is.
    let isLiteral = isWritten && field.isBlank && field.form == .text
    guard isTime, !isLiteral, isWritten || content == nil else { return field }
    return try store.field(field, takingDatesIn: table)
  }
}

extension Form {
  /// Whether a text that is typed may be stored in another spelling.
  fileprivate var respellsText: Bool {
    switch self {
    case .uuid, .boolean, .date: true
    default: false
    }
  }
}
