import StetDrafts
import StetValues

/// Writes rows in a file format, a cell at a time, so that an export never holds more than one.
protocol RowWriter {
  mutating func start(_ bytes: inout [UInt8]) throws
  /// `position` counts the fields of a row from 0.
  mutating func append(_ cell: Cell, position: Int, to bytes: inout [UInt8]) throws
  mutating func endRow(_ bytes: inout [UInt8])
  mutating func finish(_ bytes: inout [UInt8])
}
