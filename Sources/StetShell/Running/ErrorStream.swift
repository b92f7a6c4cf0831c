import StetDrafts
import StetExchange
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

package enum ExitCode: Int32 {
  case success = 0
  /// A command failed, input ended with pending changes, or a transcript differs.
  case failure = 1
  /// Bad arguments, or a file that cannot be opened.
  case usage = 2
  /// A conflict or a lock stopped a run that had saved nothing.
  case contention = 3
}

/// Standard error.
struct ErrorStream {
  let printsJSON: Bool
  /// Arguments that a message must not repeat.
  var secrets: [String] = []

  /// Whether standard output goes to the same place, where a message would then stand twice.
  var isAlsoTheOutput: Bool {
    var (output, errors) = (stat(), stat())
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0
      && (output.st_dev, output.st_ino) == (errors.st_dev, errors.st_ino)
  }

  func report(_ failure: Failure, line: Int?) {
    let details: JSON.Members =
      failure.details.isEmpty ? [] : [("details", .list(failure.details.map(JSON.init)))]
    write(
      "error", withoutSecrets(failure.message), line: line, before: failure.details,
      members: details)
  }

  func warn(_ message: String, line: Int?) {
    write("warning", message, line: line, before: [], members: [])
  }

  private func withoutSecrets(_ message: String) -> String {
    secrets.reduce(message) { message, secret in
      guard
        let start = message.utf8.indices.first(where: {
          message.utf8[$0...].starts(with: secret.utf8)
        })
      else { return message }
      return message[..<start] + "…"
        + withoutSecrets(String(message[message.utf8.index(start, offsetBy: secret.utf8.count)...]))
    }
  }

  private func write(
    _ kind: String, _ message: String, line: Int?, before: [String], members: JSON.Members
  ) {
    var bytes: [UInt8] = []
    if printsJSON {
      JSON.object([(kind, JSON(message)), ("line", JSON(line))] + members).append(to: &bytes)
    } else {
      let lines = before + ["\(kind): \(line.map { "line \($0): " } ?? "")\(message)"]
      bytes += lines.map(ValueText.escaped).joined(separator: "\n").utf8
    }
    bytes.append(UInt8(ascii: "\n"))
    bytes.withUnsafeBufferPointer { _ = writeAll($0, to: STDERR_FILENO) }
  }
}
