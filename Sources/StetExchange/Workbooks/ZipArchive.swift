import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A workbook's archive, open for reading. All that is unpacked from it counts towards one limit.
final class ZipArchive {
  let name: String
  private let zip: ZipLibrary
  private let handle: ZipLibrary.Handle
  /// The members that have been counted, and the sum of their sizes.
  private var counted: Set<String> = []
  private var unpackedBytes: UInt64 = 0

  private static let ignoringCase: UInt32 = 1

  init(_ file: InputFile) throws {
    guard file.status?.isRegular == true else { throw Refusal(.notSeekable(path: file.name)) }
    name = file.name
    zip = try ZipLibrary.shared.get()
    var code: Int32 = 0
    // The library closes the descriptor that it has been given, unless it fails.
    let descriptor = dup(file.descriptor)
    guard let handle = zip.openDescriptor(descriptor, 0, &code) else {
      close(descriptor)
      let startsAsArchive = try file.bytes(at: 0, count: 2).elementsEqual("PK".utf8)
      throw Refusal(
        startsAsArchive
          ? .damaged(path: name, cause: "its list of parts cannot be read, so it may be cut off")
          : .notAWorkbook(path: name))
    }
    self.handle = handle
  }

  deinit { zip.discard(handle) }

  func has(_ member: String) -> Bool { size(of: member) != nil }

  func damage(_ cause: String) -> Refusal { Refusal(.damaged(path: name, cause: cause)) }

  /// Refuses at once what would unpack past the limit. A member cannot hold more than it says it does.
  func admit(_ member: String) throws {
    guard let size = size(of: member) else { throw damage("it has no part \(member)") }
    if counted.insert(member).inserted {
      unpackedBytes += min(size, UInt64(WorkbookLimits.unpackedBytes) + 1)
    }
    guard unpackedBytes <= WorkbookLimits.unpackedBytes else {
      throw Refusal(.unpacksTooLarge(path: name))
    }
  }

  /// Hands `body` a member piece by piece, for as long as it returns true.
  func read(_ member: String, _ body: ([UInt8]) throws -> Bool) throws {
    try admit(member)
    guard var rest = size(of: member), let file = zip.openMember(handle, member, Self.ignoringCase)
    else { throw damage("\(member): \(String(cString: zip.archiveError(handle)))") }
    defer { _ = zip.closeMember(file) }
    let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: 128 << 10, alignment: 1)
    defer { buffer.deallocate() }
    while true {
      try Interruption.check()
      let count = zip.read(file, buffer.baseAddress, UInt64(buffer.count))
      guard count >= 0 else { throw damage("\(member): \(String(cString: zip.memberError(file)))") }
      guard count <= rest else { throw damage("\(member) is longer than it says") }
      rest -= UInt64(count)
      guard count > 0, try body(Array(buffer[..<Int(count)])) else {
        return
      }
    }
  }

  private func size(of member: String) -> UInt64? {
    var status = [UInt64](repeating: 0, count: 16)
    return zip.status(handle, member, Self.ignoringCase, &status) == 0 ? status[3] : nil
  }
}
