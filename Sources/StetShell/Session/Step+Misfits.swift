import StetDrafts
import StetStore
import StetValues

extension Step {
  /// SQLite keeps text or a blob in a column of numbers, and SQL may mean that. This adds a warning for each
  /// field that has been given one.
  func warningOfMisfits(in fields: [Field]) -> Step {
    var step = self
    for field in fields
    where field.mayHoldMisfits && [.integer, .real, .numeric].contains(field.form) {
      let misfit = changes.indices.first {
        changes[$0].current?.withCell(at: field.column, \.isBytes) == true
          && changes[$0].current?[field.column] != changes[$0].baseline?[field.column]
      }
      guard let value = misfit.flatMap({ changes[$0].current?[field.column] }) else { continue }
      let text = ValueText.text(value, as: .untyped).prefix(40)
      step.warnings.append("\(field.name) holds numbers, and \(text) does not look like one")
    }
    return step
  }
}

extension Cell {
  fileprivate var isBytes: Bool {
    switch self {
    case .text, .blob: true
    case .null, .integer, .real, .unsavedKey: false
    }
  }
}
