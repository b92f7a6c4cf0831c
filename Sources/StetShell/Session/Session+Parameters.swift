import StetDrafts
import StetEngine
import StetStore
import StetValues

extension Session {
  func declareParameter(_ name: String, default fallback: [UInt8]?) throws {
    try parameters.declare(name, default: fallback)
    store.parameters = parameters.bound
  }

  /// A typed VALUE, or that of the parameter which it names.
  func resolving(_ typed: [UInt8]) throws -> [UInt8] {
    try typed.first == UInt8(ascii: ":") ? parameters.value(of: typed) ?? typed : typed
  }

  /// Takes a number such as `3`, or a parameter that stands for one, if that comes next.
  func number(_ arguments: inout Arguments) throws -> Int? {
    if let number = arguments.number() { return number }
    guard let word = arguments.next, let value = try parameters.value(of: word.typed) else {
      return nil
    }
    guard let number = Int(Word(typed: value).text) else {
      throw Refusal(
        .notANumber(name: word.text, value: value.withUnsafeBufferPointer(ValueText.excerpt)))
    }
    _ = try arguments.word()
    return number
  }

  /// Reads `[where EXPR] [order by EXPR] [limit N]`.
  func query(_ arguments: Arguments) throws -> RowQuery {
    let words = arguments.rest.split(separator: UInt8(ascii: " "))
    guard words.count >= 2, Word(typed: Array(words[words.count - 2])).isKeyword("limit"),
      let last = words.last,
      last.first == UInt8(ascii: ":"), case var count = Arguments(Array(last)),
      let limit = try number(&count)
    else { return try store.dialect.query(parsing: arguments.restText) }
    return try store.dialect.query(
      parsing: String(decoding: arguments.rest[..<last.startIndex], as: UTF8.self) + String(limit))
  }
}
