import StetDrafts
import StetStore

extension Step {
  /// SQL stores just what it is told to, so this adds a warning for each field that it has given a
  /// value which `set` would refuse.
  func warningOfMisfits(in fields: [Field]) -> Step {
    var step = self
    for field in fields {
      guard let expected = field.kind.expectation else { continue }
      let misfit = changes.indices.first {
        changes[$0].current?.withCell(at: field.column, field.kind.fits) == false
          && changes[$0].current?[field.column] != changes[$0].baseline?[field.column]
      }
      guard let value = misfit.flatMap({ changes[$0].current?[field.column] }) else { continue }
      let text = ValueText.text(value, as: .untyped).prefix(40)
      step.warnings.append("\(field.name) holds \(expected), and \(text) does not look like one")
    }
    return step
  }
}

extension FieldKind {
  fileprivate var expectation: String? {
    switch self {
    case .date(let form): "dates as \(form)"
    case .integer, .real, .numeric, .boolean: "numbers"
    case .text, .blob, .untyped, .uuid: nil
    }
  }

  fileprivate func fits(_ cell: Cell) -> Bool {
    if case .date(let form) = self { return ValueReader.isDate(Value(cell), in: form) }
    switch cell {
    case .null, .integer, .real, .unsavedKey: return true
    case .text, .blob: return false
    }
  }
}
