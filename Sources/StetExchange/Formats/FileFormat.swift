/// A format that `import` reads and `export` writes.
package enum FileFormat: CaseIterable, Sendable {
  case csv, tsv, json, jsonLines

  /// The format that a path's extension names, in any letter case.
  package init?(path: String) {
    guard let dot = path.utf8.lastIndex(of: UInt8(ascii: ".")) else { return nil }
    switch path[dot...].lowercased() {
    case ".csv": self = .csv
    case ".tsv", ".tab": self = .tsv
    case ".json": self = .json
    case ".jsonl", ".ndjson": self = .jsonLines
    default: return nil
    }
  }
}
