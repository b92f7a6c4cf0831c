/// Why a row changes.
package enum Origin: Equatable, Sendable {
  /// A command gave the values outright.
  case direct
  /// SQL worked the change out from what it read.
  indirect case computed(Inputs)
  /// It fills in the blank row that its sandbox was opened on, and so is part of that insert.
  case completion
  /// One of the parts in which `erase` or `merge` is staged. To a save they are all one command.
  indirect case series(isFirstPart: Bool, Inputs?)
  /// A foreign-key action or delete rule that another row's change set off.
  indirect case cascade(from: RowAddress)
  /// In a save, a trigger's work.
  case trigger
  /// A counter that the store's own format needs. It is never shown or reverted.
  case bookkeeping
  /// A row as a revert or `copy` leaves it. Its values are meant literally, and what it referred to stays.
  case retraction(Retraction)

  package var isBookkeeping: Bool {
    if case .bookkeeping = self { true } else { false }
  }

  @inline(__always) package var isCascade: Bool {
    if case .cascade = self { true } else { false }
  }

  package var inputs: Inputs? {
    switch self {
    case .computed(let inputs): inputs
    case .series(_, let inputs): inputs
    default: nil
    }
  }

  package var recipes: [Recipe] { inputs?.recipes ?? [] }

  /// Nil unless it is part of a series.
  package var startsSeries: Bool? {
    if case .series(let isFirstPart, _) = self { isFirstPart } else { nil }
  }

  package var retraction: Retraction? {
    if case .retraction(let retraction) = self { retraction } else { nil }
  }
}

/// What is known of a row that a revert takes back, or that `copy` brings.
package struct Retraction: OptionSet, Sendable {
  package let rawValue: UInt8

  package init(rawValue: UInt8) {
    self.rawValue = rawValue
  }

  /// One of its references was already broken before the save that is reverted.
  package static let orphan: Retraction = Retraction(rawValue: 1)
  /// The save's triggers changed it, and not the save itself.
  package static let ofTrigger: Retraction = Retraction(rawValue: 2)
  /// It comes from a second database, and not from the history.
  package static let copied: Retraction = Retraction(rawValue: 4)
  /// It is copied only because another copied row refers to it.
  package static let neededAsParent: Retraction = Retraction(rawValue: 8)
  /// The second database gave no value for some of its fields, so the save may fill in a NULL.
  package static let takesDefaults: Retraction = Retraction(rawValue: 16)
  /// For a trial that is to find out what a copy's triggers do to other rows.
  package static let keepsTriggersWork: Retraction = Retraction(rawValue: 32)
  /// The counts that triggers keep in its parents include this copied row although it was missing.
  package static let countedAlready: Retraction = Retraction(rawValue: 64)
}

/// What SQL read to work out a change, by name, so that it outlasts a change to the schema.
package struct Inputs: Equatable, Sendable {
  /// Columns of the changed row itself.
  package var row: Set<String> = []
  /// Columns of any number of rows, by table. `*` stands for them all.
  package var tables: [String: Set<String>] = [:]
  /// The row that `clone` copied to make this one, and what that held.
  package var original: RowAddress?
  package var originalRecord: Record?
  /// How to read it all again.
  package var recipes: [Recipe] = []

  package init() {}

  package mutating func formUnion(_ other: Inputs) {
    original = original ?? other.original
    originalRecord = originalRecord ?? other.originalRecord
    recipes += other.recipes
    row.formUnion(other.row)
    tables.merge(other.tables) { $0.union($1) }
  }
}
