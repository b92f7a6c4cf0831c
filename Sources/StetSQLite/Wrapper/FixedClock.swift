import CStetSQLite
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// SQLite's default file system, with a clock that stands still. `CURRENT_TIMESTAMP` and
/// `datetime('now')` read it, in defaults and triggers too.
package struct FixedClock {
  let fileSystemName: String

  private static let prefix: String = "stet-clock "
  private static let unixEpochInJulianMilliseconds: Int64 = 210_866_760_000_000

  /// The time is spelled in the name, so each is registered once and kept for the process's life.
  init(at moment: Moment) {
    let time = Self.unixEpochInJulianMilliseconds + moment.unixMicroseconds / 1000
    fileSystemName = Self.prefix + String(time)
    guard sqlite3_vfs_find(fileSystemName) == nil, let original = sqlite3_vfs_find(nil) else {
      return
    }
    let system = UnsafeMutablePointer<sqlite3_vfs>.allocate(capacity: 1)
    system.initialize(to: original.pointee)
    system.pointee.zName = UnsafePointer(strdup(fileSystemName))
    system.pointee.xCurrentTimeInt64 = { system, time in
      guard let name = system?.pointee.zName else { return SQLITE_ERROR }
      time?.pointee = atoll(name + FixedClock.prefix.utf8.count)
      return SQLITE_OK
    }
    sqlite3_vfs_register(system, 0)
  }
}
