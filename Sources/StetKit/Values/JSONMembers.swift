import Foundation
internal import StetValues

enum JSONMembers {
  /// All that `JSONDecoder` reads.
  private static let encodings: [String.Encoding] = [
    .utf8, .utf16, .utf16LittleEndian, .utf16BigEndian, .utf32, .utf32LittleEndian, .utf32BigEndian,
  ]

  /// The members that are not null, as in `theme.accent`. The elements of an array share their paths.
  static func paths(in json: Data) -> Set<String> {
    guard let document = document(in: json) else { return [] }
    var paths: Set<String> = []
    var waiting = [(path: "", node: 0)]
    while let (path, node) = waiting.popLast() {
      for member in document.members(of: node) where document.nodes[member.value].kind != .null {
        guard let nameNode = member.name else {
          waiting.append((path, member.value))
          continue
        }
        let name = String(decoding: document.content(of: nameNode), as: UTF8.self)
        let inner = path.isEmpty ? name : path + "." + name
        paths.insert(inner)
        waiting.append((inner, member.value))
      }
    }
    return paths
  }

  /// It is as forgiving as `JSONDecoder`, or a value that a model has read would seem to have no members.
  private static func document(in json: Data) -> JSONDocument? {
    var rules = JSONScanner.Rules()
    rules.forgivesSlips = true
    if let document = JSONDocument(Array(json), rules: rules) { return document }
    for encoding in encodings {
      guard let text = String(data: json, encoding: encoding) else { continue }
      let withoutMark = String(text.unicodeScalars.drop { $0 == "\u{FEFF}" })
      if let document = JSONDocument(Array(withoutMark.utf8), rules: rules) { return document }
    }
    return nil
  }
}
