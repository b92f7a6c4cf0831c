import StetDrafts

/// What can be wrong with the text that comes back from the user's editor.
enum EditorProblem: Cause {
  case onEditorLine(number: Int, cause: any Cause)
  case editorTextNotUTF8
  case noRowHeading
  case repeatedRow(heading: String)
  case unselectedRow(heading: String)
  case notAssignment

  var description: String {
    switch self {
    case .onEditorLine(let number, let cause): "line \(number) of the form: \(cause)"
    case .editorTextNotUTF8: "the text is not UTF-8; save it again as UTF-8"
    case .noRowHeading: "no [row] line comes first; put it back"
    case .repeatedRow(let heading): "\(heading) comes twice; remove one"
    case .unselectedRow(let heading):
      "\(heading) is not a selected row; put that line back as it was"
    case .notAssignment: "this is not FIELD = VALUE; write a line break as \\n inside double quotes"
    }
  }
}

extension Refusal {
  init(_ problem: EditorProblem) {
    self.init(cause: problem)
  }
}
