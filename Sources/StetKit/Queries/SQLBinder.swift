internal import StetDrafts
internal import StetEngine
internal import StetValues

/// Turns `SQL` into text with named parameters. The engine compares those in their columns' forms.
struct SQLBinder {
  private(set) var parameters: [String: Parameter] = [:]
  private let workspace: Workspace
  /// Those that the SQL is known to be about, the latest last.
  private var tables: [Table]
  private var text: String = ""
  private var openQuote: UInt8?
  /// The columns that the latest key path stood for.
  private var lastColumns: [String] = []
  /// The field before a BETWEEN, and where the lower bound ends.
  private var range: (field: Field, end: Int)?

  init(over table: Table, in workspace: Workspace) {
    (tables, self.workspace) = ([table], workspace)
  }

  mutating func text(of sql: SQL, isOrder: Bool = false) throws -> String {
    (text, openQuote, range) = ("", nil, nil)
    for (place, piece) in sql.pieces.enumerated() {
      let isTerm =
        isOrder && OrderTerm.starts(after: text)
        && OrderTerm.ends(before: sql.pieces[(place + 1)...])
      switch piece {
      case .text(let literal): append(literal)
      // `'\(name)'` would be the text of a parameter's name, and quietly match nothing.
      case _ where openQuote != nil: throw StetError(.valueInQuotes)
      case .column(let model, let property, let isNumber):
        let spelled = try columns(of: model, property)
        text +=
          isTerm
          ? try OrderTerm.sortKey(spelled, of: model, property, isNumber: isNumber, in: workspace)
          : spelled
      case _ where isTerm: throw StetError(.valueAsOrder)
      case .value(let datum):
        let compared = comparedField()
        var before = Tail(text)
        text += try spelling(of: datum, beside: compared)
        range = before.drop(word: "between") ? compared.map { ($0.field, text.utf8.count) } : nil
      case .collection(let items, let json):
        text += try list(of: items) ?? spelling(of: json, beside: comparedField())
      }
    }
    return text
  }

  private mutating func append(_ literal: String) {
    text += literal
    let bytes = Array(literal.utf8)
    for (index, byte) in bytes.enumerated() {
      if let closer = openQuote {
        if byte == closer { openQuote = nil }
      } else if "'\"`".utf8.contains(byte) {
        openQuote = byte
      } else if bytes[index...].starts(with: "--".utf8) {
        openQuote = UInt8(ascii: "\n")
      }
    }
  }

  private mutating func columns(of model: any Model.Type, _ property: String?) throws -> String {
    let table = try workspace.table(of: model)
    guard let coders = try property.flatMap(table.coders(forProperty:)) else {
      throw StetError(.notAColumn(model: "\(model)"))
    }
    tables.append(table.table)
    lastColumns = coders.map {
      Self.quoted(table.table.stored.ownName ?? table.table.name) + "." + Self.quoted($0.field.name)
    }
    return Self.row(lastColumns)
  }

  /// Nil unless it follows `IN`, with or without a parenthesis.
  private mutating func list(of items: [Datum]) throws -> String? {
    var before = Tail(text)
    let isOpened = before.drop("(")
    guard before.drop(word: "in") else { return nil }
    let field = comparedField(before: before)
    let spelled = try items.map { try spelling(of: $0, beside: field, isInList: true) }
    var list = spelled.commaSeparated
    if items.isEmpty {
      _ = before.drop(word: "not")
      let width =
        lastColumns.count > 1 && before.drop(Self.row(lastColumns)) ? lastColumns.count : 1
      list = "SELECT \(repeatElement("NULL", count: width).commaSeparated) WHERE FALSE"
    }
    if case .key(let key)? = items.first, key.parts.count > 1 { list = "VALUES " + list }
    return isOpened ? list : "(\(list))"
  }

  private mutating func spelling(
    of datum: Datum, beside compared: (field: Field, isOrdered: Bool)?, isInList: Bool = false
  ) throws -> String {
    // The cast has SQL read the column's text as numbers, so that 9.50 is 9.5 and less than 10.
    if let compared, !isInList, workspace.store.dialect.capabilities.comparesTextWithNumbers,
      compared.field.form == .text,
      compared.field.affinity == .text,
      datum.isComparedAsNumber(inOrder: compared.isOrdered)
    {
      return " CAST(\(try spelling(of: datum, beside: nil)) AS NUMERIC) "
    }
    let value: Value
    switch datum {
    // Beside a column that has words for them, only these are taken for truths after IS.
    case .truth(let truth): return truth ? " TRUE " : " FALSE "
    case .key(let key):
      return Self.row(try key.parts.map { try spelling(of: $0, beside: compared) })
    case .unsaved: value = try workspace.requireUnsavedKey(datum)
    default:
      do { value = try Self.value(of: datum, beside: compared) } catch let misfit as Misfit {
        throw StetError(.unusableValue(misfit))
      }
    }
    let name = "stet_\(parameters.count + 1)"
    parameters[name] = Parameter(value)
    return " :\(name) "
  }

  private static func value(of datum: Datum, beside compared: (field: Field, isOrdered: Bool)?)
    throws -> Value
  {
    let coder = compared.map { FieldCoder($0.field, at: 0) }
    switch datum {
    case .integer, .real, .float, .decimal:
      // The server reads the digits in the column's own type.
      if let coder, coder.field.form == .native(.number) { return try coder.value(of: datum) }
      guard let coder, coder.field.form == .text, coder.field.affinity == .text else { break }
      if compared?.isOrdered == true { throw StetError(.numberAmongText(field: coder.field.name)) }
      return try coder.value(of: datum)
    case .json:
      if let coder, coder.field.form == .blob { return try coder.value(of: datum) }
    case .uuid:
      // IS takes text as it is spelled, and a column of other blobs has no reading to compare by.
      guard let coder, coder.field.form == .blob || coder.field.form.uuid?.holdsBlobs == false
      else { break }
      return try coder.value(of: datum)
    default: break
    }
    return try datum.literal
  }

  /// The column that stands just before a comparison's operator, if one does.
  private func comparedField(before tail: Tail? = nil) -> (field: Field, isOrdered: Bool)? {
    if let range,
      text.utf8.dropFirst(range.end).filter({ $0 > 32 }).map(\.asciiLowercased) == Array("and".utf8)
    {
      return (range.field, true)
    }
    var before = tail ?? Tail(text)
    let symbol = before.dropLast { "=<>!".contains($0) }
    let isBetween = before.drop(word: "between")
    _ = before.drop(word: "not")
    guard before.drop(word: "is") || isBetween || !symbol.isEmpty || tail != nil else { return nil }
    let fields = tables.reversed().lazy.flatMap(\.fields)
    return fields.first { before.drop(Self.quoted($0.name)) || before.drop(word: $0.name) }
      .map { ($0, isBetween || ["<", ">", "<=", ">="].contains(symbol)) }
  }

  private static func quoted(_ name: String) -> String {
    name.enclosed(in: "\"")
  }

  private static func row(_ parts: [String]) -> String {
    parts.count == 1 ? parts[0] : "(\(parts.commaSeparated))"
  }
}
