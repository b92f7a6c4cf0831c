/// The three-way merge of one row. Where the sides clash, the result keeps mine.
package struct Merge: Equatable, Sendable {
  package private(set) var result: Record?
  package private(set) var conflict: Conflict.Kind?

  package struct Rules: Sendable {
    package let hasKey: Bool
    /// Columns that follow from others, and so cannot clash on their own.
    package let derived: [Int]

    /// For a change that no user could see, and that so cannot stand in the way of a delete.
    package var isInvisible: Bool = false

    /// Whether others' change may really be another record under the same key.
    package var mayBeOtherRecord: Bool = false

    package init(hasKey: Bool = true, derived: [Int] = []) {
      self.hasKey = hasKey
      self.derived = derived
    }
  }

  /// `claimed` are columns that count as mine although they equal the original.
  package init(
    original: Record?, mine: Record?, theirs: Record?, rules: Rules = Rules(), claimed: [Int] = []
  ) {
    result = mine
    if original == theirs { return }
    if original == mine && claimed.isEmpty {
      result = theirs
      return
    }
    switch (original, mine, theirs) {
    case (_, _, nil): conflict = .gone
    case (nil, _, _): conflict = .keyTaken
    case (_, nil, _): conflict = rules.isInvisible ? nil : .changedWhileDeleting
    case (let original?, let mine?, let theirs?):
      let myColumns = Set(mine.columns(differingFrom: original) + claimed)
      let clashes = Set(theirs.columns(differingFrom: original) + claimed)
        .intersection(myColumns).subtracting(rules.derived)
      result = myColumns.reduce(theirs) { $0.setting($1, to: mine[$1]) }
      if !rules.hasKey {
        conflict = .changedWithoutKey
      } else if rules.mayBeOtherRecord {
        conflict = .otherRecord
      } else if !clashes.isEmpty {
        conflict = .fields(clashes.sorted())
      }
    }
  }
}
