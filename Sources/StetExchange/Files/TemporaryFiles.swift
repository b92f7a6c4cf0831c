import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

package enum TemporaryFiles {
  static var template: [CChar] {
    Array(((setting("TMPDIR") ?? "/tmp") + "/stet-XXXXXX").utf8CString)
  }

  static var failure: Refusal {
    Refusal(.noTemporaryFile(error: systemError))
  }

  /// A file that vanishes when it is closed.
  package static func unnamedFile() throws -> Int32 {
    var path = template
    let descriptor = mkstemp(&path)
    guard descriptor >= 0 else { throw failure }
    unlink(path)
    return descriptor
  }
}

/// A folder that only its owner can enter. It is removed with the files in it.
package final class ScratchFolder {
  package let path: String
  /// Set to leave it for the user.
  package var isKept: Bool = false

  package init() throws {
    var template = TemporaryFiles.template
    let made = template.withUnsafeMutableBufferPointer { buffer in
      buffer.baseAddress.flatMap { mkdtemp($0) }.map { String(cString: $0) }
    }
    guard let made else { throw TemporaryFiles.failure }
    path = made
  }

  deinit {
    guard !isKept else { return }
    for name in FileStatus.names(in: path, startingWith: "") { unlink(path + "/" + name) }
    rmdir(path)
  }
}
