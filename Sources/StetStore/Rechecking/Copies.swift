import StetDrafts
import StetEngine

/// Gives the copies of `clone` what others have changed in their originals since.
struct Copies {
  private let view: StackView
  private let insisted: [RowAddress: ColumnSet]

  init(in view: StackView, sparing insisted: [RowAddress: ColumnSet]) {
    self.view = view
    self.insisted = insisted
  }

  /// A copy is in doubt if its original has gone, or has left the record that was cloned.
  func fresh(_ inserts: [RowChange], doubts: inout [RowAddress]) throws -> [RowChange] {
    var fresh = inserts
    let places = inserts.indices.filter { insisted[inserts[$0].address] == nil }
    for (id, places) in Dictionary(grouping: places, by: { inserts[$0].address.table }) {
      let table = try view.catalog.stored(id)
      let ids = places.map { inserts[$0].origin.inputs?.original?.id ?? inserts[$0].address.id }
      for (place, now) in zip(places, try view.records(ids, in: table)) {
        guard inserts[place].origin.inputs?.originalRecord != now else { continue }
        if let copy = try copy(inserts[place], of: now, in: table) {
          fresh[place] = copy
        } else {
          doubts.append(inserts[place].address)
        }
      }
    }
    return fresh
  }

  private func copy(_ insert: RowChange, of now: Record?, in table: StoredTable) throws
    -> RowChange?
  {
    guard var inputs = insert.origin.inputs, let then = inputs.originalRecord,
      let record = insert.current,
      let now, now.count == then.count
    else { return nil }
    let shown = try view.catalog.table(showing: now, in: table)
    let references = ColumnSet(try view.catalog.foreignKeys(from: table).flatMap(\.childColumns))
    var taken = ColumnSet()
    for column in now.columns(differingFrom: then) {
      guard let field = shown.field(at: column) else { continue }
      if case .nothing = field.copying { continue }
      guard record[column] == then[column] else {
        if references.contains(column) { return nil }
        continue
      }
      taken.insert(column)
    }
    inputs.originalRecord = now
    return RowChange(
      insert.address, from: nil, to: record.taking(taken, from: now), origin: .computed(inputs))
  }
}
