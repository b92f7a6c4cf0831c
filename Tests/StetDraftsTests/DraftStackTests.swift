import StetDrafts
import Testing

struct DraftStackTests {
  private var stack: DraftStack = DraftStack()

  init() {
    stack.open()
    stack.step(change(1, record(1, 1), record(2, 1)))
    stack.open()
  }

  @Test func aChildSeesItsParentButHasNoChangesOfItsOwn() {
    #expect(stack.netChange(at: address(1))?.current == record(2, 1))
    #expect(!stack.top.hasChanges && stack.hasChanges)
  }

  @Test mutating func foldingIsOneStepOfTheParent() {
    stack.step(change(1, record(2, 1), record(2, 2)))
    stack.step(change(2, nil, record(7, 7)))
    stack.apply(.fold)
    #expect(stack.depth == 1)
    #expect(stack.top.changes.map(\.baseline) == [record(1, 1), nil])
    #expect(stack.top.changes.map(\.current) == [record(2, 2), record(7, 7)])
    stack.apply(.undo)
    #expect(stack.top.changes.map(\.current) == [record(2, 1)])
  }

  @Test mutating func droppingLeavesTheParentAsItWas() {
    stack.step(change(1, record(2, 1), nil))
    stack.apply(.drop)
    #expect(stack.netChange(at: address(1))?.current == record(2, 1))
    stack.apply(.drop)
    #expect(stack.netChange(at: address(1)) == nil)
  }

  @Test mutating func aRebaseReachesEveryLevelAndItsUndoSteps() {
    stack.step(change(1, record(2, 1), record(3, 1)))
    stack.apply(.rebase([Rebase(address(1), theirs: record(1, 9), rules: Merge.Rules())]))
    #expect(stack.netChange(at: address(1))?.baseline == record(1, 9))
    #expect(stack.netChange(at: address(1))?.current == record(3, 9))
    stack.apply(.undo)
    #expect(stack.netChange(at: address(1))?.current == record(2, 9))
  }

  @Test mutating func aClashIsAConflictAtTheLevelThatChangedTheField() {
    stack.apply(.rebase([Rebase(address(1), theirs: record(5, 1), rules: Merge.Rules())]))
    #expect(stack.drafts.map(\.conflicts.count) == [1, 0])
    #expect(
      stack.drafts.first?.conflicts[address(1)] == Conflict(.fields([0]), original: record(1, 1)))
  }

  @Test mutating func anUndoneRevertIsNoRevert() {
    stack.step(change(2, record(1), record(2)))
    stack.apply(.revert(RevertedSave(number: 7)))
    stack.apply(.undo)
    #expect(stack.top.revertedSave == nil)
    stack.apply(.redo)
    #expect(stack.top.revertedSave == 7)
    stack.apply(.undo)
    stack.step(change(3, record(1), record(2)))
    #expect(stack.top.revertedSave == nil)
  }
}
