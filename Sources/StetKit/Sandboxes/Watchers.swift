/// Something that keeps what it has read up to date.
protocol Watcher: AnyObject {
  /// Nil for one that reads the saved records.
  var node: SandboxTree.Node? { get }
  var hasFailed: Bool { get }
  func reload()
}

/// The live lists of a context and its sandboxes, by the tables that they read. So a change costs nothing for
/// the lists that it cannot affect.
final class Watchers {
  private struct Entry {
    weak var watcher: (any Watcher)?
    /// Nil if it could be any.
    let tables: Set<String>?
  }

  private var entries: [ObjectIdentifier: Entry] = [:]
  /// Those that could read any table are under nil.
  private var readers: [String?: Set<ObjectIdentifier>] = [:]
  /// The database's, from before any of them last loaded.
  var commitMark: String?

  var isEmpty: Bool { entries.isEmpty }

  func add(_ watcher: any Watcher, reading tables: Set<String>?) {
    let id = ObjectIdentifier(watcher)
    remove(id)
    entries[id] = Entry(watcher: watcher, tables: tables)
    for name in Self.names(for: tables) { readers[name, default: []].insert(id) }
  }

  func remove(_ id: ObjectIdentifier) {
    guard let entry = entries.removeValue(forKey: id) else { return }
    for name in Self.names(for: entry.tables) { readers[name]?.remove(id) }
  }

  /// After a change in a sandbox, or with no `node` after a save.
  func reload(readersOf tables: Set<String>, seeing node: SandboxTree.Node? = nil) {
    guard !tables.isEmpty else { return }
    let ids = Set((Self.names(for: tables) + [nil]).flatMap { readers[$0] ?? [] })
    reload(ids) { watcher in node.map { watcher.node?.isInside($0) == true } ?? true }
  }

  /// Nothing tells which tables someone else has changed.
  func reload(ifOthersHaveCommitted mark: String) {
    let hasChanged = mark != commitMark
    commitMark = mark
    reload(Array(entries.keys)) { hasChanged || $0.hasFailed }
  }

  /// An observer may drop a list or make one meanwhile.
  private func reload(_ ids: some Sequence<ObjectIdentifier>, where isDue: (any Watcher) -> Bool) {
    for id in ids {
      if let watcher = entries[id]?.watcher, isDue(watcher) { watcher.reload() }
    }
  }

  private static func names(for tables: Set<String>?) -> [String?] {
    tables?.map { $0 } ?? [nil]
  }
}
