import StetDrafts
import StetEngine
import StetExchange
import StetStore
import Testing

/// A call may be a round trip, so a command's calls do not grow with its rows, beyond batches of thousands.
@Suite struct BatchConformance {
  @Test(arguments: Backend.allCases)
  func aCommandsCallsDoNotGrowWithItsRows(backend: Backend) throws {
    let (few, many) = (try calls(on: backend, rows: 200), try calls(on: backend, rows: 2000))
    #expect(few.count == 15)
    for (command, count) in few {
      // Defaults come in batches that double, and an engine may write many rows in another way.
      #expect(
        count > 0 && many[command] ?? .max <= count + 8, "\(command)")
    }
  }

  private func calls(on backend: Backend, rows: Int) throws -> [String: Int] {
    let shop = try Shop(backend)
    let store = shop.store
    try shop.database.execute(
      "INSERT INTO maker(name) VALUES " + (1...rows).map { "('m\($0)')" }.joined(separator: ", "))
    var calls: [String: Int] = [:]
    func count(_ command: String, _ body: () throws -> Any?) throws {
      let before = shop.engine.callCount
      _ = try body()
      calls[command] = shop.engine.callCount - before
    }
    try count("insert") {
      try store.run("INSERT INTO item(maker, title) SELECT id, name FROM maker")
    }
    try count("patch of inserts") { try store.patch() }
    try count("save") { try store.done() }
    try count("keys") {
      try store.rows(
        in: store.table(named: "label"), keys: (1...rows).map { Record([Value("w\($0)")]) })
    }
    try store.edit(store.table(named: "item"), where: "id > 3")
    try count("set") { try store.set("title", toExpression: "title || '!'") }
    try store.set("qty", toExpression: "id")
    try count("patch of updates") { try store.patch() }
    try store.undo()
    try shop.database.execute("UPDATE item SET qty = qty + 1")
    try count("refresh") { try store.refresh() }
    try count("delete") { try store.run("DELETE FROM maker WHERE id > 2") }
    try count("patch of deletes") { try store.patch() }
    try count("save with cascades") { try store.done() }
    try count("revert") { try store.revertLastSave() }
    try count("save of a revert") { try store.done() }
    #expect(try shop.saved("id").count == rows + 5)
    try shop.database.execute(
      "CREATE TABLE part(id INTEGER PRIMARY KEY, item INTEGER NOT NULL REFERENCES item); INSERT INTO part SELECT id, id FROM item; UPDATE item SET maker = 1"
    )
    let maker = try store.table(named: "maker")
    let makers = try store.rows(in: maker, RowQuery(limit: 2))
    let (first, second) = (makers[0], makers[1])
    try store.edit()
    try count("clone") {
      try store.clone(first, in: maker, with: ["item", "part"].map(store.table))
    }
    try store.undo()
    try count("merge") { try store.merge(first, into: second, in: maker) }
    try count("erase") { try store.erase(Matches(rows: [second]), in: maker) }
    #expect(try store.count(store.table(named: "part")) == 0)
    return calls
  }
}
