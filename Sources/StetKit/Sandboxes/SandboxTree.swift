internal import StetDrafts
internal import StetStore

/// What a sandbox needs of the sheet that owns it.
protocol SandboxForm: AnyObject {
  /// After each change that the sandbox sees, and after its closing.
  func follow(_ trail: Trail)
  /// For a value that could not be staged when it was set.
  func stageUnstagedValue(evenIfRefused: Bool) throws
  /// Returns false if there is none.
  func dropUnstagedValue() throws -> Bool
}

/// An outermost sandbox and all those inside it. They share one store, whose stack is the path down to
/// the one in use, so that unsaved keys are distinct throughout and plain nesting copies nothing.
final class SandboxTree {
  /// One sandbox's place in the tree.
  final class Node {
    let parent: Node?
    var ledger: Ledger = Ledger()
    var verdict: Verdict = Verdict()
    weak var form: (any SandboxForm)?
    fileprivate var isClosed: Bool = false
    fileprivate var suspended: SuspendedDraft?
    /// What has happened in the sandboxes around it while it was suspended.
    fileprivate var missed: Trail = Trail()

    fileprivate init(parent: Node?) {
      self.parent = parent
    }

    /// It and its ancestors, innermost first.
    var lineage: some Sequence<Node> { sequence(first: self, next: \.parent) }
    var isOpen: Bool { !lineage.contains(where: \.isClosed) }

    /// True of itself too.
    func isInside(_ other: Node) -> Bool { lineage.contains { $0 === other } }
  }

  let workspace: Workspace
  let commons: Commons
  private var path: [Node] = []
  private var suspended: [Node] = []
  private var store: Store { workspace.store }

  init(beside context: Workspace, sharing commons: Commons) {
    self.commons = commons
    workspace = Workspace(
      store: context.store.sibling(), tables: context.tables, merges: context.merges,
      tree: .random(in: 1 ... .max))
    _ = store.takeTrail()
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
      top.suspended = try store.suspend()
      suspended.append(path.removeLast())
    }
    for next in wanted.dropFirst(shared) {
      guard let draft = next.suspended else { throw StetError.closed }
      // What a failed attempt has staged is gone, and is no news to anyone.
      defer { _ = store.takeTrail() }
      try store.resume(draft, after: next.missed)
      next.suspended = nil
      next.missed = Trail()
      suspended.removeAll { $0 === next }
      path.append(next)
      spread(store.takeTrail(), from: next)
    }
  }

  /// Drops a sandbox and those inside it, unless it `isDone`, and the store has just folded or saved it.
  func close(_ node: Node, isDone: Bool = false) {
    let closing = (path + suspended).filter { $0.isInside(node) }
    for inner in closing {
      inner.isClosed = true
      inner.suspended = nil
      inner.ledger = Ledger()
    }
    suspended.removeAll(where: \.isClosed)
    if let place = path.firstIndex(where: \.isClosed) {
      path.removeSubrange(place...)
      // It throws only where no sandbox is open.
      for _ in place..<store.depth { try? store.cancel() }
    }
    let news = isDone ? settle() : nil
    for inner in closing { inner.form?.follow(Trail()) }
    announce(news)
  }

  // MARK: After a change

  /// A change to the sandbox in use, and the outermost one whose rows it may have reached.
  struct News {
    fileprivate let trail: Trail
    fileprivate let origin: Node
    fileprivate let tables: Set<String>
  }

  /// Call it after anything that may have changed the sandbox in use, whether or not that has failed.
  func settle() -> News? {
    let trail = store.takeTrail()
    // Others' saves are taken into every sandbox on the path.
    guard let top = path.last, let origin = trail.isComplete ? top : path.first else { return nil }
    spread(trail, from: origin)
    // If this fails, the verdict is left out of date, and asking for it tries again.
    try? renewVerdict(of: top)
    let tables = commons.watchers.isEmpty ? [] : store.tables(changedIn: trail)
    return News(trail: trail, origin: origin, tables: tables)
  }

  /// Observers may call back, so no transaction must be open.
  func announce(_ news: News?) {
    guard let news else { return }
    for node in path + suspended where node.isInside(news.origin) { node.form?.follow(news.trail) }
    commons.watchers.reload(readersOf: news.tables, seeing: news.origin)
  }

  /// It never waits for a lock.
  func renewVerdict(of node: Node) throws {
    try store.withoutWaiting {
      try use(node)
      try store.reviewSoundness()
      let review = Review(workspace, node)
      try node.verdict.renew(in: store, breaksModelRules: review.breaksModelRules)
    }
  }

  private func spread(_ trail: Trail, from origin: Node) {
    for node in path where node.isInside(origin) { node.verdict.outdate(by: trail) }
    for node in suspended where !trail.isEmpty && node.isInside(origin) {
      node.missed.append(trail)
      node.verdict.outdate(by: Trail())
    }
  }
}
