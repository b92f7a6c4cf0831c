import StetDrafts
import StetEngine
import StetValues

/// The numbers that SQL sees in place of unsaved keys. They lie near the top of the narrowest type that
/// holds each key, so that new rows sort last, and no row has one of them as its key.
///
/// Any other column may hold such a number by chance. What tells the two apart is that data stays the
/// same when the SQL runs again with other stand-ins.
final class StandIns {
  /// The unsaved keys that have one type, and the numbers that they may get.
  private struct Pool {
    let range: ClosedRange<Int64>
    var unsavedNumbers: [Int] = []
    var keyColumns: [(relation: Relation, column: Int)] = []
    /// The room above the usual stand-ins, for sums such as `id + 1`.
    let headroom: Int64

    init(of range: ClosedRange<Int64>) {
      self.range = range
      let isWide = range.upperBound == .max
      headroom = range.upperBound / 977 + (isWide ? .random(in: 0..<1 << 52) : 0)
    }

    /// No data holds a `bigint` that was drawn at random.
    var mayBeData: Bool { range.upperBound != .max }

    /// Room for both sets, in several tries.
    private var width: Int64 { Int64(3 * unsavedNumbers.count + 1) * 8 }

    var windows: [ClosedRange<Int64>] { [shortWindow] + usualWindows }

    /// The highest numbers that have one digit less, so that a key's length shows as dependent on it.
    var shortWindow: ClosedRange<Int64> {
      let limit = String(range.upperBound).dropFirst().reduce(Int64(1)) { power, _ in power * 10 }
      let top = limit - 1 - headroom
      return (top - width...top).clamped(to: range)
    }

    /// Where they are looked for, the best first.
    var usualWindows: [ClosedRange<Int64>] {
      let usualTop = range.upperBound - headroom - 1
      let windows = [
        usualTop - width...usualTop, range.upperBound - width...range.upperBound,
        range.lowerBound...range.lowerBound + width,
      ]
      return windows.map { $0.clamped(to: range) }
    }
  }

  /// Switches to a second set, to tell a copy of a key from a number that is the same by chance.
  var isShifted: Bool = false
  /// One of the keys that SQL has been given.
  private(set) var usedNumber: Int?
  private var pools: [Pool] = []
  private var taken: Set<Int64> = []
  private var values: [Int: (usual: Int64, shifted: Int64)] = [:]
  private var numbers: [Int64: Int] = [:]

  init(for view: StackView, in schema: PostgresSchema) throws {
    guard view.hasUnsavedKeys else { return }
    for id in view.stack.tables.sorted(by: { $0.index < $1.index }) {
      try addKeys(of: view.catalog.stored(id), in: view, schema)
    }
    let requests = pools.filter(\.mayBeData).flatMap(Self.savedKeyRequests)
    for reply in requests.isEmpty ? [] : try schema.server.read(requests) {
      taken.formUnion(reply.lines.compactMap { Int64($0[0]) })
    }
    guard assign() else { throw Refusal(.tooManyRows) }
  }

  /// Whether SQL has been given a stand-in that some data might hold too.
  var mayBeMistaken: Bool { usedNumber != nil && pools.contains(where: \.mayBeData) }

  func value(of number: Int) -> Int64? {
    usedNumber = usedNumber ?? number
    return values[number].map { isShifted ? $0.shifted : $0.usual }
  }

  func shiftedValue(of number: Int) -> Int64? { values[number]?.shifted }

  /// The unsaved key that a cell stands for, unless it is that number by chance.
  func number(behind cell: Cell) -> Int? {
    if case .integer(let value) = cell { numbers[value] } else { nil }
  }

  /// Where stand-ins are looked for, and so where the numbers that data holds matter.
  var windows: [ClosedRange<Int64>] { pools.flatMap(\.windows) }

  var shiftedValues: Set<Int64> { Set(values.values.map(\.shifted)) }

  /// Gives every key a new stand-in, and none of these. Returns false if too few numbers are left.
  func change(avoiding held: Set<Int64>) -> Bool {
    taken.formUnion(held)
    taken.formUnion(numbers.keys)
    return assign()
  }

  // MARK: Choosing the numbers

  private func addKeys(of table: StoredTable, in view: StackView, _ schema: PostgresSchema) throws {
    guard let column = table.rowidColumn else { return }
    let versions = view.stack.allVersions(in: table.id)
    let unsaved = Set(versions.compactMap(\.address.id.packed.unsavedNumber))
    guard !unsaved.isEmpty else { return }

    let relation = try schema.relation(of: table)
    var range = relation.types[column].range ?? Int64.min...Int64.max
    for key in try view.catalog.foreignKeys(to: table) {
      for (holder, source) in zip(key.childColumns, key.parentColumns) where source == column {
        range = range.clamped(to: try schema.relation(of: key.child).types[holder].range ?? range)
      }
    }
    let place = pools.firstIndex { $0.range == range } ?? pools.count
    if place == pools.count { pools.append(Pool(of: range)) }
    pools[place].unsavedNumbers += unsaved.sorted()
    pools[place].keyColumns.append((relation, column))
    taken.formUnion(view.stack.integers(in: column, of: table.id))
  }

  private static func savedKeyRequests(of pool: Pool) -> [Request] {
    pool.keyColumns.map { relation, column in
      let name = relation.name(column)
      let conditions = pool.windows.map { "\(name) BETWEEN \($0.lowerBound) AND \($0.upperBound)" }
      return Request(
        "SELECT \(name) FROM \(relation.listed.sql) WHERE \(conditions.joined(separator: " OR "))"
      )
    }
  }

  /// For two `smallint` keys with nothing in the way, the usual stand-ins are 32732 and 32733, and the
  /// shifted ones 9965 and 9966: odd where the usual one is even. Returns false if too few are free.
  private func assign() -> Bool {
    var chosen: [Int: (usual: Int64, shifted: Int64)] = [:]
    var unavailable = taken
    for pool in pools {
      var usuals = pool.usualWindows.lazy.flatMap { $0.reversed() }.makeIterator()
      var others = pool.windows.lazy.flatMap { $0.reversed() }.makeIterator()
      var pairs: [(usual: Int64, shifted: Int64)] = []
      while pairs.count < pool.unsavedNumbers.count {
        guard let usual = usuals.next() else { return false }
        guard unavailable.insert(usual).inserted else { continue }
        var candidate = others.next()
        while let value = candidate, (value ^ usual) & 1 == 0 || unavailable.contains(value) {
          candidate = others.next()
        }
        guard let shifted = candidate else { return false }
        unavailable.insert(shifted)
        pairs.append((usual, shifted))
      }
      for (number, pair) in zip(pool.unsavedNumbers, pairs.sorted { $0.usual < $1.usual }) {
        chosen[number] = pair
      }
    }
    values = chosen
    numbers = Dictionary(chosen.map { ($0.value.usual, $0.key) }) { first, _ in first }
    return true
  }
}
