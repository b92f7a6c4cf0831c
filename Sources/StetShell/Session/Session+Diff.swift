import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Changes, field by field.
extension Session {
  /// A longer diff opens with a summary.
  private static let rowsWithoutSummary: Int = 20

  func printDiff(_ changes: [RowChange]) throws {
    try printDiff(
      try changes.map { (try store.table(showing: $0), $0) }, ties: store.ties(among: changes))
  }

  func printDiff(_ changes: [(table: Table, change: RowChange)], ties: [Tie] = []) throws {
    guard !changes.isEmpty else { return try say("no changes") }
    let isLong = changes.count > Self.rowsWithoutSummary
    if isLong { try printSummary(changes) }
    if isLong && !printsJSON { try printSummary(of: ties) }
    let remarks = remarks(on: ties)
    for (table, change) in changes {
      try print(change, in: table, remarks: remarks.isEmpty ? [] : remarks[change.address] ?? [])
    }
    if !isLong && changes.count > 1 { try printSummary(changes) }
  }

  /// What a revert will delete that cannot be listed, because its own triggers are yet to add it.
  func printClearedTables(ofWholeStack isWhole: Bool) throws {
    for name in try store.tablesClearedByReverts(ofWholeStack: isWhole) {
      try say(
        "delete from \(name) the rows that this revert's own triggers add; declare \(name) as log keeps them",
        style: .removed, [("table", JSON(name)), ("cause", JSON("trigger"))])
    }
  }

  func print(_ change: RowChange, in table: Table, remarks: [String] = []) throws {
    let (verb, style): (String, Style) =
      change.baseline == nil
      ? ("insert", .added) : change.current == nil ? ("delete", .removed) : ("update", .changed)
    // A row that a trigger deleted comes back by a plain insert.
    let isTriggers =
      (change.origin == .trigger || change.takesBackTrigger) && change.baseline != nil
    let cause =
      change.origin.isCascade
      ? "cascade" : isTriggers ? "trigger" : nil
    guard !printsJSON else {
      let fields = changedFields(of: change, in: table)
      return try print(
        json: [
          ("change", JSON(verb)), ("table", JSON(table.name)),
          ("key", JSON(key(change.address.id, change.baseline ?? change.current, in: table))),
          ("cause", JSON(cause)), ("old", JSON(change.baseline, fields)),
          ("new", JSON(change.current, fields)),
        ] + (remarks.isEmpty ? [] : [("why", .list(remarks.map(JSON.init)))]))
    }
    try say("\(verb) \(mention(change, in: table))\(cause.map { " (\($0))" } ?? "")", style: style)
    if !remarks.isEmpty { try say("  (\(remarks.joined(separator: "; ")))", style: .faint) }
    for line in fieldLines(of: change, in: table) { try say("  " + line) }
  }

  /// "qty: 1 → 2" for each field of an update; the values of an inserted or a deleted row.
  func fieldLines(of change: RowChange, in table: Table) -> [String] {
    changedFields(of: change, in: table).flatMap { field -> [String] in
      if let lines = difference(in: field, of: change) { return lines }
      let sides = [change.baseline, change.current].compactMap(\.self)
      if sides.count == 1 {
        let value = sides[0][field.column]
        let isOwnNumber =
          value.unsavedNumber.map(RowID.unsaved) == change.address.id && table.isRowid(field)
        if value.isNull || isOwnNumber { return [] }
      }
      return ["\(field.name): " + sides.map { text(of: field, in: $0) }.joined(separator: " → ")]
    }
  }

  private func changedFields(of change: RowChange, in table: Table) -> [Field] {
    guard change.baseline != nil && change.current != nil else { return table.fields }
    let columns = change.changedColumns
    let places = table.places.filter { !columns.contains($0.ownerColumn) }.map(\.field)
    return (table.fields + places).filter { columns.contains($0.column) }
  }

  private func printSummary(_ changes: [(table: Table, change: RowChange)]) throws {
    guard !printsJSON else { return }
    for (name, group) in Dictionary(grouping: changes, by: \.table.name).sorted(by: {
      $0.key < $1.key
    }) {
      var counts: [Int: Int] = [:]
      for (_, change) in group {
        for column in change.changedColumns.ascending { counts[column, default: 0] += 1 }
      }
      let fields = group[0].table.fields.compactMap { field in
        counts[field.column].map { "\(field.name) in \($0)" }
      }
      let cascaded = group.count { $0.change.origin.isCascade }
      let notes = fields + (cascaded > 0 ? ["\(cascaded) by cascade"] : [])
      let tally = Tally(group.map(\.change))
      try say(
        "\(name): \(tally)" + (notes.isEmpty ? "" : " (\(notes.commaSeparated))"), style: .heading)
    }
  }
}
