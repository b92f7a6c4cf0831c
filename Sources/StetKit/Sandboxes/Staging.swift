internal import StetDrafts
internal import StetEngine
internal import StetStore

/// Stages one model's additions, edits and deletes in the sandbox that is in use.
struct Staging<Subject: Model> {
  let workspace: Workspace
  let node: SandboxTree.Node
  let table: ModelTable
  var store: Store { workspace.store }
  var stored: StoredTable { table.table.stored }

  init(in workspace: Workspace, _ node: SandboxTree.Node) throws {
    (self.workspace, self.node, table) = (workspace, node, try workspace.table(of: Subject.self))
    try table.table.requireWritable()
  }

  func add(_ model: Subject, isUndoable: Bool = true) throws -> Row {
    let entries = try Snapshot(model).entries.filter { try !isLeftToDatabase($0) }
    let values = try columnValues(of: entries) { try workspace.values(of: $0, in: table) }
    let step = try store.change(table.table, isUndoable: isUndoable) {
      try $0.insert(Record(values.map(\.value)), into: values.map(\.column))
    }
    return try addedRow(of: step)
  }

  func clone(_ row: Row, with children: [any Model.Type]) throws -> Row {
    let tables = try children.map { try workspace.table(of: $0).table }
    let step = try store.clone(row, in: table.table, with: tables)
    for (model, table) in zip(children, tables) {
      node.ledger.note(step.changes.map(\.address).filter { $0.table == table.id }, as: model)
    }
    return try addedRow(of: step)
  }

  private func addedRow(of step: Step) throws -> Row {
    guard let change = step.changes.first, let record = change.current else {
      throw StetError.notFound(table: table.table.name, key: "new")
    }
    note(step, judging: [change.address])
    return Row(change.address.id, record)
  }

  func delete(_ rows: [Row]) throws {
    guard !rows.isEmpty else { return }
    let step = try store.change(table.table) { for row in rows { try $0.delete(row) } }
    note(step, judging: [])
  }

  func note(_ step: Step, judging rows: [RowAddress]) {
    node.ledger.note(rows, as: Subject.self)
    node.ledger.warnings += step.warnings
  }

  func key(of record: Record) -> RawKey {
    workspace.key(of: record, in: table.table)
  }

  /// A generated column, or a nil where there can be no NULL and so the default is meant.
  func isLeftToDatabase(_ entry: Snapshot.Entry) throws -> Bool {
    try table.coders(for: entry.name).map(\.field).allSatisfy { field in
      stored.columns[field.column].generator != nil
        || (entry.datum == .null
          && (field.isRequired || field.restriction != nil
            || stored.keyColumns.contains(field.column)))
    }
  }

  /// One value for each column that some properties write.
  func columnValues(
    of entries: [Snapshot.Entry], by values: (Snapshot.Entry) throws -> [(column: Int, Value)]
  ) throws -> [(column: Int, value: Value)] {
    var written: [(column: Int, value: Value, property: String)] = []
    for entry in entries {
      try workspace.blaming(entry, in: table) {
        for coder in try table.coders(for: entry.name) {
          if let restriction = coder.field.restriction { throw Misfit.other("it \(restriction)") }
        }
        for (column, value) in try values(entry) {
          guard let earlier = written.first(where: { $0.column == column }) else {
            written.append((column, value, entry.name.property))
            continue
          }
          guard earlier.value == value else { throw Misfit.disagreement(other: earlier.property) }
        }
      }
    }
    return written.map { ($0.column, $0.value) }
  }
}
