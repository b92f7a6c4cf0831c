import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

/// Spells a patch's instructions as commands. Each value is read back, and given as SQL if it would differ.
struct PatchScript {
  private let session: Session
  private let patch: Patch
  /// It also serves as the patch's id.
  let salt: String = RowSeal.newSalt()
  /// For the tables whose rows it checks, by their names.
  private var seals: [String: RowSeal] = [:]
  private var dialect: any Dialect { session.store.dialect }

  init(_ patch: Patch, in session: Session) throws {
    self.session = session
    self.patch = patch
    for case let visit? in patch.singleInstructions.lazy.map(\.visit)
    where visit.isFirst && seals[visit.table.name] == nil {
      seals[visit.table.name] = try RowSeal(of: visit.table, salt: salt, in: session.store)
    }
  }

  var opening: [String] {
    let author = Spelling.quoted(Array(session.store.userName.utf8))
    let place = Spelling.quoted(Array(patch.provenance.place.utf8))
    let fields = seals.sorted { $0.key < $1.key }.filter { !$0.value.fields.isEmpty }.map {
      name, seal in
      "guard fields of \(Spelling.name(name)) (\(seal.fields.map { Self.listed($0.name) }.commaSeparated))"
    }
    let witness = patch.witness.map { witness in
      "guard once with \(counted(witness.count, "row")) in \(Spelling.name(witness.table.name)) where \(witness.condition)"
    }
    let heading = [
      Session.patchHeading + ", or in stet: edit, source PATCH, diff.",
      "# \(patch.tally). If a row is no longer as expected, nothing is saved.",
      "guard patch \(salt) by \(author) on \(place) x'\(patch.provenance.marks.bytes.hexDigits)'",
    ]
    return heading + declarations.map(\.description) + fields + ["edit", "guard once"]
      + [witness].compactMap(\.self)
  }

  private static func listed(_ name: String) -> String {
    name.contains(where: ",()".contains) ? Spelling.quoted(Array(name.utf8)) : Spelling.name(name)
  }

  /// Those that give the patch's values their meaning: of forms, and of references that may be `new1`.
  private var declarations: [Declaration] {
    var seen: Set<String> = []
    return patch.singleInstructions.compactMap(\.table).filter { seen.insert($0.name).inserted }
      .flatMap(
        declarations)
  }

  private func declarations(about table: Table) -> [Declaration] {
    let forms = table.fields.compactMap { field in
      field.declaredForm.map { Declaration.form(table: table.name, field: field.name, $0) }
    }
    return forms
      + session.store.declarations.filter {
        if case .reference(let reference) = $0 { reference.table == table.name } else { false }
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
      return block(visit, assignments.map { command("set", $0) })
    case .statement(let visit, let assignments):
      return ["sql " + dialect.statement(for: visit, assignments)]
    case .joint(let table, let statement):
      return ["sql " + dialect.statement(statement, in: table)]
    case .copy(let parts, let marks):
      let closing =
        "guard copy" + (marks.contains(.takesDefaults) ? " defaulted" : "")
        + (marks.contains(.countedAlready) ? " counted" : "")
      return ["edit"] + (parts.flatMap(lines) + [closing]).map { "  " + $0 } + ["done"]
    case .delete(let visit): return block(visit, ["delete"])
    case .members(let visit, let name, let edit, let member):
      var key = session.key(member.row.id, member.row.record, in: member.table)
      if case .unsaved(let number) = member.row.id { key = "new\(number)" }
      let line =
        switch edit {
        case .link: "link \(Spelling.name(name)) \(key)"
        case .unlink: "unlink \(Spelling.name(name)) \(key)"
        case .move(let place): "move \(Spelling.name(name)) \(key) to \(place)"
        }
      return block(visit, [line])
    }
  }

  private func block(_ visit: Patch.Visit, _ commands: [String])
    -> [String]
  {
    let table = visit.table
    let row = visit.row
    let name = Spelling.name(table.name)
    let key = session.key(row.id, row.record, in: table)
    var opening = "edit \(name) \(key)"
    var body = (visit.isFirst ? checks(of: visit) : []) + commands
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

  /// Only the fields that the patch changes show their old values. The others count too, as they do in a save.
  private func checks(of visit: Patch.Visit) -> [String] {
    guard let seal = seals[visit.table.name], !seal.fields.isEmpty else { return [] }
    guard case .columns(let columns) = patch.reach(of: visit) else {
      return ["guard row " + seal.text(for: visit.row)]
    }
    let changed = seal.fields.filter { columns.contains($0.column) }
    let expectations = changed.map { field in
      command("expect", Patch.Assignment(field: field, value: visit.row.record[field.column]))
    }
    return expectations
      + (changed.count < seal.fields.count ? ["guard others " + seal.text(for: visit.row)] : [])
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
  fileprivate var visit: Patch.Visit? {
    switch self {
    case .referrers, .insert, .joint, .copy: nil
    case .update(let visit, _), .statement(let visit, _), .delete(let visit),
      .members(let visit, _, _, _):
      visit
    }
  }

  fileprivate var table: Table? {
    switch self {
    case .copy: nil
    case .referrers(_, let table, _), .insert(let table, _), .joint(let table, _): table
    case .update(let visit, _), .statement(let visit, _), .delete(let visit),
      .members(let visit, _, _, _):
      visit.table
    }
  }
}
