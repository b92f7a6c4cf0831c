import StetDrafts
import StetValues

/// Finds the field that a column's name means: `Unit Price` is `unit_price`.
struct FieldMatcher {
  let fields: [Field]
  /// Nil to take every field that the file has.
  var takenColumns: ColumnSet?
  /// The positions of the fields that a file with whole rows has.
  var requiredForWholeRow: Set<Int>
  /// Gives a field of numbers the form that it has for a date.
  var dating: (Field) throws -> Field = { $0 }
  /// The columns that `map` takes under another name, each with that field's position.
  var mapped: [(column: String, field: Int)] = []
  /// False for an earlier export, which most likely has the fields' own names.
  var insistsOnMap: Bool = true
  private let exact: [[UInt8]: Int]
  /// Nil where two fields share a spelling, which then means neither.
  private let folded: [String: Int?]
  private let squeezed: [String: Int?]
  /// Says why a name that a person may take for a field is not one.
  private let explain: (String) -> Refusal?

  init(_ fields: [Field], explain: @escaping (String) -> Refusal? = { _ in nil }) {
    (self.fields, self.explain, requiredForWholeRow) = (fields, explain, Set(fields.indices))
    func index(by spelling: (String) -> String) -> [String: Int?] {
      Dictionary(fields.indices.map { (spelling(fields[$0].name), $0) }) { _, _ in nil }
    }
    exact = Dictionary(fields.indices.map { (Array(fields[$0].name.utf8), $0) }) { first, _ in first
    }
    folded = index { $0.lowercased() }
    squeezed = index(by: Self.squeezing)
  }

  var takesAllFields: Bool { takenColumns == nil }

  /// The position in `fields`.
  func index(of name: [UInt8]) -> Int? {
    guard !mapped.isEmpty else { return indexOfField(named: name) }
    let renamed = mapping(of: name).map { mapped[$0].field }
    return insistsOnMap
      ? renamed ?? indexOfField(named: name) : indexOfField(named: name) ?? renamed
  }

  /// Refuses a `map` of a column that the file lacks, whose field would be left out in silence.
  func requireMappedColumns(among names: [[UInt8]], line: Int) throws {
    let used = Set(names.compactMap(mapping))
    guard insistsOnMap, let unused = mapped.indices.first(where: { !used.contains($0) }) else {
      return
    }
    throw Refusal(line: line, .unmappedColumn(name: mapped[unused].column))
  }

  /// The position in `mapped`.
  private func mapping(of name: [UInt8]) -> Int? {
    guard !mapped.isEmpty, name.count <= 1024 else { return nil }
    let text = String(decoding: name, as: UTF8.self)
    return mapped.firstIndex { $0.column == text }
      ?? mapped.firstIndex { Self.squeezing($0.column) == Self.squeezing(text) }
  }

  private func indexOfField(named name: [UInt8]) -> Int? {
    if let index = exact[name] { return index }
    guard name.count <= 1024 else { return nil }
    let text = name.withUnsafeBufferPointer { String(decoding: $0.withoutPadding, as: UTF8.self) }
    if let index = folded[text.lowercased()] { return index }
    let letters = Self.squeezing(text)
    return letters.isEmpty ? nil : squeezed[letters] ?? nil
  }

  func unknown(_ name: [UInt8], line: Int) -> Refusal {
    if let reason = explain(String(decoding: name, as: UTF8.self)) {
      return Refusal(line: line, cause: reason.cause)
    }
    let shown = name.withUnsafeBufferPointer(ValueText.excerpt)
    return Refusal(line: line, .unknownColumn(name: shown, names: names))
  }

  func repeated(_ index: Int, line: Int) -> Refusal {
    Refusal(line: line, .repeatedColumn(name: fields[index].name))
  }

  var names: String {
    fields.prefix(20).map(\.name).joined(separator: ", ") + (fields.count > 20 ? ", …" : "")
  }

  static func squeezing(_ name: String) -> String {
    name.lowercased().filter { !$0.isWhitespace && $0 != "_" && $0 != "-" }
  }
}
