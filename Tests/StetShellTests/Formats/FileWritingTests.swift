import StetDrafts
import StetValues
import TestSupport
import Testing

@testable import StetExchange

struct FileWritingTests {
  private func file(
    _ rows: [[Value]], _ fields: [Field], as format: FileFormat, isRaw: Bool = false
  ) throws -> [UInt8] {
    var bytes: [UInt8] = []
    var writer = try #require(format.writer(fields: fields, isRaw: isRaw))
    try writer.start(&bytes)
    for row in rows {
      for (position, value) in row.enumerated() {
        try value.withCell { try writer.append($0, position: position, to: &bytes) }
      }
      writer.endRow(&bytes)
    }
    writer.finish(&bytes)
    return bytes
  }

  /// What `import` reads from a file that holds what a writer has written.
  private func read(_ bytes: [UInt8], options: ReadingOptions, into field: Field) throws
    -> ImportedRows
  {
    let folder = try TemporaryFolder()
    let file = try FileReplacement(path: folder.path("rows"))
    if options.format == .workbook {
      let packer = try WorkbookPacker(into: file)
      try packer.append(bytes)
      try packer.pack(sheetName: "rows")
    } else {
      try file.append(bytes)
    }
    try file.finish()
    return try ImportedRows(
      reading: InputFile(path: folder.path("rows")), options: options,
      matcher: FieldMatcher([field]),
      places: FilePlaces(path: "rows"))
  }

  private func csv(_ value: Value, _ field: Field) throws -> String {
    let bytes = try file([[.integer(1), value]], [.declared("id", "INT"), field], as: .csv)
    return String(decoding: bytes.drop { $0 != 10 }.dropFirst(3).dropLast(), as: UTF8.self)
  }

  /// What a column of this affinity would hold once given `value`, or NULL if it would convert it.
  private func held(_ value: Value, by affinity: Affinity) -> Value {
    switch value {
    case .integer, .real: affinity == .text ? .null : NumberReader.stored(value, affinity)
    case .text(let bytes) where affinity.isNumeric:
      bytes.withUnsafeBufferPointer { Numeral($0.withoutPadding) == nil } ? value : .null
    default: value
    }
  }

  @Test(
    arguments: FileFormat.allCases.filter { $0 != .sql }.map { ($0, false) } + [
      (.csv, true), (.tsv, true),
    ])
  func everyValueReadsBackInEveryKindOfField(format: FileFormat, isRaw: Bool) throws {
    let columns: [(String, String, [Value])] = [
      ("u", "", []), ("=t, \"x\"", "TEXT", []), ("i", "INTEGER", []), ("r", "REAL", []),
      ("n", "NUMERIC", []), ("s", "STRING", []), ("b", "BOOLEAN", [.integer(1)]),
      ("b2", "BOOLEAN", [Value("t")]), ("d", "DATETIME", [Value("2026-01-01T00:00:00Z")]),
      ("d2", "DATETIME", [.integer(1_767_225_600)]), ("d3", "DATE", [Value("1/2/2026")]),
      ("at", "INTEGER", [.integer(1_767_225_600_000)]), ("date", "TEXT", [Value("spring")]),
      ("x", "TEXT", [Value("2026-01-01")]), ("uuid", "BLOB", [.blob(Array(0..<16))]),
      ("j", "JSON", []), ("d4", "DATETIME", [Value("2026-01-01 00:00:00")]),
    ]
    var random = SeededGenerator(seed: 7)
    for (name, type, sample) in columns {
      let full = Field.declared(name, type, holding: sample)
      let values = (0..<400).map { _ in held(AwkwardValues.any(using: &random), by: full.affinity) }
      let bytes = try file(values.map { [$0] }, [full], as: format, isRaw: isRaw)
      // Raw CSV has no way to say more than the table's own values do.
      for field in [full] + (isRaw ? [] : [.declared(name, type)]) {
        let read = try read(
          bytes, options: ReadingOptions(format: format, isRaw: isRaw), into: field)
        try #require(read.rows.count == values.count)
        for (row, value) in zip(read.rows, values) {
          try #require(row.values[0] == value, "\(name)")
        }
      }
    }
  }

  @Test func csvSpellings() throws {
    let text = Field.declared("t", "TEXT")
    let cases: [(Value, Field, String)] = [
      (.null, text, ""), (Value(""), text, "\"\""), (.blob([1]), text, "x'01'"),
      (Value("=1+1"), text, "'=1+1"), (Value("'@a"), text, "''@a"), (Value("'Tis"), text, "'Tis"),
      (Value("a;=b"), text, "\"a;=b\""), (.text([0xFF]), text, "cast(x'FF' as text)"),
      (.integer(-1), .declared("i", "INT"), "-1"), (Value("abc"), .declared("i", "INT"), "'abc"),
      (.real(1.5), .declared("i", "INT"), "cast(1.5 as real)"),
      (Value("12"), .declared("u", ""), "\"12\""), (Value("4.00638E+12"), text, "\"4.00638E+12\""),
      (Value("t"), .declared("b", "BOOLEAN", holding: [Value("t")]), "\"t\""),
      (Value("Y"), .declared("b", "BOOLEAN", holding: [Value("N")]), "\"Y\""),
      (Value("2026-01-01 10:00:00"), .declared("d", "DATETIME"), "2026-01-01 10:00:00"),
    ]
    for (value, field, cell) in cases { #expect(try csv(value, field) == cell) }
  }

  @Test func jsonLayout() throws {
    let fields: [Field] = [.declared("a", "INT"), .declared("b", "REAL")]
    let rows: [[Value]] = [[.integer(1), .real(1)], [.real(1.5), .null]]
    let objects = [#"{"a":1,"b":1.0}"#, #"{"a":{"real":"1.5"},"b":null}"#]
    #expect(
      try file(rows, fields, as: .json) == Array("[\n\(objects[0]),\n\(objects[1])\n]\n".utf8))
    #expect(try file(rows, fields, as: .jsonLines) == Array("\(objects[0])\n\(objects[1])\n".utf8))
    #expect(try file([], fields, as: .json) == Array("[]\n".utf8))
  }
}
