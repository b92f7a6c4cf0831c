import StetDrafts
import TestSupport
import Testing

struct SandboxTests {
  private let shell: InProcessShell

  init() throws {
    shell = try InProcessShell()
  }

  @Test func sandboxesNestOnlySoDeep() throws {
    for _ in 1...Limits.nestedSandboxes { try shell.run("edit") }
    #expect(shell.error("new item").contains("limit of 100 nested sandboxes"))
    #expect(shell.session.store.depth == 100)
  }

  @Test(.enabled(if: Project.shared != nil)) func anAlbumIsSavedWithItsTracks() throws {
    let folder = try TemporaryFolder()
    let file = try folder.copy((Project.shared ?? "") + "/databases/chinook.sqlite", as: "c.db")
    let track = "AlbumId=new1 MediaTypeId=1 Milliseconds=1000 UnitPrice=0.99"
    try InProcessShell(file).run(
      "new album", "set title Demos", "set artistid 1", "add track name=One \(track)",
      "add track name=Two \(track)", "done")
    let sql = "SELECT AlbumId, Name FROM Track JOIN Album USING (AlbumId) WHERE Title = 'Demos'"
    #expect(try PlainDatabase(file).rows(sql) == ["348|One", "348|Two"])
  }
}
