import StetDrafts
import StetEngine
import StetExchange
import StetStore

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

extension Session {
  /// Reads `[TABLE] PATH`, which `where` or an option may follow.
  func tableAndPath(_ arguments: inout Arguments, before isOption: (Arguments) -> Bool) throws
    -> (Table, String)
  {
    let first = try arguments.require("the path")
    let isTable = try FileFormat(path: first.text) == nil && store.hasTable(named: first.text)
    let hasOption = isOption(arguments) && !(isTable && arguments.next?.isKeyword("raw") == true)
    if arguments.next?.isKeyword("where") != true, !hasOption, let second = try arguments.word() {
      return (try table(first), second.text)
    }
    guard !isTable else {
      throw arguments.misfit("\(first.text) is a table, and the path is missing")
    }
    return (try table(nil), first.text)
  }

  /// Opens a path that a command was given. That can wait, on a named pipe.
  func openForReading(_ typed: String) throws -> InputFile {
    try settle()
    return try InputFile(path: permitted(paths.forReading(typed), typed), name: typed)
  }

  /// A file that is there must be empty, or one of `ownKinds` as stet wrote it, unless the command `replacesAny`.
  func openForWriting(
    _ typed: String, for command: String, ownKinds: [OutputLedger.Kind], replacesAny: Bool
  ) throws -> FileReplacement {
    let path = try permitted(paths.forWriting(typed), typed)
    let replacement = try FileReplacement(path: path, name: typed)
    replacement.isOverwriting = replacesAny
    try refuseFilesOfDatabases(at: replacement.target, typed)
    guard !replacesAny, FileStatus(path: path).map(\.size) ?? 0 > 0 else { return replacement }
    try settle()
    let kind = try recollections()?.ledger.kind(of: InputFile(path: path, name: typed))
    guard let kind, ownKinds.contains(kind) else {
      throw Refusal(.wouldReplace(name: typed, command: command))
    }
    return replacement
  }

  /// With no state folder, what is known lasts as long as the session. So do the exports of a store in memory.
  func recollections() throws -> Recollections? {
    func scratchPath() throws -> String {
      let folder = try scratch ?? ScratchFolder()
      scratch = folder
      return folder.path
    }
    let lasting = paths.stateFolder.map { $0 + "/exports" }
    guard let folder = lasting ?? (try? scratchPath()) else { return nil }
    return Recollections(
      ledger: OutputLedger(in: folder),
      exports: ExportMemory(in: store.isInMemory ? try scratchPath() : folder),
      areShortLived: lasting == nil && paths.confinement == nil && !store.isInMemory)
  }

  private func refuseFilesOfDatabases(at path: String, _ typed: String) throws {
    func isDatabase(_ path: String) -> Bool {
      // Closing a descriptor of the open database would drop its locks.
      if store.ownsFile(at: path) { return true }
      guard FileStatus(path: path)?.isRegular == true else { return false }
      let start = try? InputFile(path: path).bytes(at: 0, count: 16)
      return start?.elementsEqual("SQLite format 3\0".utf8) == true
    }
    guard !isDatabase(path) else { throw Refusal(.overwritesDatabase(name: typed)) }
    for suffix in ["-wal", "-shm", "-journal", "-rules", "-stet"] where path.hasSuffix(suffix) {
      guard !isDatabase(String(path.dropLast(suffix.count))) else {
        throw Refusal(.besideDatabase(name: typed))
      }
    }
  }

  /// For `readfile()`, which runs inside a transaction and so must never wait.
  func contents(ofFile typed: String) throws -> [UInt8] {
    let path = try permitted(paths.forReading(typed), typed)
    var status = stat()
    guard stat(path, &status) != 0 || status.st_mode & S_IFMT == S_IFREG else {
      throw Refusal(.notRegular(name: typed))
    }
    return try InputFile(path: path, name: typed).contents(limit: Limits.fieldBytes)
  }

  private func permitted(_ path: String, _ typed: String) throws -> String {
    guard !path.utf8.contains(0) else { throw Refusal(.pathHoldsNUL) }
    guard !store.ownsFile(at: path) else {
      throw Refusal(.ownedByDatabase(name: typed))
    }
    return path
  }
}
