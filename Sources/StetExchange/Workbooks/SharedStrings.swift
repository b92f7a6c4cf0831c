import StetDrafts
import StetEngine
import StetValues

/// A workbook's texts, to which its cells refer by number.
final class SharedStrings: XMLReader {
  /// End to end.
  private var bytes: [UInt8] = []
  private var ends: [UInt32] = []
  private var text: RichText = RichText()

  func open(_ name: XMLName, _ attributes: XMLAttributes) { text.open(name, at: bytes.count) }

  func close(_ name: XMLName) throws {
    text.close(name, in: &bytes)
    guard name.is("si") else { return }
    try Memory.hold(byteCount: bytes.count - Int(ends.last ?? 0) + 4)
    ends.append(UInt32(clamping: bytes.count))
  }

  func add(_ piece: UnsafeBufferPointer<UInt8>) {
    if text.isInText { bytes += piece }
  }

  /// Returns false if there is no such text.
  func append(_ number: Int, to target: inout [UInt8]) -> Bool {
    guard ends.indices.contains(number) else { return false }
    target += bytes[Int(number == 0 ? 0 : ends[number - 1])..<Int(ends[number])]
    return true
  }
}

/// Follows the runs of a text, which may each have their own font. A reading aid for Japanese is no part of it.
struct RichText {
  private(set) var isInText: Bool = false
  private var isInReadingAid: Bool = false
  private var start: Int = 0

  /// `offset` is where the next piece of text would go.
  @inline(__always) mutating func open(_ name: XMLName, at offset: Int) {
    if name.is("t") {
      isInText = !isInReadingAid
      start = offset
    } else if name.is("rph") {
      isInReadingAid = true
    }
  }

  @inline(__always) mutating func close(_ name: XMLName, in bytes: inout [UInt8]) {
    if isInText {
      SheetText.unescape(&bytes, from: min(start, bytes.count))
      isInText = false
    } else if name.is("rph") {
      isInReadingAid = false
    }
  }
}
