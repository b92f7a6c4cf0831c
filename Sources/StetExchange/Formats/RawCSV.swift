import StetValues

/// CSV as programs write it, and psql's `\copy … csv header` in particular.
enum RawCSV {
  /// Empty text is quoted, since an empty cell is NULL. A line of just `\.` would end COPY's input.
  static func needsQuotes(_ text: UnsafeBufferPointer<UInt8>, separator: UInt8) -> Bool {
    text.isEmpty || text.elementsEqual("\\.".utf8)
      || text.contains { $0 == separator || $0 == UInt8(ascii: "\"") || $0 == 10 || $0 == 13 }
  }

  static func appendHeader(_ names: [String], separator: UInt8, to bytes: inout [UInt8]) {
    for (position, var name) in names.enumerated() {
      if position > 0 { bytes.append(separator) }
      name.withUTF8 { name in
        CellEscapes.append(name, isQuoted: needsQuotes(name, separator: separator), to: &bytes)
      }
    }
    bytes.append(10)
  }
}

extension Field {
  /// Whether `x'C0'` and `cast(…)` mean what they do in other CSV. Programs know nothing of them, so they are
  /// only for columns whose values have no other spelling.
  var takesEscapesInRawCells: Bool {
    acceptsOtherTypes || (affinity == .blob && form != .native(.bytes))
  }
}
