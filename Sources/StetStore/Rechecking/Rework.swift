import StetDrafts
import StetEngine

/// Runs one expression or statement again, and gives its edits the values that it has now.
///
/// SQL that reads the clock or chance is judged by its witness, and runs again only for the rows whose
/// data has changed.
struct Rework {
  private let recipe: Recipe
  private let computation: Computation
  private let insisted: [RowAddress: ColumnSet]
  var fitsForms: Bool = false
  private var view: StackView { computation.view }

  /// What differs every time, such as a count of a busy table, is left to the user in the end.
  private static let mostReworks: Int = 2

  init(of recipe: Recipe, by computation: Computation, sparing insisted: [RowAddress: ColumnSet]) {
    self.recipe = recipe
    self.computation = computation
    self.insisted = insisted
  }

  /// An edit that the SQL no longer makes is left as no change.
  func apply(to edits: inout [RowChange], at places: [Int], doubts: inout [RowAddress]) throws {
    let rows = places.compactMap { place in
      view.laidOverTop(edits[place])?.baseline.map { Row(edits[place].address.id, $0) }
    }
    let steady = try computation.results(of: recipe.steadySource, as: recipe.work, over: rows)
    // An upsert has edits of both kinds.
    let suspects =
      pairInserts(edits, at: places.filter { edits[$0].isInsert }, with: steady)
      + pairRows(edits, at: places.filter { !edits[$0].isInsert }, with: steady)
    guard !suspects.isEmpty else { return }
    let isSteady = recipe.steadySource.sql == recipe.source.sql
    let real =
      isSteady || recipe.work.isPart
      ? steady : try computation.results(of: recipe.source, as: recipe.work, over: rows)
    let byRow = Dictionary(real.compactMap { result in result.row.map { ($0.id, result) } }) {
      first, _ in first
    }

    var digests = recipe.witness?.digests ?? [:]
    var reworked: [(place: Int, edit: RowChange)] = []
    for (place, position) in suspects {
      let edit = edits[place]
      digests[edit.address.id] = position.map { steady[$0].digest }
      let result =
        edit.isInsert ? position.flatMap { real.dropFirst($0).first } : byRow[edit.address.id]
      let fresh = try self.edit(edit, madeBy: result)
      if recipe.work.isPart || fresh.current != edit.current { reworked.append((place, fresh)) }
    }
    guard !recipe.work.isPart, recipe.reworkCount < Self.mostReworks else {
      return doubts += reworked.map(\.edit.address).filter { insisted[$0] == nil }
    }
    for (place, edit) in reworked { edits[place] = edit }
    if !reworked.isEmpty { renew(in: &edits, digests: digests) }
  }

  /// The edits that may have changed, each with the position of its row among the results.
  private func pairRows(_ edits: [RowChange], at places: [Int], with results: [RowEdit]) -> [(
    Int, Int?
  )] {
    let positions = Dictionary(results.indices.map { (results[$0].row?.id, $0) }) { first, _ in
      first
    }
    return places.map { ($0, positions[edits[$0].address.id]) }.filter { place, position in
      guard let witness = recipe.witness else { return true }
      return witness.digests[edits[place].address.id] != position.map { results[$0].digest }
    }
  }

  /// New rows have no identity but their values. Those that are no longer among the results take the
  /// places of results that are new, in order.
  private func pairInserts(_ edits: [RowChange], at places: [Int], with results: [RowEdit]) -> [(
    Int, Int?
  )] {
    guard !places.isEmpty else { return [] }
    let inserts = results.indices.filter { results[$0].row == nil }
    var positions = Dictionary(grouping: inserts.reversed()) { results[$0].digest }
    let unmet = places.filter { place in
      guard let digest = recipe.witness?.digests[edits[place].address.id] else { return false }
      return positions[digest]?.popLast() == nil
    }
    var spare = positions.values.joined().sorted().makeIterator()
    return unmet.map { ($0, spare.next()) }
  }

  private func edit(_ old: RowChange, madeBy result: RowEdit?) throws -> RowChange {
    var edit = old
    let kept = insisted[old.address]
    guard let result else {
      if kept == nil { edit.current = old.baseline }
      return edit
    }
    guard let values = result.values, let current = old.current, kept == nil || !old.isInsert else {
      return old
    }
    let builder = ChangeBuilder(computation.table, in: view)
    builder.fitsForms = fitsForms
    try builder.update(Row(old.address.id, current), with: values, in: result.columns)
    guard let fresh = builder.changes.first?.current else { return old }
    // A field that the edit does not set may have been given up, or reset.
    let columns = old.isInsert ? ColumnSet(result.columns) : old.changedColumns
    edit.current = current.taking(columns.subtracting(kept ?? ColumnSet()), from: fresh)
    return edit
  }

  /// The next check starts from what this one has found.
  private func renew(in edits: inout [RowChange], digests: [RowID: Int64]) {
    let next = Recipe(
      recipe.work, in: recipe.tableName, source: recipe.source, reads: recipe.reads,
      witness: recipe.witness.map { Recipe.Witness(sql: $0.sql, digests: digests) },
      rowCount: recipe.rowCount, reworkCount: recipe.reworkCount + 1)
    for place in edits.indices {
      guard case .computed(var inputs) = edits[place].origin else { continue }
      inputs.recipes = inputs.recipes.map { $0 == recipe ? next : $0 }
      edits[place].origin = .computed(inputs)
    }
  }
}
