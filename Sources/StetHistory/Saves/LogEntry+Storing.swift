import StetDrafts
import StetEngine
import StetValues

extension LogEntry {
  var stored: NewSave {
    let blob = { (values: [Value]) in Value.blob(Record(values).bytes) }
    let values: [Value] = [
      .integer(token), .integer(time.unixMicroseconds), Value(text: note), Value(number: reverts),
      draft.map(Value.integer) ?? .null,
      Value(number: tally.inserted), Value(number: tally.updated), Value(number: tally.deleted),
      accepted.map { blob($0.map(Value.init)) } ?? .null,
      unrecorded.isEmpty ? .null : blob(unrecorded.flatMap(\.packed)),
      patches.isEmpty ? .null : Value(patches.joined(separator: " ")),
      Value(number: proposal?.number), proposal.map { Value(flag: $0.isAmended) } ?? .null,
    ]
    let ofBatch = [
      batch?.partOf, batch?.batching.size, batch?.batching.pauseMilliseconds, batch?.rowsLeft,
    ]
    return NewSave(
      values: values + ofBatch.map(Value.init(number:)) + StoredProvenance.values(of: provenance),
      user: user, state: state,
      proposal: proposal?.number, partOf: batch?.partOf)
  }

  init(stored row: [Value], in history: any History, of view: StackView) throws {
    let value = { (column: SaveColumn) in row[column.rawValue] }
    let time = Moment(unixMicroseconds: value(.time).integer ?? 0)
    guard let state = value(.state).string.flatMap(SaveState.init), time.hasFourDigitYear,
      let tally = Tally(stored: [value(.inserted), value(.updated), value(.deleted)])
    else { throw Refusal(.damagedHistory) }
    self.init(
      time: time, user: value(.user).string ?? "", note: value(.note).string,
      reverts: value(.reverts).number, tally: tally, draft: value(.draft).integer)
    self.state = state
    number = value(.number).number ?? 0
    token = value(.token).integer ?? 0
    isForgotten = value(.isForgotten).number == 1
    let stored = try StoredProvenance(row[SaveColumn.provenance.rawValue...])
    provenance = stored?.provenance
    elsewhere = try stored?.elsewhere(than: view, in: history)
    wasObserved = stored != nil || !history.mayHoldUnobservedSaves
    if !value(.accepted).isNull {
      accepted = try Record(stored: value(.accepted)).values.compactMap(\.string)
    }
    unrecorded = try UnrecordedTable.all(packedIn: value(.unrecorded))
    patches = value(.patches).string?.split(separator: " ").map(String.init) ?? []
    batch = value(.batchSize).number
      .flatMap { Batching(size: $0, pauseMilliseconds: value(.batchPause).number) }
      .map {
        SavedBatch(
          $0, partOf: value(.partOf).number, rowsLeft: value(.rowsLeft).number.map { max($0, 0) })
      }
    proposal = value(.proposal).number.map { number in
      let proposer = Proposer(
        name: value(.proposer).string ?? "", isAgent: value(.isAgentsProposal).number == 1)
      return SavedProposal(
        number: number, proposer: proposer, isAmended: value(.isAmended).number == 1)
    }
  }
}

extension Tally {
  /// Nil unless all three are counts.
  init?(stored values: [Value]) {
    let counts = values.compactMap(\.number).filter((0...Int(Int32.max)).contains)
    guard counts.count == 3 else { return nil }
    self.init(inserted: counts[0], updated: counts[1], deleted: counts[2])
  }
}
