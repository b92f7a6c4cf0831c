import StetDrafts
import StetValues

/// Writes one object a line, alone or in an array. A value that the field's type would refuse or
/// convert on import names its storage class.
struct JSONWriter: RowWriter {
  private let labels: [[UInt8]]
  private let trips: [RoundTrip]
  private let isUntyped: [Bool]
  /// The fields whose text is JSON, which is nested as it is.
  private let jsonFields: [Field?]
  private let isArray: Bool
  private var hasRows: Bool = false

  init(fields: [Field], isArray: Bool) {
    labels = fields.enumerated().map { position, field in
      var label = [UInt8(ascii: position == 0 ? "{" : ",")]
      JSONText.append(string: field.name, to: &label)
      return label + [UInt8(ascii: ":")]
    }
    trips = fields.map { field in RoundTrip(field) }
    jsonFields = fields.map { field in field.form == .json(.text) ? field : nil }
    isUntyped = fields.map { $0.form == .untyped || $0.form.base == .blob }
    self.isArray = isArray
  }

  func start(_ bytes: inout [UInt8]) {
    if isArray { bytes.append(UInt8(ascii: "[")) }
  }

  func append(_ cell: Cell, position: Int, to bytes: inout [UInt8]) {
    if position == 0 && isArray { bytes += (hasRows ? ",\n" : "\n").utf8 }
    bytes += labels[position]
    guard trips[position].isUsual(cell) || readsBack(cell, position: position) else {
      return JSONText.appendTagged(cell, to: &bytes)
    }
    guard case .text(let text) = cell, text.isValidUTF8, let field = jsonFields[position] else {
      return JSONText.append(cell, to: &bytes)
    }
    if Self.canNest(text, in: field) {
      bytes += text
    } else {
      JSONTag.append(jsonText: text, to: &bytes)
    }
  }

  mutating func endRow(_ bytes: inout [UInt8]) {
    bytes += (isArray ? "}" : "}\n").utf8
    hasRows = true
  }

  func finish(_ bytes: inout [UInt8]) {
    if isArray { bytes += (hasRows ? "\n]\n" : "]\n").utf8 }
  }

  /// Whether some JSON text, set into the file as it is, would be read as just that text.
  private static func canNest(_ json: UnsafeBufferPointer<UInt8>, in field: Field) -> Bool {
    guard json.withoutPadding.count == json.count, !json.contains(where: { $0 == 10 || $0 == 13 }),
      !json.isWord("null"), let compact = JSONScanner.compacted(json),
      JSONTag(compact, in: field) == nil
    else { return false }
    guard json.first == UInt8(ascii: "\"") else { return true }
    // A string that could be JSON text would be taken for that.
    var scanner = JSONScanner(json)
    var string: [UInt8] = []
    guard (try? scanner.readString(into: &string)) != nil else { return false }
    return string.withUnsafeBufferPointer {
      !JSONParser.accepts($0) && !JSONParser.opensContainer($0)
    }
  }

  private func readsBack(_ cell: Cell, position: Int) -> Bool {
    var spelling: [UInt8] = []
    switch cell {
    case .null, .blob, .unsavedKey: return true
    case .text(let text):
      return trips[position].holds(ArraySlice(text), style: .literal, for: cell)
    case .integer(let number): NumberText.append(number, to: &spelling)
    case .real(let number): NumberText.append(number, to: &spelling)
    }
    // An untyped field takes JSON's numbers as it takes bare cells.
    let style: CellStyle = isUntyped[position] ? .bare : .literal
    return trips[position].holds(spelling[...], style: style, for: cell)
  }
}
