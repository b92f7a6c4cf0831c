import CStetDigest
import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Lets a patch check a row's fields without holding their values.
///
/// A seal is the first 24 hex digits of the SHA-256 of the patch's salt, the table's name, the row's key
/// and the fields' values. Where a key can pass to another record, six more digits follow, made in the same
/// way from just the fields that identify the record. They are so few that no name can be told from them.
package struct RowSeal {
  package enum Verdict {
    case same, changed
    /// A field has changed by which the record is known, so it may be another one.
    case otherRecord
  }

  package let table: Table
  package let fields: [Field]
  private let salt: String
  private let identifyingColumns: [Int]

  private static let wholeDigits: Int = 24
  private static let identityDigits: Int = 6

  /// Without `fields`, it covers all that can be set besides the key.
  package init(of table: Table, fields: [Field]? = nil, salt: String, in store: Store) throws {
    let keyColumns = table.keyFields.map(\.column)
    let fields =
      fields ?? table.fields.filter { $0.restriction == nil && !keyColumns.contains($0.column) }
    let identifying = try store.withView { try $0.catalog.identifyingColumns(of: table.stored) }
    self.table = table
    self.fields = fields
    self.salt = salt
    identifyingColumns = fields.map(\.column).filter(identifying.contains)
  }

  /// It also names the patch in the history.
  package static func newSalt() -> String {
    (0..<16).map { _ in UInt8.random(in: 0...255) }.hexDigits.lowercased()
  }

  package func text(for row: Row) -> String {
    let whole = digits(of: fields.map(\.column), in: row).prefix(Self.wholeDigits)
    guard !identifyingColumns.isEmpty else { return String(whole) }
    return String(whole + digits(of: identifyingColumns, in: row).prefix(Self.identityDigits))
  }

  package func verdict(on row: Row, sealedAs sealed: String) -> Verdict {
    let own = text(for: row)
    if own.prefix(Self.wholeDigits) == sealed.prefix(Self.wholeDigits) { return .same }
    let isSameRecord =
      table.stored.hasStableKey(row.id)
      && own.dropFirst(Self.wholeDigits) == sealed.dropFirst(Self.wholeDigits)
    return isSameRecord ? .changed : .otherRecord
  }

  private func digits(of columns: [Int], in row: Row) -> String {
    let message =
      Record([Value(salt), Value(table.name.lowercased())]).bytes
      + row.record.projected(onto: table.keyFields.map(\.column) + columns).bytes
    var digest = [UInt8](repeating: 0, count: 32)
    stet_sha256(message, message.count, &digest)
    return digest.hexDigits.lowercased()
  }
}
