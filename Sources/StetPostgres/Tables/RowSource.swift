import StetDrafts
import StetEngine
import StetValues

/// Records as a subquery. They travel as one array for each column, whatever their number.
struct RowSource {
  struct Slot {
    /// Where its values stand in the records.
    let position: Int
    let type: ColumnType
    /// As SQL spells it.
    let name: String
    /// False to leave the values in the type that they travel in.
    var isCast: Bool = true
  }

  /// The column that numbers the records from 0.
  static let place: String = "\"stet place\""

  let slots: [Slot]

  /// A name that no user's SQL will mean.
  static func name(_ position: Int) -> String { "\"stet \(position)\"" }

  /// Keys, or other records that hold just these values. An integer of any size can be compared.
  init(keysOf types: [ColumnType]) {
    slots = types.enumerated().map {
      Slot(position: $0, type: $1, name: Self.name($0), isCast: $1.range == nil)
    }
  }

  /// Some columns of whole records, under their own names or under numbers.
  init(_ columns: [Int], of relation: Relation, isNamed: Bool) {
    slots = columns.map {
      Slot(
        position: $0, type: relation.types[$0], name: isNamed ? relation.name($0) : Self.name($0))
    }
  }

  init(_ slots: [Slot]) {
    self.slots = slots
  }

  /// `standIn` gives the number that takes an unsaved key's place, which is otherwise NULL.
  func sql(
    _ records: some Collection<Record>, _ bindings: Bindings,
    standIn: (Int) -> Int64? = { _ in nil }
  ) -> String {
    Self.select(
      items(records, count: records.count, bindings, standIn: standIn), count: records.count)
  }

  /// In a select list the arrays run side by side, and the server stores none of them.
  static func select(_ items: [String], count: Int) -> String {
    "SELECT \((items + ["generate_series(0, \(count - 1)) AS \(place)"]).commaSeparated)"
  }

  func items(
    _ records: some Sequence<Record>, count: Int, _ bindings: Bindings,
    standIn: (Int) -> Int64? = { _ in nil }
  ) -> [String] {
    var arrays = slots.map { ArrayArgument(of: $0.type.carrier, count: count) }
    let width = (slots.map(\.position).max() ?? -1) + 1
    let places = (0..<width).map { position in slots.firstIndex { $0.position == position } ?? -1 }
    for record in records where width > 0 {
      record.forEachCell { position, cell in
        guard position < width, case let place = places[position], place >= 0 else { return }
        guard case .unsavedKey(let number) = cell else { return arrays[place].append(cell) }
        arrays[place].append(standIn(number).map(Cell.integer) ?? .null)
      }
    }
    return zip(slots, arrays).map { slot, array in
      let values = "unnest(\(array.bind(to: bindings)))"
      let cast = slot.type.reading(values) + slot.type.collateClause
      return "\(slot.isCast ? cast : values) AS \(slot.name)"
    }
  }
}

extension Range<Int> {
  /// One bad value fails a whole statement. This finds the first few, in a few round trips each, and
  /// has run `body` on all else that comes before the last of them.
  func failures(atMost limit: Int, _ body: (Range<Int>) throws -> Void) throws -> [(
    position: Int, error: DatabaseError
  )] {
    guard !isEmpty, limit > 0 else { return [] }
    do {
      try body(self)
      return []
    } catch let error as DatabaseError where error.isAboutValues {
      guard count > 1 else { return [(lowerBound, error)] }
      let first = try prefix(count / 2).failures(atMost: limit, body)
      return try first + dropFirst(count / 2).failures(atMost: limit - first.count, body)
    }
  }

  /// Runs `body` on all the keys but the few that their type does not take, as a typed key or one under
  /// a declared reference may be. `isUnfit` tells those from a key whose rows could not be read.
  func skippingUnfitKeys(
    where isUnfit: (Int) throws -> Bool = { _ in true }, _ body: (Range<Int>) throws -> Void
  ) throws {
    let mostUnfitKeys = 20
    let failures = try failures(atMost: mostUnfitKeys, body)
    for (place, error) in failures
    where try !error.isAboutData || failures.count == mostUnfitKeys || !isUnfit(place) {
      throw error
    }
  }
}
