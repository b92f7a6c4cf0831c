import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Returns false, with `errno` set, if the reader has gone or the disk is full.
package func writeAll(_ bytes: UnsafeBufferPointer<UInt8>, to descriptor: Int32) -> Bool {
  var taken = 0
  while taken < bytes.count {
    let count = writeSome(bytes.part(taken..<bytes.count), to: descriptor)
    guard count >= 0 || errno == EINTR || errno == EAGAIN else { return false }
    if count < 0 { waitUntilWritable(descriptor, milliseconds: -1) }
    taken += max(count, 0)
  }
  return true
}

func writeSome(_ bytes: UnsafeBufferPointer<UInt8>, to descriptor: Int32) -> Int {
  write(descriptor, bytes.baseAddress, bytes.count)
}

func waitUntilWritable(_ descriptor: Int32, milliseconds: Int32) {
  var request = pollfd(fd: descriptor, events: Int16(POLLOUT), revents: 0)
  poll(&request, 1, milliseconds)
}

/// How many bytes it now holds, or nil if it is no pipe or the system will not widen it.
func widenPipe(_ descriptor: Int32) -> Int? {
  #if os(Linux)
    // Glibc hides `F_SETPIPE_SZ` from Swift. The size is the most that Linux allows by default.
    let setPipeSize: Int32 = 1031
    let size = fcntl(descriptor, setPipeSize, 1 << 20)
    return size > 0 ? Int(size) : nil
  #else
    return nil
  #endif
}

/// The owner of a file that is open for reading.
package final class InputFile {
  let name: String
  private let descriptor: Int32

  static var standardInput: InputFile { InputFile(dup(STDIN_FILENO), name: "the input") }

  private init(_ descriptor: Int32, name: String) {
    (self.descriptor, self.name) = (descriptor, name)
  }

  /// `name` is the path as the user gave it.
  package convenience init(path: String, name: String? = nil) throws {
    let descriptor = open(path, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else {
      throw Refusal(.unreadable(name: name ?? path, error: systemError))
    }
    self.init(descriptor, name: name ?? path)
  }

  deinit { close(descriptor) }

  /// Fills the start of `buffer` and says how much, or 0 at the end.
  func fill(_ buffer: UnsafeMutableBufferPointer<UInt8>) throws -> Int {
    while true {
      try Interruption.check()
      let count = read(descriptor, buffer.baseAddress, buffer.count)
      if count >= 0 { return count }
      guard errno == EINTR else {
        throw Refusal(.unreadable(name: name, error: systemError))
      }
    }
  }

  func contents(limit: Int) throws -> [UInt8] {
    var (all, block): ([UInt8], [UInt8]) = ([], [UInt8](repeating: 0, count: 64 << 10))
    while case let count = try block.withUnsafeMutableBufferPointer({ try fill($0) }), count > 0 {
      all += block[..<count]
      guard all.count <= limit else {
        throw Refusal(.tooLarge(name: name, limit: limit))
      }
    }
    return all
  }

  package func text(limit: Int) throws -> String {
    guard let text = String(validating: try contents(limit: limit), as: UTF8.self) else {
      throw Refusal(.notUTF8File(name: name))
    }
    return text.unicodeScalars.first == "\u{FEFF}" ? String(text.unicodeScalars.dropFirst()) : text
  }
}
