/// Decodes the input as a model, compressed or not, and lays out whatever decodes.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  let input = Array(UnsafeBufferPointer(start: start, count: count))
  guard let model = (try? ObjectModel(archive: input)) ?? (try? ObjectModel(cache: input)) else {
    return 0
  }
  let names = model.entities.map(\.name)
  let registrations = model.entities.enumerated().map { index, entity in
    let parent = names.firstIndex { $0 == entity.parent } ?? -1
    return PhysicalSchema.Registration(
      number: Int64(index + 1), name: entity.name, parentNumber: Int64(parent + 1))
  }
  let tables = names.map { ("Z" + $0.uppercased(), ["Z_PK", "Z_ENT", "Z_OPT"]) }
  let columns = Dictionary(tables) { first, _ in first }
  _ = try? Placement(model, on: PhysicalSchema(registrations: registrations, columns: columns))
  return 0
}
