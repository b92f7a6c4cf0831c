import StetDrafts
import StetEngine
import StetExchange

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

enum TemporaryFiles {
  static var template: [CChar] {
    Array(((setting("TMPDIR") ?? "/tmp") + "/stet-XXXXXX").utf8CString)
  }

  static var failure: Refusal {
    Refusal(.noTemporaryFile(error: systemError))
  }

  /// A file that vanishes when it is closed.
  static func unnamedFile() throws -> Int32 {
    var path = template
    let descriptor = mkstemp(&path)
    guard descriptor >= 0 else { throw failure }
    unlink(path)
    return descriptor
  }
}

/// A folder that only its owner can enter. It is removed with the files in it.
final class ScratchFolder {
  let path: String
  /// Set to leave it for the user.
  var isKept: Bool = false

  init() throws {
    var template = TemporaryFiles.template
    let made = template.withUnsafeMutableBufferPointer { buffer in
      buffer.baseAddress.flatMap { mkdtemp($0) }.map { String(cString: $0) }
    }
    guard let made else { throw TemporaryFiles.failure }
    path = made
  }

  deinit {
    guard !isKept, let folder = opendir(path) else { return }
    while let entry = readdir(folder) {
      withUnsafeBytes(of: &entry.pointee.d_name) { name in
        _ = name.baseAddress.map {
          unlinkat(dirfd(folder), $0.assumingMemoryBound(to: CChar.self), 0)
        }
      }
    }
    closedir(folder)
    rmdir(path)
  }
}
