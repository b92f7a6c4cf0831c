import StetDrafts
import StetEngine
import StetSQL

/// The tables that some SQL reads through the database's own functions, which see only saved rows. It goes
/// by the words in their text, and in doubt tells too much.
struct FunctionReads {
  /// Each table with the name of the call that leads to it.
  private(set) var tables: [(table: Listed, function: String)] = []
  private let schema: PostgresSchema
  private var seenNames: Set<String> = []
  private var seenViews: Set<Int> = []

  /// It takes no round trip unless the SQL calls something that is not known to be built in.
  init(of sql: UserSQL, in schema: PostgresSchema) throws {
    self.schema = schema
    for name in try calls(in: sql.tokens, mentioning: sql.mentions).sorted() {
      try follow([name], from: name)
    }
  }

  private mutating func calls(in tokens: SQLTokens, mentioning mentions: [TableMention]) throws
    -> Set<String>
  {
    var names = Set(
      tokens.indices.filter { tokens.has("(", at: $0 + 1) && !tokens.has("into", at: $0 - 1) }
        .compactMap(tokens.identifier))
    for case let view? in mentions.map({ schema.listing[$0] })
    where view.kind == .view && seenViews.insert(view.id).inserted {
      let definition = SQLTokens(try schema.relation(view).viewDefinition ?? "")
      names.formUnion(try calls(in: definition, mentioning: definition.tableMentions))
    }
    return names.filter { !$0.isReserved && !TriggerBody.harmlessWords.contains($0[...]) }
  }

  private mutating func follow(_ names: Set<String>, from call: String) throws {
    let unknown = names.filter { seenNames.insert($0).inserted }
    for body in try schema.bodies(ofFunctionsNamed: unknown) { try read(body, from: call) }
  }

  private mutating func read(_ text: String, from call: String) throws {
    let words = Set(text.split { !$0.isLetter && !$0.isNumber && $0 != "_" }.map(String.init))
    let folded = Set(words.map { $0.lowercased() })
    let readsAnything = folded.contains("execute")
    let named = Self.tableNames(in: text)
    // The function may have a search path of its own, so a name stands for that table in every schema.
    for listed in schema.listing.all where readsAnything || named.contains(listed.ownName) {
      if listed.kind != .view {
        tables.append((listed, call))
      } else if !readsAnything, seenViews.insert(-listed.id).inserted {
        try read(schema.relation(listed).viewDefinition ?? "", from: call)
      }
    }
    try follow(words.union(folded), from: call)
  }

  /// Also in its strings, where a body in another language has its SQL.
  private static func tableNames(in text: String) -> Set<String> {
    let unquoted = String(text.map { "'$".contains($0) ? " " : $0 })
    // PL/pgSQL's PERFORM is a SELECT.
    let queries = [text, unquoted].flatMap { $0.split(separator: ";") }.map { "SELECT " + $0 }
    return Set(([text] + queries).flatMap { SQLTokens($0).tableMentions.map(\.name) })
  }
}

extension SandboxSQL {
  /// Refuses SQL whose functions would read a table as if it had no pending changes.
  func requireFunctionsSeeSandbox(in sql: UserSQL) throws {
    guard !view.stack.isClean else { return }
    let read = try FunctionReads(of: sql, in: schema).tables
    for id in read.isEmpty ? [] : view.stack.tables {
      let table = try view.catalog.stored(id)
      let own = try schema.relation(of: table).listed.id
      guard let call = read.first(where: { $0.table.id == own || $0.table.root == own })?.function,
        view.stack.allVersions(in: id).contains(where: \.isChange)
      else { continue }
      throw Refusal(.blindToSandbox(name: call + "()", table: table.name))
    }
  }
}
