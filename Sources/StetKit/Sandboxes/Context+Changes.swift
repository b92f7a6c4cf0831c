/// Each of these is a sandbox with one change, which is saved at once.
extension Context {
  /// Adds a record and saves at once. Returns its saved key.
  @discardableResult
  public func add<Subject: Model>(_ model: Subject) throws -> Key<Subject> {
    try savingNewRecord { try $0.add(model) }
  }

  /// Applies an editor and saves at once.
  ///
  /// If others have changed other fields of the record, it throws ``SaveError/changedMeanwhile(_:)`` once, and saves
  /// when it is called again.
  public func apply(_ editor: Editor<some Model>) throws {
    try saving { sandbox in
      try sandbox.apply(editor)
      if commons.savedEdits.hasStopped(editor, for: sandbox.node.ledger.unseenChanges) {
        sandbox.node.ledger.unseenChanges = []
      }
    }
  }

  /// Deletes the record with a key and saves at once.
  public func delete(_ key: Key<some Model>) throws {
    try saving { try $0.delete(key) }
  }

  /// Deletes a record and saves at once, unless it has changed since it was read.
  public func delete(_ model: some Model) throws {
    try saving { try $0.delete(model) }
  }

  /// Deletes the records that match and saves at once. Returns how many matched.
  @discardableResult
  public func delete(_ model: (some Model).Type, where condition: SQL) throws -> Int {
    try saving { try $0.delete(model, where: condition) }
  }

  /// ``Sandbox/link(_:to:through:)``, saved at once.
  public func link(_ one: Key<some Model>, to other: Key<some Model>, through way: String? = nil)
    throws
  {
    try saving { try $0.link(one, to: other, through: way) }
  }

  /// ``Sandbox/unlink(_:from:through:)``, saved at once.
  public func unlink(
    _ one: Key<some Model>, from other: Key<some Model>, through way: String? = nil
  ) throws {
    try saving { try $0.unlink(one, from: other, through: way) }
  }

  /// ``Sandbox/move(_:in:to:through:)``, saved at once.
  public func move(
    _ member: Key<some Model>, in owner: Key<some Model>, to index: Int, through way: String? = nil
  ) throws {
    try saving { try $0.move(member, in: owner, to: index, through: way) }
  }

  /// ``Sandbox/erase(_:)``, saved at once.
  public func erase(_ key: Key<some Model>) throws {
    try saving { try $0.erase(key) }
  }

  /// ``Sandbox/merge(_:into:)``, saved at once.
  public func merge<Subject: Model>(_ duplicate: Key<Subject>, into survivor: Key<Subject>) throws {
    try saving { try $0.merge(duplicate, into: survivor) }
  }

  /// ``Sandbox/clone(_:with:)``, saved at once. Returns the copy's saved key.
  @discardableResult
  public func clone<Subject: Model>(_ key: Key<Subject>, with children: [any Model.Type] = [])
    throws
    -> Key<Subject>
  {
    try savingNewRecord { try $0.clone(key, with: children) }
  }

  private func saving<Result>(_ change: (Sandbox) throws -> Result) throws -> Result {
    let sandbox = try sandbox()
    let result = try change(sandbox)
    try sandbox.done()
    return result
  }

  private func savingNewRecord<Subject>(_ change: (Sandbox) throws -> Key<Subject>) throws -> Key<
    Subject
  > {
    let sandbox = try sandbox()
    let key = try change(sandbox)
    return try sandbox.done()?.key(for: key) ?? key
  }
}
