import Foundation
internal import StetDrafts
internal import StetEngine
internal import StetStore
internal import StetValues

/// Why a request was turned down. Nothing was changed.
public enum StetError: LocalizedError, Hashable, Sendable, CustomStringConvertible {
  /// The sandbox, or one that it is nested in, is done, cancelled or dropped.
  case closed
  /// The database has no table or entity of a model's name.
  case noSuchTable(name: String, nearest: String?)
  /// A property has no column.
  case noSuchColumn(table: String, field: String, nearest: String?)
  /// No record has a key.
  case notFound(table: String, key: String)
  /// The history has no save of a number.
  case noSuchSave(number: Int)
  /// A stored value is not one of its property's type.
  case unreadable(table: String, key: String, field: String, reason: String)
  /// A column would not keep a property's value as it is.
  case unwritable(table: String, field: String, reason: String)
  /// Nothing tells in which of these forms a column holds dates or UUIDs.
  case undecidedForm(table: String, field: String, candidates: [ColumnForm])
  /// An unsaved record's key was used where that record is not pending.
  case unknownUnsavedKey(key: String)
  /// Another process has kept the database locked for longer than the timeout.
  case locked
  /// The database reported an error, with its own code.
  case database(code: Int32, message: String)
  /// Anything else that cannot be done, such as a condition that is not SQL.
  case refused(reason: String)

  /// The description, for an alert.
  public var errorDescription: String? { description }

  /// One line that names the cause and, after a semicolon, the next step.
  public var description: String {
    func offer(_ nearest: String?, otherwise advice: String) -> String {
      nearest.map { "did you mean \($0)?" } ?? advice
    }
    return switch self {
    case .closed: "the sandbox is done, cancelled or dropped, or its parent is; open a new one"
    case .noSuchTable(let name, let nearest):
      "there is no table \(name); " + offer(nearest, otherwise: "check the model's table")
    case .noSuchColumn(let table, let field, let nearest):
      "\(table) has no column for \(field); "
        + offer(nearest, otherwise: "name its column in CodingKeys, or leave it out there")
    case .notFound(let table, let key): "there is no \(table) \(key); check the key"
    case .noSuchSave(let number): "there is no save #\(number); log() lists them"
    case .unreadable(let table, let key, let field, let reason):
      "cannot read \(field.isEmpty ? "" : field + " of ")\(table) \(key): \(reason)"
    case .unwritable(let table, let field, let reason):
      "cannot store \(field) of \(table): \(reason)"
    case .undecidedForm(let table, let field, let candidates):
      "\(field) of \(table) has no known form: \(Misfit.undecided(candidates))"
    case .unknownUnsavedKey(let key):
      "\(key) is the key of a record that is not pending in this sandbox; "
        + "if it has been saved, ask that save for key(for:)"
    case .locked:
      "the database is locked by another process; try again, or give the context a longer timeout"
    case .database(_, let message): message
    case .refused(let reason): reason
    }
  }
}

extension StetError {
  init(_ misuse: Misuse) {
    self = .refused(reason: misuse.description)
  }

  /// Runs `body`, and turns the errors of the modules below, which programs cannot name, into these.
  static func translating<Result>(_ body: () throws -> Result) throws -> Result {
    do {
      return try body()
    } catch let refusal as Refusal {
      throw StetError(refusal)
    } catch let stop as SaveStop {
      throw StetError.refused(reason: stop.description)
    } catch let error as DatabaseError {
      throw error.isLocked
        ? StetError.locked : .database(code: error.code, message: error.description)
    }
  }

  private init(_ refusal: Refusal) {
    if let misuse = (refusal.cause as? RelationProblem).flatMap(Misuse.init) {
      self.init(misuse)
      return
    }
    switch (refusal.cause as? Problem, refusal.cause as? FormProblem) {
    case (.noSuchTable(let name, let nearest)?, _):
      self = .noSuchTable(name: name, nearest: nearest)
    case (.noSuchSave(let number)?, _): self = .noSuchSave(number: number)
    case (.locked?, _): self = .locked
    case (.outdatedTable(let name)?, _): self.init(.outdatedTable(name: name))
    case (.readOnlyRun?, _): self.init(.readOnly)
    case (.databaseReplaced?, _): self.init(.databaseReplaced)
    case (.historyUnwritable(let name, let cause)?, _):
      self.init(.historyUnwritable(name: name, cause: "\(cause)"))
    case (_, .undecidedUnit(let table, let field, let readings)?):
      self = .undecidedForm(table: table, field: field, candidates: readings.candidates)
    case (_, .undecidedOrder(let table, let field, _)?):
      self = .undecidedForm(table: table, field: field, candidates: [.uuid, .guid])
    default: self = .refused(reason: refusal.description)
    }
  }
}

extension Misuse {
  /// Nil unless the shell's words for it name the shell's commands.
  fileprivate init?(_ problem: RelationProblem) {
    switch problem {
    case .notLinked(let row, _): self = .notLinked(row: row)
    case .unrelated(let table, let parent, _): self = .unrelated(table: table, owner: parent)
    case .noSuchPlace(_, let count): self = .indexOutOfRange(count: count)
    case .unordered(let name): self = .unordered(name: name)
    default: return nil
    }
  }
}

extension Readings {
  var candidates: [ColumnForm] {
    units.isEmpty
      ? [.unixSeconds, .unixMilliseconds, .appleSeconds, .iso]
      : units.map { ColumnForm(.time($0)) }
  }
}
