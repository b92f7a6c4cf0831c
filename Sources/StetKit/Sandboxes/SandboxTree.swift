internal import StetDrafts
internal import StetStore

/// An outermost sandbox and all those inside it. They share one store, whose stack is the path down to
/// the one in use, so that unsaved keys are distinct throughout and plain nesting copies nothing.
final class SandboxTree {
  /// One sandbox's place in the tree.
  final class Node {
    let parent: Node?
    var ledger: Ledger = Ledger()
    /// Rises with whatever may have changed its draft.
    var version: Int = 0
    fileprivate var isClosed: Bool = false
    fileprivate var suspended: (draft: SuspendedDraft, parentsVersion: Int)?

    fileprivate init(parent: Node?) {
      self.parent = parent
    }

    /// It and its ancestors, innermost first.
    var lineage: some Sequence<Node> { sequence(first: self, next: \.parent) }
    var isOpen: Bool { !lineage.contains(where: \.isClosed) }
    fileprivate var parentsVersion: Int { lineage.dropFirst().reduce(0) { $0 + $1.version } }
  }

  let workspace: Workspace
  let savedEdits: SavedEdits
  private var path: [Node] = []
  private var store: Store { workspace.store }

  init(beside context: Workspace, savedEdits: SavedEdits) {
    self.savedEdits = savedEdits
    workspace = Workspace(
      store: context.store.sibling(), tables: context.tables, merges: context.merges,
      tree: .random(in: 1 ... .max))
  }

  /// Opens a sandbox inside the one that is in use, or the outermost.
  func open() throws -> Node {
    try store.edit()
    let node = Node(parent: path.last)
    path.append(node)
    return node
  }

  /// Makes a sandbox the store's innermost.
  func use(_ node: Node) throws {
    guard path.last !== node else { return }
    guard node.isOpen else { throw StetError.closed }
    let wanted = Array(node.lineage.reversed())
    let shared = zip(path, wanted).prefix(while: ===).count
    while path.count > shared, let top = path.last {
      top.suspended = (try store.suspend(), top.parentsVersion)
      path.removeLast()
    }
    for next in wanted.dropFirst(shared) {
      guard let (draft, version) = next.suspended else { throw StetError.closed }
      let hasChanged = version != next.parentsVersion
      try store.resume(draft, parentHasChanged: hasChanged)
      next.suspended = nil
      path.append(next)
    }
  }

  /// Drops a sandbox and those inside it, unless the store has just folded or saved it.
  func close(_ node: Node) {
    (node.isClosed, node.suspended, node.ledger) = (true, nil, Ledger())
    guard let place = path.firstIndex(where: { $0 === node }) else { return }
    path.removeSubrange(place...)
    // It throws only where no sandbox is open.
    for _ in place..<store.depth { try? store.cancel() }
  }
}
