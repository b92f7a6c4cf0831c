import CStetSQLite
import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A database's place in the file system. It never opens the file while SQLite has it, because
/// closing any descriptor would drop the process's locks.
package struct DatabaseFile {
  /// Changes whenever the file is written or replaced.
  struct Stamp: Equatable {
    let inode: UInt64
    let size: Int
    let seconds: Int
    let nanoseconds: Int
  }

  /// Absolute, with links resolved, so that every name for the file shares one history.
  package let path: String
  let status: stat

  private static let companions: [String] = ["-wal", "-shm", "-journal"]

  package init(_ given: String) throws {
    guard let resolved = Self.resolve(given), let status = Self.status(of: resolved) else {

      throw Refusal(.unusablePath(error: systemError, isMissing: errno == ENOENT))
    }
    guard status.st_mode & S_IFMT == S_IFREG else {
      throw Refusal(.notRegularFile)
    }
    (path, self.status) = (resolved, status)
  }

  static func create(
    _ path: String, from schema: String, clock: FixedClock?, extensions: Extensions? = nil
  ) throws {
    let descriptor = open(path, O_CREAT | O_EXCL | O_WRONLY, 0o666)
    guard descriptor >= 0 else {

      throw Refusal(.uncreatablePath(error: systemError, exists: errno == EEXIST))
    }
    close(descriptor)
    do {
      let connection = try DatabaseFile(path).connect(clock: clock)
      try extensions?.load(into: connection)
      try connection.build(from: schema)
    } catch {
      for suffix in [""] + companions { unlink(path + suffix) }
      throw error
    }
  }

  /// Copies the database as it is at one moment, into a file that must not exist.
  package func copy(to target: String) throws {
    let original = try connect()
    try Self.create(target, from: "", clock: nil)
    let copy = try Connection(path: target)
    guard let backup = sqlite3_backup_init(copy.handle, "main", original.handle, "main") else {
      throw copy.error()
    }
    let code = sqlite3_backup_step(backup, -1)
    sqlite3_backup_finish(backup)
    guard code == SQLITE_DONE else { throw DatabaseError(code: code) }
  }

  /// A file in WAL mode needs its companions even to be read. Where they cannot be made, or are not to
  /// be left behind, an unwritable file without a log is read as it stands.
  package func connect(clock: FixedClock? = nil, leavingNoCompanions: Bool = false) throws
    -> Connection
  {
    let hasLog = hasCompanion("-wal")
    let isWritable = access(path, W_OK) == 0
    if isWritable { mendCompanions() }
    let connection = try Connection(path: path, clock: clock)
    // Closing would fold a log that was already there into the file, even after only reading.
    if hasLog { connection.foldLogOnClose(false) }
    guard !hasLog, !hasCompanion("-journal"), !isWritable || !isInWritableFolder,
      leavingNoCompanions || connection.lacksCompanions
    else { return connection }
    return try Connection(path: path, clock: clock, isImmutable: true)
  }

  private var isInWritableFolder: Bool {
    access(String(path[...(path.lastIndex(of: "/") ?? path.startIndex)]), W_OK) == 0
  }

  /// Companions that were made while the file was read-only stay so, and would stop every write.
  private func mendCompanions() {
    for name in ["-wal", "-shm"].map({ path + $0 }) {
      guard let companion = Self.status(of: name), companion.st_uid == geteuid(),
        companion.st_mode & S_IWUSR == 0
      else { continue }
      fchmodat(AT_FDCWD, name, status.st_mode & 0o666, AT_SYMLINK_NOFOLLOW)
    }
  }

  var stamp: Stamp? {
    Self.status(of: path).map {
      Stamp(
        inode: UInt64($0.st_ino), size: Int($0.st_size), seconds: $0.modified.tv_sec,
        nanoseconds: $0.modified.tv_nsec)
    }
  }

  package var isStillInPlace: Bool { Self.status(of: path).map(status.isSameFile) ?? false }

  func hasCompanion(_ suffix: String) -> Bool {
    Self.status(of: path + suffix) != nil
  }

  /// Whether `other` leads to the SQLite file at `path`, which need not exist, or to a companion of it.
  package static func path(_ other: String, belongsTo path: String) -> Bool {
    let family = [path] + companions.map { path + $0 }
    if let status = Self.status(of: other) {
      return family.contains { Self.status(of: $0).map(status.isSameFile) ?? false }
    }
    let name = other.split(separator: "/").last ?? ""
    let folder = Self.resolve(other.dropLast(name.count) + ".")
    return folder.map { family.contains(($0 == "/" ? "" : $0) + "/" + name) } ?? false
  }

  package static func status(of path: String) -> stat? {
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
  #if canImport(Darwin)
    fileprivate var modified: timespec { st_mtimespec }
  #else
    fileprivate var modified: timespec { st_mtim }
  #endif

  fileprivate func isSameFile(as other: stat) -> Bool {
    st_dev == other.st_dev && st_ino == other.st_ino
  }
}

extension Connection {
  fileprivate var lacksCompanions: Bool {
    let code = sqlite3_exec(handle, "PRAGMA schema_version", nil, nil, nil) & 0xFF
    return code == SQLITE_CANTOPEN || code == SQLITE_READONLY
  }

  /// Runs a schema's statements on a new, empty database.
  func build(from schema: String) throws {
    do {
      guard !schema.utf8.contains(0) else {
        throw Refusal(.schemaHoldsNUL)
      }
      try execute(schema)
      if isInTransaction { try execute("COMMIT") }
    } catch let error as DatabaseError where error.isAboutSQL || error.isConstraint {
      throw Refusal(.schemaFailed(cause: error.message))
    }
  }
}
