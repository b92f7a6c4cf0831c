import StetDrafts
import Testing

struct MergeTests {
  private let original: Record = record(1, 1, 1)
  private let mine: Record = record(2, 1, 1)

  @Test func changesToDifferentFieldsCombine() {
    let merge = Merge(original: original, mine: mine, theirs: record(1, 3, 1))
    #expect(merge.result == record(2, 3, 1) && merge.conflict == nil)
  }

  @Test(arguments: [2, 3]) func theSameFieldClashesEvenWithTheSameValue(theirs: Int) {
    let merge = Merge(original: original, mine: mine, theirs: record(theirs, 1, 4))
    #expect(merge.result == record(2, 1, 4) && merge.conflict == .fields([0]))
  }

  @Test func aRowThatWasOnlyReadTakesTheirs() {
    let merge = Merge(original: original, mine: original, theirs: nil)
    #expect(merge.result == nil && merge.conflict == nil)
  }

  @Test func deletesAndInsertsClashWithAnyChange() {
    #expect(Merge(original: original, mine: mine, theirs: nil).conflict == .gone)
    #expect(Merge(original: original, mine: nil, theirs: mine).conflict == .changedWhileDeleting)
    #expect(Merge(original: nil, mine: mine, theirs: original).conflict == .keyTaken)
  }

  @Test func withoutAKeyAnyChangeIsAConflict() {
    let rules = Merge.Rules(hasKey: false)
    let merge = Merge(original: original, mine: mine, theirs: record(1, 3, 1), rules: rules)
    #expect(merge.conflict == .changedWithoutKey)
  }

  @Test func derivedColumnsDoNotClash() {
    let rules = Merge.Rules(derived: [2])
    let merge = Merge(
      original: original, mine: record(2, 1, 5), theirs: record(1, 3, 6), rules: rules)
    #expect(merge.conflict == nil)
  }
}
