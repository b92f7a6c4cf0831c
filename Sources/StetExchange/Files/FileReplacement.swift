import StetDrafts
import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A file that is written beside its target, and takes the target's place only when complete.
package final class FileReplacement {
  /// The path as the user gave it.
  let name: String
  /// Absolute, with links resolved.
  package let target: String
  /// Set to replace the target whatever has become of it meanwhile.
  package var isOverwriting: Bool = false
  /// Of all that has been written.
  private(set) var digest: FileDigest = FileDigest()
  private let temporary: String
  private var descriptor: Int32
  /// Nil if there was no file.
  private let original: FileStatus?

  /// A new file is for everyone whom the umask allows, unless it `isPrivate`.
  package init(path: String, name: String? = nil, isPrivate: Bool = false) throws {
    self.name = name ?? path
    target = FileStatus.resolving(path)
    original = FileStatus(path: target)
    guard original?.isRegular != false else { throw Refusal(.notRegular(name: self.name)) }
    let folder = target.dropLast(target.split(separator: "/").last?.count ?? 0)
    temporary = "\(folder).stet-\(String(UInt64.random(in: 0...UInt64.max), radix: 36))"
    let mayWrite = original == nil || access(target, W_OK) == 0
    let mode: mode_t = original != nil || isPrivate ? 0o600 : 0o666
    descriptor = mayWrite ? open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode) : -1
    guard descriptor >= 0 else {
      throw Refusal(.unwritable(name: self.name, error: systemError))
    }
    if let original { fchmod(descriptor, original.permissions) }
  }

  deinit {
    close(descriptor)
    unlink(temporary)
  }

  package func append(_ bytes: [UInt8]) throws {
    try bytes.withUnsafeBufferPointer { bytes in
      guard writeAll(bytes, to: descriptor) else { throw failure }
      digest.add(bytes)
    }
  }

  /// Writes and empties a buffer, once it is worth a call.
  package func append(whenFull bytes: inout [UInt8]) throws {
    guard bytes.count >= 64 << 10 else { return }
    try append(bytes)
    bytes.removeAll(keepingCapacity: true)
  }

  /// For a library that writes a whole file by its path.
  func fill(by write: (_ path: String) throws -> Void) throws {
    let permissions = FileStatus(descriptor: descriptor)?.permissions ?? 0o600
    try write(temporary)
    close(descriptor)
    descriptor = open(temporary, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0, fchmod(descriptor, permissions) == 0 else { throw failure }
    digest = try InputFile(path: temporary, name: name).digest()
  }

  package func finish() throws {
    guard fsync(descriptor) == 0 else { throw failure }
    // A long export gives its target's editor time to save.
    if let present = FileStatus(path: target), present != original, !isOverwriting {
      throw Refusal(.changedWhileWriting(name: name))
    }
    guard rename(temporary, target) == 0 else { throw failure }
  }

  private var failure: Refusal {
    Refusal(.writeFailed(name: name, error: systemError))
  }
}
