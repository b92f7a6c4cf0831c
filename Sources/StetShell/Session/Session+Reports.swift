import StetDrafts
import StetEngine
import StetStore
import StetValues

/// What steps, saves and their obstacles come to, in words.
extension Session {
  func warn(ofUnplaced names: [String]) throws {
    if !names.isEmpty { try warn(Warning.unplaced(names: names).description) }
  }
  /// Of many rows, only the first few are named.
  static let namedRows: Int = 5
  private static let linesOfOneValue: Int = 12

  /// The cascades, warnings and violations of a step. The command says what it did itself.
  func printConsequences(of step: Step) throws {
    if !step.cascades.isEmpty { try print(store.effects(of: step.cascades), cause: "cascade") }
    try printSummary(of: store.ties(among: step))
    for warning in step.warnings { try warn(warning) }
    guard !step.violations.isEmpty else { return }
    let selection = store.stack.selection.map { selection in
      selection.ids.prefix(2).map { RowAddress(selection.table, $0) }
    }
    let namesRows = !step.violations.allSatisfy { [$0.address] == selection }
    for line in describe(step.violations, namingRows: namesRows) {
      try say(line, style: .error)
    }
  }

  /// What `set` did, under `name`. `describe` words one row's change, if that is not the whole field's.
  func print(
    _ step: Step, setting field: Field, as name: String? = nil, in table: Table,
    describe: ((RowChange) -> [String])? = nil
  ) throws {
    let isSingle = store.stack.selection?.ids.count == 1
    if step.changes.isEmpty { try say("\(name ?? field.name): no change") }
    for change in step.changes.prefix(step.changes.count > Self.namedRows ? 3 : Self.namedRows) {
      let row = isSingle ? "" : mention(change, in: table) + " "
      func members() -> JSON.Members {
        [
          ("field", JSON(field.name)), ("old", .value(change.baseline?[field.column] ?? .null)),
          ("new", .value(change.current?[field.column] ?? .null)),
        ]
      }
      guard let lines = describe?(change) ?? difference(in: field, of: change) else {
        let old = text(of: field, in: change.baseline)
        let new = text(of: field, in: change.current)
        try say("\(row)\(field.name): \(old) → \(new)", members())
        continue
      }
      let shown =
        lines.count > Self.linesOfOneValue
        ? lines.prefix(Self.linesOfOneValue - 1) + ["and more, which diff shows"] : lines[...]
      for line in shown { try say(line.first == " " ? line : row + line, members()) }
    }
    if step.changes.count > Self.namedRows {
      try say("and \(step.changes.count - 3) more: \(step.changes.count) rows in all")
    }
    try printConsequences(of: step)
  }

  /// "person: 2 updated", with all that followed.
  func printTally(of step: Step) throws {
    try printTallies(of: step.changes.filter(\.isChange))
    try printConsequences(of: step)
  }

  /// A line for each table.
  func printTallies(of changes: [RowChange]) throws {
    let effects = try store.effects(of: changes)
    if effects.isEmpty { try say("no changes", Tally().members) }
    for effect in effects {
      try say(
        "\(effect.table): \(effect.tally)", [("table", JSON(effect.table))] + effect.tally.members)
    }
  }

  func print(_ report: SaveReport, verb: String) throws {
    for line in describe(incoming: report.merged, as: "merged") { try say(line) }
    let number = report.number.map { " #\($0)" } ?? ""
    try say(
      "\(verb)\(number): \(report.tally)", [("save", JSON(report.number))] + report.tally.members)
    if report.partCount > 0 {
      let merged =
        report.mergedCount > 0
        ? ", keeping what others changed in \(counted(report.mergedCount, "row"))" : ""
      try say(
        "in \(report.partCount) \(report.partCount == 1 ? "batch" : "batches")\(merged)",
        [("batches", JSON(report.partCount)), ("merged", JSON(report.mergedCount))])
    }
    try print(report.cascades, cause: "cascade")
    try print(report.triggers, cause: "triggers")
    let shown = report.inserted.count > 20 ? Self.namedRows : 20
    for change in report.inserted.prefix(shown) {
      guard let number = change.address.id.nameNumber, let record = change.current else {
        continue
      }
      let table = try store.table(showing: change)
      let key = Spelling.key(of: record, in: table)
      try say(
        "new\(number) is \(Spelling.name(table.name)) \(key)",
        [
          ("new", JSON(number)), ("table", JSON(table.name)),
          ("key", JSON(record, table.keyFields)),
        ])
    }
    if report.inserted.count > shown { try say("and \(report.inserted.count - shown) more") }
    for risk in report.accepted {
      try say("accepted: " + risk, style: .warning, [("accepted", JSON(risk))])
    }
    for warning in report.warnings { try warn(warning) }
  }

  private func print(_ effects: [SaveReport.Effect], cause: String) throws {
    for effect in effects {
      try say(
        "by \(cause) in \(effect.table): \(effect.tally)",
        [("cause", JSON(cause)), ("table", JSON(effect.table))] + effect.tally.members)
    }
  }

  func describe(_ violations: [Violation], namingRows: Bool, limit: Int = Session.namedRows)
    -> [String]
  {
    first(limit, of: violations) { ["invalid: " + words(for: $0, namingRow: namingRows)] }
  }

  func words(for violation: Violation, namingRow: Bool) -> String {
    guard namingRow, let change = store.stack.netChange(at: violation.address),
      let table = table(naming: change)
    else { return violation.message }
    return "\(mention(change, in: table)): \(violation.message)"
  }

  /// Nil if it cannot be read. An error or a prompt is then shown without the row's name.
  func table(naming change: RowChange) -> Table? {
    try? store.table(showing: change)
  }

  func describe(incoming changes: [RowChange], as label: String = "others changed") -> [String] {
    first(Self.namedRows, of: changes) { change in
      guard let table = table(naming: change) else { return ["\(label) a row"] }
      guard change.current != nil else { return ["others deleted \(mention(change, in: table))"] }
      let lines = fieldLines(of: change, in: table)
      return ["\(label) \(mention(change, in: table))"]
        + (lines.isEmpty ? ["none of its fields differs"] : lines).map { "  " + $0 }
    }
  }

  /// Each change leads from what the draft had to what it has now.
  func describe(reworked changes: [RowChange]) -> [String] {
    first(Self.namedRows, of: changes) { change in
      guard let table = table(naming: change) else { return ["worked out again: a row"] }
      let row = mention(change, in: table)
      let held = store.stack.netChange(at: change.address)
      if change.current == held?.baseline { return ["left out now: \(row)"] }
      guard change.baseline != nil, change.current != nil else {
        return ["\(change.isDelete ? "deleted too now" : "worked out again"): \(row)"]
      }
      return ["worked out again: \(row)"] + fieldLines(of: change, in: table).map { "  " + $0 }
    }
  }

  func describe(_ conflicts: [RowConflict], limit: Int = Session.namedRows) -> [String] {
    first(limit, of: conflicts) { item in
      let (change, original) = (item.change, item.conflict.original)
      let known = RowChange(change.address, from: change.baseline ?? original, to: change.current)
      guard let table = table(naming: known) else {
        return ["conflict: \(item.conflict.explanation)"]
      }
      var columns = item.conflict.namedColumns
      if columns.isEmpty, let theirs = change.baseline {
        columns = (original ?? change.current)?.columns(differingFrom: theirs) ?? []
      }
      let places = table.places.filter {
        columns.contains($0.field.column) && !columns.contains($0.ownerColumn)
      }
      let lines = (columns.compactMap(table.field(at:)) + places.map(\.field)).map { field in
        if case .changedSinceProposed = item.conflict.kind {
          return "  \(field.name) is now \(text(of: field, in: change.baseline))"
        }
        let sides = [("original", original), ("mine", change.current), ("theirs", change.baseline)]
          .compactMap { name, record in
            record.map { (name, ValueText.text($0[field.column], as: field.form)) }
          }
        return "  \(field.name): "
          + zip(sides, shortened(sides.map(\.1))).map { "\($0.0) \($1)" }.commaSeparated
      }
      let row =
        change.baseline == nil
          && (change.current == nil || item.conflict.kind == .gone && change.address.id.isUnsaved)
        ? original.map { "\(table.name) \(Spelling.key(of: $0, in: table))" } : nil
      return ["conflict in \(row ?? mention(known, in: table)): \(item.conflict.explanation)"]
        + lines
    }
  }

  private func first<Item>(_ limit: Int, of items: [Item], _ lines: (Item) -> [String]) -> [String]
  {
    items.prefix(limit).flatMap(lines)
      + (items.count > limit ? ["and \(items.count - limit) more"] : [])
  }
}

extension Conflict {
  fileprivate var explanation: String {
    switch kind {
    // Of a remembered export, only digests are known.
    case .fields where original == nil: "it has changed since the file was exported"
    case .fields: "both sides changed the same field"
    case .gone: "it has been deleted meanwhile"
    case .changedWhileDeleting: "it has changed meanwhile, and this draft deletes it"
    case .changedWithoutKey:
      "it has changed meanwhile, and with no primary key it may be another row"
    case .otherRecord:
      "a field that identifies it has changed meanwhile, so it may be another record under the same key"
    case .changedSinceProposed: "it has changed since it was proposed"
    case .staleInputs: "what its change was worked out from has changed meanwhile"
    case .keyTaken: "another row has its key now"
    case .unanswered: "it is unknown whether the last done saved this"
    case .cascadeGrew: "its cascade now reaches other rows, which diff shows"
    case .uncertain: "the shell died while saving it, and it is unknown whether that happened"
    }
  }
}
