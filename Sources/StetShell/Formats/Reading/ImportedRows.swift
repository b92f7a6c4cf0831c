import StetDrafts
import StetStore

/// The rows of a file, converted for the fields of one table.
package struct ImportedRows {
  package struct Row {
    /// The values, in the order of the row's shape.
    package var values: Record
    /// Its position in `shapes`.
    package let shape: Int
    package let line: Int
  }

  /// Another reading of a cell, such as with the spaces around it. A row that holds it keeps it.
  package struct Alternative {
    package let row: Int
    package let position: Int
    package let value: Value
  }

  /// The lists of fields that rows give. A CSV file has one; JSON objects may each have their own.
  package internal(set) var shapes: [[Field]] = []
  package internal(set) var rows: [Row] = []
  package internal(set) var alternatives: [Alternative] = []
  /// What was left out, for the user to know.
  package internal(set) var notes: [String] = []

  init() {}

  /// Reads a whole file. Without a format, its first character tells JSON from the rest.
  init(
    reading input: InputWindow, as format: FileFormat?, fields: [Field],
    explain: @escaping (String) -> Refusal? = { _ in nil }
  ) throws {
    let matcher = FieldMatcher(fields, explain: explain)
    let start = try input.pending()
    if start.starts(with: [0xFF, 0xFE]) || start.starts(with: [0xFE, 0xFF]) {
      throw Refusal(line: 1, .utf16)
    }
    if start.starts(with: "PK\u{3}\u{4}".utf8) {
      throw Refusal(.workbook)
    }
    if start.starts(with: "\u{FEFF}".utf8) { input.skip(3) }
    let first = try input.pending().withoutPadding.first
    if first == nil && format == .json {
      throw Refusal(.noArray)
    }
    let looksLikeJSON = first == UInt8(ascii: "[") || first == UInt8(ascii: "{")
    switch format ?? (looksLikeJSON ? .json : .csv) {
    case .csv:
      self = try DelimitedReader.read(input, separator: UInt8(ascii: ","), matcher: matcher)
    case .tsv: self = try DelimitedReader.read(input, separator: 9, matcher: matcher)
    case .json, .jsonLines: self = try JSONReader.read(input, matcher: matcher)
    }
  }
}
