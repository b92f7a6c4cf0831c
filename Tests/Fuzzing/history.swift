/// The schema of the history that seeds this, without its rows.
private let schema: String = """
  CREATE TABLE shelf(id INTEGER PRIMARY KEY, name TEXT);
  CREATE TABLE book(id INTEGER PRIMARY KEY, shelf INTEGER REFERENCES shelf ON DELETE CASCADE,
    title TEXT, copies INTEGER);
  CREATE TABLE tag(code TEXT PRIMARY KEY, note) WITHOUT ROWID;
  CREATE TABLE audit(what TEXT);
  INSERT INTO shelf VALUES (1, 'poetry'), (2, 'maps');
  INSERT INTO book VALUES (1, 1, 'Odes', 1), (2, 2, 'Atlas', 2);
  CREATE TRIGGER gone AFTER DELETE ON shelf BEGIN INSERT INTO audit VALUES (old.id); END
  """

extension Store {
  fileprivate convenience init(engine: SQLiteEngine, history: HistoryFile) throws {
    self.init(on: try Database(engine, history: history) { _ in nil }, options: Options())
  }
}

/// Takes the input for a proposal, the events of a draft, or a table's name, layout and saved rows.
/// Whatever decodes is then reviewed, resumed or reverted, and tried as a save.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  guard let parts = Record(packed: Array(UnsafeBufferPointer(start: start, count: count)))?.values,
    let store = try? Store(
      engine: SQLiteEngine(schema: schema, time: nil, extensions: []),
      history: HistoryFile(beside: nil, timeout: 0))
  else { return 0 }
  try? store.reading {
    if parts.first?.integer != nil {
      let input = Array(UnsafeBufferPointer(start: start, count: count))
      try store.edit()
      try store.stage(ProposedChanges(packed: .blob(input)))
      // No row is written twice, and none that the diff leaves out.
      let writes = store.stack.top.commands.joined().filter { !$0.origin.isCascade }.map(\.address)
      precondition(Set(writes).count == writes.count)
      precondition(writes.allSatisfy { store.stack.top[$0]?.isChange == true })
    } else if parts.count == 3, let name = parts[0].string {
      var saved = LoggedRows(layout: try Layout(name: name, packed: parts[1]))
      try saved.unpack(Record(stored: parts[2]))
      try store.edit()
      let save = try PastSave([saved], madeAt: .now, in: store.view)
      _ = try store.stage(Inverse(of: save, keeping: [], after: nil, in: store.view))
    } else {
      var decoder = EventDecoder(store.view)
      for part in parts { try decoder.read(Record(stored: part)) }
      _ = try store.replay(decoder)
    }
  }
  _ = try? store.patch()
  _ = try? store.check()
  _ = try? store.undo()
  return 0
}
