import StetDrafts

/// How a field's values are stored, and so how they are typed, shown and compared.
package enum Form: Equatable, Sendable {
  case integer, real, numeric, text, blob, untyped
  case boolean(BooleanForm)
  case uuid(UUIDForm)
  case json(JSONForm)
  case date(DateForm)
  case native(NativeForm)

  package var date: DateForm? {
    if case .date(let form) = self { form } else { nil }
  }

  /// The same form, with its times typed and shown in a zone. That is only asked for if it has any.
  package func inZone(_ zone: @autoclosure () throws -> Zone?) rethrows -> Form {
    guard var form = date else { return self }
    form.zone = try zone()
    return .date(form)
  }

  package var uuid: UUIDForm? {
    if case .uuid(let form) = self { form } else { nil }
  }

  package var boolean: BooleanForm? {
    if case .boolean(let form) = self { form } else { nil }
  }

  /// The form that it falls back on for a value that it has no reading of. A column that merely happens
  /// to hold `Y` and `N`, say, is still one of text.
  package var base: Form {
    switch self {
    case .boolean(let form) where !form.isCertain: .text
    case .uuid(.text), .json: .text
    case .uuid(.undecided): .blob
    default: self
    }
  }

  /// Whether one keeps as text what the other keeps as numbers or blobs.
  package func storesOtherClass(than other: Form) -> Bool {
    switch (self, other) {
    case (.date(let own), .date(let other)):
      (own.holdsNumbers && other.style != nil) || (own.style != nil && other.holdsNumbers)
    case (.boolean(let own), .boolean(let other)): own.holdsNumbers != other.holdsNumbers
    case (.uuid(let own), .uuid(let other)): own.holdsBlobs != other.holdsBlobs
    case (.json(let own), .json(let other)): own.holdsBlobs != other.holdsBlobs
    default: false
    }
  }
}

/// A type that the engine reads and writes itself, so that its text is the value.
package enum NativeForm: Equatable, Sendable {
  /// A decimal or a float, with just the digits that it has.
  case number
  /// A blob, written `\xc0c1`.
  case bytes
  case other
}

/// What `declare … as` can say.
package enum FormName: Equatable, Sendable, CustomStringConvertible {
  case time(TimeUnit)
  case iso, uuid, guid, boolean, json, jsonb, plain

  package static let all: [FormName] =
    TimeUnit.allCases.map(time) + [.iso, .uuid, .guid, .boolean, .json, .jsonb, .plain]

  package var description: String {
    switch self {
    case .time(let unit): unit.rawValue
    case .iso: "iso"
    case .uuid: "uuid"
    case .guid: "guid"
    case .boolean: "boolean"
    case .json: "json"
    case .jsonb: "jsonb"
    case .plain: "plain"
    }
  }
}
