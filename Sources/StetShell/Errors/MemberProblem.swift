import StetDrafts
import StetValues

/// What can be wrong with changing a part of a value.
enum MemberProblem: Cause {
  case badPath(field: String)
  case notJSON(row: String, field: String)
  case notAContainer(path: String, value: String, wantsArray: Bool)
  case pastTheEnd(path: String, count: Int)
  case repeatedName(path: String)
  case expressionForMember(field: String)
  case memberNotUTF8
  case severalRows(count: Int)

  var description: String {
    switch self {
    case .badPath(let field):
      "cannot read the path in \(field); write it as \(field).name.other, \(field)[0] or \(field).\"two words\""
    case .notJSON(let row, let field):
      "\(field) of \(row) is no JSON object or array; set the whole field"
    case .notAContainer(let path, let value, let wantsArray):
      "\(path) is \(value), and no \(wantsArray ? "array" : "object"); check the path, or set \(path) whole"
    case .pastTheEnd(let path, let count):
      "\(path) has \(counted(count, "element")), counted from 0; \(path)[\(count)] adds one"
    case .repeatedName(let path):
      "\(path) is there twice, and programs differ on which counts; mend that with editor"
    case .expressionForMember(let field):
      "a member takes a value, and no expression; use set \(field) := json_set(…)"
    case .memberNotUTF8:
      "a JSON string holds only Unicode; write the character, or \\u and its four digits"
    case .severalRows(let count):
      "\(count) rows are selected, and this takes one; select it with edit KEY"
    }
  }
}

extension Refusal {
  init(_ problem: MemberProblem) { self.init(cause: problem) }
}
