import StetDrafts
import StetEngine
import StetExchange

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Where the paths that commands are given lead.
package struct Paths {
  /// A transcript reads beside itself, and writes only to a scratch folder.
  var confinement: (source: String, scratch: ScratchFolder)?

  /// Where stet keeps what belongs to the user. Nil if the environment names no place for that.
  var stateFolder: String? = StateFolder.path

  /// The file that gives databases their names. Nil if the environment names no place for that.
  var namesFile: String? = {
    // The specification has a relative path ignored.
    let chosen = setting("XDG_CONFIG_HOME").flatMap { $0.hasPrefix("/") ? $0 : nil }
    let folder = chosen ?? setting("HOME").map { $0 + "/.config" }
    return setting("STET_DATABASES") ?? folder.map { $0 + "/stet/databases" }
  }()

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
