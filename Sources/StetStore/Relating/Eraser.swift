import StetDrafts
import StetEngine

/// Deletes rows and all that cannot exist without them. The dependants go first, as they would by hand,
/// so that a trigger which guards or tidies up after a parent finds none left.
struct Eraser {
  private typealias Family = (table: StoredTable, rows: [Row])

  private(set) var series: CommandSeries
  private var doomed: Set<RowAddress> = []
  private let choice: Inputs?
  private let scope: Recipe.Scope
  private var view: StackView { series.view }

  /// `choice` is what was read to choose the rows that are to be erased.
  init(in view: StackView, following recipe: Recipe, to scope: Recipe.Scope, choice: Inputs?) {
    self.scope = scope
    series = CommandSeries(in: view)
    var inputs = Inputs()
    inputs.recipes = [recipe]
    series.inputs = inputs
    self.choice = choice
  }

  mutating func erase(_ rows: [Row], in table: StoredTable) throws {
    doomed.formUnion(rows.map { RowAddress(table.id, $0.id) })
    if let choice { series.chosen = (rows: doomed, inputs: choice) }
    var roots: [Family] = [(table, rows)]
    // A mapping's delete rules also run from a row to the one that it refers to.
    while !roots.isEmpty {
      let unforeseen = try erase(roots).filter { $0.isDelete && doomed.insert($0.address).inserted }
      roots = try view.catalog.groups(of: unforeseen).map { group in
        (
          group.table,
          group.changes.compactMap { change in change.baseline.map { Row(change.address.id, $0) } }
        )
      }
    }
  }

  private mutating func erase(_ roots: [Family]) throws -> [RowChange] {
    var (waiting, deletes) = (roots[...], roots)
    var releases: [(key: ForeignKey, rows: [Row])] = []
    while let (table, rows) = waiting.popFirst() {
      for key in try view.catalog.foreignKeys(to: table) where !key.deniesDeletes {
        try Interruption.check()
        guard scope == .dependants || key.onDelete != .noAction || key.declaredAction != nil else {
          continue
        }
        let fate = try view.catalog.fateOfChildren(by: key)
        guard fate == .deleted || key.onDelete == .noAction else { continue }
        let children = try view.children(of: rows.map(\.record), by: key).joined()
        guard fate == .deleted else {
          try requireReleasable(by: key)
          releases.append((key, Array(children)))
          continue
        }
        let fresh = children.filter { doomed.insert(RowAddress(key.child.id, $0.id)).inserted }
        guard !fresh.isEmpty else { continue }
        guard doomed.count <= Limits.pendingRows else { throw Refusal(.tooManyRows) }
        waiting.append((key.child, fresh))
        if key.onDelete != .cascade { deletes.append((key.child, fresh)) }
      }
    }
    var changes: [RowChange] = []
    for (key, rows) in releases where !rows.isEmpty {
      let columns = try view.catalog.nullableColumns(of: key)
      let survivors = rows.filter { !doomed.contains(RowAddress(key.child.id, $0.id)) }
      changes += try series.stage(survivors, of: key.child) { row in
        columns.reduce(row.record) { $0.setting($1, to: Value.null) }
      }
    }
    // The levels of a chain in one table are one command, which looks for their children once.
    var rest = deletes.reversed()[...]
    while let table = rest.first?.table {
      let run = rest.prefix { $0.table === table }
      rest = rest.dropFirst(run.count)
      changes += try series.stage(run.flatMap(\.rows), of: table) { _ in nil }
    }
    return changes
  }

  /// A generated column cannot be emptied.
  private func requireReleasable(by key: ForeignKey) throws {
    let table = try view.catalog.table(showing: nil, in: key.child)
    for column in try view.catalog.nullableColumns(of: key)
    where key.child.columns[column].generator != nil {
      try table.field(at: column)?.requireWritable()
    }
  }
}
