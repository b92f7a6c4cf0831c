import StetSQL

extension SQLTokens {
  /// The same SQL with `U&"d\0061ta"` written as `"data"`, so that the name is known for what it is. Nil if it
  /// has no such name that the server would take.
  var withPlainNames: String? {
    var replacements: [Int: String] = [:]
    for index in indices.dropFirst(2) where self[index].kind == .quotedName {
      guard has("&", at: index - 1), has("u", at: index - 2),
        self[index].range.lowerBound == self[index - 2].range.lowerBound + 2
      else { continue }
      let hasOwnMark = has("uescape", at: index + 1)
      guard let mark = hasOwnMark ? name(at: index + 2)?.unicodeScalars.first : "\\",
        let plain = name(at: index)?.unescaped(after: mark)
      else { continue }
      for part in index - 2...index + (hasOwnMark ? 2 : 0) { replacements[part] = "" }
      replacements[index] = plain.asName
    }
    return replacements.isEmpty ? nil : replacing(replacements)
  }
}

extension String {
  /// The mark comes before itself, four hexadecimal digits, or a plus and six.
  fileprivate func unescaped(after mark: Unicode.Scalar) -> String? {
    var units: [UInt16] = []
    var rest = unicodeScalars[...]
    while let scalar = rest.popFirst() {
      guard scalar == mark, rest.first != mark else {
        if scalar == mark { rest.removeFirst() }
        units += scalar.utf16
        continue
      }
      let length = rest.first == "+" ? 7 : 4
      let digits = String(rest.prefix(length))
      guard digits.utf8.count == length, let code = UInt32(digits, radix: 16), code > 0 else {
        return nil
      }
      // Two codes may be the halves of one character.
      guard
        let parts = UInt16(exactly: code).map({ [$0] })
          ?? Unicode.Scalar(code).map({ Array($0.utf16) })
      else { return nil }
      units += parts
      rest = rest.dropFirst(length)
    }
    return String(validating: units, as: UTF16.self)
  }
}
