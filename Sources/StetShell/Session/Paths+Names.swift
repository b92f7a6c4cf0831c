import StetDrafts
import StetEngine
import StetExchange
import StetStore
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// Where `@name` leads.
extension Paths {
  private static let namesBytes: Int = 1 << 20

  /// None if there is no such file.
  func namedDatabases() throws -> [NamedDatabase] {
    guard confinement == nil else { throw Refusal(NameProblem.inTranscript) }
    guard let namesFile else { throw Refusal(.noPlace) }
    guard access(namesFile, F_OK) == 0 || errno != ENOENT else { return [] }
    let text = try InputFile(path: namesFile).text(limit: Self.namesBytes)
    return try NamedDatabase.all(in: text, ofFile: namesFile)
  }

  /// With paths that lead to the same files from any folder. Nil if the argument is no `@name`.
  func database(named argument: String) throws -> NamedDatabase? {
    guard argument.hasPrefix("@") else { return nil }
    let all = try namedDatabases()
    let name = String(argument.dropFirst())
    guard var named = all.first(where: { $0.name.lowercased() == name.lowercased() }) else {
      throw Refusal(
        .noSuchName(
          name: argument.mayHoldPassword ? "…" : name, file: namesFile ?? "",
          known: all.map(\.name),
          isFile: access(argument, F_OK) == 0))
    }
    named.database = besideNames(named.database)
    named.history = named.history.map { $0.hasPrefix("@") ? $0 : besideNames($0) }
    named.rules = named.rules.map(besideNames)
    return named
  }

  private func besideNames(_ written: String) -> String {
    let path = forReading(written)
    guard !path.hasPrefix("/"), !Store.isServer(path), let namesFile,
      let slash = namesFile.lastIndex(of: "/")
    else { return path }
    return namesFile[...slash] + path
  }
}
