import StetDrafts
import StetValues

/// Writes rows in a file format, a cell at a time, so that an export never holds more than one.
protocol RowWriter {
  mutating func start(_ bytes: inout [UInt8])
  /// `position` counts the fields of a row from 0.
  mutating func append(_ cell: Cell, position: Int, to bytes: inout [UInt8])
  mutating func endRow(_ bytes: inout [UInt8])
  mutating func finish(_ bytes: inout [UInt8])
}

extension FileFormat {
  func writer(fields: [Field]) -> any RowWriter {
    switch self {
    case .csv: DelimitedWriter(fields: fields, separator: UInt8(ascii: ","))
    case .tsv: DelimitedWriter(fields: fields, separator: 9)
    case .json: JSONWriter(fields: fields, isArray: true)
    case .jsonLines: JSONWriter(fields: fields, isArray: false)
    }
  }
}
