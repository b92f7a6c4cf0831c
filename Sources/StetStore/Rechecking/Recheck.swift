import StetDrafts
import StetEngine

/// Goes through a draft's commands again on the data as it is now, and works out afresh whatever rested on
/// something that others have changed. It changes nothing itself.
///
///     delete cust where id not in (select cust from ord)     cust 3 has an order now, and is left out
///     set total := (select sum(amt) …)                       30 is now 45
///     set note := 'total ' || total                          follows from that
///
/// A row that has only come to match is not added.
struct Recheck {
  struct Outcome {
    /// The draft's own edits as they are now, if any has changed.
    var commands: [[RowChange]]?
    /// The rows about which only the user can decide.
    var doubts: [RowAddress] = []
  }

  /// Has the commands so far, and none of the rest.
  private let view: StackView
  private let draft: Draft
  private let fitsForms: Bool
  /// Whether the draft is one part of a batched save, and so has only some of its commands' rows.
  private let isPart: Bool
  /// The rows that are not as they were when the commands were given.
  private var movedRows: Set<RowAddress>
  private var commands: [[RowChange]] = []
  private var stagedCount: Int = 0
  private var isChanged: Bool = false
  private var doubts: [RowAddress] = []
  /// By condition, the rows that no longer meet it.
  private var unmatched: [ObjectIdentifier: Set<RowID>] = [:]

  /// `view` has just one draft, whose baselines are up to date.
  static func outcome(for view: StackView, fittingForms: Bool, isPart: Bool) throws -> Outcome {
    let stack = view.stack
    guard !stack.rebasedRows.isEmpty || stack.top.readings.contains(where: \.recipe.readsOtherRows)
    else { return Outcome() }
    var recheck = Recheck(
      view: view.branch(with: stack), draft: stack.top, fitsForms: fittingForms, isPart: isPart,
      movedRows: stack.rebasedRows)
    try recheck.run(stack.top.commands.map { $0.filter { !$0.origin.isCascade } })
    return Outcome(commands: recheck.isChanged ? recheck.commands : nil, doubts: recheck.doubts)
  }

  private mutating func run(_ old: [[RowChange]]) throws {
    view.apply(.rewind)
    var choices = Choice.all(in: old, readAt: draft.readings)[...]
    var rest = old[...]
    while let command = rest.first {
      try Interruption.check()
      while let choice = choices.first, choice.position <= rest.startIndex {
        choices.removeFirst()
        try doubting(choice.rows) { try $0.read(choice) }
      }
      let erasure = command.first?.origin.recipes.first {
        if case .erase = $0.work { true } else { false }
      }
      let parts =
        erasure.map { recipe in rest.prefix { $0.first?.origin.recipes.contains(recipe) == true } }
        ?? rest.prefix(1)
      rest = rest.dropFirst(parts.count)
      let count = commands.count
      try doubting(parts.joined().map(\.address)) { recheck in
        if let erasure {
          try recheck.erase(by: erasure, in: parts)
        } else {
          try recheck.redo(command)
        }
      }
      if commands.count == count && !doubts.isEmpty { commands += parts }
    }
  }

  /// SQL that ran when it was typed may fail on other data, as by dividing by zero.
  private mutating func doubting(
    _ rows: @autoclosure () -> [RowAddress], _ body: (inout Recheck) throws -> Void
  )
    throws
  {
    do { try body(&self) } catch is Refusal {
      doubts += rows().filter { draft.insisted[$0] == nil }
    }
  }

  /// Commands are staged only once something needs to see them.
  private mutating func catchUp() throws {
    for edits in commands[stagedCount...] { try view.stageAgain(edits) }
    stagedCount = commands.count
  }

  private func computation(for recipe: Recipe) throws -> Computation {
    guard let table = try view.catalog.table(named: recipe.tableName) else {
      throw Refusal(.schemaChanged)
    }
    return Computation(table: table, view: view, keepsToRows: isPart)
  }

  // MARK: Conditions

  private mutating func read(_ choice: Choice) throws {
    let recipe = choice.recipe
    guard recipe.readsOtherRows || choice.rows.contains(where: movedRows.contains) else { return }
    try catchUp()
    let computation = try computation(for: recipe)
    var seen: Set<RowID> = []
    let ids = isPart ? choice.rows.map(\.id).filter { seen.insert($0).inserted } : []
    let rows = try zip(ids, view.records(ids, in: computation.table.stored)).compactMap {
      id, record in
      record.map { Row(id, $0) }
    }
    let results = try computation.results(of: recipe.steadySource, as: recipe.work, over: rows)
    let matching = Set(results.compactMap(\.row?.id))
    let lost = choice.rows.filter { address in
      !matching.contains(address.id) && draft.insisted[address] == nil
        && (recipe.witness == nil || recipe.witness?.digests[address.id] != nil)
    }
    unmatched[ObjectIdentifier(recipe)] = Set(lost.map(\.id))
  }

  private func isStillChosen(_ edit: RowChange) -> Bool {
    !edit.origin.recipes.contains {
      unmatched[ObjectIdentifier($0)]?.contains(edit.address.id) == true
    }
  }

  // MARK: Commands

  private mutating func redo(_ command: [RowChange]) throws {
    var edits = unmatched.isEmpty ? command : command.filter(isStillChosen)
    if edits.first?.origin.inputs?.original != nil {
      try catchUp()
      edits = try Copies(in: view, sparing: draft.insisted).fresh(edits, doubts: &doubts)
    }
    for (recipe, places) in Self.workings(of: edits) {
      let due = places.filter { recipe.readsOtherRows || movedRows.contains(edits[$0].address) }
      guard !due.isEmpty else { continue }
      try catchUp()
      var rework = Rework(of: recipe, by: try computation(for: recipe), sparing: draft.insisted)
      rework.fitsForms = fitsForms
      try rework.apply(to: &edits, at: due, doubts: &doubts)
    }
    edits.removeAll { !$0.isChange }
    note([edits], inPlaceOf: command)
  }

  /// Each expression or statement, with the places of the edits that it gave.
  private static func workings(of edits: [RowChange]) -> [(recipe: Recipe, places: [Int])] {
    var workings: [ObjectIdentifier: (recipe: Recipe, places: [Int])] = [:]
    for (place, edit) in edits.enumerated() {
      for recipe in edit.origin.recipes {
        if case .choice = recipe.work { continue }
        workings[ObjectIdentifier(recipe), default: (recipe, [])].places.append(place)
      }
    }
    return Array(workings.values)
  }

  private mutating func erase(by recipe: Recipe, in parts: ArraySlice<[RowChange]>) throws {
    guard case .erase(let ids, let scope) = recipe.work else { return }
    try catchUp()
    let table = try computation(for: recipe).table.stored
    let old = Array(parts.joined())
    var choice = old.first { $0.origin.recipes.count > 1 }?.origin.inputs
    choice?.recipes.removeAll { $0 == recipe }
    let lost = choice?.recipes.first.flatMap { unmatched[ObjectIdentifier($0)] } ?? []
    // The recipe still names the records that an earlier check has left out.
    let kept = ids.filter { id in
      !lost.contains(id) && (id.isUnsaved || draft[RowAddress(table.id, id)]?.isDelete == true)
    }
    let roots = zip(kept, try view.records(kept, in: table)).compactMap { id, record in
      record.map { Row(id, $0) }
    }
    var eraser = Eraser(in: view, following: recipe, to: scope, choice: choice)
    try eraser.erase(roots, in: table)
    note(eraser.series.parts, inPlaceOf: old)
    stagedCount = commands.count
  }

  private mutating func note(_ parts: [[RowChange]], inPlaceOf old: [RowChange]) {
    commands += parts
    let new = parts.count == 1 ? parts[0] : Array(parts.joined())
    guard !new.elementsEqual(old, by: { $0.address == $1.address && $0.current == $1.current })
    else {
      return
    }
    let results = [old, new].map { edits in
      Dictionary(edits.map { ($0.address, $0.current) }) { _, later in later }
    }
    let differing = (old + new).map(\.address).filter { results[0][$0] != results[1][$0] }
    movedRows.formUnion(differing)
    isChanged = isChanged || !differing.isEmpty
  }
}

/// A condition, and the rows that commands have changed because they met it.
private struct Choice {
  let recipe: Recipe
  /// How many commands came before it was read.
  var position: Int
  var rows: [RowAddress] = []

  /// In the order of their positions.
  static func all(in commands: [[RowChange]], readAt readings: [Reading]) -> [Choice] {
    var choices: [ObjectIdentifier: Choice] = [:]
    for (position, command) in commands.enumerated() {
      for edit in command {
        for recipe in edit.origin.recipes {
          switch recipe.work {
          case .choice: break
          // A DELETE that has set off declared actions only chose the first of their rows.
          case .statement where edit.origin.startsSeries != nil: break
          default: continue
          }
          choices[ObjectIdentifier(recipe), default: Choice(recipe: recipe, position: position)]
            .rows.append(edit.address)
        }
      }
    }
    for reading in readings {
      guard let firstUse = choices[ObjectIdentifier(reading.recipe)]?.position else { continue }
      choices[ObjectIdentifier(reading.recipe)]?.position = min(firstUse, reading.position)
    }
    return choices.values.sorted { $0.position < $1.position }
  }
}
