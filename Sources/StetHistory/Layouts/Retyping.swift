import StetDrafts
import StetEngine
import StetValues

/// Carries the values of a column over to the type that it has now, where that loses nothing.
final class Retyping {
  let column: Int
  private let table: StoredTable
  private let view: StackView
  /// False where the earlier type is not known, and may be the same.
  private let isCertain: Bool
  private var converted: [Value: Value] = [:]
  private var causes: [Value: String] = [:]

  /// Each costs a round trip, and the first already stops whatever needs it.
  private static let mostUnfitValues: Int = 20

  init(of column: Int, in table: StoredTable, isCertain: Bool, through view: StackView) {
    self.column = column
    self.table = table
    self.isCertain = isCertain
    self.view = view
  }

  /// A value that does not fit stays as it was.
  func convert(_ value: Value) -> Value { converted[value] ?? value }

  func requireFit(_ value: Value) throws {
    guard let cause = causes[value] else { return }
    throw Refusal(
      .unfitOldValue(column: table.columns[column].name, table: table.name, cause: cause))
  }

  /// Asks the engine about all these records at once.
  func learn(_ records: [Record]) throws {
    let own = table.columns[column]
    let mayRound =
      isCertain
      || (own.declaredType.contains("(") && view.dialect.capabilities.convertsValuesAsItStores)
    var seen: Set<Value> = []
    var values = records.compactMap { record -> Value? in
      guard mayRound || !record.withCell(at: column, own.affinity.keeps) else { return nil }
      let value = record[column]
      let isNew = converted[value] == nil && causes[value] == nil && seen.insert(value).inserted
      return isNew && !value.isNull && value.unsavedNumber == nil ? value : nil
    }
    while !values.isEmpty {
      do { return try take(values) } catch let refusal as Refusal {
        guard let unfit = refusal.cause as? UnfitValue else { throw refusal }
        let givesUp = causes.count >= Self.mostUnfitValues
        for value in givesUp ? values : [values.remove(at: unfit.position)] {
          causes[value] = refusal.gist
        }
        if givesUp { return }
      }
    }
  }

  private func take(_ values: [Value]) throws {
    let given = try values.map {
      Record([try view.dialect.stored($0, as: table.columns[column].affinity)])
    }
    for (old, new) in zip(values, try view.transaction.stored(given, in: [column], of: table)) {
      if Self.meanTheSame(old, new[0]) {
        converted[old] = new[0]
      } else {
        causes[old] = "\(old.mention) would become \(new[0].mention)"
      }
    }
  }

  /// The same text, the same number, or a day and its midnight.
  private static func meanTheSame(_ old: Value, _ new: Value) -> Bool {
    func plain(_ value: Value) -> Substring {
      var text = value.mention[...]
      if text.hasSuffix(" 00:00:00") { text = text.dropLast(9) }
      guard text.contains("."), text.allSatisfy({ $0.isNumber || $0 == "." || $0 == "-" }) else {
        return text
      }
      while text.last == "0" { text = text.dropLast() }
      return text.last == "." ? text.dropLast() : text
    }
    if case (.blob, _) = (old, new) { return old == new }
    return old == new || plain(old) == plain(new)
  }
}
