import StetDrafts
import StetEngine
import StetValues

/// Looks for a text in values, in any letter case, as they are stored and as they are shown.
final class TextSearch {
  /// A byte that every match has at one offset, but for the bits in which its cases differ. Each is held
  /// eight times, so that eight places are tried at once.
  private struct Probe {
    let offset: Int
    private let loose: UInt64
    private let wanted: UInt64

    init(_ cases: [UInt8], at offset: Int) {
      let bits = cases.reduce(0) { $0 | ($1 ^ (cases.first ?? 0)) }
      (self.offset, loose, wanted) = (
        offset, UInt64(bits) &* TextSearch.ones,
        UInt64((cases.first ?? 0) | bits) &* TextSearch.ones
      )
    }

    /// Zero in each byte that fits.
    @inline(__always) func misfits(_ bytes: UInt64) -> UInt64 { (bytes | loose) ^ wanted }
  }

  private static var ones: UInt64 { 0x0101_0101_0101_0101 }

  /// For each character, its UTF-8 in every letter case.
  let spellings: [[[UInt8]]]
  private let shortest: Int

  private let probes: (first: Probe, last: Probe)
  /// Numbers, dates and UUIDs are only spelled out for a text that could stand in one.
  private let fitsInteger: Bool
  /// The first that has enough digits.
  private let leastInteger: Int64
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
    shortest = spellings.reduce(0) { $0 + ($1.last?.count ?? 0) }
    // Past a character whose cases differ in length, offsets are not known.
    let steady = spellings.prefix { $0.first?.count == $0.last?.count }
    let end = steady.reduce(0) { $0 + $1[0].count }
    let first = Probe(spellings.first?.map { $0[0] } ?? [], at: 0)
    probes = (first, steady.last.map { Probe($0.compactMap(\.last), at: end - 1) } ?? first)
    leastInteger = shortest < 2 ? 0 : (1..<min(shortest, 19)).reduce(1) { least, _ in least * 10 }
    func fits(_ others: String) -> Bool {
      text.utf8.allSatisfy { $0 &- 48 < 10 || others.utf8.contains($0.asciiLowercased) }
    }
    (fitsInteger, fitsReal, fitsDate, fitsUUID) = (
      fits("-"), fits("-.e+"), fits("-+:. "), fits("-abcdef")
    )
  }

  /// The number that only stands in for a key is no data.
  func passesOver(_ field: Field, in table: Table) -> Bool {
    table.isRowid(field) && (table.stored.hasHiddenRowid || !fitsInteger)
  }

  @inline(__always) func isFound(in cell: Cell, isDate: Bool, as form: @autoclosure () -> Form)
    -> Bool
  {
    switch cell {
    case .text(let text):
      firstOffset(in: text) != nil || (fitsDate && isDate && isShown(inZone: cell, as: form()))
    case .integer(let number):
      (fitsInteger && (number < 0 || number >= leastInteger) && isShown(in: cell, as: .integer))
        || (fitsDate && isDate && isShown(in: cell, as: form()))
    case .real:
      (fitsReal && isShown(in: cell, as: .real))
        || (fitsDate && isDate && isShown(in: cell, as: form()))
    case .blob(let bytes): isFound(inBlob: bytes, as: form())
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
    let (raw, places) = (UnsafeRawBufferPointer(text), text.count &- shortest &+ 1)
    let (first, last) = probes
    var start = 0
    // Nearly all of a search is spent here. The last word overlaps the one before it.
    while start < places && places >= 8 {
      let place = min(start, places &- 8)
      let misfits =
        first.misfits(raw.loadUnaligned(fromByteOffset: place, as: UInt64.self))
        | last.misfits(raw.loadUnaligned(fromByteOffset: place &+ last.offset, as: UInt64.self))
      if (misfits &- Self.ones) & ~misfits & (Self.ones << 7) != 0,
        let found = firstOffset(in: text, among: place..<place &+ 8)
      {
        return found
      }
      start &+= 8
    }
    return (1..<8).contains(places) ? firstOffset(in: text, among: 0..<places) : nil
  }

  @inline(never) private func firstOffset(
    in text: UnsafeBufferPointer<UInt8>, among places: Range<Int>
  ) -> Int? {
    let (first, last) = probes
    return places.first { place in
      (first.misfits(UInt64(text[place])) | last.misfits(UInt64(text[place &+ last.offset]))) & 0xFF
        == 0 && matches(text, at: place)
    }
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

  @inline(never) private func isFound(inBlob bytes: UnsafeBufferPointer<UInt8>, as form: Form)
    -> Bool
  {
    if form.uuid?.holdsBlobs == true && bytes.count == 16 {
      return fitsUUID && isShown(in: .blob(bytes), as: form.uuid == .undecided ? .uuid(.rfc) : form)
    }
    if case .json(let json) = form, let text = json.text(of: bytes) {
      return text.withUnsafeBufferPointer({ firstOffset(in: $0) }) != nil
    }
    // An image holds any few letters by chance.
    return firstOffset(in: bytes) != nil && bytes.isValidUTF8
  }

  /// A server's times are held in UTC, and shown in the connection's zone.
  @inline(never) private func isShown(inZone cell: Cell, as form: Form) -> Bool {
    form.date?.shownZone != nil && isShown(in: cell, as: form)
  }

  @inline(never) private func isShown(in cell: Cell, as form: Form) -> Bool {
    shown.removeAll(keepingCapacity: true)
    ValueText.append(cell, as: form, to: &shown)
    return shown.withUnsafeBufferPointer({ firstOffset(in: $0) }) != nil
  }
}
