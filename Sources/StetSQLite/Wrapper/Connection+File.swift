import CSQLite

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// What only the file itself can tell. It is reached through SQLite's own descriptor, because closing any
/// other would drop the process's locks.
extension Connection {
  private var mainFile: UnsafeMutablePointer<sqlite3_file>? {
    var file: UnsafeMutablePointer<sqlite3_file>?
    sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, &file)
    return file
  }

  /// From the header. It never falls, and outside WAL mode each commit raises it.
  var changeCounter: Int64 {
    var counter: UInt32 = 0
    guard let file = mainFile,
      file.pointee.pMethods?.pointee.xRead(file, &counter, 4, 24) == SQLITE_OK
    else { return 0 }
    return Int64(UInt32(bigEndian: counter))
  }

  /// Whether another program has the database open, as far as can be told. Ask inside a transaction.
  package var isOpenElsewhere: Bool {
    (usesWriteAheadLog && !canLockOthersOut) || hasOtherDescriptor
  }

  /// In WAL mode every connection keeps a shared lock for as long as it is open.
  private var canLockOthersOut: Bool {
    guard let file = mainFile, let methods = file.pointee.pMethods?.pointee else { return true }
    defer { _ = methods.xUnlock(file, SQLITE_LOCK_SHARED) }
    return methods.xLock(file, SQLITE_LOCK_RESERVED) != SQLITE_BUSY
      && methods.xLock(file, SQLITE_LOCK_EXCLUSIVE) != SQLITE_BUSY
  }

  /// An idle connection in rollback mode holds no lock, but Linux lists each process's files.
  private var hasOtherDescriptor: Bool {
    guard let name = sqlite3_db_filename(handle, "main"), name.pointee != 0 else { return false }
    var links = glob_t()
    defer { globfree(&links) }
    guard glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, nil, &links) == 0 else { return false }
    let own = "/proc/\(getpid())/"
    return (0..<Int(links.gl_pathc)).contains { place in
      var target = [CChar](repeating: 0, count: strlen(name) + 2)
      guard let link = links.gl_pathv[place], readlink(link, &target, target.count - 1) > 0 else {
        return false
      }
      return strcmp(target, name) == 0 && !String(cString: link).hasPrefix(own)
    }
  }
}
