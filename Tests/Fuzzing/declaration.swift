/// Reads the input as a line of a file of rules, and checks that a declaration which has the input
/// for its names reads back the same.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  let line = Array(UnsafeBufferPointer(start: start, count: count))
  if let command = try? TypedLine.checkedCommand(in: line),
    var afterTable = try? DeclarationParser(command: command), (try? afterTable.name()) != nil
  {
    var afterField = afterTable
    _ = try? afterTable.tableRule()
    _ = try? afterField.rule()
  }

  let name = String(decoding: line, as: UTF8.self)
  let declaration = Declaration.reference(DeclaredReference(table: name, field: name, parent: name))
  guard let command = try? TypedLine.checkedCommand(in: Array(declaration.description.utf8)),
    var parser = try? DeclarationParser(command: command)
  else { preconditionFailure("a listed declaration is no declaration") }
  precondition((try? parser.name()) == [name, name])
  precondition((try? parser.rule()) == .reference([name]))
  return 0
}
