import StetValues
import Testing

@Suite struct JSONScannerTests {
  /// The names, strings and words of a value with their lines, from a stream that is cut in two.
  private func tokens(of json: String, cutAt cut: Int) throws -> [String] {
    try Array(json.utf8).withUnsafeBufferPointer { text in
      var pieces = [text.part(0..<cut), text.part(cut..<text.count)].filter { !$0.isEmpty }[...]
      var scanner = JSONScanner(
        streaming: { pieces.popFirst() ?? text.part(0..<0) }, rules: JSONScanner.Rules())
      var tokens: [String] = []
      try scanner.readValue { part, spelled in
        switch part.kind {
        case .name, .string, .word:
          tokens.append("\(part.line) \(String(decoding: spelled, as: UTF8.self))")
        case .opening, .closing, .comma: break
        }
      }
      return tokens
    }
  }

  @Test func aStreamMayBeCutAnywhere() throws {
    let json = #"{"a": "\ud83d\ude00\n\"é","# + "\r\n" + #""b": [-1.5e3,"# + "\r\r" + "null]}"
    for cut in 0...json.utf8.count {
      #expect(try tokens(of: json, cutAt: cut) == ["1 a", "1 😀\n\"é", "2 b", "2 -1.5e3", "4 null"])
    }
  }

  @Test(arguments: [
    ("[01]", 2, "a comma or ]"), ("nullx", 4, "nothing more"), ("[1,]", 3, "a value"),
    ("-1.e5", 3, "a digit"), ("{\"a\":1,}", 7, "a name in double quotes"),
    ("{\"a\" 1}", 5, "a colon"), (#""\u12g4""#, 3, "four hexadecimal digits"),
    ("\"a\tb\"", 2, "an escape such as \\n"), ("\"a", 2, "a closing quote"),
  ])
  func aFaultSaysWhatIsWantedAndWhere(json: String, offset: Int, wanted: String) {
    let fault = #expect(throws: JSONFault.self) {
      try Array(json.utf8).withUnsafeBufferPointer(JSONForm.text.value)
    }
    #expect(fault?.offset == offset && fault?.wanted.description == wanted)
  }
}
