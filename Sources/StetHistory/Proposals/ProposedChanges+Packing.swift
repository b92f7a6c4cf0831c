import StetDrafts
import StetEngine

/// Runs of values inside runs of values, as the manual's page on the history's format has them. Whoever
/// wrote the bytes may have fewer rights than whoever reads them, so nothing in them is taken on trust.
extension ProposedChanges {
  private static let version: Int64 = 1
  private static let mostColumns: Int = 32_767
  private static let mostRevertsAndPatches: Int = 1000

  private var hasFewRevertsAndPatches: Bool {
    revertedSaves.count + patches.count <= Self.mostRevertsAndPatches
  }

  func packed() throws -> Value {
    let head: [Value] = [
      .integer(Self.version), Value(flag: isMapped), run(typedLines.map(Value.init)),
      run(patches.map(Value.init)), run(revertedSaves.map(Value.init(number:))),
      run(tables.map(\.packed)),
    ]
    let builder = RecordBuilder()
    var byteCount = 0
    let packedCommands = try commands.map { rows in
      for row in rows {
        for value in row.packed { builder.append(value) }
        guard byteCount + builder.byteCount <= Limits.proposalBytes else {
          throw Refusal(.proposalTooLarge)
        }
      }
      byteCount += builder.byteCount
      return Value.blob(builder.finish().bytes)
    }
    let whole = Record(head + packedCommands)
    guard whole.bytes.count <= Limits.proposalBytes, hasFewRevertsAndPatches else {
      throw Refusal(.proposalTooLarge)
    }
    return .blob(whole.bytes)
  }

  init(packed value: Value) throws {
    var parts = try Run(value)
    try require(parts.integer() == Self.version)
    isMapped = try parts.integer() == 1
    typedLines = try parts.run().all { try $0.text() }
    patches = try parts.run().all { try $0.text() }
    revertedSaves = try parts.run().all { Int(try $0.integer()) }
    tables = try parts.run().all { try ProposedTable(from: $0.run()) }
    commands = try parts.all { [tables] part in
      try part.run().all { try ProposedRow(from: &$0, tables: tables) }
    }
    try require(revertedSaves.isEmpty != commands.isEmpty && !commands.contains(where: \.isEmpty))
    try require(hasFewRevertsAndPatches)
    try require(tables.allSatisfy { $0.columns.count <= Self.mostColumns })
    try require(patches.allSatisfy { id in id.utf8.allSatisfy { $0 > 32 && $0 < 127 } })
  }
}

extension ProposedTable {
  fileprivate var packed: Value {
    run(
      [Value(storedName), Value(name), run(keyColumns.map(Value.init))] + columns.map(Value.init))
  }

  fileprivate init(from run: Run) throws {
    var run = run
    storedName = try run.text()
    name = try run.text()
    keyColumns = try run.run().all { try $0.text() }
    columns = try run.all { try $0.text() }
  }
}

extension ProposedRow {
  private static let cascadeFlag: Int64 = 4

  fileprivate var packed: [Value] {
    let flags =
      kind.rawValue | (isCascade ? Self.cascadeFlag : 0) | Int64(copyMarks?.rawValue ?? 0) << 8
    return [
      .integer(flags), Value(number: table), id.packed, run(seen.map { .integer(Int64($0)) }),
      run(edits.flatMap { [Value(number: $0.column), $0.old, $0.new] }),
    ]
  }

  fileprivate init(from run: inout Run, tables: [ProposedTable]) throws {
    let flags = try run.integer()
    let table = try run.place(in: tables)
    let columns = tables[table].columns
    try self.init(
      required(Kind(rawValue: flags & 3)), table: table, id: required(RowID(packed: run.next())))
    isCascade = flags & Self.cascadeFlag != 0
    let marks = Retraction(rawValue: try required(UInt8(exactly: flags >> 8)))
    copyMarks = marks.isEmpty ? nil : marks
    seen = try run.run().all { try required(Int32(exactly: $0.integer())) }
    edits = try run.run().all {
      try Edit(column: $0.place(in: columns), old: $0.cellValue(), new: $0.cellValue())
    }
    try Memory.hold(byteCount: 128 + 64 * edits.count)
    try require(marks.isEmpty || marks.contains(.copied) && marks.isSubset(of: Self.marksOfCopies))
    try require(id.isUnsaved == (kind == .insert) && !(isCascade && kind == .insert))
    try require(seen.count == (kind == .insert ? 0 : columns.count))
    try require(kind != .delete || edits.isEmpty)
    try require(zip(edits, edits.dropFirst()).allSatisfy { $0.column < $1.column })
    try require(edits.allSatisfy { $0.old.unsavedNumber == nil })
  }
}

private func run(_ values: [Value]) -> Value { .blob(Record(values).bytes) }

/// What is left of one run of values. It unpacks one at a time, since a few bytes can announce very many.
private struct Run {
  private let bytes: [UInt8]
  private var offset: Int = 0

  init(_ value: Value) throws {
    guard case .blob(let bytes) = value, Record(packed: bytes) != nil else {
      throw Refusal(.damagedProposal)
    }
    self.bytes = bytes
  }

  mutating func next() throws -> Value {
    try bytes.withUnsafeBufferPointer { all in
      var cells = PackedCells(UnsafeBufferPointer(rebasing: all[offset...]))
      let value = Value(try required(cells.next()))
      offset = all.count - cells.byteCountLeft
      return value
    }
  }

  /// No database stores a NaN as it would be shown.
  mutating func cellValue() throws -> Value {
    let value = try next()
    if case .real(let number) = value { try require(!number.isNaN || value.unsavedNumber != nil) }
    return value
  }

  mutating func integer() throws -> Int64 { try required(next().integer) }
  mutating func text() throws -> String { try required(next().string) }
  mutating func run() throws -> Run { try Run(next()) }

  mutating func place(in items: some Collection) throws -> Int {
    let place = Int(try integer())
    try require((0..<items.count).contains(place))
    return place
  }

  /// Reads items until nothing is left.
  func all<Item>(_ read: (inout Run) throws -> Item) throws -> [Item] {
    var rest = self
    var items: [Item] = []
    while rest.offset < bytes.count {
      items.append(try read(&rest))
      try Memory.hold(byteCount: MemoryLayout<Item>.stride)
    }
    return items
  }
}

private func require(_ condition: Bool) throws {
  guard condition else { throw Refusal(.damagedProposal) }
}

private func required<Part>(_ part: Part?) throws -> Part {
  guard let part else { throw Refusal(.damagedProposal) }
  return part
}
