/// Cuts the input up as PostgreSQL's SQL, and checks that quoting keeps it whole.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  let text = String(decoding: UnsafeBufferPointer(start: start, count: count), as: UTF8.self)
  let tokens = SQLTokens(text)
  precondition(SQLTokens(text.asName).identifiers.map { Array($0.utf8) } == [Array(text.utf8)])
  _ = tokens.withPlainNames
  _ = tokens.tableMentions.map(tokens.hasAlias)
  _ = TriggerBody(function: "f", source: text, arguments: [])
  _ = PlanNode(explaining: Array(text.utf8)).map(PlanReads.init)
  _ = ChangeableWords.postgres.steadying(tokens, at: .now)
  _ = try? WriteStatement(tokens)
  _ = try? RowQuery(parsing: text, in: .postgres)
  return 0
}
