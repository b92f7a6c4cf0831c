import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// SQL that a user typed, with the slips that the server would accept caught.
struct UserSQL {
  let tokens: SQLTokens
  private(set) var mentions: [TableMention]
  /// For the expression of a `:=`, the field that gets its value.
  var target: Field?

  /// A read-only transaction that is rolled back does not stop these.
  private static let prefixesWithEffects: [String] = [
    "pg_advisory_lock", "pg_try_advisory_lock", "pg_terminate_backend", "pg_cancel_backend",
    "pg_reload_conf",
    "pg_stat_reset", "pg_stat_statements_reset", "pg_switch_wal", "pg_promote", "pg_create_",
    "pg_drop_", "pg_logical_",
    "pg_replication_slot_advance", "pg_rotate_logfile", "pg_wal_replay_", "pg_backup_", "lo_export",
    "dblink", "set_config", "lo_creat", "lo_from_bytea", "lo_import", "lo_put", "lo_truncate",
    "lo_unlink", "lowrite",
  ]

  /// They take any type, and so give none to a parameter.
  private static let untypedFunctions: [String] = [
    "concat", "format", "json_build_", "jsonb_build_", "to_json", "num_nulls", "num_nonnulls",
  ]

  init(_ typed: String, parameters: [String: Parameter]) throws {
    let tokens = try SQLTokens(typed: typed, in: .postgres, parameters: parameters)
    self.tokens =
      try tokens.withPlainNames.map {
        try SQLTokens(typed: $0, in: .postgres, parameters: parameters)
      } ?? tokens
    mentions = self.tokens.tableMentions
    try refuseSlips()
  }

  private func refuseSlips() throws {
    try tokens.refuseSlips()
    for index in tokens.indices where mayCallFunction(at: index) {
      guard let name = tokens.identifier(at: index),
        Self.prefixesWithEffects.contains(where: name.hasPrefix)
      else { continue }
      throw Refusal(.functionWithEffects(name: name))
    }
  }

  /// The server takes `(x).f` for `f(x)`.
  func mayCallFunction(at index: Int) -> Bool {
    tokens.has("(", at: index + 1)
      || (tokens.has(".", at: index - 1) && tokens.has(")", at: index - 2))
  }

  /// The table that a statement changes is not one that it reads.
  mutating func leaveOut(_ target: TableMention) {
    mentions.removeAll { $0.span == target.span }
  }

  /// EXPLAIN tells of the saved tables.
  var withoutMentions: UserSQL {
    var copy = self
    copy.mentions = []
    return copy
  }

  /// In a condition, `= null` is never true.
  func refuseComparisonWithNull(in span: Range<Int>) throws {
    for index in span where isNull(at: index) && !tokens.has("::", at: index + 1) {
      let isCompared =
        tokens.has("=", at: index - 1)
        || (tokens.has(">", at: index - 1) && tokens.has("<", at: index - 2))
      if isCompared { throw Refusal(.comparisonWithNull) }
    }
  }

  /// A parameter that is NULL counts, unless the SQL provides for that, as in `:p is null or s = :p`.
  private func isNull(at index: Int) -> Bool {
    guard tokens.parameter(at: index)?.value.isNull == true else {
      return tokens.has("null", at: index)
    }
    return !tokens.indices.contains { other in
      tokens.parameter(at: other)?.value.isNull == true && tokens.has("is", at: other + 1)
    }
  }

  var hasNumerals: Bool {
    tokens.indices.contains { tokens.parameter(at: $0)?.value.isNumber == true }
  }

  /// Whether it has a subquery or names a table, and so may read more than the row at hand.
  var mayReadTables: Bool {
    !mentions.isEmpty
      || tokens.indices.contains { ["select", "table"].contains(tokens.keyword(at: $0)) }
  }

  /// Whether it may compare an unsaved key, by that key's name or through a field that can hold one.
  func mayCompareUnsavedKey(in table: Table) -> Bool {
    let names = tokens.identifiers
    return mayReadTables || names.contains { UnsavedName.number(in: $0.utf8) != nil }
      || tokens.indices.contains { tokens.parameter(at: $0)?.value.unsavedNumber != nil }
      || table.fields.contains { $0.takesUnsavedKey && names.contains($0.name) }
  }

  /// The columns that it may read of the row at hand, which it knows as `alias`. `spans` are the parts
  /// that can see that row.
  func columns(readOf relation: Relation, as alias: String, among spans: [Range<Int>]? = nil)
    -> [Int]
  {
    let indices = (spans ?? [tokens.indices]).joined()
    let columns = relation.table.columns.map(\.name)
    let readsWholeRow = indices.contains { index in
      guard tokens.identifier(at: index) == alias,
        !mentions.contains(where: { $0.span.contains(index) })
      else { return false }
      // `t` and `t.*` are the whole row, and so is the argument of a function that is called as `t.f`.
      let member = tokens.has(".", at: index + 1) ? tokens.identifier(at: index + 2) : nil
      return member.map(columns.contains) != true
    }
    let names = Set(indices.compactMap(tokens.identifier))
    return relation.readableColumns.filter { readsWholeRow || names.contains(columns[$0]) }
  }

  /// The spellings that the server needs in place of stet's own: of parameters, `new1`, REGEXP and `readfile`.
  func replacements(
    in view: StackView, over relation: Relation?, _ bindings: Bindings, standIns: StandIns,
    typesNumbers: Bool, storing stored: [Int: Value],
    readFile: ((_ path: String) throws -> [UInt8])?
  ) throws -> [Int: String] {
    func spelling(_ value: Value, isTruth: Bool = false, textType: UInt32 = TypeID.unknown) throws
      -> String
    {
      if let number = value.unsavedNumber {
        return standIns.value(of: number).map(String.init) ?? "NULL"
      }
      switch value {
      case .null: return bindings.add(text: [UInt8]?.none, as: textType)
      case .blob(let bytes): return bindings.add(binary: bytes, as: TypeID.bytea)
      case .text(let bytes):
        guard !bytes.contains(0) else { throw Refusal(.badSQL(cause: "a value holds a NUL byte")) }
        return bindings.add(text: bytes, as: textType)
      case .integer(let number) where isTruth:
        return bindings.add(
          text: (number == 1 ? "true" : "false").utf8,
          as: typesNumbers ? TypeID.bool : TypeID.unknown)
      case .integer, .real:
        let type =
          value.integer.map { Int32(exactly: $0) == nil ? TypeID.int8 : TypeID.int4 }
          ?? TypeID.numeric
        return bindings.add(
          text: ValueText.text(value, as: .numeric).utf8, as: typesNumbers ? type : TypeID.unknown)
      }
    }
    var replacements = try stored.mapValues { " " + (try spelling($0)) + " " }
    // GROUP BY knows an expression again only if it has the same marker.
    var markersByContext: [String: String] = [:]
    for index in tokens.indices where replacements[index] == nil {
      if let parameter = tokens.parameter(at: index) {
        let call = callAround(index)
        let context = call.map {
          tokens.text($0.lowerBound..<min($0.upperBound + 1, tokens.count)).lowercased()
            + " \(index - $0.lowerBound)"
        }
        let marker =
          try context.flatMap { markersByContext[$0] }
          ?? spelling(
            parameter.value, isTruth: parameter.kind == .truth,
            textType: getsNoType(at: index, in: call) ? TypeID.text : TypeID.unknown)
        if let context { markersByContext[context] = marker }
        replacements[index] = " \(marker) "
      }
      guard let word = tokens.keyword(at: index),
        relation?.table.columns.contains(where: { $0.name == word }) != true
      else { continue }
      if word == "regexp", index > 0, index + 1 < tokens.count,
        tokens[index + 1].kind != .symbol || tokens.has("(", at: index + 1),
        tokens.keyword(at: index + 1)?.isReserved != true
      {
        let isNegated = tokens.has("not", at: index - 1)
        if isNegated { replacements[index - 1] = "" }
        replacements[index] = isNegated ? " !~ " : " ~ "
      } else if word == "readfile", tokens.has("(", at: index + 1) {
        guard tokens.has(")", at: index + 3), tokens[index + 2].kind == .string,
          let path = tokens.name(at: index + 2), let read = readFile
        else { throw Refusal(.readfileArguments) }
        (replacements[index], replacements[index + 2]) = ("", try spelling(.blob(read(path))))
      } else if let key = try view.reference(to: word, from: nil, in: nil) {
        replacements[index] = try spelling(key)
      }
    }
    return replacements
  }

  /// The tokens from a function's name to the end of its arguments, if this token is one of those by itself.
  private func callAround(_ index: Int) -> Range<Int>? {
    guard tokens.has("(", at: index - 1) || tokens.has(",", at: index - 1),
      tokens.has(")", at: index + 1) || tokens.has(",", at: index + 1),
      // A function takes at most a hundred arguments, so there is no need to go through a long list.
      let opener = (max(index - 1000, 0)..<index).last(where: {
        tokens[$0].depth < tokens[index].depth
      }),
      tokens.has("(", at: opener), let name = tokens.keyword(at: opener - 1), !name.isReserved,
      name != "values"
    else { return nil }
    return opener - 1..<tokens.group(openingAt: opener).upperBound
  }

  /// Whether nothing beside a parameter tells the server its type.
  private func getsNoType(at index: Int, in call: Range<Int>?) -> Bool {
    if let name = call.flatMap({ tokens.keyword(at: $0.lowerBound) }) {
      return Self.untypedFunctions.contains(where: name.hasPrefix)
    }
    let test = index + (tokens.has("not", at: index + 2) ? 3 : 2)
    return tokens.has("is", at: index + 1) && tokens.has("null", at: test)
  }
}
