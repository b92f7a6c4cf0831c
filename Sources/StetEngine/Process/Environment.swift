#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// An environment variable, unless it is empty.
package func setting(_ name: String) -> String? {
  guard let value = getenv(name), value.pointee != 0 else { return nil }
  return String(cString: value)
}

/// Where stet keeps what belongs to the user and to no file.
package enum StateFolder {
  package static var path: String? {
    // The specification has a relative path ignored.
    let chosen = setting("XDG_STATE_HOME").flatMap { $0.hasPrefix("/") ? $0 : nil }
    return (chosen ?? setting("HOME").map { $0 + "/.local/state" }).map { $0 + "/stet" }
  }

  /// Makes it and the folders above it, for the user alone. Using it tells whether that worked.
  package static func make(at path: String) {
    for end in path.indices.filter({ path[$0] == "/" }) + [path.endIndex] {
      mkdir(String(path[..<end]), 0o700)
    }
  }
}
