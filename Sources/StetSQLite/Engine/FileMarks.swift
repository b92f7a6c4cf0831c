import StetDrafts
import StetEngine
import StetValues

/// Tells whether a file is the database on which some work was made. stet writes nothing into a database,
/// so it goes by the file's identity, its change counter, and short digests of a few rows.
///
/// | The file | The history | It is another database if |
/// |---|---|---|
/// | The same | Any | The counter has fallen, or the rows are other records. |
/// | Another | Another | The rows are other records. |
/// | Another | The same | The first file is still there, or the rows do not bear it out. |
final class FileMarks {
  /// The first rows of one table, as digests of their keys and of some columns.
  private struct Witness {
    let table: String
    let keyCount: Int
    /// The key's, and then the others.
    let columns: [String]
    /// Whether those others are such as identify a record, and so seldom change.
    let isIdentifying: Bool
    var digests: [Int64] = []
  }

  private struct Verdict {
    var agreeing: Int = 0
    var differing: Int = 0
    /// Whether in some table several rows are other records, and none is the same.
    var isRefuted: Bool = false
  }

  private let file: DatabaseFile
  private let connection: Connection
  private lazy var identity: String? = FileIdentity.of(file.path)
  private lazy var counter: Int64 = connection.changeCounter
  private var presentDigests: [String: [Int64]] = [:]

  private static let mostTables: Int = 3
  private static let mostColumns: Int = 3
  private static let recordedRows: Int = 4
  /// Rows may have been added before them since.
  private static let searchedRows: Int = 32
  /// A digest is too short to tell anything of a value.
  private static let digestBits: Int64 = 15

  init(of file: DatabaseFile, on connection: Connection) {
    self.file = file
    self.connection = connection
  }

  func provenance(ofWorkOn tables: [StoredTable]) throws -> Provenance {
    let witnesses = try tables.prefix(Self.mostTables).map { table in
      var witness = Self.witness(for: table)
      witness.digests = try digests(of: witness, count: Self.recordedRows)
      return Value.blob(Self.packed(witness).bytes)
    }
    let raises = connection.holdsWriteLock && !connection.usesWriteAheadLog
    let marks = [Value(identity ?? ""), .integer(counter + (raises ? 1 : 0))] + witnesses
    return Provenance(place: file.path, role: nil, marks: Record(marks))
  }

  func recognizes(_ provenance: Provenance, hasHistoryMoved: Bool) throws -> Bool {
    let marks = provenance.marks.values
    guard marks.count >= 2, let recordedCounter = marks[1].integer else { return false }
    let verdict = try verdict(of: marks.dropFirst(2).compactMap(Self.unpacked))
    if marks[0].string == identity { return counter >= recordedCounter && !verdict.isRefuted }
    if hasHistoryMoved { return !verdict.isRefuted }
    return FileIdentity.of(provenance.place) != marks[0].string && verdict.agreeing > 0
      && verdict.agreeing >= verdict.differing
  }

  // MARK: Rows

  private static func witness(for table: StoredTable) -> Witness {
    let identifying = Catalog.descriptiveColumns(of: table).ascending
    let others = table.writableColumns.filter {
      !table.keyColumns.contains($0) && $0 != table.rowidColumn
    }
    let columns =
      table.keyColumns + (identifying.isEmpty ? others : identifying).prefix(mostColumns)
    return Witness(
      table: table.name, keyCount: table.keyColumns.count,
      columns: columns.map { table.columns[$0].name },
      isIdentifying: !identifying.isEmpty && !table.primaryKey.isEmpty)
  }

  /// Each has the key's digest in its upper bits. There are none if the table or a column has gone.
  private func digests(of witness: Witness, count: Int) throws -> [Int64] {
    let items = witness.columns.map { "substr(t.\($0.asName), 1, 64)" }.commaSeparated
    let sql = "SELECT \(items) FROM main.\(witness.table.asName) AS t NOT INDEXED LIMIT \(count)"
    let mask = 1 << Self.digestBits - 1 as Int64
    do {
      return try connection.rows(sql).map { row in
        let key = Record(Array(row.prefix(witness.keyCount))).digest & mask
        return key << Self.digestBits | Record(Array(row.dropFirst(witness.keyCount))).digest & mask
      }
    } catch let error as DatabaseError where error.isAboutSQL {
      return []
    }
  }

  private func verdict(of witnesses: [Witness]) throws -> Verdict {
    var verdict = Verdict()
    for witness in witnesses {
      let question = ([witness.table] + witness.columns).joined(separator: "\0")
      let present = try presentDigests[question] ?? digests(of: witness, count: Self.searchedRows)
      presentDigests[question] = present
      let agreeing = witness.digests.count(where: present.contains)
      let standing = witness.digests.count { digest in
        present.contains { $0 >> Self.digestBits == digest >> Self.digestBits }
      }
      verdict.agreeing += agreeing
      verdict.differing += standing - agreeing
      if witness.isIdentifying && agreeing == 0 && standing > 1 { verdict.isRefuted = true }
    }
    return verdict
  }

  // MARK: In the history

  private static func packed(_ witness: Witness) -> Record {
    let numbers = [Int64(witness.keyCount), witness.isIdentifying ? 1 : 0] + witness.digests
    return Record(([witness.table] + witness.columns).map(Value.init) + numbers.map(Value.integer))
  }

  private static func unpacked(_ value: Value) -> Witness? {
    guard case .blob(let bytes) = value, let values = Record(packed: bytes)?.values else {
      return nil
    }
    let names = values.compactMap(\.string)
    let numbers = values.compactMap(\.integer)
    guard let table = names.first, numbers.count >= 2, (0..<Int64(names.count)).contains(numbers[0])
    else { return nil }
    return Witness(
      table: table, keyCount: Int(numbers[0]), columns: Array(names.dropFirst()),
      isIdentifying: numbers[1] == 1, digests: Array(numbers.dropFirst(2)))
  }
}
