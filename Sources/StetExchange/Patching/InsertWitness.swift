import StetDrafts
import StetEngine
import StetValues

extension Patch {
  /// A row that a patch of nothing but inserts adds, by which a database shows that it has had the patch,
  /// even if that was saved with another history or with none. Any other patch fails its own checks then.
  package struct InsertWitness {
    package let table: Table
    package let condition: String
    /// How many rows were like it before.
    package let count: Int

    private static let longestValue: Int = 200
    private static let mostFields: Int = 30

    /// `saved` shows the database without the patch.
    init?(among inserts: [RowChange], in saved: StackView) throws {
      // The row that says most is the least likely to be added by someone else as well.
      var best: (table: Table, condition: String)?
      for case let (change, record?) in inserts.prefix(100).map({ ($0, $0.current) }) {
        let table = try saved.catalog.table(
          showing: record, in: saved.catalog.stored(change.address.table))
        guard saved.catalog.mapping?.tables.contains(where: { $0 === table }) ?? true else {
          continue
        }
        let fields = table.fields.filter { field in
          let value = record[field.column]
          return field.restriction == nil && !value.isNull && value.unsavedNumber == nil
            && Record([value]).bytes.count <= Self.longestValue
        }
        guard !fields.isEmpty else { continue }
        let condition = saved.dialect.condition(
          matching: record, in: Array(fields.prefix(Self.mostFields)))
        if condition.utf8.count > best?.condition.utf8.count ?? 0 { best = (table, condition) }
      }
      guard let best else { return nil }
      table = best.table
      condition = best.condition
      count = try saved.transaction.count(table, where: condition, through: saved)
    }
  }
}
