import StetDrafts

/// The file as seen through a stack of drafts. With an empty stack, it is the file itself.
final class StackView {
  let catalog: Catalog
  @exclusivity(unchecked) private(set) var stack: DraftStack = DraftStack()
  /// The stack's, kept here because every command asks for it many times.
  @exclusivity(unchecked) private(set) var depth: Int
  @exclusivity(unchecked) private var indexes: [ObjectIdentifier: PendingIndex] = [:]
  private var overlays: [ObjectIdentifier: Overlay] = [:]
  /// Counts the changes to the stack, so that what was derived from it can be kept until the next.
  @exclusivity(unchecked) private(set) var version: Int = 0

  /// Whether the SQL that is running names a collation.
  var runsSQLWithCollate: Bool = false

  init(_ catalog: Catalog, stack: DraftStack = DraftStack()) {
    self.catalog = catalog
    self.stack = stack
    depth = stack.depth
  }

  @discardableResult
  func apply(_ event: StackEvent) -> [RowChange] {
    let changes = stack.apply(event)
    (version, depth) = (version &+ 1, stack.depth)
    guard !indexes.isEmpty else { return changes }
    switch event {
    case .stage, .undo, .redo: for index in indexes.values { index.note(changes) }
    case .rebase, .abandonStep, .rewind: indexes = [:]
    default: if stack.depth == 0 { indexes = [:] }
    }
    return changes
  }

  func record(_ violations: [Violation], judged: [RowAddress]) {
    stack.record(violations, judged: judged)
  }

  /// Changes the stack in a way that no event describes.
  func rebuild(_ body: (inout DraftStack) -> Void) {
    body(&stack)
    (version, depth) = (version &+ 1, stack.depth)
    indexes = [:]
  }

  /// Starts the journal afresh, or stops it, and returns what it held.
  func takeJournal(continuing: Bool = true) -> [StackEvent] {
    defer { stack.journal = continuing ? [] : nil }
    return stack.journal ?? []
  }

  func forgetSchema() {
    (indexes, overlays) = ([:], [:])
  }

  func endStatement() {
    runsSQLWithCollate = false
    for overlay in overlays.values { overlay.endStatement() }
  }

  func overlay(of table: Table) -> Overlay {
    if let overlay = overlays[ObjectIdentifier(table)] { return overlay }
    let overlay = Overlay(table, in: self)
    overlays[ObjectIdentifier(table)] = overlay
    return overlay
  }

  // MARK: Look-ups

  func record(_ id: RowID, in table: StoredTable) throws -> Record? {
    if let held = stack.netChange(at: RowAddress(table.id, id)) { return held.current }
    return try table.file.record(id)
  }

  /// A row other than `excluded` that has a key. Where a draft has two with one key, the row that
  /// has it in the file wins.
  func row(
    withKey key: Record, in pattern: KeyPattern, of table: StoredTable,
    excluding excluded: RowID? = nil
  ) throws -> Row? {
    let isHeld = stack.holdsRows(of: table.id)
    for saved in try table.file.records(withKey: key, in: pattern) {
      let id = table.id(of: saved)
      guard id != excluded else { continue }
      guard isHeld, let held = stack.netChange(at: RowAddress(table.id, id)) else {
        return Row(id, saved)
      }
      if let record = held.current, try table.file.key(of: record, in: pattern) == key {
        return Row(id, record)
      }
    }
    var found: Row?
    try forEachHeldRow(withKey: key, in: pattern, of: table) { row in
      if row.id != excluded { found = row }
      return found == nil
    }
    return found
  }

  func forEachHeldRow(
    withKey key: Record, in pattern: KeyPattern, of table: StoredTable, _ body: (Row) -> Bool
  ) throws {
    guard stack.holdsRows(of: table.id) else { return }
    let index = indexes[ObjectIdentifier(pattern)] ?? PendingIndex(table, pattern, stack: stack)
    indexes[ObjectIdentifier(pattern)] = index
    try index.forEachRow(withKey: key, in: stack, body)
  }

  /// The row that a child refers to.
  func parent(of child: Record, by key: ForeignKey) throws -> Row? {
    try key.child.file.key(of: child, in: key.childKey).flatMap {
      try row(withKey: $0, in: key.parentKey, of: key.parent)
    }
  }

  /// For each of `parents`, the rows that refer to its key.
  func children(of parents: [Record], by key: ForeignKey) throws -> [[Row]] {
    let child = key.child
    var saved: [Record: [Row]] = [:]
    for record in try child.file.records(referringTo: parents, by: key) {
      let id = child.id(of: record)
      guard stack.netChange(at: RowAddress(child.id, id)) == nil,
        let reference = try child.file.key(of: record, in: key.childKey)
      else { continue }
      saved[reference, default: []].append(Row(id, record))
    }
    return try parents.map { parent in
      guard let reference = try key.parent.file.key(of: parent, in: key.parentKey) else {
        return []
      }
      var held: [Row] = []
      try forEachHeldRow(withKey: reference, in: key.childKey, of: child) {
        held.append($0)
        return true
      }
      return (saved[reference] ?? []) + held.reversed()
    }
  }
}
