import StetDrafts
import StetValues

/// Tells whether `import` would read a spelling back as the value that it stands for, both in this
/// table and in an empty one like it, where no values reveal what a column holds.
final class RoundTrip {
  private let readers: [CellReader]
  private let form: Form?
  private let isRequired: Bool

  init(_ field: Field, alsoIntoEmptyTable: Bool = true) {
    var empty = field
    if !field.isFormGivenByType { empty.form = ColumnEvidence(field).form { Sample() } }
    empty.isBlank = true
    let differs = alsoIntoEmptyTable && empty.form != field.form && field.form != .date(.coreData)
    readers = (differs ? [field, empty] : [field]).map { CellReader($0) }
    form = differs || (field.form == .text && field.affinity.isNumeric) ? nil : field.form
    isRequired = field.isRequired
  }

  /// Whether the value is of the class that the field expects, which needs no trial.
  @inline(__always) func isUsual(_ cell: Cell) -> Bool {
    switch (cell, form) {
    case (.integer, .integer), (.integer, .numeric), (.real, .real), (.real, .numeric): true
    case (.text, .text), (.blob, _): true
    case (.null, _): !isRequired
    default: false
    }
  }

  func holds(_ spelling: ArraySlice<UInt8>, style: CellStyle, for cell: Cell) -> Bool {
    let wanted = Value(cell)
    return spelling.withUnsafeBufferPointer { text in
      readers.allSatisfy { reader in
        switch try? reader.read(text, style: style) {
        case .borrowed(let cell): Value(cell) == wanted
        case .value(let value, _): value == wanted
        case .either(.decimalPoint, _):
          (try? reader.settle(text, shown: .decimalPoint, prefersComma: false)) == wanted
        case .either, nil: false
        }
      }
    }
  }
}
