import StetDrafts
import StetValues

/// Writes one object a line, alone or in an array. A value that the field's type would refuse or
/// convert on import names its storage class.
struct JSONWriter: RowWriter {
  private let labels: [[UInt8]]
  private let trips: [RoundTrip]
  private let isUntyped: [Bool]
  private let isArray: Bool
  private var hasRows: Bool = false

  init(fields: [Field], isArray: Bool) {
    labels = fields.enumerated().map { position, field in
      var label = [UInt8(ascii: position == 0 ? "{" : ",")]
      JSONText.append(string: field.name, to: &label)
      return label + [UInt8(ascii: ":")]
    }
    trips = fields.map(RoundTrip.init)
    isUntyped = fields.map { $0.form == .untyped || $0.form.base == .blob }
    self.isArray = isArray
  }

  func start(_ bytes: inout [UInt8]) {
    if isArray { bytes.append(UInt8(ascii: "[")) }
  }

  func append(_ cell: Cell, position: Int, to bytes: inout [UInt8]) {
    if position == 0 && isArray { bytes += (hasRows ? ",\n" : "\n").utf8 }
    bytes += labels[position]
    if trips[position].isUsual(cell) || readsBack(cell, position: position) {
      JSONText.append(cell, to: &bytes)
    } else {
      JSONText.appendTagged(cell, to: &bytes)
    }
  }

  mutating func endRow(_ bytes: inout [UInt8]) {
    bytes += (isArray ? "}" : "}\n").utf8
    hasRows = true
  }

  func finish(_ bytes: inout [UInt8]) {
    if isArray { bytes += (hasRows ? "\n]\n" : "]\n").utf8 }
  }

  private func readsBack(_ cell: Cell, position: Int) -> Bool {
    var spelling: [UInt8] = []
    switch cell {
    case .null, .blob, .unsavedKey: return true
    case .text(let text):
      return trips[position].holds(ArraySlice(text), style: .jsonString, for: cell)
    case .integer(let number): NumberText.append(number, to: &spelling)
    case .real(let number): NumberText.append(number, to: &spelling)
    }
    // An untyped field takes JSON's numbers as it takes bare cells.
    let style: CellStyle = isUntyped[position] ? .bare : .jsonString
    return trips[position].holds(spelling[...], style: style, for: cell)
  }
}
