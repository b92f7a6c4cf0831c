/// How a field's values are typed and shown.
package enum FieldKind: Equatable, Sendable {
  case integer, real, numeric, text, blob, untyped, boolean
  /// A 16-byte blob, shown in the usual hexadecimal groups.
  case uuid
  case date(DateForm)
}

/// The way in which a column stores times.
package enum DateForm: Equatable, Sendable {
  case coreData
}
