internal import StetValues

/// Why a stored value and a property do not go together. It becomes the reason of a `StetError`.
enum Misfit: Error, CustomStringConvertible {
  case null
  case wrongType(found: String, wanted: String)
  case unsavedKey
  case undecided([ColumnForm])
  case brokenValue(any Error)
  case notANumber
  case dateOutOfRange
  case wouldChange(stored: String)
  case ambiguous(stored: String)
  case wouldLoseTime(form: DateForm)
  case wouldLoseMember(name: String)
  case noForm(kind: String)
  case keyParts(given: Int, wanted: Int)
  case disagreement(other: String)
  /// Words that a module below, or the model itself, has chosen.
  case other(String)

  var description: String {
    switch self {
    case .null: "it is NULL; make the property optional"
    case .wrongType(let found, let wanted):
      "it holds \(found), which is no \(wanted); correct the value, or the property's type"
    case .unsavedKey: "it holds a key that the save will assign; make the property a Key"
    case .undecided(let forms):
      "nothing tells how the column holds such values; declare it in the model's forms, as "
        + forms.map { ".\($0)" }.joined(separator: " or ")
    case .brokenValue(let error):
      "\(Self.words(for: error)); correct the value, or the property's type"
    case .notANumber: "a database has no NaN; use nil"
    case .dateOutOfRange: "the date is outside the years 0000 to 9999; give one within them"
    case .wouldChange(let stored):
      "the column would turn it into \(stored); give a value that it can hold"
    case .ambiguous(let stored):
      "its type would read \(stored) back as another value; declare the column as .json"
    case .wouldLoseTime(let form):
      "the column holds \(form), which would drop hours, minutes or seconds; round the date first"
    case .wouldLoseMember(let name):
      "its JSON has the member \(name), which the property's type would drop; add it to the type"
    case .noForm(let kind):
      "the column does not hold \(kind) in a known form; declare one, or change the property's type"
    case .keyParts(let given, let wanted):
      "the key has \(counted(given, "part")), and needs \(wanted); give one for each column"
    case .disagreement(let other): "\(other) has the same column and another value; make them agree"
    case .other(let words): words
    }
  }

  private static func words(for error: any Error) -> String {
    let (context, missing): (DecodingError.Context, [any CodingKey])
    switch error as? DecodingError {
    case .dataCorrupted(let found)?, .typeMismatch(_, let found)?, .valueNotFound(_, let found)?:
      (context, missing) = (found, [])
    case .keyNotFound(let key, let found)?: (context, missing) = (found, [key])
    default:
      guard case .invalidValue(_, let found)? = error as? EncodingError else { return "\(error)" }
      return found.debugDescription
    }
    let path = (context.codingPath + missing).map(\.stringValue).joined(separator: ".")
    guard missing.isEmpty else { return "its JSON lacks \(path)" }
    let words = context.debugDescription
    return (words.hasSuffix(".") ? String(words.dropLast()) : words)
      + (path.isEmpty ? "" : " at \(path)")
  }
}
