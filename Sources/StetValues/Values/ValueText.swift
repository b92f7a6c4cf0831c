import StetDrafts

/// Values as `show` and `list` print them: safe on a terminal, and fit to be typed back.
package enum ValueText {
  package static func append(_ cell: Cell, as form: Form, to bytes: inout [UInt8]) {
    switch cell {
    case .null: bytes += "null".utf8
    case .unsavedKey(let number): bytes += UnsavedName.of(number).utf8
    case .text(let text): append(text, as: form, to: &bytes)
    case .integer(let number):
      if case .boolean = form, number == 0 || number == 1 {
        bytes += (number == 1 ? "true" : "false").utf8
      } else if !appendDate(cell, as: form, to: &bytes) {
        NumberText.append(number, to: &bytes)
      }
    case .real(let number):
      if !appendDate(cell, as: form, to: &bytes) { NumberText.append(number, to: &bytes) }
    case .blob(let data):
      if let uuid = form.uuid?.bytes(of: data) {
        bytes += UUIDLayout.shown.text(of: uuid)
      } else if case .json(let json) = form, let text = json.text(of: data) {
        text.withUnsafeBufferPointer { append($0, as: form, to: &bytes) }
      } else if case .native = form {
        bytes += "\\x".utf8
        let start = bytes.count
        HexText.append(data, to: &bytes)
        for index in start..<bytes.count { bytes[index] |= 0x20 }
      } else {
        HexText.appendLiteral(data, to: &bytes)
      }
    }
  }

  package static func text(_ value: Value, as form: Form) -> String {
    if case .integer(let number) = value, case .integer = form { return String(number) }
    var bytes: [UInt8] = []
    bytes.reserveCapacity(64)
    value.withCell { append($0, as: form, to: &bytes) }
    return String(decoding: bytes, as: UTF8.self)
  }

  /// A name or a message with its control characters escaped, and no quotes added.
  /// "free, pro and \"pay as you go\"", each as it is typed. Of very many, only the first.
  package static func choices(_ labels: [String], joinedBy word: String = "and") -> String {
    let mostShown = 50
    var texts = labels.prefix(mostShown).map { label in
      let typed = text(Value(label), as: .text)
      return typed == label && label.contains { ", ".contains($0) }
        ? label.enclosed(in: "\"") : typed
    }
    if labels.count > mostShown { texts.append("\(labels.count - mostShown) more") }
    guard let last = texts.popLast() else { return "" }
    return texts.isEmpty ? last : "\(texts.commaSeparated) \(word) \(last)"
  }

  package static func escaped(_ text: String) -> String {
    var bytes: [UInt8] = []
    appendEscaped(text, to: &bytes)
    return String(decoding: bytes, as: UTF8.self)
  }

  package static func appendEscaped(_ text: String, to bytes: inout [UInt8]) {
    var text = text
    text.withUTF8 { utf8 in
      if Quoting.isPrintable(utf8) { return bytes.append(contentsOf: utf8) }
      Quoting.appendEscaped(utf8, inQuotes: false, to: &bytes)
    }
  }

  /// The start of some input, in quotes, for a message about it.
  package static func excerpt(_ text: UnsafeBufferPointer<UInt8>) -> String {
    var end = min(text.count, 40)
    while end < min(text.count, 43), UTF8.isContinuation(text[end]) { end += 1 }
    var bytes: [UInt8] = []
    Quoting.appendQuoted(text.part(0..<end), to: &bytes)
    return String(decoding: bytes, as: UTF8.self) + (end < text.count ? "…" : "")
  }

  @inline(__always)
  private static func append(
    _ text: UnsafeBufferPointer<UInt8>, as form: Form, to bytes: inout [UInt8]
  ) {
    if case .date(let form) = form, let zone = form.shownZone, form.style?.isNative == true,
      let written = WrittenDate(text)
    {
      zone.append(written.moment, to: &bytes)
    } else if isBare(text, as: form) {
      bytes.append(contentsOf: text)
    } else {
      Quoting.appendQuoted(text, to: &bytes)
    }
  }

  @inline(__always)
  private static func appendDate(_ cell: Cell, as form: Form, to bytes: inout [UInt8]) -> Bool {
    guard case .date(let form) = form, let moment = form.moment(of: cell) else { return false }
    if let zone = form.shownZone {
      zone.append(moment, to: &bytes)
    } else {
      DateStyle(showing: moment).append(moment, to: &bytes)
    }
    return true
  }

  private static func isBare(_ text: UnsafeBufferPointer<UInt8>, as form: Form) -> Bool {
    guard let first = text.first, first != 32, text.last != 32, Quoting.isPrintable(text) else {
      return false
    }
    switch form {
    case .text, .json, .uuid(.text), .native: break
    case .boolean(let form) where !form.holdsNumbers: break
    case .untyped, .blob, .uuid(.undecided): if Numeral.canonical(text) != nil { return false }
    case .date(let form):
      return form.holdsNumbers ? false : first &- 48 < 10 || form.style?.isNative == true
    case .integer, .real, .numeric, .boolean, .uuid:
      return text.count > 3 && text.starts(with: "new".utf8)
        && text[3...].allSatisfy { $0 &- 48 < 10 }
    }
    switch first {
    // `set` would take these for its own `=` or `:=`.
    case UInt8(ascii: "="): return false
    case UInt8(ascii: ":"): return !text.starts(with: ":=".utf8)
    case UInt8(ascii: "\""), UInt8(ascii: "'"): return Quoting.content(of: text) == nil
    default: return !text.isWord("null") && HexText.digits(ofLiteral: text) == nil
    }
  }
}
