import StetDrafts
import StetEngine
import StetStore
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The names, keys, values and paths that Tab can offer. What cannot be read is not offered.
final class CandidateSource {
  private let session: Session
  private var store: Store { session.store }
  private(set) lazy var tableNames: [String] = (try? store.tableNames()) ?? []

  private static let longestValue: Int = 200
  private static let mostUnsavedRows: Int = 100
  private static let mostParents: Int = 1000

  init(_ session: Session) {
    self.session = session
  }

  var commands: [Candidate] { Command.all.map { Candidate($0.name) } }
  var tables: [Candidate] { tableNames.map(Candidate.init(name:)) }
  var relationships: [Candidate] {
    Set(store.relationships.map(\.name)).sorted().map(Candidate.init(name:))
  }
  var currentTable: Table? { try? session.table(nil) }
  var selectedTable: Table? { try? store.selectedTable() }

  func table(named name: String) -> Table? {
    try? store.findTable(named: name)
  }

  func members(ofRelationship name: String) -> Table? {
    store.relationships.first { $0.name.lowercased() == name.lowercased() }?.member
  }

  func settableFields(of table: Table?) -> [Candidate] {
    (table?.fields ?? []).filter { $0.restriction == nil }.map { Candidate(name: $0.name) }
  }

  /// `TABLE.FIELD`: first the tables, and after a dot that table's fields.
  func qualifiedFields(typed: String) -> [Candidate] {
    guard let dot = typed.lastIndex(of: "."), let table = table(named: String(typed[..<dot])) else {
      return tables.map(\.unfinished)
    }
    return table.fields.map { Candidate(spelled: typed[...dot] + Spelling.name($0.name)) }
  }

  func keys(of table: Table?, typed: String) -> [Candidate] {
    guard let table, !table.keyFields.isEmpty else { return [] }
    // The sample may lack the very key that was typed, which must not grow into another.
    let key = try? session.values(ofKey: Word(typed: Array(typed.utf8)), in: table)
    let sampled = sample(of: table).map { record in table.keyFields.map { record[$0.column] } }
    let keysOfSample = sampled.filter { !$0.contains(where: \.isNull) }.map(Record.init)
    let typedRow = key.flatMap {
      $0.contains(where: \.isNull) ? nil : try? store.row(in: table, key: $0)
    }
    let rows = ([typedRow] + ((try? store.rows(in: table, keys: keysOfSample)) ?? [])).compactMap(
      \.self)
    let unsaved = unsavedNames.filter { (try? store.unsavedRow(named: $0))?.table.id == table.id }
    let keys = unsaved + rows.map { session.key($0.id, $0.record, in: table) }
    return keys.map { Candidate(spelled: $0, isKey: true) }
  }

  /// As `set` takes them, or as `add` does.
  func values(of field: Field?, in table: Table?, endingAtSpace: Bool = false) -> [Candidate] {
    guard let field, let table else { return [] }
    var words = field.isRequired ? [] : ["null"]
    if case .date = field.form { words += ["now", "today"] }
    if field.form.boolean != nil { words += ["true", "false"] }
    if field.takesUnsavedKey {
      words += unsavedNames.filter { (try? store.reference(to: $0, from: field, in: table)) != nil }
    }
    func spelled(_ text: String) -> String {
      let word = Word(typed: Array(text.utf8))
      let needsQuotes = endingAtSpace && !word.isQuoted && text.utf8.contains(UInt8(ascii: " "))
      return needsQuotes ? Spelling.quoted(word.typed) : text
    }
    let values =
      parents(of: field, in: table) { spelled(ValueText.text($0, as: field.form)) }
      ?? commonValues(of: field, in: table).map {
        Candidate(spelled: spelled(ValueText.text($0, as: field.form)))
      }
    return words.map { Candidate(spelled: $0) } + values
  }

  /// The rows that a foreign key could refer to, each with its name. Nil for any other field.
  private func parents(of field: Field, in table: Table, spelled: (Value) -> String?)
    -> [Candidate]?
  {
    guard let (parent, key) = try? store.parent(of: field, in: table) else { return nil }
    return named(in: parent) { $0[key.column].isNull ? nil : spelled($0[key.column]) }
  }

  func namedKeys(of table: Table) -> [Candidate] {
    named(in: table) { Spelling.key(of: $0, in: table) }
  }

  private func named(in parent: Table, spelled: (Record) -> String?) -> [Candidate] {
    let first =
      (try? store.rows(in: parent, RowQuery(limit: Self.mostParents)))?.map(\.record) ?? []
    return (first + (first.count < Self.mostParents ? [] : sample(of: parent))).compactMap {
      record in
      guard let spelled = spelled(record) else { return nil }
      var candidate = Candidate(spelled: spelled, isKey: true)
      let names = parent.namingFields(of: record).prefix(2).map {
        DisplayWidth.shortened(ValueText.text(record[$0.column], as: $0.form), to: 30)
      }
      candidate.names = names.count < 2 ? names : [names.joined(separator: " "), names[1]]
      candidate.label = ([spelled] + candidate.names.prefix(1)).joined(separator: ": ")
      return candidate
    }
  }

  func neighbours(
    of table: Table?, _ kind: KeyPath<(children: [String], linked: [String]), [String]>
  ) -> [Candidate] {
    (table.flatMap { try? store.neighbours(of: $0) }?[keyPath: kind] ?? []).map(
      Candidate.init(name:))
  }

  func target(ofLink name: String) -> Table? {
    selectedTable.flatMap {
      $0.isPlain
        ? try? store.link(named: name, from: $0).target
        : try? store.relationship(named: name).member
    }
  }

  func parameters(typed: String) -> [Candidate] {
    typed.first == ":" ? store.parameters.keys.sorted().map { Candidate(":" + $0) } : []
  }

  /// After `FIELD.` or a longer path, the members that the first selected row has there.
  func members(typed: String) -> [Candidate] {
    guard let table = selectedTable, let row = store.selectedRows.first,
      let dot = typed.lastIndex(of: ".")
    else { return [] }
    var parent = Arguments(Array(typed[..<dot].utf8))
    let own = table.field(named: Word(typed: parent.rest).text).map {
      (field: $0, path: MemberPath())
    }
    guard let (field, path) = own ?? (try? parent.member(of: table)),
      let document = JSONDocument(in: row.record[field.column], as: field.form),
      let node = path.steps.reduce(
        0,
        { node, step in node.flatMap { try? MemberEdit.member(step, of: $0, in: document, at: "") }
        })
    else { return [] }
    return document.members(of: node).prefix(Self.mostParents).compactMap { member in
      member.name.map { name in
        let candidate = Candidate(
          typed[..<dot] + MemberPath(steps: [.name(document.content(of: name))]).description)
        return document.isContainer(member.value) ? candidate.unfinished : candidate
      }
    }
  }

  /// As an expression takes it.
  func candidate(forName name: String) -> Candidate {
    Candidate(name, spelled: ValueText.escaped(store.dialect.spelling(ofName: name)))
  }

  /// As an expression takes them.
  func literals(of field: Field?, in table: Table) -> [Candidate] {
    guard let field else { return [] }
    if field.affinity == .integer,
      let parents = parents(of: field, in: table, spelled: { $0.integer.map(String.init) })
    {
      return parents
    }
    return commonValues(of: field, in: table).compactMap { value in
      guard let text = value.string else {
        let (plain, shown) = (
          ValueText.text(value, as: .untyped), ValueText.text(value, as: field.form)
        )
        return plain == shown || field.form.boolean != nil
          ? Candidate(plain) : Candidate(shown, spelled: store.dialect.literal(Value(shown)))
      }
      return ValueText.escaped(text) == text
        ? Candidate(text, spelled: store.dialect.literal(value)) : nil
    }
  }

  /// A file with a fault offers none. Opening a name says what that is.
  var databaseNames: [Candidate] {
    ((try? session.paths.namedDatabases()) ?? []).map { Candidate("@" + $0.name) }
  }

  func paths(startingWith typed: String) -> [Candidate] {
    let path = Candidate.withoutQuotes(typed)
    let folder = path.lastIndex(of: "/").map { String(path[...$0]) } ?? ""
    let start = path.dropFirst(folder.count)
    return names(inFolder: session.paths.forReading(folder + "."))
      .filter { $0.hasPrefix(start) && ($0.first != "." || !start.isEmpty) }.sorted()
      .map { name in
        let isFolder = access(session.paths.forReading(folder + name + "/."), F_OK) == 0
        var candidate = Candidate(name: folder + name + (isFolder ? "/" : ""))
        candidate.label = ValueText.escaped(name) + (isFolder ? "/" : "")
        candidate.isWhole = !isFolder
        return candidate
      }
  }

  private func names(inFolder path: String) -> [String] {
    guard let folder = opendir(path) else { return [] }
    defer { closedir(folder) }
    var names: [String] = []
    while let entry = readdir(folder), let offset = MemoryLayout<dirent>.offset(of: \.d_name) {
      let name = UnsafeRawPointer(entry).advanced(by: offset).assumingMemoryBound(to: CChar.self)
      String(validatingCString: name).map { names.append($0) }
    }
    return names.filter { $0 != "." && $0 != ".." }
  }

  /// All those of an enum, and otherwise the commonest first.
  private func commonValues(of field: Field, in table: Table) -> [Value] {
    if let labels = try? store.labels(of: field, in: table), !labels.isEmpty {
      return labels.map(Value.init)
    }
    let values = sample(of: table).map { $0[field.column] }.filter { value in
      if case .blob = value { return [.rfc, .guid].contains(field.form.uuid) }
      return !value.isNull && value.string?.utf8.count ?? 0 <= Self.longestValue
    }
    var counts = Dictionary(values.map { ($0, 1) }, uniquingKeysWith: +)
    let distinct = values.compactMap { value in
      counts.removeValue(forKey: value).map { (value, $0) }
    }
    return distinct.sorted { $0.1 > $1.1 }.map(\.0)
  }

  private func sample(of table: Table) -> [Record] {
    (try? store.sample(of: table)) ?? []
  }

  private var unsavedNames: [String] {
    let last = store.depth > 0 ? store.stack.lastUnsavedNumber - store.unsavedNumberOffset : 0
    return (0..<max(last, 0)).suffix(Self.mostUnsavedRows).map { "new\($0 + 1)" }
  }
}
