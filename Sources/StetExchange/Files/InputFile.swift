import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The owner of a file that is open for reading.
package final class InputFile {
  package let name: String
  private let descriptor: Int32

  package static var standardInput: InputFile { InputFile(dup(STDIN_FILENO), name: "the input") }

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
  package func fill(_ buffer: UnsafeMutableBufferPointer<UInt8>) throws -> Int {
    while true {
      try Interruption.check()
      let count = read(descriptor, buffer.baseAddress, buffer.count)
      if count >= 0 { return count }
      guard errno == EINTR else {
        throw Refusal(.unreadable(name: name, error: systemError))
      }
    }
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
