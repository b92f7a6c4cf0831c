import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A file that is written beside its target, and takes the target's place only when complete.
package final class FileReplacement {
  private let name: String
  private let target: String
  private let temporary: String
  private let descriptor: Int32

  /// `name` is the path as the user gave it.
  package init(path: String, name: String? = nil) throws {
    self.name = name ?? path
    let resolved = realpath(path, nil)
    defer { free(resolved) }
    let target = resolved.map { String(cString: $0) } ?? path
    self.target = target
    var status = stat()
    let exists = stat(target, &status) == 0
    if exists, status.st_mode & S_IFMT != S_IFREG {
      throw Refusal(.notRegular(name: self.name))
    }
    let folder = target.lastIndex(of: "/").map { String(target[...$0]) } ?? ""
    temporary = "\(folder).stet-\(String(UInt64.random(in: 0...UInt64.max), radix: 36))"
    let mayWrite = !exists || access(target, W_OK) == 0
    descriptor =
      mayWrite
      ? open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0o600 : 0o666) : -1
    guard descriptor >= 0 else {
      throw Refusal(.unwritable(name: self.name, error: systemError))
    }
    if exists { fchmod(descriptor, status.st_mode & 0o777) }
  }

  deinit {
    close(descriptor)
    unlink(temporary)
  }

  package func append(_ bytes: [UInt8]) throws {
    guard bytes.withUnsafeBufferPointer({ writeAll($0, to: descriptor) }) else { throw failure }
  }

  /// Writes and empties a buffer, once it is worth a call.
  package func append(whenFull bytes: inout [UInt8]) throws {
    guard bytes.count >= 64 << 10 else { return }
    try append(bytes)
    bytes.removeAll(keepingCapacity: true)
  }

  package func finish() throws {
    guard fsync(descriptor) == 0, rename(temporary, target) == 0 else { throw failure }
  }

  private var failure: Refusal {
    Refusal(.writeFailed(name: name, error: systemError))
  }
}
