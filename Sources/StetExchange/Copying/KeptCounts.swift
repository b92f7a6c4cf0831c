import StetDrafts
import StetEngine
import StetSaving
import StetStore

/// The fields of one table that triggers keep in step with its rows' children, such as a count or a balance.
struct KeptCounts {
  /// How a row's children here stand to those that it has in the source. Only those under triggers count.
  enum Children: Comparable {
    case same
    /// Some are missing, and a copy of the row brings just those.
    case missingDependants
    case fewer
    /// There are some that the source does not have, or has with other values.
    case other
  }

  /// The fields that triggers set both when children come and when they go.
  let fields: [FieldPair]
  /// Those of them that are raised and lowered, and so could take a row in twice.
  let runningFields: [FieldPair]
  private let crossing: TableCrossing
  private let sides: CopySides

  /// `children` are tables of this side.
  init(in crossing: TableCrossing, keptBy children: [StoredTable], between sides: CopySides) throws
  {
    self.crossing = crossing
    self.sides = sides
    let finder = ReachFinder(sides.here.catalog)
    var coming = TriggerWork(finder: finder)
    var going = TriggerWork(finder: finder)
    for child in children where child.hasTriggers {
      let anyRow = RowAddress(child.id, .rowid(0))
      try coming.note([RowChange(anyRow, from: nil, to: Record([]))])
      try going.note([RowChange(anyRow, from: Record([]), to: nil)])
    }
    let table = crossing.stored
    fields = crossing.carried.filter { field in
      [coming, going].allSatisfy { $0.columnsSetFromAfar(in: table).contains(field.here.column) }
    }
    runningFields = fields.filter { field in
      !coming.summaryColumns(in: table).contains(field.here.column)
        && !Stamps.isNamedStamp(field.here.column, of: table)
    }
  }

  /// The rows whose counts include children that are missing here, as after a TRUNCATE, or after the row
  /// has come only as a parent.
  func countingMissingChildren(among pairs: [RowPair]) throws -> [RowPair] {
    guard !runningFields.isEmpty else { return [] }
    let alike = pairs.filter { runningFields.agree(here: $0.holder.record, there: $0.row) }
    return try zip(alike, children(of: alike)).filter { $1 != .other }.map(\.0)
  }

  func children(of pairs: [RowPair]) throws -> [Children] {
    var verdicts = pairs.map { _ in Children.same }
    guard !pairs.isEmpty else { return verdicts }
    guard try !awaitsTriggers() else { return pairs.map { _ in .other } }
    let ownKeys = try sides.here.catalog.foreignKeys(to: crossing.stored)
    for key in try sides.there.catalog.foreignKeys(to: crossing.pair.there.stored) {
      guard let child = try sides.crossing(from: key.child), child.stored.hasTriggers,
        let columns = child.pair.fields(at: key.childColumns, on: .there)?.map(\.here.column),
        let ownKey = ownKeys.first(where: {
          $0.child === child.stored && $0.childColumns.sorted() == columns.sorted()
        })
      else { continue }
      // The children's own children may differ in their turn.
      let areBrought =
        try sides.isFollowed(key, to: key.child)
        && sides.there.catalog.fateOfChildren(by: key) == .deleted
        && sides.here.catalog.foreignKeys(to: child.stored).allSatisfy { !$0.child.hasTriggers }
      let here = try sides.here.children(of: pairs.map(\.holder.record), by: ownKey)
      let there = try sides.there.children(of: pairs.map(\.row), by: key)
      for place in pairs.indices where !here[place].isEmpty || !there[place].isEmpty {
        let verdict = Self.verdict(on: here[place], beside: there[place], in: child.carried)
        verdicts[place] = max(
          verdicts[place], verdict == .fewer && areBrought ? .missingDependants : verdict)
      }
    }
    return verdicts
  }

  /// A sandbox does not show what its triggers will do, so its counts may be behind its rows.
  private func awaitsTriggers() throws -> Bool {
    var pending = TriggerWork(finder: ReachFinder(sides.here.catalog))
    try pending.note(sides.here.stack.commands.joined().filter { !$0.isCopied })
    let columns = pending.columnsSetFromAfar(in: crossing.stored)
    return fields.contains { columns.contains($0.here.column) }
  }

  private static func verdict(on here: [Row], beside there: [Row], in fields: [FieldPair])
    -> Children
  {
    var unmatched = Dictionary(grouping: there) { fields.meaning(of: $0.record, on: .there) }
    let isPart = here.allSatisfy {
      unmatched[fields.meaning(of: $0.record, on: .here)]?.popLast() != nil
    }
    return !isPart ? .other : here.count < there.count ? .fewer : .same
  }
}
