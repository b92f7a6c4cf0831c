import StetDrafts
import StetEngine
import StetStore
import StetValues

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// The recent exports, by which `import` knows what a returning file has not seen.
package struct ExportMemory {
  private let folder: String

  private static let prefix: String = "export-"
  private static let exportsOfOneTable: Int = 20
  private static let longestNanoseconds: Int64 = 180 * Moment.day * 1000
  /// The latest export is kept even if it is larger.
  private static let totalBytes: Int = 2 << 30

  package init(in folder: String) {
    self.folder = folder
  }

  /// Those of one table of the store's database, oldest first.
  func exports(of table: Table, in store: Store) throws -> [RememberedExport] {
    try exports(of: table).filter { export in
      if let id = export.heading.importID, try !store.hasSaved(import: id) { return false }
      return try store.withView { view in
        let provenance = export.heading.provenance
        if try view.transaction.recognizes(provenance, hasHistoryMoved: false) { return true }
        // An application may have put a new file with the same rows in the old one's place.
        return try view.transaction.provenance(ofWorkOn: []).place == provenance.place
          && !store.sample(of: table).isEmpty
      }
    }
  }

  /// The file to which an export's heading and digests go.
  func startRemembering(_ table: Table) throws -> FileReplacement {
    StateFolder.make(at: folder)
    let name = Self.prefix(for: table) + String(UInt64.random(in: 0...UInt64.max), radix: 36)
    return try FileReplacement(path: folder + "/" + name, name: folder, isPrivate: true)
  }

  /// Drops what the latest export of a table has made one too many.
  func makeRoom(afterExportOf table: Table, from place: String) {
    let all = exports(of: table).filter { $0.heading.provenance.place == place }
    let own = all.filter { $0.heading.importID == nil }
    for sheet in all.filter({ $0.heading.importID != nil }).dropLast(Self.exportsOfOneTable) {
      unlink(sheet.path)
    }
    if own.count > Self.exportsOfOneTable {
      // A nightly job's exports must not push out the one that somebody is still editing.
      let replaced = own.indices.first { index in
        own[(index + 1)...].contains { $0.heading.destination == own[index].heading.destination }
      }
      unlink(own[replaced ?? 0].path)
    }
    let paths = FileStatus.names(in: folder, startingWith: Self.prefix).map { folder + "/" + $0 }
    let files = paths.compactMap { path in FileStatus(path: path).map { (path: path, status: $0) } }
    let newestFirst = files.sorted { $0.status.modified > $1.status.modified }
    guard let newest = newestFirst.first else { return }
    var bytes = newest.status.size
    for (path, status) in newestFirst.dropFirst() {
      bytes += status.size
      let age = newest.status.modified &- status.modified
      if bytes > Self.totalBytes || age > Self.longestNanoseconds { unlink(path) }
    }
  }

  private func exports(of table: Table) -> [RememberedExport] {
    FileStatus.names(in: folder, startingWith: Self.prefix(for: table))
      .compactMap { name in RememberedExport(path: folder + "/" + name) }
      .sorted { $0.time < $1.time }
  }

  private static func prefix(for table: Table) -> String {
    let name = table.isPlain ? table.stored.lastingName : table.name
    return prefix + String(Digest(of: name.utf8).value, radix: 36) + "-"
  }
}
