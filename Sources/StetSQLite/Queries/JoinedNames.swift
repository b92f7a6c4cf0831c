import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// The columns that USING and NATURAL compare. No operator stands there to be reworded, so two that hold
/// their dates, UUIDs or truths in different forms are refused.
struct JoinedNames {
  private var fieldsByName: [[UInt8]: [Field]] = [:]

  init(in tokens: SQLTokens, of sql: SandboxSQL) throws {
    let isNatural = tokens.indices.contains { tokens.has("natural", at: $0) }
    let listed = tokens.indices.filter {
      tokens.has("using", at: $0) && tokens.has("(", at: $0 + 1)
    }
    .flatMap { tokens.group(openingAt: $0 + 1).compactMap { tokens.name(at: $0)?.folded } }
    guard isNatural || !listed.isEmpty else { return }
    let names = tokens.indices.filter { index in
      ["from", "join", ",", "("].contains { tokens.has($0, at: index - 1) }
        && tokens[index].kind != .string
    }.compactMap(tokens.name)
    for case let table? in try names.map(sql.overlays.usableTable(named:)) {
      for field in table.fields where isNatural || listed.contains(field.name.folded) {
        fieldsByName[field.name.folded, default: []].append(field)
      }
    }
  }

  func requireSameForms() throws {
    for fields in fieldsByName.values {
      guard let first = fields.first,
        let other = fields.first(where: { first.isSpelledOtherwise(than: $0) })
      else { continue }
      throw Refusal(.joinOfForms(field: first.name, tables: [first.tableName, other.tableName]))
    }
  }
}

extension Field {
  func isSpelledOtherwise(than other: Field) -> Bool {
    guard !isBlank, !other.isBlank else { return false }
    switch (form, other.form) {
    case (.date(let own), .date(let others)): return own.comparesOtherwise(than: others)
    case (.uuid(let own), .uuid(let others)):
      return own != others && own != .undecided && others != .undecided
    case (.boolean(let own), .boolean(let others)):
      return own.value(for: true) != others.value(for: true)
    default: return false
    }
  }
}
