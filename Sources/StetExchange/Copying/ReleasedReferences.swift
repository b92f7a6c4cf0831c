import StetDrafts
import StetEngine

/// Gives rows here their reference to a copied row back, if it was emptied when that row went.
struct ReleasedReferences {
  /// The source's.
  private let key: ForeignKey
  private let crossing: TableCrossing
  private let view: StackView

  init(by key: ForeignKey, in crossing: TableCrossing, of view: StackView) {
    self.key = key
    self.crossing = crossing
    self.view = view
  }

  /// Those of the source's rows that are here too.
  func pairs(for rows: [Row]) throws -> [RowPair] {
    let records = rows.map(\.record)
    let holders = try crossing.hasKey ? crossing.holders(of: records) : twins(of: rows)
    return zip(holders, records).compactMap { holder, row in holder.map { ($0, row) } }
  }

  /// Without a key, a row here is taken for the source's only if it has its rowid and all its other values.
  private func twins(of rows: [Row]) throws -> [Row?] {
    guard crossing.stored.isKeyedByRowid, key.child.isKeyedByRowid else {
      throw crossing.pair.keyRefusal
    }
    let others = crossing.carried.filter { !key.childColumns.contains($0.there.column) }
    return try zip(rows, view.records(rows.map(\.id), in: crossing.stored)).map { row, record in
      record.flatMap { others.agree(here: $0, there: row.record) ? Row(row.id, $0) : nil }
    }
  }

  /// A row that refers to something else by now stays as it is.
  func restore(_ pairs: [RowPair], in result: inout CopyChanges) throws {
    guard !pairs.isEmpty, let fields = crossing.pair.fields(at: key.childColumns, on: .there) else {
      return
    }
    let columns = fields.map(\.here.column)
    let defaults =
      key.onDelete == .setDefault
      ? try view.transaction.defaults(of: columns, in: crossing.stored, count: 1) : []
    let released = pairs.filter { holder, row in
      let differing = fields.indices.filter { ![fields[$0]].agree(here: holder.record, there: row) }
      return !differing.isEmpty
        && differing.allSatisfy { position in
          let value = holder.record[columns[position]]
          return value.isNull || value == defaults.first?[position]
        }
    }
    for (pair, values) in zip(released, try crossing.values(of: released.map(\.row), in: fields)) {
      try result.set(fields, of: pair.holder, to: values, by: crossing)
    }
  }
}
