import StetDrafts
import StetValues

/// Rows that point at a record by a type and an id, which a command would miss or mistake.
package struct UndeclaredReferences: Cause {
  package struct Finding {
    package enum Fault {
      /// So many rows point at the parent, and nothing declares that.
      case missed(count: Int)
      /// The id has been declared a reference in all rows, whatever their types.
      case mistaken
    }

    package let fault: Fault
    let typeField: String
    /// What would put it right.
    package let reference: DeclaredReference

    package var line: String { Declaration.reference(reference).description }

    package var cause: String {
      switch fault {
      case .missed(let count):
        "\(counted(count, "row")) of \(reference.table) \(count == 1 ? "points" : "point") at \(reference.parent) "
          + "by \(typeField) and \(reference.field), which no foreign key covers"
      case .mistaken:
        "\(reference.table).\(reference.field) is taken for a reference to \(reference.parent) in every row, "
          + "but \(typeField) names other tables too"
      }
    }
  }

  let first: Finding
  /// The lines for all further findings.
  package let otherLines: [String]

  init?(_ findings: [Finding]) {
    guard let first = findings.first else { return nil }
    self.first = first
    otherLines = findings.dropFirst().map(\.line)
  }

  /// It ends in the line, so that it is easy to copy.
  package var description: String {
    let others = otherLines.isEmpty ? "" : "the \(counted(otherLines.count, "rule")) above and "
    return "\(first.cause); add \(others)this rule, and try again: \(first.line)"
  }
}
