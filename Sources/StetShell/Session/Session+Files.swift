import StetDrafts
import StetExchange
import StetStore

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

extension Session {
  /// Opens a path that a command was given. That can wait, on a named pipe.
  func openForReading(_ typed: String) throws -> InputFile {
    try settle()
    return try InputFile(path: permitted(paths.forReading(typed), typed), name: typed)
  }

  func openForWriting(_ typed: String) throws -> FileReplacement {
    let path = try permitted(paths.forWriting(typed), typed)
    let replacement = try FileReplacement(path: path, name: typed)
    var header = [UInt8](repeating: 0, count: 16)
    if access(path, F_OK) == 0 {
      _ = try header.withUnsafeMutableBufferPointer {
        try InputFile(path: path, name: typed).fill($0)
      }
    }
    guard !header.elementsEqual("SQLite format 3\0".utf8) else {
      throw Refusal(.overwritesDatabase(name: typed))
    }
    return replacement
  }

  /// For `readfile()`, which runs inside a transaction and so must never wait.
  func contents(ofFile typed: String) throws -> [UInt8] {
    let path = try permitted(paths.forReading(typed), typed)
    var status = stat()
    guard stat(path, &status) != 0 || status.st_mode & S_IFMT == S_IFREG else {
      throw Refusal(.notRegular(name: typed))
    }
    return try InputFile(path: path, name: typed).contents(limit: Limits.fieldBytes)
  }

  private func permitted(_ path: String, _ typed: String) throws -> String {
    guard !path.utf8.contains(0) else { throw Refusal(.pathHoldsNUL) }
    guard !store.ownsFile(at: path) else {
      throw Refusal(.ownedByDatabase(name: typed))
    }
    return path
  }
}
