import StetDrafts
import StetEngine
import StetSQL
import StetValues

/// SQL that a user typed, made ready for SQLite, with the slips that SQLite would accept caught.
struct UserSQL {
  struct Context {
    /// Whether any table may be read through an overlay.
    var usesOverlays: Bool = false
    /// Whether it may run twice, and must then give the same.
    var repeats: Bool = false
    var parameters: [String: Parameter] = [:]
    /// What SQL sees in place of an unsaved row's key.
    var standIn: (Value) -> Value = { $0 }
    /// The key that a word such as `new1` stands for.
    var unsavedKey: (String) throws -> Value? = { _ in nil }
  }

  /// Random, so that no trigger, view or CHECK in a file can call it.
  static let readfile: String = .randomName(prefix: "readfile")

  let text: String
  /// Every word and quoted name.
  let words: [String]
  /// The names that may stand for tables.
  let names: [String]
  let namesCollation: Bool
  /// Whether it reads more than the row that it changes.
  private let readsOtherRows: Bool
  private let tablesRead: [String]
  private let doubleQuoted: [String]

  init(_ typed: String, over table: Table?, in context: Context) throws {
    let tokens = try SQLTokens(typed: typed, in: .sqlite, parameters: context.parameters)
    try tokens.refuseSlips()
    var replacements: [Int: String] = [:]
    var (words, doubleQuoted): ([String], [String]) = ([], [])
    for index in tokens.indices {
      if let key = tokens.parameter(at: index)?.value, key.unsavedNumber != nil {
        replacements[index] = context.standIn(key).sqlLiteral
      }
      guard tokens[index].kind != .string, let name = tokens.name(at: index) else { continue }
      words.append(name)
      if tokens.bytes[tokens[index].range.lowerBound] == UInt8(ascii: "\"") {
        doubleQuoted.append(name)
        replacements[index] = name.asName
      } else if tokens.has("readfile", at: index) && tokens.has("(", at: index + 1) {
        replacements[index] = Self.readfile
      } else if tokens[index].kind == .word, !tokens.has(".", at: index - 1),
        table?.field(named: name) == nil, let key = try context.unsavedKey(name)
      {
        replacements[index] = context.standIn(key).sqlLiteral
      }
    }
    if context.usesOverlays { replacements.merge(tokens.overlayReplacements) { $1 } }
    for call in context.repeats ? tokens.changeableCalls : [] {
      let spelling = { (index: Int) in replacements[index] ?? tokens.text(index..<index + 1) }
      replacements[call.lowerBound] = "\(SQLTokens.repeater)(\(spelling(call.lowerBound))"
      replacements[call.upperBound] = spelling(call.upperBound) + ")"
    }
    // The line break ends a comment.
    text = tokens.replacing(replacements) + "\n"
    let readsTables =
      table == nil
      || tokens.indices.contains { tokens.has("from", at: $0) || tokens.has("in", at: $0) }
    // SQLite takes a table's name in single quotes too.
    names =
      !readsTables
      ? []
      : tokens.indices.filter { !Self.isSubjectOfPragma(in: tokens, at: $0) }.compactMap(
        tokens.name)
    tablesRead = readsTables ? tokens.tablesRead : []
    readsOtherRows = tablesRead.count > (tokens.firstIndex(ofKeywords: "delete") == nil ? 0 : 1)
    (self.words, self.doubleQuoted, namesCollation) = (words, doubleQuoted, tokens.namesCollation)
  }

  var namesRegexp: Bool { words.contains { $0.utf8.count == 6 && $0.lowercased() == "regexp" } }

  /// `reads` are what the authorizer told. It sees through views and `*`, but leaves out the columns of
  /// USING and NATURAL, so those are added from the SQL and from the views that it reads.
  func inputs(
    ofRow columns: some Sequence<String>, reading reads: [String: Set<String>],
    in schema: any Schema
  ) -> Inputs {
    var inputs = Inputs()
    inputs.row = Set(columns)
    guard readsOtherRows else { return inputs }

    func add(_ columns: some Sequence<String>, of name: String) {
      let entry = schema.entry(named: name)
      guard entry?.kind != .view else { return }
      inputs.tables[entry?.name ?? name, default: []].formUnion(columns)
    }
    var visitedViews: Set<String> = []
    func addJoinedColumns(among words: [String], of tables: [String]) {
      let keywords = words.map { $0.lowercased() }
      let joined = keywords.contains("natural") ? ["*"] : keywords.contains("using") ? words : []
      for name in tables {
        if !joined.isEmpty { add(joined, of: name) }
        guard let view = schema.entry(named: name), view.kind == .view,
          visitedViews.insert(view.name).inserted
        else { continue }
        let tokens = SQLTokens(view.definition)
        let named = tokens.tablesRead.filter { schema.entry(named: $0) != nil }
        addJoinedColumns(among: tokens.names, of: named)
      }
    }
    for (table, columns) in reads { add(columns, of: table) }
    addJoinedColumns(among: words, of: tablesRead)
    return inputs
  }

  /// A pragma describes the stored table, not its overlay.
  private static func isSubjectOfPragma(in tokens: SQLTokens, at index: Int) -> Bool {
    tokens.has("pragma", at: 0)
      || (tokens.has("(", at: index - 1)
        && tokens.name(at: index - 2)?.lowercased().hasPrefix("pragma_") == true)
  }

  /// The error in words that show the right form.
  static func explain(_ error: DatabaseError, in pieces: [UserSQL], table: Table?) -> any Error {
    guard error.isAboutSQL else { return error }
    if let name = error.missingColumn {
      if ["now", "today"].contains(name.lowercased()) {
        let form = name.lowercased() == "now" ? "datetime('now')" : "date('now')"
        return Refusal(.bareClock(name: name, form: form))
      }
      if let refusal = table?.refusal(ofAbsentField: name) { return refusal }
      if name.contains("."), let field = table?.field(named: name) {
        return Refusal(.unquotedDot(quoted: field.name.enclosed(in: "\"")))
      }
      if pieces.contains(where: { $0.doubleQuoted.contains(name) }) {
        return Refusal(.doubleQuotedText(name: name, literal: name.enclosed(in: "'")))
      }
      if UnsavedName.number(in: name.utf8) != nil {
        return Refusal(.noSuchUnsavedRow(name: name))
      }
      let near = table.flatMap { nearest(to: name, among: $0.fields.map(\.name)) }

      return Refusal(.noSuchColumn(name: name, nearest: near, literal: name.enclosed(in: "'")))
    }
    if let name = error.missingTable {
      return Refusal(.noSuchTable(name: name, nearest: nil))
    }
    return error.missingCode ?? Refusal(.badSQL(cause: error.message))
  }
}
