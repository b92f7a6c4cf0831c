import Glibc

private let fields: [Field] = [
  ("id", Form.integer, Affinity.integer), ("name", .text, .text),
  ("price", .native(.number), .text),
  ("at", .date(DateForm(.presumedText(DateStyle(precision: .second)))), .numeric),
  ("ok", .boolean(.numbers), .numeric), ("doc", .json(.text), .text), ("any", .untyped, .blob),
].enumerated().map { column, field in
  Field(name: field.0, column: column, typeName: "", form: field.1, affinity: field.2)
}
private let scratch: ScratchFolder? = try? ScratchFolder()

/// Takes the input for a file of rows in each format of text, for a whole workbook, and for a workbook's
/// styles, texts and sheet with a NUL between them. What is read as text must survive a workbook.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  let bytes = Array(UnsafeBufferPointer(start: start, count: count))
  guard !bytes.starts(with: "PK".utf8) else { return readArchive(bytes) }
  guard bytes.first != UInt8(ascii: "<") else { return readParts(bytes) }
  for (format, isRaw) in [(FileFormat.csv, false), (.csv, true), (.tsv, false), (.json, false)] {
    let options = ReadingOptions(format: format, tableName: "t", isRaw: isRaw, hasExactClient: true)
    _ = try? ImportedRows(
      reading: InputWindow(bytes: bytes), options: options, matcher: FieldMatcher(fields))
  }
  if count < 2000 { roundTrip(.text(bytes)) }
  return 0
}

private func readArchive(_ bytes: [UInt8]) -> CInt {
  guard let path = scratch.map({ $0.path + "/f.xlsx" }) else { return 0 }
  let descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0o600)
  precondition(bytes.withUnsafeBufferPointer { writeAll($0, to: descriptor) })
  close(descriptor)
  _ = try? ImportedRows(
    reading: InputFile(path: path), options: ReadingOptions(), matcher: FieldMatcher(fields),
    places: FilePlaces(path: path))
  return 0
}

private func readParts(_ bytes: [UInt8]) -> CInt {
  let parts = bytes.split(separator: 0, omittingEmptySubsequences: false).map(Array.init)
  if parts.count == 3 {
    _ = try? rows(styles: parts[0], texts: parts[1], sheet: parts[2], for: fields)
  }
  return 0
}

private func rows(styles: [UInt8], texts: [UInt8], sheet: [UInt8], for fields: [Field]) throws
  -> ImportedRows
{
  func parse(_ xml: [UInt8], with reader: any XMLReader) throws {
    let parser = try XMLParser { Refusal(.damaged(path: "f", cause: $0)) }
    try parser.parse(xml).play(to: reader)
    try parser.parse(nil).play(to: reader)
  }
  let formats = CellFormats()
  let strings = SharedStrings()
  try parse(styles, with: formats)
  try parse(texts, with: strings)
  let table = SheetTable(
    matcher: FieldMatcher(fields), places: FilePlaces(path: "f"),
    countsFrom1904: sheet.count % 2 == 0)
  try parse(
    sheet, with: SheetScanner(strings: strings, formats: formats.formats, in: "f", into: table))
  return try table.finish()
}

private func roundTrip(_ value: Value) {
  var writer = SheetWriter(fields: [fields[1]])
  var sheet: [UInt8] = []
  try? writer.start(&sheet)
  try? value.withCell { try writer.append($0, position: 0, to: &sheet) }
  writer.endRow(&sheet)
  writer.finish(&sheet)
  let styles = Array("<cellXfs><xf/><xf numFmtId='49'/></cellXfs>".utf8)
  let read = try? rows(styles: styles, texts: Array("<sst/>".utf8), sheet: sheet, for: [fields[1]])
  precondition(read?.rows.map { $0.values[0] } == [value])
}
