import CSQLite
import StetDrafts

/// A database's place in the file system. It never opens the file while SQLite has it, because
/// closing any descriptor would drop the process's locks.
struct DatabaseFile {
  /// Changes whenever the file is written or replaced.
  struct Stamp: Equatable {
    let inode: UInt64
    let size: Int
    let seconds: Int
    let nanoseconds: Int
  }

  /// Absolute, with links resolved, so that every name for the file shares one history.
  let path: String
  let status: stat

  private static let companions: [String] = ["-wal", "-shm", "-journal"]

  init(_ given: String) throws {
    guard let resolved = Self.resolve(given), let status = Self.status(of: resolved) else {
      let advice = errno == ENOENT ? "check the path, or make it with --create" : "check the path"
      throw Refusal("\(systemError); \(advice)")
    }
    guard status.st_mode & S_IFMT == S_IFREG else {
      throw Refusal("not a regular file; give the path of a SQLite database")
    }
    (path, self.status) = (resolved, status)
  }

  static func create(_ path: String, from schema: String, clock: FixedClock?) throws {
    let descriptor = open(path, O_CREAT | O_EXCL | O_WRONLY, 0o666)
    guard descriptor >= 0 else {
      let advice = errno == EEXIST ? "open it without --create" : "check the path"
      throw Refusal("\(systemError); \(advice)")
    }
    close(descriptor)
    do {
      try DatabaseFile(path).connect(clock: clock).build(from: schema)
    } catch {
      for suffix in [""] + companions { unlink(path + suffix) }
      throw error
    }
  }

  func connect(clock: FixedClock? = nil) throws -> Connection {
    let hasLog = hasCompanion("-wal")
    let connection = try Connection(path: path, clock: clock)
    // Closing would fold a log that was already there into the file, even after only reading.
    if hasLog { connection.set(option: SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true) }
    return connection
  }

  var stamp: Stamp? {
    Self.status(of: path).map {
      Stamp(
        inode: UInt64($0.st_ino), size: Int($0.st_size), seconds: $0.modified.tv_sec,
        nanoseconds: $0.modified.tv_nsec)
    }
  }

  var isStillInPlace: Bool { Self.status(of: path).map(status.isSameFile) ?? false }

  func hasCompanion(_ suffix: String) -> Bool {
    Self.status(of: path + suffix) != nil
  }

  func owns(_ other: String) -> Bool {
    let family = [path, path + HistoryFile.suffix].flatMap { base in
      [base] + Self.companions.map { base + $0 }
    }
    if let status = Self.status(of: other) {
      return family.contains { Self.status(of: $0).map(status.isSameFile) ?? false }
    }
    let name = other.split(separator: "/").last ?? ""
    let folder = Self.resolve(other.dropLast(name.count) + ".")
    return folder.map { family.contains(($0 == "/" ? "" : $0) + "/" + name) } ?? false
  }

  static func status(of path: String) -> stat? {
    var status = stat()
    return stat(path, &status) == 0 ? status : nil
  }

  private static func resolve(_ path: String) -> String? {
    guard let resolved = realpath(path, nil) else { return nil }
    defer { free(resolved) }
    return String(cString: resolved)
  }
}

extension stat {
  fileprivate func isSameFile(as other: stat) -> Bool {
    st_dev == other.st_dev && st_ino == other.st_ino
  }
}

/// What the last failed system call reported.
package var systemError: String { String(cString: strerror(errno)).lowercased() }

extension Connection {
  /// Runs a schema's statements on a new, empty database.
  func build(from schema: String) throws {
    do {
      guard !schema.utf8.contains(0) else {
        throw Refusal("the schema holds a NUL byte; remove it")
      }
      try execute(schema)
      if isInTransaction { try execute("COMMIT") }
    } catch let error as DatabaseError where error.isAboutSQL || error.isConstraint {
      throw Refusal("the schema's SQL failed: \(error.message); correct it")
    }
  }
}
