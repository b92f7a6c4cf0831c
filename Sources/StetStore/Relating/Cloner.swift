import StetDrafts
import StetEngine
import StetValues

/// Copies a row, and its rows in some other tables. References among them lead to the copies.
struct Cloner {
  private struct Copy {
    let table: StoredTable
    let originalID: RowID
    let original: Record
    var record: Record
  }

  private let view: StackView
  private var copies: [Copy] = []
  private var catalog: Catalog { view.catalog }

  init(in view: StackView) {
    self.view = view
  }

  /// The inserts, that of `row` first.
  mutating func clone(
    _ row: Row, in table: StoredTable, with children: [Table], and relationships: [Relationship]
  ) throws
    -> [RowChange]
  {
    for relationship in relationships { try relationship.requireChangeable() }
    try requireReachable(children, from: [table] + relationships.map(\.ownerKey.child))
    var seen: Set<RowAddress> = [RowAddress(table.id, row.id)]
    var waiting = [(table: table, rows: [row])][...]
    // Which rows are copied rests on the references that lead to them.
    var inputs = Inputs()
    inputs.tables[table.name] = Set(table.keyColumns.map { table.columns[$0].name })
    while let (parent, originals) = waiting.popFirst() {
      let records = originals.map(\.record)
      copies += originals.map { row in
        Copy(table: parent, originalID: row.id, original: row.record, record: row.record)
      }
      guard copies.count <= Limits.pendingRows, number(at: copies.count) < Limits.unsavedNumber
      else { throw Refusal(.tooManyRows) }
      for key in try catalog.foreignKeys(to: parent) {
        let isNamed = relationships.contains { $0.ownerKey === key }
        guard isNamed || children.contains(where: { $0.id == key.child.id }) else { continue }
        try Interruption.check()
        let names = key.childKey.inputs.ascending.map { key.child.columns[$0].name }
        inputs.tables[key.child.name, default: []].formUnion(names)
        let rows = try view.referrers(of: records, by: key).joined().filter { row in
          (isNamed || children.contains { $0.id == key.child.id && $0.contains(row.record) })
            && seen.insert(RowAddress(key.child.id, row.id)).inserted
        }
        if !rows.isEmpty { waiting.append((key.child, rows)) }
      }
    }
    let places = Dictionary(grouping: copies.indices) { copies[$0].table.id }.values.sorted {
      $0[0] < $1[0]
    }
    for part in places { try renew(part) }
    try redirect(places)
    return copies.enumerated().map { place, copy in
      inputs.original = RowAddress(copy.table.id, copy.originalID)
      inputs.originalRecord = copy.original
      let address = RowAddress(copy.table.id, .unsaved(number(at: place)))
      return RowChange(address, from: nil, to: copy.record, origin: .computed(inputs))
    }
  }

  private func number(at place: Int) -> Int { view.stack.lastUnsavedNumber + 1 + place }

  private func requireReachable(_ children: [Table], from roots: [StoredTable]) throws {
    let root = roots[0]
    var (reached, rest) = (roots, children)
    while let next = try rest.firstIndex(where: { child in
      try catalog.foreignKeys(from: child.stored).contains { key in
        reached.contains { $0 === key.parent }
      }
    }) {
      reached.append(rest.remove(at: next).stored)
    }
    guard let stray = rest.first else { return }
    let bridges = catalog.mapping == nil ? try Bridge.all(from: root, in: catalog) : []
    throw Refusal(
      .notAChild(
        table: stray.name, parent: try catalog.table(showing: nil, in: root).name,
        between: bridges.first { $0.far.parent === stray.stored }?.near.child.name))
  }

  // MARK: Keys

  /// Gives the copies in one table keys of their own, where the schema tells how those are made.
  private mutating func renew(_ places: [Int]) throws {
    let stored = copies[places[0]].table
    // A copy works its generated columns out for itself, so those need not be read.
    if let hidden = stored.columns.first(where: { !$0.isReadable && $0.generator == nil }) {
      throw Refusal(.unreadableOriginal(field: "\(stored.name).\(hidden.name)"))
    }
    let keys = try catalog.foreignKeys(from: stored)
    let isReference = { (column: Int) in keys.contains { $0.childColumns.contains(column) } }
    for place in places {
      let table = try catalog.table(showing: copies[place].original, in: stored)
      if !table.isPlain {
        copies[place].record = try table.withoutBookkeeping(copies[place].original)
      }
      for field in table.fields {
        guard case .newUUID = field.copying,
          let value = Self.newUUID(like: copies[place].original[field.column], in: field)
        else { continue }
        set(field.column, to: value, at: place)
      }
      for field in table.fields where table.isPlain {
        if case .nothing = field.copying { set(field.column, to: .null, at: place) }
      }
      for key in keys where key.isOneToOne { set(key.childColumns[0], to: .null, at: place) }
      if let column = stored.rowidColumn, !isReference(column) {
        set(column, to: .unsavedKey(number(at: place)), at: place)
      }
    }
    guard !stored.isKeyedByRowid, stored.primaryKey.count == 1, !isReference(stored.primaryKey[0])
    else { return }
    for (place, key) in zip(
      places, try freshKeys(places.count, in: catalog.table(showing: nil, in: stored)))
    {
      set(stored.primaryKey[0], to: key, at: place)
    }
  }

  /// None for a key such as a name, which only a person can choose.
  private func freshKeys(_ count: Int, in table: Table) throws -> [Value] {
    guard let field = table.keyFields.first else { return [] }
    if let form = field.form.uuid, form != .undecided {
      return (0..<count).compactMap { _ in form.value(for: Self.randomUUID()) }
    }
    if field.defaultText?.holds("(") == true {
      return try view.transaction.defaults(of: [field.column], in: table.stored, count: count).map {
        $0[0]
      }
    }
    guard field.affinity.isNumeric, field.form.date == nil else { return [] }
    var highest: Int64?
    let query = RowQuery(orderBy: view.dialect.spelling(ofName: field.name) + " desc", limit: 1)
    _ = try view.transaction.rows(in: table, query, through: view) {
      highest = $0.record[field.column].integer
    }
    guard let highest, highest < .max - Int64(count) else { return [] }
    return (1...count).map { .integer(highest + Int64($0)) }
  }

  /// Nil unless the value is a UUID. Text keeps its way of spelling one.
  private static func newUUID(like value: Value, in field: Field) -> Value? {
    let form = WrittenUUID(value).map { UUIDForm.text($0.layout) } ?? field.form.uuid
    return value.isNull ? nil : form?.value(for: randomUUID())
  }

  private static func randomUUID() -> [UInt8] {
    var bytes = (0..<16).map { _ in UInt8.random(in: 0...255) }
    // RFC 9562's marks of version 4.
    (bytes[6], bytes[8]) = (bytes[6] & 0x0F | 0x40, bytes[8] & 0x3F | 0x80)
    return bytes
  }

  private mutating func set(_ column: Int, to value: Value, at place: Int) {
    copies[place].record = copies[place].record.setting(column, to: value)
  }

  // MARK: References

  private mutating func redirect(_ tables: [[Int]]) throws {
    var links: [(child: Int, parent: Int, key: ForeignKey)] = []
    for places in tables {
      for key in try catalog.foreignKeys(from: copies[places[0]].table) {
        var parents: [Record: Int] = [:]
        let candidates = tables.first { copies[$0[0]].table === key.parent } ?? []
        guard !candidates.isEmpty else { continue }
        try view.askAhead(aboutKeysOf: candidates.map { copies[$0].original }, in: key.parentKey)
        try view.askAhead(aboutKeysOf: places.map { copies[$0].original }, in: key.childKey)
        for place in candidates {
          try view.key(of: copies[place].original, in: key.parentKey).map { parents[$0] = place }
        }
        for place in places where !parents.isEmpty {
          let parent = try view.key(of: copies[place].original, in: key.childKey).flatMap {
            parents[$0]
          }
          if let parent { links.append((place, parent, key)) }
        }
      }
    }
    links.sort { $0.child < $1.child }
    // A reference may be part of the key that a later one copies. Each pass settles one more such step.
    for _ in 0...tables.count {
      var isSettled = true
      for (child, parent, key) in links {
        if let back = key.inverse {
          set(back.childColumns[0], to: copies[child].record[back.parentColumns[0]], at: parent)
        }
        for (column, source) in zip(key.childColumns, key.parentColumns) {
          let value = try view.dialect.stored(
            key.respelling(copies[parent].record[source], like: copies[child].original[column]),
            as: key.child.columns[column].affinity)
          guard copies[child].record[column] != value else { continue }
          set(column, to: value, at: child)
          isSettled = false
        }
      }
      if isSettled { break }
    }
  }
}

extension Table {
  /// Its fields as they are, and all other columns as a new row has them.
  fileprivate func withoutBookkeeping(_ record: Record) throws -> Record {
    if let copyRestriction { throw Refusal(.restricted(name: name, by: copyRestriction)) }
    var shown = ColumnSet()
    for field in fields {
      if case .nothing = field.copying { continue }
      if case (.valueStarting(let mark), .blob(let bytes)) = (field.copying, record[field.column]),
        bytes.first ?? mark != mark
      {
        throw Refusal(.keptInFile(row: mention(record), field: field.name))
      }
      shown.insert(field.column)
    }
    return Record(
      stored.columns.indices.map { shown.contains($0) ? record[$0] : presets[$0] ?? .null })
  }
}
