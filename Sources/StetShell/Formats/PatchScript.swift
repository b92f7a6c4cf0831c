import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

/// Spells a patch's instructions as commands. Each value is read back, and given as SQL if it would differ.
struct PatchScript {
  let session: Session
  private var dialect: any Dialect { session.store.dialect }

  /// A longer value is checked only where the patch replaces or deletes it.
  private static let longestBystander: Int = 200

  func opening(for patch: Patch) -> [String] {
    [
      Session.patchHeading + ", or in stet: edit, source PATCH, diff.",
      "# \(patch.tally). If a row is no longer as expected, nothing is saved.",
    ] + declarations(for: patch).map(\.description) + ["edit"]
  }

  /// Those that give the patch's values their meaning: of forms, and of references that may be `new1`.
  private func declarations(for patch: Patch) -> [Declaration] {
    var seen: Set<String> = []
    return patch.instructions.lazy.map(\.table).filter { seen.insert($0.name).inserted }.reduce([])
    {
      $0 + declarations(about: $1)
    }
  }

  private func declarations(about table: Table) -> [Declaration] {
    let forms = table.fields.compactMap { field in
      field.declaredForm.map { Declaration.form(table: table.name, field: field.name, $0) }
    }
    return forms
      + session.store.declarations.filter {
        if case .reference(table.name, _, _, _) = $0 { true } else { false }
      }
  }

  func lines(for instruction: Patch.Instruction) -> [String] {
    switch instruction {
    case .referrers(let count, let table, let condition):
      return ["expect \(counted(count, "row")) in \(Spelling.name(table.name)) where \(condition)"]
    case .insert(let table, let assignments):
      let words = assignments.compactMap { item in
        typed(item, asWord: true).map { "\(Spelling.name(item.field.name))=\($0)" }
      }
      return words.count == assignments.count
        ? [(["add", Spelling.name(table.name)] + words).joined(separator: " ")]
        : ["sql " + dialect.statement(inserting: assignments, into: table)]
    case .update(let visit, let assignments):
      let changed = assignments.isEmpty ? visit.table.fields : assignments.map(\.field)
      return block(visit, changing: changed, assignments.map { command("set", $0) })
    case .statement(let visit, let assignments):
      return ["sql " + dialect.statement(for: visit, assignments)]
    case .joint(let table, let statement):
      return ["sql " + dialect.statement(statement, in: table)]
    case .delete(let visit): return block(visit, changing: visit.table.fields, ["delete"])
    case .members(let visit, let name, let edit, let member):
      var key = session.key(member.row.id, member.row.record, in: member.table)
      if case .unsaved(let number) = member.row.id { key = "new\(number)" }
      let line =
        switch edit {
        case .link: "link \(Spelling.name(name)) \(key)"
        case .unlink: "unlink \(Spelling.name(name)) \(key)"
        case .move(let place): "move \(Spelling.name(name)) \(key) to \(place)"
        }
      return block(visit, changing: [], [line])
    }
  }

  private func block(_ visit: Patch.Visit, changing changed: [Field], _ commands: [String])
    -> [String]
  {
    let table = visit.table
    let row = visit.row
    let name = Spelling.name(table.name)
    let key = session.key(row.id, row.record, in: table)
    var opening = "edit \(name) \(key)"
    var body = (visit.isFirst ? expectations(of: row, in: table, changing: changed) : []) + commands
    if case .unsaved(let number) = row.id {
      opening = "edit \(name) new\(number)"
    } else if !visit.isFoundByKey || !finds(key, row.record, in: table) {
      opening = "edit \(name) where \(dialect.condition(for: visit))"
      body.insert("expect 1 row", at: 0)
    }
    return [opening] + body.map { "  " + $0 } + ["done"]
  }

  private func finds(_ key: String, _ record: Record, in table: Table) -> Bool {
    let values = table.keyFields.map { record[$0.column] }
    if values.contains(where: \.isNull) { return true }
    var arguments = Arguments(Array(key.utf8))
    guard let word = try? arguments.word(), arguments.isEmpty,
      !values.contains(where: Self.looksUnsaved)
    else { return false }
    return (try? session.values(ofKey: word, in: table)) == values
  }

  /// All fields count, as they do in a save: a key can pass to another row.
  private func expectations(of row: Row, in table: Table, changing changed: [Field]) -> [String] {
    table.fields.compactMap { field in
      let isAmong = { (fields: [Field]) in fields.contains { $0.column == field.column } }
      guard field.restriction == nil, !isAmong(table.keyFields) else { return nil }
      let line = command("expect", Patch.Assignment(field: field, value: row.record[field.column]))
      return isAmong(changed) || line.utf8.count <= Self.longestBystander ? line : nil
    }
  }

  private func command(_ verb: String, _ item: Patch.Assignment) -> String {
    "\(verb) \(Spelling.name(item.field.name)) \(typed(item, asWord: false) ?? ":= " + dialect.literal(item.value))"
  }

  /// Nil if no typed value gives exactly this one.
  private func typed(_ item: Patch.Assignment, asWord: Bool) -> String? {
    guard item.value.unsavedNumber == nil else {
      return item.kind == .reference ? dialect.literal(item.value) : nil
    }
    var text = ValueText.text(item.value, as: item.field.form)
    let hasQuotes = item.value.string != nil && text.utf8.contains { "'\"".utf8.contains($0) }
    let wouldSplit = asWord && (hasQuotes || text.utf8.contains(32))
    if wouldSplit || Self.looksUnsaved(item.value), ValueReader.unquoted(Array(text.utf8)) == nil {
      text = Spelling.quoted(Array(text.utf8))
    }
    let read = try? session.value(
      of: Array(text.utf8), for: item.field, in: session.store.table(named: item.field.tableName))
    return read == item.value ? text : nil
  }

  private static func looksUnsaved(_ value: Value) -> Bool {
    guard case .text(let bytes) = value, bytes.count < 24 else { return false }
    return UnsavedName.number(in: bytes.map(\.asciiLowercased)) != nil
  }
}

extension Patch.Instruction {
  fileprivate var table: Table {
    switch self {
    case .referrers(_, let table, _), .insert(let table, _), .joint(let table, _): table
    case .update(let visit, _), .statement(let visit, _), .delete(let visit),
      .members(let visit, _, _, _):
      visit.table
    }
  }
}
