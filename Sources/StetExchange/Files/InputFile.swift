import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The owner of a file that is open for reading.
package final class InputFile {
  /// The path as the user gave it.
  package let name: String
  let path: String
  let descriptor: Int32

  package static var standardInput: InputFile {
    InputFile(dup(STDIN_FILENO), path: "/dev/stdin", name: "the input")
  }

  private init(_ descriptor: Int32, path: String, name: String) {
    self.descriptor = descriptor
    self.path = path
    self.name = name
  }

  package convenience init(path: String, name: String? = nil) throws {
    let descriptor = open(path, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else {
      throw Refusal(.unreadable(name: name ?? path, error: systemError))
    }
    self.init(descriptor, path: path, name: name ?? path)
  }

  deinit { close(descriptor) }

  package var status: FileStatus? { FileStatus(descriptor: descriptor) }

  /// Fills the start of `buffer` and says how much, or 0 at the end.
  package func fill(_ buffer: UnsafeMutableBufferPointer<UInt8>) throws -> Int {
    while true {
      try Interruption.check()
      let count = readSome(into: buffer, from: descriptor)
      if count >= 0 { return count }
      guard errno == EINTR else {
        throw Refusal(.unreadable(name: name, error: systemError))
      }
    }
  }

  /// Fills as much of `buffer` as a regular file has from an offset on, and leaves its position as it is.
  func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws -> Int {
    var filled = 0
    while filled < buffer.count, let start = buffer.baseAddress {
      try Interruption.check()
      let count = pread(descriptor, start + filled, buffer.count - filled, off_t(offset + filled))
      if count == 0 { break }
      guard count > 0 || errno == EINTR else {
        throw Refusal(.unreadable(name: name, error: systemError))
      }
      filled += max(count, 0)
    }
    return filled
  }

  package func bytes(at offset: Int, count: Int) throws -> [UInt8] {
    try [UInt8](unsafeUninitializedCapacity: count) { buffer, filled in
      let room = UnsafeMutableBufferPointer(rebasing: buffer.prefix(count))
      filled = try read(into: UnsafeMutableRawBufferPointer(room), at: offset)
    }
  }

  func digest() throws -> FileDigest {
    var digest = FileDigest()
    while case let block = try bytes(at: digest.size, count: 256 << 10), !block.isEmpty {
      block.withUnsafeBufferPointer { digest.add($0) }
    }
    return digest
  }

  package func contents(limit: Int) throws -> [UInt8] {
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
