/// Cuts the input up as typed SQL and as a schema's text, and checks that quoting keeps it whole.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  let text = String(decoding: UnsafeBufferPointer(start: start, count: count), as: UTF8.self)
  let tokens = SQLTokens(text)
  precondition(tokens.replacing([:]).utf8.elementsEqual(text.utf8))
  precondition(SQLTokens(text.asName).names.map { Array($0.utf8) } == [Array(text.utf8)])
  _ = (tokens.names, tokens.externalContent, tokens.asDefault)
  _ = (TableText(text), IndexText(text), Trigger(name: "", sql: text))
  _ = ChangeableWords.sqlite.steadying(tokens, at: .now)
  let finder = ComparisonFinder(tokens)
  _ = (finder.comparisons, finder.conditions)
  _ = finder.comparedResults.joined().map(finder.operand)
  _ = finder.choices.flatMap(\.results).map(finder.operand)
  _ = finder.assignments(allColumns: ["a"]).map(\.value).map(finder.operand).map(finder.shiftedName)
  _ = try? RowQuery(parsing: text, in: .sqlite)
  _ = try? UserSQL(text, over: nil, in: UserSQL.Context(usesOverlays: true, repeats: true))
  return 0
}
