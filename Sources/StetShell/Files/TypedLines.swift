import StetDrafts
import StetEngine
import StetExchange
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The lines typed in earlier shells, one a line.
///
/// Each is appended as it is entered, so a killed shell loses none and two shells keep each
/// other's. History is a convenience: where it cannot be kept, the shell goes on without it.
package struct TypedLines {
  package static let capacity: Int = 5000
  private static let longestLine: Int = 16 << 10

  private let folder: String
  private var path: String { folder + "/history" }

  package init(in folder: String) {
    self.folder = folder
  }

  /// The latest lines, oldest first. Older ones are dropped from the file once it has doubled.
  package func load() -> [String] {
    var lines: [String] = []
    locked {
      lines = readLines()
      if lines.count > 2 * Self.capacity { _ = replace(with: lines.suffix(Self.capacity)) }
    }
    return lines.suffix(Self.capacity)
  }

  /// The older ones too.
  func all() -> [String] { readLines() }

  func remove(_ unwanted: Set<String>) throws {
    var failure: Refusal?
    locked {
      guard !replace(with: readLines().filter { !unwanted.contains($0) }) else { return }
      failure = Refusal(.writeFailed(name: path, error: systemError))
    }
    if let failure { throw failure }
  }

  private func replace(with lines: [String]) -> Bool {
    write(lines, to: path + ".new", O_TRUNC) && rename(path + ".new", path) == 0
  }

  package func append(_ line: String) {
    guard line.utf8.count <= Self.longestLine, !line.utf8.contains(UInt8(ascii: "\n")) else {
      return
    }
    guard !line.mayHoldPassword else { return }
    StateFolder.make(at: folder)
    locked { _ = write([line], to: path, O_APPEND) }
  }

  /// Locks the folder, because the file itself gets replaced.
  private func locked(_ body: () -> Void) {
    let descriptor = open(folder, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else { return }
    defer { close(descriptor) }
    flock(descriptor, LOCK_EX)
    body()
  }

  private func readLines() -> [String] {
    guard let file = fopen(path, "r") else { return [] }
    var buffer: UnsafeMutablePointer<CChar>?
    var size = 0
    defer {
      free(buffer)
      fclose(file)
    }
    var lines: [String] = []
    while getline(&buffer, &size, file) > 0, let buffer {
      buffer[Int(strcspn(buffer, "\n"))] = 0
      lines.append(String(cString: buffer))
    }
    return lines
  }

  private func write(_ lines: [String], to path: String, _ mode: Int32) -> Bool {
    let descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0o600)
    guard descriptor >= 0 else { return false }
    defer { close(descriptor) }
    var text = lines.map { $0 + "\n" }.joined()
    return text.withUTF8 { writeAll($0, to: descriptor) }
  }
}
