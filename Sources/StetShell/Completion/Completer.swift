import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Session {
  /// Completes the text before the cursor. No transaction is open afterwards.
  package func completion(of text: String) -> Completion? {
    defer { store.rest() }
    guard !isInStatement else { return nil }
    return Completer(Array(text.utf8), in: self).complete()
  }
}

/// Lays a line along each form of its command, and gathers what could stand where the line ends.
private final class Completer {
  /// What the words so far have named.
  private struct Context {
    var table: Table?
    var field: Field?
    /// In `NAME of TABLE`, the table whose rows are meant.
    var listed: Table?
  }

  private let line: [UInt8]
  private let source: CandidateSource
  /// By the offset at which they start. The last start that has any is the word being typed.
  private var found: [Int: [Candidate]] = [:]

  /// No name is typed that far from the start of a line, and every word before it costs time.
  private static let longestLine: Int = 4096

  init(_ line: [UInt8], in session: Session) {
    (self.line, source) = (line, CandidateSource(session))
  }

  func complete() -> Completion? {
    guard line.count <= Self.longestLine else { return nil }
    let start = Arguments(line)
    offer(source.commands, at: offset(of: start))
    if let (name, rest) = finishedWord(start), let command = try? Command.named(name) {
      let sequences = command.syntaxes.flatMap { Slot.sequences(of: $0.usage) }
      for slots in sequences { walk(slots[...], rest, Context(table: source.currentTable)) }
    }
    guard let (offset, candidates) = found.max(by: { $0.key < $1.key }) else { return nil }
    // Keys come last, since there may be more than the window holds.
    let ordered = candidates.filter { !$0.isKey } + candidates.filter(\.isKey)
    return Completion(of: text(from: offset), among: ordered)
  }

  private func walk(_ slots: ArraySlice<Slot>, _ rest: Arguments, _ context: Context) {
    guard let slot = slots.first else { return }
    let (later, start) = (slots.dropFirst(), offset(of: rest))
    var context = context
    var next = finishedWord(rest)
    switch slot {
    case .keywords(let words):
      if words == [":="] {
        var rest = rest
        return rest.take(symbol: ":=") ? walk(later, rest, context) : ()
      }
      offer(words.map { Candidate($0) }, at: start)
      guard words.contains(next?.word.text.lowercased() ?? "") else { return }
    case .command: offer(source.commands, at: start)
    case .table:
      offer(source.tables, at: start)
      context.table = next.flatMap { source.table(named: $0.word.text) }
      guard context.table != nil else { return }
    case .related:
      offer(source.tables + source.relationships, at: start)
      context.listed = next.flatMap {
        source.table(named: $0.word.text) ?? source.members(ofRelationship: $0.word.text)
      }
      guard context.listed != nil else { return }
    case .key:
      offer(
        source.keys(of: context.table, typed: text(from: start))
          + source.parameters(typed: text(from: start)), at: start)
    case .field:
      context.table = source.selectedTable ?? context.table
      offer(source.settableFields(of: context.table), at: start)
      next = finishedWord(rest, isField: true)
      context.field = next.flatMap { context.table?.field(named: $0.word.text) }
      guard context.field != nil else { return }
    case .qualifiedField:
      offer(
        source.qualifiedFields(typed: text(from: lastItem(from: start))), at: lastItem(from: start))
    case .fields: offer(source.settableFields(of: context.table), at: lastItem(from: start))
    case .fieldList:
      guard rest.rest(startsWithAnyOf: "(") else { return }
      var rest = rest
      guard (try? rest.fieldList()) == nil else {
        return rest.isEmpty && line.last != 32 ? () : walk(later, rest, context)
      }
      let last = line[start...].lastIndex { "(, ".utf8.contains($0) } ?? start
      return offer(
        (context.table?.fields ?? []).map { Candidate(name: $0.name).unfinished }, at: last + 1)
    case .member:
      return offer(source.members(typed: text(from: start)), at: start)
    case .linked:
      offer(source.neighbours(of: source.selectedTable, \.linked), at: start)
      guard let next, let table = source.target(ofLink: next.word.text) else { return }
      offer(source.namedKeys(of: table), at: offset(of: next.rest))
      if let key = finishedWord(next.rest) { walk(later.dropFirst(), key.rest, context) }
      return
    case .children:
      offer(source.neighbours(of: context.table, \.children), at: lastItem(from: start))
    case .value:
      var rest = rest
      guard !rest.take(symbol: ":=") else { return }
      _ = rest.take(symbol: "=")
      offer(source.parameters(typed: text(from: offset(of: rest))), at: offset(of: rest))
      return offer(source.values(of: context.field, in: context.table), at: offset(of: rest))
    case .assignments: return walkAssignments(rest, in: context.table)
    case .expression:
      offerInSQL(
        from: start, tables: [context.listed ?? context.table].compactMap(\.self),
        isStatement: false)
      guard openQuote(from: start) == nil else { return }
      // Any word may be the last of the expression.
      while let rest = next?.rest {
        if rest.next != nil { walk(later, rest, context) }
        next = finishedWord(rest)
      }
    case .statement:
      let names = text(from: start).split { !$0.isLetter && !$0.isNumber && $0 != "_" }
      let named = names.compactMap { source.table(named: String($0)) }
      let tables = named.isEmpty ? [context.table].compactMap(\.self) : named
      offerInSQL(from: start, tables: tables, isStatement: true)
    case .path: offer(source.paths(startingWith: text(from: start)), at: start)
    case .source:
      offer(source.databaseNames + source.paths(startingWith: text(from: start)), at: start)
    case .other: break
    }
    if let next { walk(later, next.rest, context) }
  }

  private func walkAssignments(_ rest: Arguments, in table: Table?) {
    let names = source.settableFields(of: table).map { field in
      var field = field
      (field.spelled, field.isWhole) = (field.spelled + "=", false)
      return field
    }
    offer(names, at: offset(of: rest))
    guard let name = finishedWord(rest, isField: true) else { return }
    var rest = name.rest
    guard rest.take(symbol: "="), let field = table?.field(named: name.word.text) else { return }
    offer(source.values(of: field, in: table, endingAtSpace: true), at: offset(of: rest))
    if let next = finishedWord(rest) { walkAssignments(next.rest, in: table) }
  }

  /// Names, or after `FIELD =` that field's values.
  private func offerInSQL(from start: Int, tables: [Table], isStatement: Bool) {
    func isInName(_ byte: UInt8) -> Bool {
      byte >= 0x80 || byte == UInt8(ascii: "_") || Character(Unicode.Scalar(byte)).isLetter
        || Character(Unicode.Scalar(byte)).isNumber
    }
    let sql = line[start...]
    let quote = openQuote(from: start)
    let wordStart = quote ?? sql.lastIndex { !isInName($0) }.map { $0 + 1 } ?? start
    let before = sql[..<wordStart].reversed()
    let symbols = before.prefix { " =<>!".utf8.contains($0) }
    let count = found[wordStart]?.count
    if symbols.contains(UInt8(ascii: "=")) {
      let name = before.dropFirst(symbols.count).prefix(while: isInName).reversed()
      for table in tables {
        let field = table.field(named: String(decoding: name, as: UTF8.self))
        offer(source.literals(of: field, in: table), at: wordStart)
      }
    }
    let isInText = quote.map { line[$0] == UInt8(ascii: "'") } ?? false
    guard !isInText, found[wordStart]?.count == count else { return }
    let names = tables.flatMap { $0.fields.map(\.name) } + (isStatement ? source.tableNames : [])
    offer(names.map(source.candidate(forName:)), at: wordStart)
  }

  /// Where the SQL text or name starts that the line ends in.
  private func openQuote(from start: Int) -> Int? {
    line.indices.dropFirst(start).reduce(nil) { open, index in
      guard let open else { return "'\"".utf8.contains(line[index]) ? index : nil }
      return line[index] == line[open] ? nil : open
    }
  }

  /// The next word and what follows it, unless the line ends within the word.
  private func finishedWord(_ arguments: Arguments, isField: Bool = false)
    -> (word: Word, rest: Arguments)?
  {
    var rest = arguments
    guard let word = try? isField ? rest.fieldName() : rest.word(),
      offset(of: arguments) + word.typed.count < line.count
    else { return nil }
    return (word, rest)
  }

  /// Where the last item of a list with commas starts.
  private func lastItem(from start: Int) -> Int {
    line[start...].lastIndex(of: UInt8(ascii: ",")).map { $0 + 1 } ?? start
  }

  private func offer(_ candidates: [Candidate], at start: Int) {
    let typed = text(from: start)
    var matches = candidates.filter { $0.begins(with: typed) }
    if matches.isEmpty { matches = candidates.filter { $0.isNamed(startingWith: typed) } }
    if !matches.isEmpty { found[start, default: []] += matches }
  }

  private func offset(of arguments: Arguments) -> Int {
    line.count - arguments.rest.count
  }

  private func text(from offset: Int) -> String {
    String(decoding: line[offset...], as: UTF8.self)
  }
}
