import StetDrafts
import StetStore

/// Looks for a text in values, in any letter case, as they are stored and as they are shown.
final class TextSearch {
  /// For each character, its UTF-8 in every letter case.
  private let spellings: [[[UInt8]]]
  private let isFirstByte: UnsafeMutablePointer<Bool> = .allocate(capacity: 256)
  private let shortest: Int
  /// Numbers, dates and UUIDs are only spelled out for a text that could stand in one.
  private let fitsInteger: Bool
  private let fitsReal: Bool
  private let fitsDate: Bool
  private let fitsUUID: Bool
  private var shown: [UInt8] = []

  init(_ text: String) {
    spellings = text.unicodeScalars.map { scalar in
      let (own, upper) = (String(scalar), String(scalar).uppercased())
      let cases = [own, own.lowercased(), upper, upper.lowercased()] + (upper == "Σ" ? ["ς"] : [])
      return Array(Set(cases.map { Array($0.utf8) })).sorted { $0.count > $1.count }
    }
    isFirstByte.initialize(repeating: false, count: 256)
    for spelling in spellings.first ?? [] { isFirstByte[Int(spelling[0])] = true }
    shortest = spellings.reduce(0) { $0 + ($1.last?.count ?? 0) }
    func fits(_ others: String) -> Bool {
      text.utf8.allSatisfy { $0 &- 48 < 10 || others.utf8.contains($0.asciiLowercased) }
    }
    (fitsInteger, fitsReal, fitsDate, fitsUUID) = (
      fits("-"), fits("-.e+"), fits("-:. "), fits("-abcdef")
    )
  }

  deinit { isFirstByte.deallocate() }

  /// The number that only stands in for a key is no data.
  func passesOver(_ field: Field, in table: Table) -> Bool {
    table.isRowid(field) && (table.stored.hasHiddenRowid || !fitsInteger)
  }

  @inline(__always) func isFound(in cell: Cell, as form: Form) -> Bool {
    switch cell {
    case .text(let text): firstOffset(in: text) != nil
    case .integer:
      (fitsInteger && isShown(in: cell, as: .integer))
        || (fitsDate && form.date != nil && isShown(in: cell, as: form))
    case .real:
      (fitsReal && isShown(in: cell, as: .real))
        || (fitsDate && form.date != nil && isShown(in: cell, as: form))
    case .blob(let bytes): isFound(inBlob: bytes, as: form)
    case .null, .unsavedKey: false
    }
  }

  /// A blob that was found as text is shown as text.
  func readable(_ value: Value, as form: Form) -> Value {
    guard case .blob(let bytes) = value, form.uuid == nil, form != .json(.binary) else {
      return value
    }
    return .text(bytes)
  }

  @inline(__always) func firstOffset(in text: UnsafeBufferPointer<UInt8>) -> Int? {
    guard text.count >= shortest else { return nil }
    let isFirstByte = isFirstByte
    for start in 0...text.count - shortest
    where isFirstByte[Int(text[start])] && matches(text, at: start) {
      return start
    }
    return nil
  }

  private func matches(_ text: UnsafeBufferPointer<UInt8>, at start: Int) -> Bool {
    var offset = start
    for cases in spellings {
      guard let spelling = cases.first(where: { text[offset...].starts(with: $0) }) else {
        return false
      }
      offset += spelling.count
    }
    return true
  }

  private func isFound(inBlob bytes: UnsafeBufferPointer<UInt8>, as form: Form) -> Bool {
    if form.uuid?.holdsBlobs == true && bytes.count == 16 {
      return fitsUUID && isShown(in: .blob(bytes), as: form.uuid == .undecided ? .uuid(.rfc) : form)
    }
    if case .json(let json) = form, let text = json.text(of: bytes) {
      return text.withUnsafeBufferPointer(firstOffset) != nil
    }
    // An image holds any few letters by chance.
    return firstOffset(in: bytes) != nil && bytes.isValidUTF8
  }

  private func isShown(in cell: Cell, as form: Form) -> Bool {
    shown.removeAll(keepingCapacity: true)
    ValueText.append(cell, as: form, to: &shown)
    return shown.withUnsafeBufferPointer(firstOffset) != nil
  }
}
