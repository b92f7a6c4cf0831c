/// A format that `export` writes. `import` reads all but SQL.
package enum FileFormat: CaseIterable, Sendable {
  case csv, tsv, json, jsonLines, workbook, sql

  /// The format that a path's extension names, in any letter case.
  package init?(path: String) {
    guard let dot = path.utf8.lastIndex(of: UInt8(ascii: ".")) else { return nil }
    switch path[dot...].lowercased() {
    case ".csv": self = .csv
    case ".tsv", ".tab": self = .tsv
    case ".json": self = .json
    case ".jsonl", ".ndjson": self = .jsonLines
    case ".xlsx": self = .workbook
    case ".sql": self = .sql
    default: return nil
    }
  }

  var isDelimited: Bool { self == .csv || self == .tsv }
}
