enum SheetName {
  /// A sheet's name has at most 31 units of UTF-16, and lacks some characters.
  static func of(_ table: String) -> String {
    var name = ""
    for scalar in table.unicodeScalars where name.utf16.count + UTF16.width(scalar) <= 31 {
      let isAllowed = scalar.value >= 32 && !"[]:*?/\\'".unicodeScalars.contains(scalar)
      name.unicodeScalars.append(isAllowed ? scalar : "_")
    }
    return name.isEmpty ? "_" : name
  }
}
