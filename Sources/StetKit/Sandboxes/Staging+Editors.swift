import Foundation
internal import StetDrafts
internal import StetStore

/// An editor, like a model that is to be deleted, was read some time ago. It meets the row as it now is in a
/// three-way merge.
extension Staging {
  /// A row as a program last saw it.
  private struct Sighting {
    let id: RowID
    let seen: Record
    /// Nil if it has gone.
    let now: Row?
  }

  /// The sandbox itself has changed a field that an editor changes, or has deleted the record.
  private struct OwnClash: Error {
    let conflicts: [EditConflict]
  }

  func apply(_ editor: Editor<Subject>, after savedEdits: SavedEdits) throws {
    node.ledger.clashes.removeAll { $0.editor == editor.edits.first }
    do { try apply(editor, after: savedEdits, overrulingAllBut: nil) } catch let clash as OwnClash {
      node.ledger.clashes.append(
        Ledger.Clash(editor: editor.edits.first, conflicts: clash.conflicts) {
          [workspace] givenUp, node in
          try Staging(in: workspace, node).apply(
            editor, after: savedEdits, overrulingAllBut: givenUp)
        })
      throw SaveError.conflicts(clash.conflicts)
    }
  }

  /// With `givenUp`, the editor wins over the sandbox's own changes, except in the columns of those names.
  private func apply(
    _ editor: Editor<Subject>, after savedEdits: SavedEdits, overrulingAllBut givenUp: Set<String>?
  ) throws {
    guard let lastEdit = editor.edits.last else { return }
    let (baseline, value) = (try Snapshot(editor.baseline), try Snapshot(editor.value))
    let earlier = editor.edits.reversed().lazy.compactMap { edit in
      node.lineage.lazy.compactMap { $0.ledger.applications[edit] }.first { _ in true }
    }.first
    if earlier == nil,
      let saved = editor.edits.reversed().lazy.compactMap({ savedEdits[$0] }).first,
      let putBack = value.entries(differingFrom: saved).first(where: {
        $0.isSame(as: baseline[$0.name])
      })
    {
      throw StetError(.savedEditor(field: putBack.name.property))
    }
    // A new record's key may be nil, as it was when the record was added.
    let entries = value.entries(differingFrom: earlier?.value ?? baseline).filter { entry in
      entry.datum != .null || !RawKey([baseline[entry.name].datum]).isUnsaved
        || (try? table.coders(for: entry.name).map(\.field.column)) != stored.keyColumns
    }
    guard !entries.isEmpty else { return }
    if let earlier, earlier.definition != stored.definition {
      throw StetError(.outdatedEditor(table: table.table.name))
    }
    let sighting =
      try earlier.map {
        Sighting(id: $0.id, seen: $0.edited, now: try store.row(in: table.table, id: $0.id))
      } ?? editor.source.flatMap(sighting) ?? sighting(of: baseline, key: editor.source?.key)
    let original = earlier?.original ?? sighting.seen
    let edits = try columnValues(of: entries) { entry in
      // What is put back as it was gets its very bytes back.
      guard !entry.isSame(as: baseline[entry.name]) else {
        return try table.coders(for: entry.name).map {
          ($0.field.column, original[$0.field.column])
        }
      }
      if entry.datum != .null { try requireWholeJSON(baseline[entry.name], in: original) }
      return try workspace.values(of: entry, in: table)
    }.filter { edit in
      sighting.seen[edit.column] != edit.value
        && givenUp?.contains(table.table.field(at: edit.column)?.name ?? "") != true
    }
    let edited = edits.reduce(sighting.seen) { $0.setting($1.column, to: $1.value) }
    if !edits.isEmpty {
      try stage(edited, over: sighting, isRepeat: earlier != nil, overrules: givenUp != nil)
    }
    let application = Ledger.Application(
      id: sighting.now?.id ?? sighting.id, definition: stored.definition, value: value,
      original: original, edited: edited)
    node.ledger.note(application, of: lastEdit, atStep: store.stack.topStepCount)
  }

  func delete(_ model: Subject) throws {
    let sighting = try sighting(of: Snapshot(model), key: nil)
    guard let now = sighting.now else { return }
    let isStale = !foreignColumns(in: now, since: sighting.seen).isEmpty
    try delete([now])
    guard isStale else { return }
    store.mark(
      RowChange(RowAddress(stored.id, now.id), from: now.record, to: nil),
      as: Conflict(.changedWhileDeleting, original: sighting.seen))
  }

  // MARK: Finding the row

  /// Nil if its record no longer means the same here.
  private func sighting(_ source: SourceRow) throws -> Sighting? {
    let isOwn = source.tree == workspace.tree
    guard source.definition == stored.definition, isOwn || !source.row.record.holdsUnsavedKey else {
      return nil
    }
    // In another tree, what identified it may have been a key that has since changed.
    let id = isOwn ? source.row.id : stored.id(of: source.row.record)
    let now = try store.row(in: table.table, id: id) ?? workspace.row(source.key, in: table)
    return Sighting(id: id, seen: source.row.record, now: now)
  }

  /// With only a model to go by, it saw the row as it is, but for the properties that differ.
  private func sighting(of model: Snapshot, key known: RawKey?) throws -> Sighting {
    let row = try workspace.requireRow(known ?? key(in: model), in: table)
    let current = try Snapshot(workspace.decode(Subject.self, from: row.record))
    let values = try model.entries(differingFrom: current).filter { try !isLeftToDatabase($0) }
      .flatMap { try workspace.values(of: $0, in: table) }
    return Sighting(
      id: row.id, seen: values.reduce(row.record) { $0.setting($1.column, to: $1.1) }, now: row)
  }

  private func key(in model: Snapshot) throws -> RawKey {
    var parts: [Int: Datum] = [:]
    for entry in model.entries where entry.datum != .null {
      for (coder, part) in zip(try table.coders(for: entry.name), RawKey([entry.datum]).parts) {
        parts[coder.field.column] = part
      }
    }
    let found = stored.keyColumns.compactMap { parts[$0] }
    if found.isEmpty, table.ownIdentifier != nil,
      let id = model.entries.first(where: { $0.name.key == "id" })?.datum, id != .null
    {
      return RawKey([id])
    }
    guard found.count == stored.keyColumns.count else {
      throw StetError(.missingKey(model: "\(Subject.self)"))
    }
    return RawKey(found)
  }

  // MARK: Merging

  private func stage(_ edited: Record, over sighting: Sighting, isRepeat: Bool, overrules: Bool)
    throws
  {
    guard let now = sighting.now else { return try putBack(edited, sighting, overrules: overrules) }
    let address = RowAddress(stored.id, now.id)
    let columns = edited.columns(differingFrom: sighting.seen)
    let clashes = now.record.columns(differingFrom: sighting.seen).filter(columns.contains)
    // Since the first time, others' changes can only have come in by a call that told of them.
    let isTold = isRepeat && store.stack.netChange(at: address) != nil
    let foreign = isTold ? [] : foreignColumns(in: now, since: sighting.seen)
    let change = RowChange(
      address, from: now.record, to: now.record.taking(ColumnSet(columns), from: edited))
    var conflict = clashes.isEmpty ? nil : Conflict(.fields(clashes), original: sighting.seen)
    // A draft has no place for two of its own values in one field.
    if let found = conflict, let own = store.stack.top[address],
      own.isInsert || own.changedColumns.intersects(ColumnSet(clashes))
    {
      guard overrules else { throw try ownClash(of: change, for: found) }
      conflict = nil
    }
    if !foreign.isEmpty && !stored.hasStableKey(now.id) {
      conflict = Conflict(.changedWithoutKey, original: sighting.seen)
    } else if case let others = ColumnSet(foreign).subtracting(ColumnSet(columns)), !others.isEmpty,
      try store.identifyingColumns(of: table.table).intersects(others)
    {
      conflict = Conflict(.otherRecord, original: sighting.seen)
    }
    let step = try store.change(table.table) {
      try $0.update(now, with: edited.projected(onto: columns), in: columns)
    }
    note(step, judging: [address])
    if let conflict {
      store.mark(RowChange(address, from: now.record, to: now.record), as: conflict)
    } else if !foreign.isEmpty {
      let before = now.record.taking(ColumnSet(foreign), from: sighting.seen)
      node.ledger.unseenChanges.append(RowChange(address, from: before, to: now.record))
    }
  }

  /// Someone else has deleted the row. `resolve(.mine)` keeps it after all.
  private func putBack(_ edited: Record, _ sighting: Sighting, overrules: Bool) throws {
    let change = RowChange(RowAddress(stored.id, sighting.id), from: nil, to: edited)
    let conflict = Conflict(.gone, original: sighting.seen)
    let isOwnDelete = sighting.id.isUnsaved || store.stack.top[change.address]?.isChange == true
    guard overrules || !isOwnDelete else { throw try ownClash(of: change, for: conflict) }
    let step = try store.stage(change, against: isOwnDelete ? nil : conflict)
    note(step, judging: [change.address])
  }

  /// The fields that have changed, other than by this sandbox and those around it.
  private func foreignColumns(in row: Row, since seen: Record) -> [Int] {
    guard !row.id.isUnsaved else { return [] }
    let pending = store.stack.netChange(at: RowAddress(stored.id, row.id))?.changedColumns
    return row.record.columns(differingFrom: seen).filter {
      table.table.field(at: $0) != nil && stored.columns[$0].generator == nil
        && pending?.contains($0) != true
    }
  }

  private func ownClash(of change: RowChange, for conflict: Conflict) throws -> OwnClash {
    OwnClash(
      conflicts: try Review(workspace, node, adding: Subject.self).conflicts(conflict, in: change))
  }

  /// A type that lacks members of the stored JSON would drop them when it is written.
  private func requireWholeJSON(_ baseline: Snapshot.Entry, in record: Record) throws {
    guard case .json(let known) = baseline.datum,
      let coder = try table.coders(for: baseline.name).first,
      let stored = record.withCell(at: coder.field.column, coder.json),
      let lost = JSONMembers.paths(in: stored).subtracting(JSONMembers.paths(in: Data(known.utf8)))
        .min()
    else { return }
    throw Misfit.wouldLoseMember(name: lost)
  }
}
