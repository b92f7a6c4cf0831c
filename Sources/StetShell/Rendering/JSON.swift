import StetDrafts
import StetValues

/// A JSON value, with its members in a fixed order.
enum JSON {
  typealias Members = [(name: String, value: JSON)]

  case value(Value)
  case flag(Bool)
  /// The digits of an integer, which may be of any size.
  case digits([UInt8])
  case list([JSON])
  case object(Members)

  init(_ text: String?) {
    self = .value(text.map(Value.init) ?? .null)
  }

  init(_ number: Int?) {
    self = .value(number.map { .integer(Int64($0)) } ?? .null)
  }

  init(_ record: Record?, _ fields: [Field]) {
    self =
      record.map { record in .object(fields.map { ($0.name, .value(record[$0.column])) }) }
      ?? .value(.null)
  }

  func append(to bytes: inout [UInt8]) {
    switch self {
    case .value(let value): value.withCell { JSONText.append($0, to: &bytes) }
    case .flag(let truth): bytes += String(truth).utf8
    case .digits(let digits): bytes += digits
    case .list(let items):
      bytes += "[".utf8
      for (index, item) in items.enumerated() {
        if index > 0 { bytes += ",".utf8 }
        item.append(to: &bytes)
      }
      bytes += "]".utf8
    case .object(let members):
      bytes += "{".utf8
      for (index, member) in members.enumerated() {
        if index > 0 { bytes += ",".utf8 }
        JSONText.append(string: member.name, to: &bytes)
        bytes += ":".utf8
        member.value.append(to: &bytes)
      }
      bytes += "}".utf8
    }
  }
}

extension Tally {
  var members: JSON.Members {
    [("inserted", JSON(inserted)), ("updated", JSON(updated)), ("deleted", JSON(deleted))]
  }
}
