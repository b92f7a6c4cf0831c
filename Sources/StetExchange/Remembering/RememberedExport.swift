import StetDrafts
import StetEngine

/// What stet keeps of an export: where it came from, and a digest of each of its cells.
///
/// Its file is the heading's length in 8 bytes, the heading as a run of values, and then 8 bytes for each
/// cell, row by row. Numbers are little-endian.
struct RememberedExport {
  struct Heading {
    let provenance: Provenance
    /// The digest of the path that it was written to.
    let destination: Int64
    /// Whether it had all the table's rows.
    let isWhole: Bool
    let fieldNames: [String]
    /// Set if it is no export but an edited one, as it was imported. It only counts once that import is saved.
    var importID: String?

    private static let version: Value = .integer(1)

    var packed: [UInt8] {
      let place = [Value(provenance.place), .blob(provenance.marks.bytes)]
      let details: [Value] = [
        .integer(destination), .integer(isWhole ? 1 : 0), importID.map(Value.init) ?? .null,
      ]
      let bytes = Record([Self.version] + place + details + fieldNames.map(Value.init)).bytes
      return withUnsafeBytes(of: UInt64(bytes.count).littleEndian, Array.init) + bytes
    }

    static func destination(of resolvedPath: String) -> Int64 {
      Record([Value(resolvedPath)]).digest
    }
  }

  let path: String
  let heading: Heading
  /// When the export was finished, by the file system's clock.
  let time: Int64
  private let cellsStart: Int
  private let size: Int

  private static let longestHeading: Int = 16 << 20

  /// Nil for a file that has gone, is damaged, or is of a later version.
  init?(path: String) {
    guard let file = try? InputFile(path: path), let status = file.status, status.isRegular,
      let start = try? file.bytes(at: 0, count: 8), start.count == 8,
      case let length = UInt64(
        littleEndian: start.withUnsafeBytes { $0.loadUnaligned(as: UInt64.self) }),
      length <= min(Self.longestHeading, status.size),
      let packed = try? file.bytes(at: 8, count: Int(length)), packed.count == length,
      let heading = Record(packed: packed).flatMap(Heading.init)
    else { return nil }
    self.path = path
    self.heading = heading
    time = status.modified
    cellsStart = 8 + packed.count
    size = status.size
  }

  /// Row by row, with one for each of the heading's fields.
  func cellDigests() throws -> [UInt64] {
    let rowBytes = 8 * heading.fieldNames.count
    let count = max(size - cellsStart, 0) / rowBytes * heading.fieldNames.count
    let file = try InputFile(path: path)
    return try [UInt64](unsafeUninitializedCapacity: count) { digests, filled in
      let bytes = UnsafeMutableRawBufferPointer(
        rebasing: UnsafeMutableRawBufferPointer(digests).prefix(8 * count))
      filled = try file.read(into: bytes, at: cellsStart) / rowBytes * heading.fieldNames.count
      for index in 0..<filled { digests[index] = UInt64(littleEndian: digests[index]) }
    }
  }
}

extension RememberedExport.Heading {
  fileprivate init?(_ record: Record) {
    let values = record.values
    guard values.count > 6, values[0] == Self.version, let place = values[1].string,
      case .blob(let packedMarks) = values[2], let marks = Record(packed: packedMarks),
      let destination = values[3].integer
    else { return nil }
    self.init(
      provenance: Provenance(place: place, role: nil, marks: marks), destination: destination,
      isWhole: values[4] == .integer(1), fieldNames: values[6...].map { $0.string ?? "" },
      importID: values[5].string)
  }
}
