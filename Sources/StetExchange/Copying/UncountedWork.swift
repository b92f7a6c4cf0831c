import StetDrafts
import StetEngine
import StetSaving
import StetValues

/// A trigger that only works one way, as a ledger's does, may have counted a copied row when it was first
/// here, or may never have seen it. The source's own value tells which. For a payment of 5:
///
///     balance here    there    the trigger gives
///     10              15       15    towards the source's, so the copy sets that
///     15              15       20    past it, so the save puts 15 back
///     40              15       45    away from it, so the save puts 40 back
struct UncountedWork {
  private struct Doubt {
    let crossing: TableCrossing
    let pair: RowPair
    let fields: [FieldPair]
  }

  private var doubts: [Doubt] = []

  private let parentsToRaise: [CountedParents.Parent]

  /// One of those whose new values only a trial can give, as `table.field`. Nil if none is needed.
  var fieldInDoubt: String? {
    let field = doubts.first?.fields.first ?? parentsToRaise.first?.fields.first
    return field.map { "\($0.here.tableName).\($0.here.name)" }
  }

  init(of plan: CopyPlanner, in catalog: Catalog) throws {
    parentsToRaise = plan.counts.toRaise
    let finder = ReachFinder(catalog)
    var coming = TriggerWork(finder: finder)
    var going = TriggerWork(finder: finder)
    let changes = plan.result.changes
    try coming.note(changes)
    guard coming.reachesOtherRows else { return }
    try going.note(changes.map { RowChange($0.address, from: $0.current, to: $0.baseline) })
    for (crossing, pairs) in plan.neighbours {
      let columns = coming.columnsSetFromAfar(in: crossing.stored)
        .subtracting(going.columnsSetFromAfar(in: crossing.stored))
      let oneWay = crossing.carried.filter { field in
        columns.contains(field.here.column)
          && !Stamps.isNamedStamp(field.here.column, of: crossing.stored)
      }
      for pair in pairs {
        let fields = oneWay.filter { ![$0].agree(here: pair.holder.record, there: pair.row) }
        if !fields.isEmpty { doubts.append(Doubt(crossing: crossing, pair: pair, fields: fields)) }
      }
    }
  }

  /// `outcome` has the rows as a trial of the copy left them, with all its triggers' work.
  func add(to result: inout CopyChanges, after outcome: [RowAddress: Record]) throws {
    for parent in parentsToRaise {
      guard let after = outcome[RowAddress(parent.crossing.stored.id, parent.row.id)] else {
        continue
      }
      let values = after.projected(onto: parent.fields.map(\.here.column))
      try result.set(parent.fields, of: parent.row, to: values, by: parent.crossing)
    }
    for doubt in doubts {
      let (holder, row) = doubt.pair
      guard let after = outcome[RowAddress(doubt.crossing.stored.id, holder.id)] else { continue }
      let fields = doubt.fields.filter { field in
        let meanings = [(holder.record, Side.here), (after, .here), (row, .there)].map {
          record, side in
          [field].meaning(of: record, on: side)[0]
        }
        return Self.approaches(meanings[2], from: meanings[0], to: meanings[1])
      }
      guard !fields.isEmpty else { continue }
      try result.set(
        fields, of: holder, to: after.projected(onto: fields.map(\.here.column)), by: doubt.crossing
      )
    }
  }

  private static func approaches(_ goal: Value, from before: Value, to after: Value) -> Bool {
    guard after != goal else { return true }
    let precedes = Collation.binary.precedes
    return [goal, before, after].allSatisfy(\.isNumber) && after != before
      && precedes(before, after) == precedes(after, goal)
  }
}
