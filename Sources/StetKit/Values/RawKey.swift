import Foundation
internal import StetDrafts
internal import StetValues

/// A `Key`, whatever its model.
protocol KeyType {
  static var table: String { get }
  var raw: RawKey { get }
}

/// The values of a row's key columns.
enum RawKey: Hashable, Sendable, CustomStringConvertible {
  /// Most keys, which so need no allocation.
  case integer(Int64)
  case other([Datum])
  /// A sheet's. It equals the key that its row had, and in its own tree stands for the key that the row has now.
  indirect case following(RawKey, row: RowAddress, tree: UInt64)

  /// A key among the parts gives its own.
  init(_ parts: [Datum]) {
    let parts = parts.flatMap { if case .key(let key) = $0 { key.parts } else { [$0] } }
    if parts.count == 1, case .integer(let number) = parts[0] {
      self = .integer(number)
    } else {
      self = .other(parts)
    }
  }

  var parts: [Datum] {
    switch self {
    case .integer(let number): [.integer(number)]
    case .other(let parts): parts
    case .following(let key, _, _): key.parts
    }
  }

  var integer: Int64? {
    if case .integer(let number) = self { return number }
    guard parts.count == 1, case .integer(let number) = identity[0] else { return nil }
    return number
  }

  var isUnsaved: Bool {
    parts.contains { if case .unsaved = $0 { true } else { false } }
  }

  var description: String { parts.map(\.keySpelling).joined(separator: ",") }

  /// Text keeps its spelling, by which its row is found, but equals the UUID or the integer that it spells.
  /// A reference may be stored in another class than its parent's key.
  private var identity: [Datum] {
    parts.map { part in
      guard case .text(let text) = part else { return part }
      if let number = Int64(text), "\(number)" == text { return .integer(number) }
      return UUID(spelled: text).map(Datum.uuid) ?? part
    }
  }

  static func == (left: RawKey, right: RawKey) -> Bool {
    if case (.integer(let left), .integer(let right)) = (left, right) { return left == right }
    return left.identity.elementsEqual(right.identity) { $0.isSame(as: $1) }
  }

  func hash(into hasher: inout Hasher) {
    if let integer { hasher.combine(integer) } else { hasher.combine(identity) }
  }
}

extension Datum {
  fileprivate var keySpelling: String {
    switch self {
    case .null, .unencodable: "null"
    case .truth(let truth): "\(truth)"
    case .integer(let number): "\(number)"
    case .real(let number): "\(number)"
    case .float(let number): "\(number)"
    case .decimal(let number): "\(number)"
    case .text(let text), .json(let text): text
    case .data(let data): "x'\(data.hexDigits)'"
    case .date(let date): Moment(date)?.description ?? "null"
    case .uuid(let uuid): uuid.uuidString
    case .key(let key): key.description
    case .unsaved(let number, _): UnsavedName.of(number)
    }
  }
}
