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
  /// The columns that the latest key path stood for.
  private var lastColumns: [String] = []
  /// The field before a BETWEEN, and where the lower bound ends.
  private var range: (field: Field, end: Int)?

  init(over table: Table, in workspace: Workspace) {
    tables = [table]
    self.workspace = workspace
  }

  private var dialect: any Dialect { workspace.store.dialect }

  mutating func text(of sql: SQL, isOrder: Bool = false) throws -> String {
    text = ""
    range = nil
    // What has been written since the last interpolation, which itself leaves no quote open.
    var latestText = ""
    for (place, piece) in sql.pieces.enumerated() {
      let isTerm =
        isOrder && OrderTerm.starts(after: text)
        && OrderTerm.ends(before: sql.pieces[(place + 1)...])
      switch piece {
      case .text(let literal):
        text += literal
        latestText += literal
        continue
      // `'\(name)'` would be the text of a parameter's name, and quietly match nothing.
      case _ where dialect.endsInsideQuoteOrComment(latestText): throw StetError(.valueInQuotes)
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
        if try !appendList(of: items) { text += try spelling(of: json, beside: comparedField()) }
      }
      latestText = ""
    }
    return text
  }

  private mutating func columns(of model: any Model.Type, _ property: String?) throws -> String {
    let table = try workspace.table(of: model)
    guard let coders = try property.flatMap(table.coders(forProperty:)) else {
      throw StetError(.notAColumn(model: "\(model)"))
    }
    tables.append(table.table)
    let tableName = dialect.quoted(name: table.table.stored.ownName ?? table.table.name)
    lastColumns = coders.map { tableName + "." + dialect.quoted(name: $0.field.name) }
    return Self.row(lastColumns)
  }

  /// False unless it follows `IN`, with or without a parenthesis.
  private mutating func appendList(of items: [Datum]) throws -> Bool {
    var before = Tail(text)
    let isOpened = before.drop("(")
    guard before.drop(word: "in") else { return false }
    guard let first = items.first else {
      let isNegated = before.drop(word: "not")
      let subject = before.textBeforeDropped
      let isRow = lastColumns.count > 1 && before.drop(Self.row(lastColumns))
      let test = dialect.emptyListTest(width: isRow ? lastColumns.count : 1, isNegated: isNegated)
      text = "\(subject) \(test.comparison) (\(test.contents)" + (isOpened ? "" : ")")
      return true
    }
    let field = comparedField(before: before)
    let spelled = try items.map { try spelling(of: $0, beside: field, isInList: true) }
    let list =
      if case .key(let key) = first, key.parts.count > 1 {
        dialect.list(ofRowValues: spelled)
      } else {
        spelled.commaSeparated
      }
    text += isOpened ? list : "(\(list))"
    return true
  }

  private mutating func spelling(
    of datum: Datum, beside compared: (field: Field, isOrdered: Bool)?, isInList: Bool = false
  ) throws -> String {
    // The cast has SQL read the column's text as numbers, so that 9.50 is 9.5 and less than 10.
    if let compared, !isInList, dialect.capabilities.comparesTextWithNumbers,
      compared.field.form == .text,
      compared.field.affinity == .text,
      datum.isComparedAsNumber(inOrder: compared.isOrdered)
    {
      let number = try spelling(of: datum, beside: nil)
      return " \(dialect.number(fromText: number)) "
    }
    let value: Value
    switch datum {
    // Beside a column that has words for them, only these are taken for truths after IS.
    case .truth(let truth): return truth ? " TRUE " : " FALSE "
    case .key(let key):
      return Self.row(
        try workspace.current(key).parts.map { try spelling(of: $0, beside: compared) })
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
      // The engine reads the digits in the column's own type.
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
    let field = fields.first { field in
      dialect.quotedSpellings(ofName: field.name).contains { before.drop($0) }
        || before.drop(word: field.name)
    }
    return field.map { ($0, isBetween || ["<", ">", "<=", ">="].contains(symbol)) }
  }

  private static func row(_ parts: [String]) -> String {
    parts.count == 1 ? parts[0] : "(\(parts.commaSeparated))"
  }
}
