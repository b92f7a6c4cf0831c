internal import StetDrafts
internal import StetStore

/// What a ``Context`` and a ``Sandbox`` have in common: a view of the database, to read and to open
/// sandboxes on.
///
/// A scope is not `Sendable`. A context and all its sandboxes stay on one actor or thread at a time, and
/// the compiler sees to that. Models, keys, editors and errors can go anywhere.
public class Scope {
  let workspace: Workspace
  let commons: Commons

  init(_ workspace: Workspace, sharing commons: Commons) {
    self.workspace = workspace
    self.commons = commons
  }

  /// Makes this scope the one that the store shows.
  func enter() throws {}

  /// Runs `body` in one short transaction.
  final func using<Result>(_ body: () throws -> Result) throws -> Result {
    try StetError.translating {
      try enter()
      return try workspace.store.inOneReading(body)
    }
  }

  /// Opens a sandbox that sees all that this scope does. Any number can be open at once.
  public func sandbox() throws -> Sandbox {
    try StetError.translating {
      try Sandbox(in: SandboxTree(beside: workspace, sharing: commons))
    }
  }

  /// The record with a key, or nil if there is none here.
  public final func fetch<Subject: Model>(_ key: Key<Subject>) throws -> Subject? {
    try using {
      try workspace.row(key.raw, in: workspace.table(of: Subject.self)).map {
        try workspace.decode(Subject.self, from: $0.record)
      }
    }
  }

  /// The records that match a condition, or all of them. Without an order, in that of their keys.
  @inlinable public final func fetch<Subject: Model>(
    _ model: Subject.Type, where condition: SQL? = nil, orderBy order: SQL? = nil,
    limit: Int? = nil, offset: Int = 0
  ) throws -> [Subject] {
    try fetch(model, Query(where: condition, orderBy: order, limit: limit, offset: offset))
  }

  /// The same, in the order of one property.
  public final func fetch<Subject: Model, Value>(
    _ model: Subject.Type, where condition: SQL? = nil, orderBy property: KeyPath<Subject, Value>,
    limit: Int? = nil, offset: Int = 0
  ) throws -> [Subject] {
    try fetch(model, where: condition, orderBy: "\(property)", limit: limit, offset: offset)
  }

  /// The records that belong to another: by a foreign key, a junction table, or a relationship of an Apple store.
  ///
  /// Without an order, they come in that of an ordered relationship, or else of their keys.
  /// - Parameter way: The name of one relationship, junction table or foreign key's column, where there are several.
  public final func fetch<Subject: Model>(
    _ model: Subject.Type, of owner: Key<some Model>, through way: String? = nil,
    where condition: SQL? = nil, orderBy order: SQL? = nil, limit: Int? = nil, offset: Int = 0
  ) throws -> [Subject] {
    let query = Query(where: condition, orderBy: order, limit: limit, offset: offset)
    return try fetch(model, query.of(owner, through: way))
  }

  /// It is inlined, because an array of a known type fills faster.
  @inlinable final func fetch<Subject: Model>(_ model: Subject.Type, _ query: Query) throws
    -> [Subject]
  {
    var models: [Subject] = []
    while try !forEach(model, query, { models.append($0) }) { models = [] }
    return models
  }

  @usableFromInline final func forEach<Subject: Model>(
    _ model: Subject.Type, _ query: Query, _ body: (consuming Subject) -> Void
  ) throws -> Bool {
    try using { try workspace.forEach(model, query, body) }
  }

  /// How many records match a condition, or how many there are.
  public final func count(_ model: (some Model).Type, where condition: SQL? = nil) throws -> Int {
    try using {
      let table = try workspace.table(of: model)
      return try workspace.binding(Query(where: condition), over: table) {
        try workspace.store.count(table.table, where: $0.condition)
      }
    }
  }

  /// An editor on the record with a key, as this scope sees it now.
  public final func editor<Subject: Model>(for key: Key<Subject>) throws -> Editor<Subject> {
    try using { try workspace.editor(on: workspace.placedRow(key).row) }
  }

  /// The saves so far, oldest first.
  public final func log() throws -> [LoggedSave] {
    try using { try workspace.store.log().map(LoggedSave.init) }
  }
}

@available(*, unavailable)
extension Scope: Sendable {}
