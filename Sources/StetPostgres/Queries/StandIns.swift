import StetDrafts
import StetEngine
import StetValues

/// The numbers that SQL sees in place of unsaved keys. They lie near the top of the narrowest type that
/// holds each key, so that new rows sort last.
final class StandIns {
  /// A second set, to tell a copy of a key from a number that is the same by chance.
  var isShifted: Bool = false
  /// One of the keys that SQL has been given.
  private(set) var usedNumber: Int?
  private var values: [Int: (usual: Int64, shifted: Int64)] = [:]
  private var numbers: [Int64: Int] = [:]

  init(for view: StackView, in schema: PostgresSchema) throws {
    var byTop: [Int64: [Int]] = [:]
    for table in try view.hasUnsavedKeys
      ? view.stack.tables.sorted(by: { $0.index < $1.index }).map(view.catalog.stored) : []
    {
      guard let column = table.rowidColumn else { continue }
      let unsaved = Set(
        view.stack.allVersions(in: table.id).compactMap { $0.address.id.packed.unsavedNumber })
      guard !unsaved.isEmpty else { continue }
      let holders = try view.catalog.foreignKeys(to: table).flatMap { key in
        zip(key.childColumns, key.parentColumns).filter { $1 == column }.map { (key.child, $0.0) }
      }
      let tops = try (holders + [(table, column)]).compactMap {
        try schema.relation(of: $0).types[$1].range?.upperBound
      }
      byTop[tops.min() ?? .max, default: []] += unsaved.sorted()
    }
    for (top, unsaved) in byTop {
      // The room above is for sums such as `id + 1`.
      let start = top - top / 977 - Int64(unsaved.count)
      for (value, number) in zip(start..., unsaved) {
        (values[number], numbers[value]) = ((value, value - Int64(unsaved.count) - 1), number)
      }
    }
  }

  func value(of number: Int) -> Int64? {
    usedNumber = usedNumber ?? number
    return values[number].map { isShifted ? $0.shifted : $0.usual }
  }

  /// The unsaved key that a cell stands for, unless it is that number by chance.
  func number(behind cell: Cell) -> Int? {
    if case .integer(let value) = cell { numbers[value] } else { nil }
  }

  /// Runs SQL that may read unsaved keys. What follows a stand-in becomes that key again, and all else
  /// that depends on one is refused.
  func settling(name: (_ position: Int) -> String, _ run: () throws -> [ComputedRow]) throws
    -> [ComputedRow]
  {
    var first = try run()
    guard let used = usedNumber else { return first }
    isShifted = true
    let second = try run()
    isShifted = false
    guard first.map(\.row?.id) == second.map(\.row?.id) else {
      throw Refusal(.workedOutFromKey(subject: "the choice of rows", number: used))
    }
    var third: [ComputedRow]?
    for place in first.indices {
      guard let one = first[place].values, let other = second[place].values else { continue }
      for position in one.columns(differingFrom: other) {
        if let number = one.withCell(at: position, number(behind:)),
          other[position].integer == values[number]?.shifted
        {
          first[place].values = first[place].values?.setting(position, to: Cell.unsavedKey(number))
          continue
        }
        // The clock or a random value also differs with the same stand-ins.
        third = try third ?? run()
        guard third?.count == first.count, third?[place].values?[position] != one[position],
          !spellsStandIn(one[position])
        else {
          throw Refusal(.workedOutFromKey(subject: name(position), number: used))
        }
      }
    }
    return first
  }

  private func spellsStandIn(_ value: Value) -> Bool {
    value.string?.split { !$0.isNumber }.contains { Int64($0).flatMap { numbers[$0] } != nil }
      == true
  }
}

/// What SQL gave for one row: new values, or nil to delete it. An insert has no row.
struct ComputedRow {
  let row: Row?
  var values: Record?
}
