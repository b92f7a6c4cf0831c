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
  /// The first rows of one table, as digests of their keys and of some columns. Each column that identifies a
  /// record is a witness by itself, so that a backfill of one does not make the file look like another.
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
    /// Whether in some table several rows are other records, and none is the same in any such column.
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
    let witnesses = try tables.prefix(Self.mostTables).flatMap(witnesses).map { witness in
      Value.blob(Self.packed(witness).bytes)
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

  private func witnesses(for table: StoredTable) throws -> [Witness] {
    let identifying = Catalog.descriptiveColumns(of: table).ascending
    let others = table.writableColumns.filter {
      !table.keyColumns.contains($0) && $0 != table.rowidColumn
    }
    let keyCount = table.keyColumns.count
    let columns =
      table.keyColumns + (identifying.isEmpty ? others : identifying).prefix(Self.mostColumns)
    let names = columns.map { table.columns[$0].name }
    let rows = try rows(of: table.name, columns: names, count: Self.recordedRows)
    guard !identifying.isEmpty, !table.primaryKey.isEmpty else {
      let digests = Self.digests(of: rows, keyCount: keyCount)
      return [
        Witness(
          table: table.name, keyCount: keyCount, columns: names, isIdentifying: false,
          digests: digests)
      ]
    }
    return (keyCount..<names.count).map { place in
      // An empty column tells nothing of a record, and may be filled later.
      let filled = rows.filter { !$0[place].isNull }.map {
        Array($0.prefix(keyCount)) + [$0[place]]
      }
      return Witness(
        table: table.name, keyCount: keyCount, columns: names.prefix(keyCount) + [names[place]],
        isIdentifying: true, digests: Self.digests(of: filled, keyCount: keyCount))
    }
  }

  /// There are none if the table or a column has gone.
  private func rows(of table: String, columns: [String], count: Int) throws -> [[Value]] {
    let items = columns.map { "substr(t.\($0.asName), 1, 64)" }.commaSeparated
    do {
      return try connection.rows(
        "SELECT \(items) FROM main.\(table.asName) AS t NOT INDEXED LIMIT \(count)")
    } catch let error as DatabaseError where error.isAboutSQL {
      return []
    }
  }

  /// Each has the key's digest in its upper bits.
  private static func digests(of rows: [[Value]], keyCount: Int) -> [Int64] {
    let mask = 1 << digestBits - 1 as Int64
    return rows.map { row in
      let key = Record(Array(row.prefix(keyCount))).digest & mask
      return key << digestBits | Record(Array(row.dropFirst(keyCount))).digest & mask
    }
  }

  private func verdict(of witnesses: [Witness]) throws -> Verdict {
    var verdict = Verdict()
    var (accused, vouchedFor): (Set<String>, Set<String>) = ([], [])
    for witness in witnesses {
      let question = ([witness.table] + witness.columns).joined(separator: "\0")
      let present =
        try presentDigests[question]
        ?? Self.digests(
          of: rows(of: witness.table, columns: witness.columns, count: Self.searchedRows),
          keyCount: witness.keyCount)
      presentDigests[question] = present
      let agreeing = witness.digests.count(where: present.contains)
      let standing = witness.digests.count { digest in
        present.contains { $0 >> Self.digestBits == digest >> Self.digestBits }
      }
      verdict.agreeing += agreeing
      verdict.differing += standing - agreeing
      if witness.isIdentifying && standing > 1 { accused.insert(witness.table) }
      if agreeing > 0 { vouchedFor.insert(witness.table) }
    }
    verdict.isRefuted = !accused.isSubset(of: vouchedFor)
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
