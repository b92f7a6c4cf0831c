import StetDrafts
import TestSupport
import Testing

struct DraftTests {
  @Test func aFreshDraftHasNothingToSave() {
    let draft = Draft()
    #expect(!draft.hasChanges && !draft.canSave && draft.violations.isEmpty)
  }

  @Test func aRowKeepsItsFirstBaseline() {
    var draft = Draft()
    draft.step(change(1, record(1), record(2)))
    draft.step(change(1, record(2), record(3)))
    #expect(draft.changes.map(\.baseline) == [record(1)])
    #expect(draft.changes.map(\.current) == [record(3)])
    #expect(draft.canSave)
  }

  @Test func settingTheOldValueAgainIsNoChange() {
    var draft = Draft()
    draft.step(change(1, record(1), record(2)))
    draft.step(change(1, record(2), record(1)))
    #expect(!draft.hasChanges && draft.changes.isEmpty)
  }

  @Test func insertingAndThenDeletingIsNoChange() {
    var draft = Draft()
    draft.step(change(1, nil, record(1)))
    draft.step(change(1, record(1), nil))
    #expect(!draft.hasChanges)
  }

  @Test func aViolationBlocksSavingUntilItsRowIsJudgedAgain() {
    var draft = Draft()
    draft.step(change(1, record(1), record(2)))
    draft.note([Violation(address(1), "too big")], judged: [address(1)])
    #expect(draft.hasChanges && !draft.canSave)
    draft.note([], judged: [address(2)])
    #expect(draft.violations.map(\.message) == ["too big"])
    draft.note([], judged: [address(1)])
    #expect(draft.canSave)
  }

  @Test func rulesThatSpanRowsBlockOnlyTheOutermostDraft() {
    var draft = Draft()
    draft.note([Violation(address(1), "taken", scope: .unique)], judged: [address(1)])
    #expect(draft.isBlocked(asOutermost: true) && !draft.isBlocked(asOutermost: false))
  }

  @Test func undoAndRedoMoveByWholeSteps() {
    var draft = Draft()
    draft.step(change(1, record(1), record(2)), change(2, record(5), nil))
    draft.step(change(1, record(2), record(3)))
    #expect(draft.undo().map(\.current) == [record(2)])
    #expect(draft.undo().count == 2)
    #expect(!draft.hasChanges)
    #expect(draft.undo().isEmpty)
    #expect(draft.redo().count == 2)
    #expect(draft.changes.map(\.current) == [record(2), nil])
    draft.step(change(3, nil, record(9)))
    #expect(draft.redo().isEmpty)
  }

  @Test func anAbandonedStepLeavesNoTrace() {
    var draft = Draft()
    draft.step(change(1, record(1), record(2)))
    draft.stage([change(1, record(2), record(3)), change(2, nil, record(4))])
    draft.abandonStep()
    #expect(draft.changes.map(\.current) == [record(2)])
  }

  @Test func aCopyIsIndependent() {
    var draft = Draft()
    draft.step(change(1, record(1), record(2)))
    let copy = draft
    _ = draft.undo()
    #expect(copy.hasChanges && !draft.hasChanges)
  }

  @Test(arguments: 1...5) func rowsAreFoundInWhateverOrderTheyCame(seed: Int) {
    var random = SeededGenerator(seed: seed)
    var draft = Draft()
    let ids = Array(-20...20) + Array(21...80).shuffled(using: &random)
    for id in ids { draft.step(change(id, nil, record(id))) }
    #expect(ids.allSatisfy { draft[address($0)]?.current == record($0) })
    #expect(draft[address(81)] == nil)
  }
}
