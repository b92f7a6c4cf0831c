import StetDrafts
import StetValues

/// Decides, for each field of JSON in a JSON file, what its strings are.
///
/// Some programs write such a field's text as a string, so that `"[1]"` is an array. Others nest the value,
/// so that `"123"` is a string. One column is written in one way:
///
///     "[1]"  "123"            JSON text, since all of them parse
///     "[1]"  "abc"            strings, since one does not
///     [1]    "123"            strings, since the column nests its values
///     "[1]"  "[2"             JSON text with a slip in it, which is refused
struct JSONColumns {
  private struct Evidence {
    var hasNestedValue: Bool = false
    /// A string that is no JSON text, and does not look like an attempt at some.
    var hasPlainString: Bool = false
    var hasBrokenContainer: Bool = false
    var hasScalarText: Bool = false

    var holdsStrings: Bool {
      hasPlainString || (hasNestedValue && (hasScalarText || hasBrokenContainer))
    }
  }

  private var evidence: [Int: Evidence] = [:]

  mutating func noteNestedValue(in column: Int) {
    evidence[column, default: Evidence()].hasNestedValue = true
  }

  /// Takes it as JSON text for now, with the string as its alternative. `written` has its quotes.
  mutating func append(
    string: [UInt8], writtenAs written: [UInt8], field index: Int, to collector: inout RowCollector
  ) throws {
    let field = collector.readers[index].field
    var quoted = written
    if !quoted.withUnsafeBufferPointer(JSONParser.accepts) {
      quoted = []
      string.withUnsafeBufferPointer { JSONText.append(.text($0), to: &quoted) }
    }
    let asString = try quoted.withUnsafeBufferPointer { text in
      try ValueReader.value(ofText: text, for: field, now: nil)
    }
    try string.withUnsafeBufferPointer { text in
      let isContainer = JSONParser.opensContainer(text)
      do {
        try collector.append(ValueReader.value(ofText: text, for: field, now: nil), field: index)
        collector.remarkOnLastCell(.jsonText, asWritten: asString)
        if !isContainer { evidence[field.column, default: Evidence()].hasScalarText = true }
      } catch let refusal as Refusal {
        try collector.append(asString, field: index)
        collector.remarkOnLastCell(
          .jsonString, asWritten: field.holding(asWritten: text), refusal: refusal)
        let sign = isContainer ? \Evidence.hasBrokenContainer : \.hasPlainString
        evidence[field.column, default: Evidence()][keyPath: sign] = true
      }
    }
  }

  func settle(_ file: inout ImportedRows) {
    guard evidence.values.contains(where: \.holdsStrings) else { return }
    let columns = file.shapes.map { fields in fields.map(\.column) }
    let shapes = file.rows.map(\.shape)
    func isAmongStrings(_ remark: Remark) -> Bool {
      evidence[columns[shapes[remark.row]][remark.position]]?.holdsStrings == true
    }
    file.takeAlternatives(as: .jsonString) { $0.kind == .jsonText && isAmongStrings($0) }
    for index in file.remarks.indices
    where file.remarks[index].kind == .jsonString && isAmongStrings(file.remarks[index]) {
      file.remarks[index].refusal = nil
    }
  }
}
