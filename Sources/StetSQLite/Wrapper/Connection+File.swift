import CStetSQLite
import StetEngine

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

  /// Whether another process has the database open, as far as can be told.
  package var isOpenElsewhere: Bool {
    guard let name = sqlite3_db_filename(handle, "main"), name.pointee != 0 else { return false }
    return Self.isLockedByOtherProcess(name) || Self.isListedForOtherProcess(name)
  }

  /// In WAL mode every connection keeps a shared lock for as long as it is open. The question is put to a
  /// descriptor that this process has already, and the answer leaves out its own locks.
  private static func isLockedByOtherProcess(_ path: UnsafePointer<CChar>) -> Bool {
    var file = stat()
    guard stat(path, &file) == 0 else { return false }
    return paths(matching: "/dev/fd/*").compactMap { CInt($0.dropFirst("/dev/fd/".count)) }.contains
    {
      descriptor in
      var open = stat()
      var lock = flock()
      lock.l_type = CShort(F_WRLCK)
      return fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev
        && open.st_ino == file.st_ino
        && fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type != CShort(F_UNLCK)
    }
  }

  /// An idle connection in rollback mode holds no lock, but Linux lists each process's files.
  ///
  /// A process that is being started has its parent's files until its own program is loaded. So a listing
  /// counts only if it lasts, or a program that starts others would be refused its own saves.
  private static func isListedForOtherProcess(_ path: UnsafePointer<CChar>) -> Bool {
    let own = "/proc/\(getpid())/"
    let others = paths(matching: "/proc/[0-9]*/fd/*").filter { !$0.hasPrefix(own) }
    let listings = others.filter { isLink($0, to: path) }
    let watch = Stopwatch()
    while listings.contains(where: { isLink($0, to: path) }) {
      if watch.seconds > secondsToStartAProcess { return true }
      usleep(2000)
    }
    return false
  }

  /// Far more than it takes, so that it holds on a busy machine.
  private static let secondsToStartAProcess: Double = 1

  private static func isLink(_ link: String, to path: UnsafePointer<CChar>) -> Bool {
    var target = [CChar](repeating: 0, count: strlen(path) + 2)
    return readlink(link, &target, target.count - 1) > 0 && strcmp(target, path) == 0
  }

  private static func paths(matching pattern: String) -> [String] {
    var found = glob_t()
    defer { globfree(&found) }
    guard glob(pattern, GLOB_NOSORT, nil, &found) == 0 else { return [] }
    return (0..<Int(found.gl_pathc)).compactMap { found.gl_pathv[$0].map { String(cString: $0) } }
  }
}
