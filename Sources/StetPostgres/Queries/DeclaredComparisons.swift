import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// The server knows nothing of declared forms. So where such a field meets a value in quotes, that value is
/// put into the field's form, and where it meets a field of another form, the SQL is refused.
///
///     created = '2026-03-01'        with `declare t.created as unix-ms`, is   created = '1772323200000'
struct DeclaredComparisons {
  private let tokens: SQLTokens
  /// The values of a `:=` or an INSERT, with the fields that get them.
  private var assigned: [(value: Range<Int>, field: Field)] = []
  /// By name, the fields of all the tables that the SQL names. It is empty if none has a declared form.
  private var fields: [String: [Field]] = [:]

  private static let signs: [String] = ["=", "<", ">", "!"]
  private static let clocks: Set<String> = [
    "now", "current_timestamp", "clock_timestamp", "statement_timestamp", "transaction_timestamp",
  ]
  private static let clauseWords: [String] = [
    ",", "and", "or", "select", "from", "where", "set", "on", "when", "then", "else", "end", "by",
    "having",
  ]

  init(in sql: UserSQL, over relation: Relation?, of catalog: Catalog, in schema: PostgresSchema)
    throws
  {
    tokens = sql.tokens
    guard !catalog.declarations.all.isEmpty else { return }
    let listed =
      tokens.tableMentions.compactMap { schema.listing[$0] } + [relation?.listed].compactMap(\.self)
    let all = try Set(listed.map(\.fullName)).compactMap(catalog.table(named:)).flatMap(\.fields)
    guard all.contains(where: \.isRespelled) else { return }
    fields = Dictionary(grouping: all, by: \.name)
    if let field = sql.target {
      assigned = [(tokens.indices, field)]
    } else if let statement = try? WriteStatement(tokens),
      case .insert(let names, .values(let rows)) = statement.action,
      let table = try schema.listing[statement.target].flatMap({
        try catalog.table(named: $0.fullName)
      })
    {
      let targets =
        names?.compactMap { name in table.fields.first { $0.name == name } } ?? table.fields
      assigned = rows.flatMap { zip($0, targets).map { (value: $0, field: $1) } }
    }
  }

  /// By token, what takes the place of a value in quotes.
  func storedValues() throws -> [Int: Value] {
    guard !fields.isEmpty else { return [:] }
    try requireJoinsAlike()
    var values: [Int: Value] = [:]
    for (value, field) in assigned
    where field.isRespelled && value.count == 1 && tokens[value.lowerBound].kind == .string {
      values[value.lowerBound] = try tokens.name(at: value.lowerBound).flatMap(field.stored)
    }
    for index in tokens.indices
    where !tokens.has(".", at: index + 1) && !tokens.has("(", at: index + 1) {
      guard let namesakes = tokens.identifier(at: index).flatMap({ fields[$0] }),
        let field = namesakes.first(where: \.isRespelled)
      else { continue }
      if field.isDeclaredInUTC, readsZonedClock(around: index) {
        throw Refusal(.zonedTimeBesideUTC(field: field.name))
      }
      for other in operands(comparedWithNameAt: index) {
        if let rivals = tokens.identifier(at: other).flatMap({ fields[$0] }) {
          try requireAlike(field, rivals)
        } else if tokens[other].kind == .string, !tokens.has("::", at: other + 1),
          let stored = try tokens.name(at: other).flatMap(field.stored)
        {
          try requireAlike(field, namesakes)
          values[other] = stored
        }
      }
    }
    return values
  }

  /// Whether the same comparison, or the same item of a list, takes the present with its zone.
  private func readsZonedClock(around index: Int) -> Bool {
    let isInside = { (place: Int) in
      tokens[place].depth > tokens[index].depth
        || (tokens[place].depth == tokens[index].depth
          && !Self.clauseWords.contains { tokens.has($0, at: place) })
    }
    let places =
      (0..<index).reversed().prefix(while: isInside)
      + (index..<tokens.count).prefix(while: isInside)
    let words = Set(places.compactMap(tokens.keyword))
    return !words.isDisjoint(with: Self.clocks) && words.isDisjoint(with: ["zone", "timezone"])
  }

  private func requireJoinsAlike() throws {
    let isNatural = tokens.indices.contains { tokens.has("natural", at: $0) }
    let joined = tokens.indices.filter {
      tokens.has("using", at: $0) && tokens.has("(", at: $0 + 1)
    }
    .flatMap { tokens.group(openingAt: $0 + 1).compactMap(tokens.identifier) }
    for (name, namesakes) in fields where isNatural || joined.contains(name) {
      if let field = namesakes.first(where: \.isRespelled) { try requireAlike(field, namesakes) }
    }
  }

  private func requireAlike(_ field: Field, _ others: [Field]) throws {
    guard let other = others.first(where: { $0.form != field.form }) else { return }
    throw Refusal(
      .comparesStoredValues(
        field: "\(field.tableName).\(field.name)", other: "\(other.tableName).\(other.name)"))
  }

  /// The last token of each simple operand on the other side of a comparison, an IN or a BETWEEN.
  private func operands(comparedWithNameAt index: Int) -> [Int] {
    let isSign = { (place: Int) in Self.signs.contains { tokens.has($0, at: place) } }
    var start = index
    while tokens.has(".", at: start - 1) { start -= 2 }
    var found: [Int] = []
    if isSign(start - 1) { found.append(start - (isSign(start - 2) ? 3 : 2)) }

    let next = index + (tokens.has("not", at: index + 1) ? 2 : 1)
    if isSign(next) {
      var end = next + (isSign(next + 1) ? 2 : 1)
      while tokens.has(".", at: end + 1) { end += 2 }
      found.append(end)
    } else if tokens.has("between", at: next), tokens.has("and", at: next + 2) {
      found += [next + 1, next + 3]
    } else if tokens.has("in", at: next), tokens.has("(", at: next + 1) {
      let list = tokens.group(openingAt: next + 1)
      let from =
        tokens.has("select", at: list.lowerBound) ? list.first { tokens.has("from", at: $0) } : nil
      found +=
        from.map { [$0 - 1] } ?? tokens.items(in: list).filter { $0.count == 1 }.map(\.lowerBound)
    }
    return found.filter(tokens.indices.contains)
  }
}

extension Field {
  /// Whether it is a `timestamp` that stet takes to be in UTC, and the server in another zone.
  var isDeclaredInUTC: Bool { rivalZone != nil && isRespelled }

  /// Whether a declaration has it typed and shown otherwise than the server has it.
  fileprivate var isRespelled: Bool {
    declaredForm != nil && form.date?.style?.isNative != true
      && (form.date != nil || form.uuid != nil || form.boolean != nil)
  }

  /// Nil for text that is no value of its form.
  fileprivate func stored(for text: String) throws -> Value? {
    var text = text
    return try text.withUTF8 { bytes in
      let isOfForm =
        form.date != nil
        ? WrittenDate(bytes) != nil
        : form.uuid != nil
          ? WrittenUUID(bytes) != nil : form.boolean?.truth(of: .text(bytes)) != nil
      return isOfForm ? try ValueReader.value(ofText: bytes, for: self, now: nil) : nil
    }
  }
}
