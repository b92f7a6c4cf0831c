import StetDrafts
import StetStore
import StetValues

extension Step {
  /// SQL stores just what it is told to, so this adds a warning for each field that it has given a
  /// value which `set` would refuse.
  func warningOfMisfits(in fields: [Field]) -> Step {
    var step = self
    for field in fields {
      guard field.mayHoldMisfits, let expected = field.form.expectation else { continue }
      let misfit = changes.indices.first {
        changes[$0].current?.withCell(at: field.column, field.form.fits) == false
          && changes[$0].current?[field.column] != changes[$0].baseline?[field.column]
      }
      guard let value = misfit.flatMap({ changes[$0].current?[field.column] }) else { continue }
      let text = ValueText.text(value, as: .untyped).prefix(40)
      step.warnings.append("\(field.name) holds \(expected), and \(text) does not look like one")
    }
    return step
  }
}

extension Form {
  fileprivate var expectation: String? {
    switch self {
    case .date(let form): "dates as \(form)"
    case .boolean(let form) where !form.holdsNumbers: "\(form)"
    case .integer, .real, .numeric, .boolean: "numbers"
    case .uuid(let form): form == .rfc || form == .guid ? "\(form)" : nil
    case .json(let form): form == .apparent ? nil : "\(form)"
    case .text, .blob, .untyped, .native: nil
    }
  }

  fileprivate func fits(_ cell: Cell) -> Bool {
    switch (self, cell) {
    case (_, .null): true
    case (.date(let form), _): ValueReader.isDate(Value(cell), in: form)
    case (_, .unsavedKey): true
    case (.boolean(let form), _) where !form.holdsNumbers:
      form.truth(of: cell).map { form.value(for: $0) == Value(cell) } ?? !form.isCertain
    case (.uuid(let form), .blob(let blob)): form.bytes(of: blob) != nil
    case (.json(let form), .blob(let blob)): form.text(of: blob) != nil
    case (.json(.text), .text(let text)): JSONParser.accepts(text)
    case (.uuid, _), (_, .text), (_, .blob): false
    default: true
    }
  }
}
