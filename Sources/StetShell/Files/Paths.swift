import StetDrafts

/// Where the paths that commands are given lead.
package struct Paths {
  /// A transcript reads beside itself, and writes only to a scratch folder.
  var confinement: (source: String, scratch: ScratchFolder)?

  package init() {}

  func forReading(_ path: String) -> String {
    guard let confinement else { return expandingHome(path) }
    if access(forWriting(path), F_OK) == 0 { return forWriting(path) }
    return path.hasPrefix("/") ? path : confinement.source + expandingHome(path)
  }

  func forWriting(_ path: String) -> String {
    guard let confinement else { return expandingHome(path) }
    let parts = path.split(separator: "/").filter { $0 != "." }
    return confinement.scratch.path + "/%" + parts.joined(separator: "%")
  }

  private func expandingHome(_ path: String) -> String {
    guard confinement == nil, path.hasPrefix("~/"), let home = setting("HOME") else { return path }
    return home + path.dropFirst()
  }
}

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
    _ = try? header.withUnsafeMutableBufferPointer { try InputFile(path: path).fill($0) }
    guard !header.elementsEqual("SQLite format 3\0".utf8) else {
      throw Refusal("\(typed) is a database, which this would overwrite; name a new file")
    }
    return replacement
  }

  /// For `readfile()`, which runs inside a transaction and so must never wait.
  func contents(ofFile typed: String) throws -> [UInt8] {
    let path = try permitted(paths.forReading(typed), typed)
    var status = stat()
    guard stat(path, &status) != 0 || status.st_mode & S_IFMT == S_IFREG else {
      throw Refusal("\(typed) is not a regular file; give the path of one")
    }
    return try InputFile(path: path, name: typed).contents(limit: Limits.fieldBytes)
  }

  private func permitted(_ path: String, _ typed: String) throws -> String {
    guard !path.utf8.contains(0) else { throw Refusal("a path cannot hold a NUL byte; remove it") }
    guard !store.ownsFile(at: path) else {
      throw Refusal("\(typed) belongs to the open database; choose another path")
    }
    return path
  }
}
