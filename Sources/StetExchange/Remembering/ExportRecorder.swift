import StetDrafts
import StetEngine
import StetStore
import StetValues

/// Remembers an export while it is written. If that fails, the export goes on, and `failure` says why.
struct ExportRecorder {
  private let memory: ExportMemory
  private let table: Table
  private let place: String
  private var file: FileReplacement?
  private var bytes: [UInt8]
  private(set) var failure: Refusal?

  /// `destination` is the digest of the file's path.
  init(
    of fields: [Field], in table: Table, isWhole: Bool, destination: Int64, importID: String? = nil,
    from store: Store, in memory: ExportMemory
  ) throws {
    let provenance = try store.withView { try $0.transaction.provenance(ofWorkOn: [table.stored]) }
    let heading = RememberedExport.Heading(
      provenance: provenance, destination: destination, isWhole: isWhole,
      fieldNames: fields.map(\.name),
      importID: importID)
    self.memory = memory
    self.table = table
    place = provenance.place
    bytes = heading.packed
    do { file = try memory.startRemembering(table) } catch let refusal as Refusal {
      failure = refusal
    }
  }

  mutating func add(_ row: Cells) throws {
    guard let file else { return }
    for cell in row {
      withUnsafeBytes(of: cell.digest.littleEndian) { bytes.append(contentsOf: $0) }
    }
    do { try file.append(whenFull: &bytes) } catch let refusal as Refusal { giveUp(refusal) }
  }

  mutating func finish() throws {
    do {
      try file?.append(bytes)
      try file?.finish()
      memory.makeRoom(afterExportOf: table, from: place)
    } catch let refusal as Refusal {
      giveUp(refusal)
    }
  }

  private mutating func giveUp(_ refusal: Refusal) {
    file = nil
    failure = refusal
  }
}
