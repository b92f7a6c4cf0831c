import StetEngine

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Knows the files that stet has written, for as long as nobody has changed them.
///
/// Each is an empty file named for its size and its digest, so two shells never get in each other's way.
package struct OutputLedger {
  package enum Kind: String, CaseIterable {
    case export, patch
    case rawExport = "raw"
  }

  private let folder: String

  /// Past this many entries, the oldest quarter goes.
  private static let capacity: Int = 20_000
  private static let prefix: String = "wrote-"

  package init(in folder: String) {
    self.folder = folder
  }

  /// Nil unless stet wrote just these bytes. It leaves the file's position as it is.
  package func kind(of file: InputFile) throws -> Kind? {
    guard let status = file.status, status.isRegular else { return nil }
    // Reading the whole file is only worth it if its size is known.
    let known = FileStatus.names(in: folder, startingWith: "\(Self.prefix)\(status.size)-")
    guard !known.isEmpty else { return nil }
    let digest = try file.digest()
    return Kind.allCases.first { kind in known.contains(Self.name(of: digest, kind)) }
  }

  /// Returns false, with `errno` set, if the folder cannot be written.
  @discardableResult
  package func note(_ file: FileReplacement, as kind: Kind) -> Bool {
    StateFolder.make(at: folder)
    makeRoom()
    let path = folder + "/" + Self.name(of: file.digest, kind)
    let descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0o600)
    return descriptor >= 0 && close(descriptor) == 0
  }

  private func makeRoom() {
    let names = FileStatus.names(in: folder, startingWith: Self.prefix)
    guard names.count >= Self.capacity else { return }
    let entries = names.map { name in
      (path: folder + "/" + name, time: FileStatus(path: folder + "/" + name)?.modified ?? 0)
    }
    for entry in entries.sorted(by: { $0.time < $1.time }).prefix(Self.capacity / 4) {
      unlink(entry.path)
    }
  }

  private static func name(of digest: FileDigest, _ kind: Kind) -> String {
    "\(prefix)\(digest.size)-\(String(digest.contents.value, radix: 36))-\(kind.rawValue)"
  }
}
