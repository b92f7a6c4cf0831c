/// Reads the input as a file of named databases, and as a password that no message may repeat.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  let bytes = Array(UnsafeBufferPointer(start: start, count: count))
  let text = String(decoding: bytes, as: UTF8.self)
  for named in (try? NamedDatabase.all(in: text, ofFile: "f")) ?? [] {
    precondition(!named.database.isEmpty && !named.name.contains(where: "$`'\"/ ".contains))
  }
  _ = Passwords(in: bytes).hiding(in: text)

  let line = "postgres://user:§\(text)@host/db"
  let excerpt = String(line.prefix(17 + count % 40))
  let hidden = Passwords(in: Array(line.utf8)).hiding(in: excerpt)
  precondition(!hidden.unicodeScalars.contains("§"))
  return 0
}
