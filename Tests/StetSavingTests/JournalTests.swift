import StetDrafts
import StetEngine
import Testing

@testable import StetStore

struct JournalTests {
  @Test func theJournalBuildsTheSameStack() throws {
    let planner = try Planner("CREATE TABLE t(id INTEGER PRIMARY KEY); INSERT INTO t VALUES (1)")
    try planner.store.cancel()
    _ = planner.store.view.takeJournal()
    try planner.store.edit()
    try planner.run("UPDATE t SET id = 2")
    try planner.store.edit()
    try planner.run("INSERT INTO t VALUES (3)")
    try planner.store.undo()
    var second = DraftStack()
    for event in planner.store.view.takeJournal() { second.apply(event) }
    second.apply(.redo)
    #expect(second.depth == 2)
    #expect(second.openChanges.map(\.current) == [Record([.integer(2)]), Record([.integer(3)])])
  }
}
