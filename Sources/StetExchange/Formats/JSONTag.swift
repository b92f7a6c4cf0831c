import StetDrafts
import StetValues

/// An object of one member, such as `{"blob":"C0C1"}`, that stands for a value which JSON cannot spell.
enum JSONTag {
  case value(Value)
  /// `{"jsonText":"null"}`: the text of a field of JSON, where nesting it would be read as something else.
  case jsonText([UInt8])

  /// Nil if `json` is an ordinary object or array.
  init?(_ json: [UInt8], in field: Field) {
    var name: [UInt8] = []
    var content: [UInt8] = []
    let hasOneString = json.withUnsafeBufferPointer { json in
      var scanner = JSONScanner(json)
      guard (try? scanner.opens(.object)) == true, (try? scanner.readName(into: &name)) != nil,
        (try? scanner.peek()) == UInt8(ascii: "\""),
        (try? scanner.readString(into: &content)) != nil
      else { return false }
      return (try? scanner.peek()) == UInt8(ascii: "}")
    }
    guard hasOneString else { return nil }
    let tag = String(decoding: name, as: UTF8.self).lowercased()
    if case .json = field.form {
      if tag == "jsontext" {
        self = .jsonText(content)
        return
      }
      // Such a column holds nothing else, so any other object is just what it says.
      guard field.mayHoldMisfits else { return nil }
    }
    guard let value = content.withUnsafeBufferPointer({ Self.value(of: $0, tagged: tag) }) else {
      return nil
    }
    self = .value(value)
  }

  static func append(jsonText text: UnsafeBufferPointer<UInt8>, to bytes: inout [UInt8]) {
    bytes += "{\"jsonText\":".utf8
    JSONText.append(.text(text), to: &bytes)
    bytes.append(UInt8(ascii: "}"))
  }

  private static func value(of content: UnsafeBufferPointer<UInt8>, tagged tag: String) -> Value? {
    switch tag {
    case "blob": return HexText.bytes(content).map(Value.blob)
    case "textbytes": return HexText.bytes(content).map(Value.text)
    default:
      guard let number = Numeral.canonical(content) else { return nil }
      return tag == (number.integer == nil ? "real" : "integer") ? number : nil
    }
  }
}
