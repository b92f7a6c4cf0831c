import Observation
internal import StetStore

/// The result of a query, kept up to date. Get one from ``Scope/live(_:where:orderBy:limit:offset:)``.
///
/// It is reloaded when a save through its context, or a change that its sandbox sees, has touched a table that it
/// reads. Other writers' saves show after ``Context/refresh()``. Dropping it ends the watching.
public final class LiveList<Subject: Model>: Observable {
  private let registrar: ObservationRegistrar = ObservationRegistrar()
  private let query: Query
  private let watchers: Watchers
  /// A list does not keep a sandbox open.
  private weak var scope: Scope?
  /// It does keep its context, which has nothing to cancel.
  private let context: Context?
  private var latestModels: [Subject] = []
  private var loadCount: Int = 0
  private var latestError: (any Error)?

  /// The records as they were last loaded. Observers hear of a reload only if these differ.
  public var models: [Subject] {
    registrar.access(self, keyPath: \.models)
    return latestModels
  }

  /// Why the last reload failed, or nil. ``models`` then has what it had, and ``Context/refresh()`` tries again.
  public var error: (any Error)? {
    registrar.access(self, keyPath: \.error)
    return latestError
  }

  fileprivate init(_ query: Query, in scope: Scope) throws {
    self.query = query
    self.scope = scope
    watchers = scope.commons.watchers
    context = scope as? Context
    if watchers.isEmpty {
      watchers.commitMark = try scope.using { try scope.workspace.store.commitMark() }
    }
    latestModels = try load(from: scope)
  }

  deinit { watchers.remove(ObjectIdentifier(self)) }

  /// What a query reads is asked each time, since a migration may have changed a view.
  private func load(from scope: Scope) throws -> [Subject] {
    try scope.using {
      let workspace = scope.workspace
      watchers.add(self, reading: try workspace.tables(readBy: query, of: Subject.self))
      if let owner = query.owner,
        try workspace.row(owner.key, in: workspace.table(of: owner.model)) == nil
      {
        return []
      }
      return try scope.fetch(Subject.self, query)
    }
  }

  private func isSame(as models: [Subject]) -> Bool {
    latestModels.count == models.count
      && zip(latestModels, models).allSatisfy {
        (try? Snapshot($0).isSame(as: Snapshot($1))) == true
      }
  }
}

extension LiveList: Watcher {
  var node: SandboxTree.Node? { (scope as? Sandbox)?.node }
  var hasFailed: Bool { latestError != nil }

  /// Once its sandbox is closed, it stays as it is.
  func reload() {
    guard let scope, node?.isOpen != false else { return watchers.remove(ObjectIdentifier(self)) }
    do {
      let models = try load(from: scope)
      loadCount += 1
      let number = loadCount
      if isSame(as: models) {
        // A property that the model does not encode may differ all the same.
        latestModels = models
      } else {
        // Observers are told first. If one of them saves, the list has later models than these by now.
        registrar.withMutation(of: self, keyPath: \.models) {
          if number == loadCount { latestModels = models }
        }
      }
      if hasFailed { registrar.withMutation(of: self, keyPath: \.error) { latestError = nil } }
    } catch {
      registrar.withMutation(of: self, keyPath: \.error) { latestError = error }
    }
  }
}

extension Scope {
  /// An observable list of the records that match a condition, or of all of them.
  public final func live<Subject: Model>(
    _ model: Subject.Type, where condition: SQL? = nil, orderBy order: SQL? = nil,
    limit: Int? = nil, offset: Int = 0
  ) throws -> LiveList<Subject> {
    try LiveList(Query(where: condition, orderBy: order, limit: limit, offset: offset), in: self)
  }

  /// The same, in the order of one property.
  public final func live<Subject: Model, Value>(
    _ model: Subject.Type, where condition: SQL? = nil, orderBy property: KeyPath<Subject, Value>,
    limit: Int? = nil, offset: Int = 0
  ) throws -> LiveList<Subject> {
    try live(model, where: condition, orderBy: "\(property)", limit: limit, offset: offset)
  }

  /// The same for the records that belong to another. It is empty while that record is not there.
  public final func live<Subject: Model>(
    _ model: Subject.Type, of owner: Key<some Model>, through way: String? = nil,
    where condition: SQL? = nil, orderBy order: SQL? = nil, limit: Int? = nil, offset: Int = 0
  ) throws -> LiveList<Subject> {
    let query = Query(where: condition, orderBy: order, limit: limit, offset: offset)
    return try LiveList(query.of(owner, through: way), in: self)
  }
}
