private let forms: [Form] =
  [
    .integer, .real, .numeric, .text, .blob, .untyped, .boolean(.numbers), .uuid(.guid),
    .json(.text), .json(.binary),
    .date(DateForm(.presumedText(DateStyle(showing: now)))), .date(.coreData),
  ] + TimeUnit.allCases.map { .date(DateForm(.count($0))) }
private let now: Moment = Moment(unixMicroseconds: 1_800_000_000_000_000)

/// Takes the input apart as a command line, reads it as a value of every form, and checks that
/// what is printed for it as text or as a name reads back the same.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  let line = Array(UnsafeBufferPointer(start: start, count: count))
  let readers: [(inout Arguments) throws -> Void] = [
    { _ = try $0.word() },
    { _ = try ($0.fieldName(), $0.take(symbol: ":="), $0.take(symbol: "="), $0.adjacentValue()) },
    { _ = try ($0.keyPart(), $0.take(symbol: ",")) },
    { _ = try ($0.number(), $0.condition(), $0.end()) },
    { _ = try ($0.nameBeforeList(), $0.fieldList()) },
  ]
  for read in readers {
    var arguments = Arguments(line)
    for _ in 0..<8 { try? read(&arguments) }
  }
  for form in forms {
    let field = Field(name: "f", column: 0, typeName: "", form: form, affinity: .blob)
    if let value = try? ValueReader.value(of: line, for: field, now: now) {
      _ = ValueText.text(value, as: form)
    }
    guard form == .text || form == .untyped else { continue }
    let printed = Array(ValueText.text(.text(line), as: form).utf8)
    precondition((try? ValueReader.value(of: printed, for: field, now: now)) == .text(line))
  }
  let name = String(decoding: line, as: UTF8.self)
  var arguments = Arguments(Array(Spelling.name(name).utf8))
  precondition((try? arguments.fieldName())?.text == name && arguments.isEmpty)
  let halves = line.split(
    separator: UInt8(ascii: "|"), maxSplits: 1, omittingEmptySubsequences: false)
  compare(Array(halves[0]), with: Array(halves[halves.count - 1]))
  return 0
}

private let table: Table = Table(
  name: "t", fields: [Field(name: "f", column: 0, typeName: "", form: .text, affinity: .text)],
  stored: StoredTable(TableEntry(name: "t", kind: .table, definition: ""), id: TableID(0)))

/// Takes one half as an earlier value, a pattern, a text to find and a path, and the other as the value.
private func compare(_ first: [UInt8], with second: [UInt8]) {
  _ = ValueDifference(of: "f", from: .text(first), to: .text(second), as: .text, width: 40)
  _ = try? PatternText(first)
  if let text = String(validating: first, as: UTF8.self), !text.isEmpty {
    precondition(
      (second + first + second).withUnsafeBufferPointer { TextSearch(text).firstOffset(in: $0) }
        != nil)
  }
  let buffer = StatementBuffer(SQLiteDialect())
  var arguments = Arguments(first)
  for line in second.split(separator: 10) { _ = try? buffer.add(Array(line)) }
  scanInPieces(second)
  guard let document = JSONDocument(second) else { return }
  for layout in [JSONLayout(of: document), .forPeople] {
    precondition(JSONDocument(layout.text(of: 0, in: document))?.brief(0) == document.brief(0))
  }
  if let path = try? arguments.member(of: table)?.path,
    let edit = try? MemberEdit(setting: path, to: [49], in: document, of: "f"),
    path.steps.count + second.count < 900
  {
    precondition(JSONDocument(edit.text) != nil)
  }
}

/// JSON must read the same from a stream, a byte at a time, as from memory.
private func scanInPieces(_ json: [UInt8]) {
  func parts(from scanner: JSONScanner) -> [[UInt8]]? {
    var scanner = scanner
    var parts: [[UInt8]] = []
    return (try? scanner.readValue { part, text in parts.append("\(part)".utf8 + text) }).map {
      parts
    }
  }
  json.withUnsafeBufferPointer { text in
    var served = 0
    let stream = JSONScanner(
      streaming: {
        defer { served = min(served + 1, text.count) }
        return text.part(served..<min(served + 1, text.count))
      }, rules: JSONScanner.Rules())
    precondition(parts(from: stream) == parts(from: JSONScanner(text)))
  }
}
