import StetDrafts
import StetEngine

/// Stands between a draft's rows and an attempt, and sees to it that no unsaved key gets through.
final class BatchSender {
  let attempt: any Attempt
  let saved: StackView
  private var keys: NewKeys
  /// False where all keys were counted out beforehand.
  private let countsKeysAsItGoes: Bool
  var catalog: Catalog { saved.catalog }

  init(to attempt: any Attempt, with keys: NewKeys, countsKeysAsItGoes: Bool, in saved: StackView) {
    self.attempt = attempt
    self.keys = keys
    self.countsKeysAsItGoes = countsKeysAsItGoes
    self.saved = saved
  }

  func send(_ changes: [RowChange], as kind: Batch.Kind = .plain, runsActions: Bool = false) throws
  {
    guard !changes.isEmpty else { return }
    try Interruption.check()
    if countsKeysAsItGoes {
      try keys.drawLateKeys(for: changes, prepare: attempt.wait)
      for change in changes { try keys.willWrite(change) }
    }
    try attempt.apply(Batch(groups(of: filled(changes)), kind: kind, runsActions: runsActions))
    keys.takeIn(attempt.takeGivenKeys())
  }

  /// An engine that writes row by row gets each run of one table's rows as a group, to keep their order.
  private func groups(of changes: [RowChange]) throws -> [ChangeGroup] {
    guard changes.count > 1, saved.dialect.capabilities.writesRowByRow else {
      return try catalog.groups(of: changes)
    }
    var groups: [ChangeGroup] = []
    var rest = changes[...]
    while let table = rest.first?.address.table {
      let run = rest.prefix { $0.address.table == table }
      groups.append(ChangeGroup(table: try catalog.stored(table), changes: Array(run)))
      rest = rest.dropFirst(run.count)
    }
    return groups
  }

  /// Waits for the engine's answers only if one of the rows needs a key from them.
  private func filled(_ changes: [RowChange]) throws -> [RowChange] {
    if changes.contains(where: keys.awaitsAnswer) { try awaitKeys() }
    return try changes.map { try keys.filled($0) }
  }

  /// For changes that have been sent, so that a new row has its own key too.
  func filled(written changes: [RowChange]) throws -> [RowChange] {
    if changes.contains(where: { keys.isAwaited($0.address.id) }) { try awaitKeys() }
    return try filled(changes)
  }

  private func awaitKeys() throws {
    try attempt.wait()
    keys.takeIn(attempt.takeGivenKeys())
  }

  // MARK: Looking

  /// A version of a row that the save has written or found.
  struct Version {
    let address: RowAddress
    let record: Record
  }

  /// The records of these versions, with their keys.
  func filled(_ versions: [Version]) throws -> [Record] {
    let held = versions.map { RowChange($0.address, from: $0.record, to: $0.record) }
    return try filled(held).compactMap(\.current)
  }

  /// Hands `receive` each version's place in the list, its record with keys, and where its row is by now.
  /// That may be during a later call.
  func locate(
    _ versions: [Version],
    then receive: @escaping (_ place: Int, Record, Whereabouts) throws -> Void
  ) throws {
    let records = try filled(versions)
    let places = Dictionary(grouping: versions.indices) { versions[$0].address.table }
    for (table, places) in places.sorted(by: { $0.key.index < $1.key.index }) {
      let rows = places.map { Row(versions[$0].address.id, records[$0]) }
      try attempt.locate(rows, in: catalog.stored(table)) { answers in
        for (place, answer) in zip(places, answers) { try receive(place, records[place], answer) }
      }
    }
  }

  /// The rows as they are by now, or nil for one that has gone. It waits for the answer.
  func currentRecords(of versions: [Version]) throws -> [Record?] {
    guard !versions.isEmpty else { return [] }
    var records = [Record?](repeating: nil, count: versions.count)
    try locate(versions) { place, _, whereabouts in records[place] = whereabouts.record }
    try attempt.wait()
    return records
  }

  /// All that has changed so far, given the edits that have been written or predicted.
  func observe(after edits: [RowChange]) throws -> Observation {
    let expected = try catalog.groups(of: filled(written: edits.netted.filter(\.isChange)))
    if let observation = try attempt.observe(expecting: expected, leftToActions: []) {
      return observation
    }
    var observation = Observation(expected: expected)
    observation.rows = expected.flatMap { group in
      group.changes.map {
        ObservedRow(in: group.table, at: $0.address, before: $0.baseline, after: $0.current)
      }
    }
    return observation
  }

  /// Ends the writing, and returns the draft's rows with all their keys.
  func finish(expecting groups: [ChangeGroup]) throws -> [ChangeGroup] {
    try attempt.finish()
    keys.takeIn(attempt.takeGivenKeys())
    return try groups.map { try keys.filled($0) }
  }
}

extension RowChange {
  var versionBefore: BatchSender.Version? {
    baseline.map { BatchSender.Version(address: address, record: $0) }
  }

  var versionAfter: BatchSender.Version? {
    current.map { BatchSender.Version(address: address, record: $0) }
  }
}
