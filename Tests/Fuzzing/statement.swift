/// Reads the input as a pasted statement of either engine, and as a line of an application's log.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  let line = Array(UnsafeBufferPointer(start: start, count: count))
  let text = String(decoding: line, as: UTF8.self)
  let dialect = SQLiteDialect()
  for reader in [TokenReader(.sqlite), TokenReader(.postgres)] {
    _ = reader.outline(of: text, parameters: [:])?.composed(by: dialect)
    _ = reader.outline(ofView: text)
    _ = reader.control(in: text)
    _ = reader.names(in: text, after: "excluded")
    _ = reader.mentionCount(ofTable: "t", in: text)
    _ = reader.essence(of: text)
    let marked = reader.naming(markersIn: text) { ":p\($0)" }
    precondition(marked.count > 0 || marked.sql.utf8.elementsEqual(text.utf8))
  }
  _ = BareSQL.starts(line)
  for framework in [LoggedValues.Framework.rails, .prisma] {
    _ = try? LoggedValues.read(line, from: framework)
  }
  _ = try? LoggedStatement(line, in: dialect).bound(in: dialect) { line }
  return 0
}
