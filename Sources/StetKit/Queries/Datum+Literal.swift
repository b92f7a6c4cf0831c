import Foundation
internal import StetDrafts
internal import StetValues

extension Datum {
  /// An integer may be a code, as in `007`, and a long decimal is more than SQL's numbers hold.
  func isComparedAsNumber(inOrder: Bool) -> Bool {
    switch self {
    case .integer: inOrder
    case .real, .float: true
    case .decimal(let number): Digits(of: Value(number.description)).map { $0.count <= 15 } == true
    default: false
    }
  }

  /// The value as a literal would give it, in no column's form.
  var literal: Value {
    get throws {
      switch self {
      case .null: return .null
      case .truth(let truth): return .integer(truth ? 1 : 0)
      case .integer(let number): return .integer(number)
      case .real(let number):
        guard !number.isNaN else { throw Misfit.notANumber }
        return .real(number)
      case .float(let number): return try Datum.real(number.shortestDouble).literal
      case .decimal(let number):
        return try Int64(number.description).map(Value.integer)
          ?? Datum.real(Double(number.description) ?? .nan).literal
      case .text(let text), .json(let text): return Value(text)
      case .data(let data): return .blob(Array(data))
      case .uuid(let uuid): return Value(uuid.uuidString)
      case .date(let date):
        guard let moment = Moment(date) else { throw Misfit.dateOutOfRange }
        return Value(moment.zonedText)
      case .key, .unsaved: throw StetError(.unsavedKeyEncoded)
      case .unencodable(let reason): throw Misfit.other(reason)
      }
    }
  }
}
