import StetDrafts
import StetValues

/// Chooses the reader for a file.
extension ImportedRows {
  private static let zipMark: [UInt8] = Array("PK\u{3}\u{4}".utf8)
  /// That of `.xls`, and of a workbook with a password.
  private static let compoundFileMark: [UInt8] = [0xD0, 0xCF, 0x11, 0xE0]

  init(reading file: InputFile, options: ReadingOptions, matcher: FieldMatcher, places: FilePlaces)
    throws
  {
    guard options.format != .sql else { throw Refusal(.importOfSQL(path: file.name)) }
    let input = InputWindow(file.fill)
    let start = try input.pending()
    guard !start.starts(with: Self.compoundFileMark) else {
      throw Refusal(.oldWorkbook(path: file.name))
    }
    let isWorkbook = start.starts(with: Self.zipMark) || options.format == .workbook
    if !isWorkbook && options.sheet != nil { throw Refusal(.onlyForWorkbooks(path: file.name)) }
    self =
      try isWorkbook
      ? Workbook(file).rows(options: options, matcher: matcher, places: places)
      : ImportedRows(reading: input, options: options, matcher: matcher)
  }

  /// Reads text. Without a format, its first character tells JSON from the rest.
  init(reading bytes: InputWindow, options: ReadingOptions, matcher: FieldMatcher) throws {
    let start = try bytes.pending()
    let isUTF16 = start.starts(with: [0xFF, 0xFE]) || start.starts(with: [0xFE, 0xFF])
    let encoding = options.encoding ?? (isUTF16 ? "UTF-16" : nil)
    let input = try encoding.map { InputWindow(try Recoder(bytes.fill, from: $0).fill) } ?? bytes
    if try input.pending().starts(with: "\u{FEFF}".utf8) { input.skip(3) }
    let first = try input.pending().withoutPadding.first
    if first == nil && options.format == .json { throw Refusal(.noArray) }
    let looksLikeJSON = first == UInt8(ascii: "[") || first == UInt8(ascii: "{")
    guard options.format?.isDelimited ?? !looksLikeJSON else {
      self = try JSONReader.read(input, matcher: matcher, tableName: options.tableName)
      return
    }
    let separator = options.format == .tsv ? 9 : UInt8(ascii: ",")
    self = try DelimitedReader.read(input, separator: separator, matcher: matcher, options: options)
  }
}
